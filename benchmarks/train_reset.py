"""Times a reset into a new `train` home against a capture, and watches memory over many homes.

python benchmarks/train_reset.py
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import psutil

TURN = [
    {"name": "rotate_camera", "arguments": {"yaw_deg": 90, "pitch_deg": 0}},
    {"name": "capture_image"},
]


def seconds(work, *arguments) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--homes", type=int, default=1000)
    homes = parser.parse_args().homes

    with gym.make("scout_env:SpatialScout-v0", scenes="train") as env:
        print(f"the first reset: {seconds(lambda: env.reset(seed=0)):.1f} s")
        print("homes  reset ms  capture ms  captures a reset  resident MB")
        for part in np.array_split(np.arange(1, homes + 1), 10):
            times = [
                (seconds(env.reset), *(seconds(env.step, TURN) for _ in range(4))) for _ in part
            ]
            reset_ms, *captures_ms = 1000 * np.mean(times, axis=0)
            capture_ms, resident_mb = np.mean(captures_ms), psutil.Process().memory_info().rss / 1e6
            ratio = reset_ms / capture_ms
            print(
                f"{part[-1]:5} {reset_ms:9.1f} {capture_ms:11.1f} {ratio:17.1f} {resident_mb:12.0f}"
            )


if __name__ == "__main__":
    main()
