"""Times a turn that rotates and captures, against the reference stack on the same poses.

python benchmarks/capture.py --data-dir DIR
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import gymnasium as gym
import numpy as np
from reference_stack import ReferenceStack

from scout_env.arrays import Pixels
from scout_env.render.raster.workers import available_cores
from scout_env.scenes.official import load_official
from scout_env.task.camera import camera_pose

IMAGE_SIZE, RENDER_SIZE = 384, 512
TURNS_PER_ROUND = 24
YAW_STEP_DEG = 360 / TURNS_PER_ROUND
TURN = [
    {"name": "rotate_camera", "arguments": {"yaw_deg": YAW_STEP_DEG, "pitch_deg": 0}},
    {"name": "capture_image"},
]


@dataclass
class Contender:
    name: str
    play_turn: Callable[[int], Pixels]
    wall_ms: list[float] = field(default_factory=list)
    cpu_ms: list[float] = field(default_factory=list)

    def play_round(self) -> None:
        """One full circle. Records the mean times of its turns."""
        wall, cpu = time.perf_counter(), time.process_time()
        for turn in range(TURNS_PER_ROUND):
            self.play_turn(turn)
        self.wall_ms.append((time.perf_counter() - wall) * 1000 / TURNS_PER_ROUND)
        self.cpu_ms.append((time.process_time() - cpu) * 1000 / TURNS_PER_ROUND)


def psnr_db(a: Pixels, b: Pixels) -> float:
    return float(10 * np.log10(255**2 / np.mean((a.astype(float) - b) ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data-dir", type=Path, required=True, help="holds the ReplicaCAD data")
    parser.add_argument("--scene", default="replicacad_apt_0")
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()

    scene = load_official(arguments.scene, arguments.data_dir)
    env = gym.make("scout_env:SpatialScout-v0", scenes=arguments.scene, data_dir=arguments.data_dir)
    stack = ReferenceStack(scene, arguments.data_dir, IMAGE_SIZE, RENDER_SIZE)
    start = scene.start
    yaws_deg = start.yaw_deg + YAW_STEP_DEG * np.arange(1, TURNS_PER_ROUND + 1)
    poses = camera_pose(start.position, yaws_deg, start.pitch_deg)
    ours = Contender("scout-env", lambda turn: env.step(TURN)[0]["rgb"])
    reference = Contender("reference", lambda turn: stack.capture(poses[turn]))

    # This round warms both up, and shows that they draw the same frames.
    env.reset(seed=0)
    psnr = [psnr_db(ours.play_turn(n), reference.play_turn(n)) for n in range(TURNS_PER_ROUND)]
    for _ in range(arguments.rounds):
        env.reset(seed=0)
        ours.play_round()
        reference.play_round()
    env.close()
    stack.close()

    print(f"{scene.name}, {RENDER_SIZE} px scaled to {IMAGE_SIZE}, {available_cores()} cores")
    print(f"PSNR between the two: least {min(psnr):.1f} dB, mean {np.mean(psnr):.1f} dB")
    for contender in (ours, reference):
        wall_ms, cpu_ms = np.median(contender.wall_ms), np.median(contender.cpu_ms)
        print(f"{contender.name}: {wall_ms:.2f} ms a turn, {cpu_ms:.2f} ms of CPU time")
    low, median, high = np.percentile(np.divide(reference.wall_ms, ours.wall_ms), [0, 50, 100])
    print(f"{median:.1f} times as fast ({low:.1f} to {high:.1f} in {arguments.rounds} rounds)")


if __name__ == "__main__":
    main()
