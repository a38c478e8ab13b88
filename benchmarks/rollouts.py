"""Times whole rollouts on `train`, beside an earlier checkout. Each step moves and captures.

git worktree add /tmp/release 17a48d0
python benchmarks/rollouts.py --release /tmp/release
python benchmarks/rollouts.py --release /tmp/release --device cuda --image-size 64

Episodes last 100 steps, and end at different steps. Without a device the renderer draws nothing,
which gives the host's ceiling. The estimate of cores in docs/renderers.md comes from the CPU time
that a step on `train` takes in the env's process and in its worker. Python's lock limits one
process to the inverse of the former, which gives the number of processes.
"""

import argparse
import time
from concurrent.futures import wait
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from checkouts import HERE, alternate, print_header, print_row, ratio_text
from scene_changes import make_envs

EPISODE_STEPS, STEPS_AT_ONCE = 100, 10


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--release", type=Path, help="the checkout to compare with")
    parser.add_argument("--envs", type=int, nargs="*", default=[1024, 4096])
    parser.add_argument("--scenes", nargs="*", default=["train", "rooms"])
    parser.add_argument("--device", help="draws the frames there")
    parser.add_argument("--renderer", default="raster")
    parser.add_argument("--image-size", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=3, help="of a round")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    cpu_columns = "its process, CPU us a step", "its workers, CPU us a step"
    print_header("scenes", "envs", "steps a second", "ratio", *cpu_columns)
    checkouts = [HERE, *([options.release] if options.release else [])]
    for scenes in options.scenes:
        for count in options.envs:
            sides = [(checkout, rollout, count, scenes, options) for checkout in checkouts]
            results = alternate(sides, options.rounds)
            medians = np.median(results, axis=0)
            print_row(
                scenes,
                f"{count:,}",
                " / ".join(f"{rate:,.0f}" for rate in medians[:, 0]),
                ratio_text(results[:, 0, 0] / results[:, 1, 0]) if options.release else "",
                *(f"{each:.1f}" for each in medians[0, 1:]),
            )


def rollout(count, scenes, options):
    """Yields steps a second, and the CPU microseconds a step of this process and of its workers."""
    from scout_env import TOOLS

    with closing(_make(count, scenes, options)) as envs:
        envs.reset(seed=0)
        action = {key: 0 * value for key, value in envs.action_space.sample().items()}
        action["tools"][:] = np.isin(TOOLS, ["move_camera", "rotate_camera", "capture_image"])
        action["move"][:, 0], action["rotate"][:, 0] = 0.2, 35
        phases, steps = np.arange(count) % EPISODE_STEPS, cycle(range(EPISODE_STEPS))

        def play(step_count):
            for step in islice(steps, step_count):
                action["tools"][:, TOOLS.index("finish_mapping")] = phases == step
                frames = envs.step(action)[0]["rgb"]
            int(frames[-1, -1, -1, -1])  # From a GPU, this waits until they are drawn.

        while True:
            # Workers run ahead while the other side plays. They must end as far ahead as they
            # began, or the round would leave some of its work out.
            _wait_for_workers(envs)
            began, cpu_began, played = time.perf_counter(), _cpu_seconds(), 0
            while time.perf_counter() - began < options.seconds:
                play(STEPS_AT_ONCE)
                played += count * STEPS_AT_ONCE
            _wait_for_workers(envs)
            rate = played / (time.perf_counter() - began)
            yield rate, *(1e6 * (_cpu_seconds() - cpu_began) / played)


def _wait_for_workers(envs):
    if (workers := getattr(envs._batch.pool, "workers", None)) and workers._crew:
        wait(workers._crew._jobs.values())


def _make(count, scenes, options):
    import gymnasium as gym

    arguments = {"scenes": scenes, "max_turns": 2 * EPISODE_STEPS, "max_images": 2 * EPISODE_STEPS}
    if not options.device:
        return make_envs(count, **arguments)
    arguments |= {name: getattr(options, name) for name in ("device", "renderer", "image_size")}
    arguments |= {"action_mode": "arrays", "output": "torch"}
    return gym.make_vec("scout_env:SpatialScout-v0", count, **arguments)


def _cpu_seconds():
    workers = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return np.array([time.process_time(), workers])


if __name__ == "__main__":
    main()
