"""Times resets into new and played homes beside an earlier checkout, and watches the memory.

git worktree add /tmp/release 17a48d0
python benchmarks/scene_changes.py --release /tmp/release

The renderer packs each scene as usual, and draws nothing. A reset's cost is the CPU time for one of
16 envs, after 1,000 homes have built the furniture's models. A new home is one of `train`, and a
played one is of `Homes(count=200)`. Memory is measured with 50 envs on `train`.
"""

import argparse
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np
import psutil
from checkouts import HERE, alternate, print_header, print_row, ratio_text

ENVS, RESETS_A_ROUND, BANK = 16, 200, 200
WARM_UP_HOMES = 1_000
"""A model's meshes are built when a home first has it, and this many homes have nearly all."""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--release", type=Path, required=True, help="the checkout to compare with")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--homes", type=int, default=20_000, help="to watch the memory over")
    options = parser.parse_args()

    print_header("a reset into", "workers", "stepping thread, ms", "ratio", "its process, ms")
    for home, played, worker_counts in ("a new home", False, (1, 0)), ("a played home", True, (1,)):
        sides = [(HERE, resets, played, {"scene_workers": each}) for each in worker_counts]
        ms = alternate([(options.release, resets, played, {}), *sides], options.rounds)
        (their_thread, their_process), *ours = np.median(ms, axis=0)
        for side, (thread, process) in enumerate(ours):
            print_row(
                home,
                worker_counts[side],
                f"{thread:.2f} / {their_thread:.2f}",
                ratio_text(ms[:, 0, 0] / ms[:, side + 1, 0]),
                f"{process:.2f} / {their_process:.2f}",
            )
    if options.homes:
        print_memory(options.homes)


def make_envs(env_count, scenes="train", **arguments):
    """Frames of one pixel stand for frames that stay on a GPU, which cost the host nothing."""
    import gymnasium as gym

    arguments |= {"scenes": scenes, "action_mode": "arrays", "image_size": 1}
    envs = gym.make_vec("scout_env:SpatialScout-v0", env_count, **arguments)
    envs._batch.renderer.draw = lambda slots, _: np.zeros((len(slots), 1, 1, 3), np.uint8)
    return envs


def resets(played, arguments):
    """Yields the CPU milliseconds of one env's reset: this thread's, and all of its process's."""
    from scout_env.scenes import Homes

    with closing(make_envs(ENVS, Homes(count=BANK) if played else "train", **arguments)) as envs:
        envs.reset(seed=0)
        for _ in range((2 if played else 1) * WARM_UP_HOMES // ENVS):
            envs.reset()
        masks = np.eye(ENVS, dtype=bool)
        while True:
            began = np.array([time.thread_time(), time.process_time()])
            for number in range(RESETS_A_ROUND):
                envs.reset(options={"reset_mask": masks[number % ENVS]})
            yield 1000 * ([time.thread_time(), time.process_time()] - began) / RESETS_A_ROUND


def print_memory(homes):
    print_header("new homes", "the env's process, MB", "its worker, MB")
    with closing(make_envs(50, scene_workers=1)) as envs:
        envs.reset(seed=0)
        for played in count(100, 50):
            envs.reset()
            if played in (homes // 20, homes // 4, homes // 2, homes):
                own = psutil.Process()
                worker_bytes = max(child.memory_info().rss for child in own.children())
                megabytes = (f"{each / 1e6:.0f}" for each in (own.memory_info().rss, worker_bytes))
                print_row(f"{played:,}", *megabytes)
            if played >= homes:
                return


if __name__ == "__main__":
    main()
