"""Counts and times ManiSkill's work for each new scene, while episodes end at different steps.

python benchmarks/maniskill_changes.py
python benchmarks/maniskill_changes.py --device cuda --envs 256

The peer is a reset of all envs, which builds every sub-scene anew.
"""

import argparse
import time
from contextlib import closing
from unittest.mock import patch

import gymnasium as gym
import numpy as np
from checkouts import print_header, print_row

from scout_env import TOOLS
from scout_env.render.maniskill import runtime


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--envs", type=int, default=64)
    parser.add_argument("--image-size", type=int, default=64)
    parser.add_argument("--changes", type=int, default=64)
    options = parser.parse_args()
    runtime.import_quietly("sapien")
    from scout_env.render.maniskill import batch

    arguments = {"renderer": "maniskill", "device": options.device, "output": "torch"}
    arguments |= {"scenes": "train", "action_mode": "arrays", "image_size": options.image_size}
    arguments["max_turns"] = 2 * options.changes + 1  # Only the chosen episodes end.
    with closing(gym.make_vec("SpatialScout-v0", options.envs, **arguments)) as envs:
        envs.reset(seed=0)  # It compiles the shaders.
        all_s = seconds(envs.reset)
        action = {key: 0 * value for key, value in envs.action_space.sample().items()}
        action["tools"][:, TOOLS.index("rotate_camera")] = 1
        change_s = []
        built, grouped = [], []
        with (
            patch.object(batch, "SubScene", counted(batch.SubScene, built, lambda _: 1)),
            patch.object(batch, "make_group", counted(batch.make_group, grouped, len)),
        ):
            for slot in np.random.default_rng(0).integers(options.envs, size=options.changes):
                action["tools"][slot, TOOLS.index("finish_mapping")] = 1
                envs.step(action)
                action["tools"][slot, TOOLS.index("finish_mapping")] = 0
                change_s.append(seconds(lambda: envs.step(action)))
    print_header("envs", "sub-scenes built", "cameras regrouped", "a change", "all envs", "ratio")
    print_row(
        options.envs,
        f"{sum(built) / options.changes:.1f}",
        f"{sum(grouped) / options.changes:.1f}",
        f"{1000 * np.mean(change_s):.0f} ms",
        f"{1000 * all_s:,.0f} ms",
        f"**{all_s / np.mean(change_s):.0f}**",
    )


def counted(function, counts, measure):
    """A mock would keep its arguments alive, and so spare the time that freeing them takes."""

    def call(first, *rest):
        counts.append(measure(first))
        return function(first, *rest)

    return call


def seconds(work):
    began = time.perf_counter()
    int(work()[0]["rgb"][-1, -1, -1, -1])  # From a GPU, this waits until they are drawn.
    return time.perf_counter() - began


if __name__ == "__main__":
    main()
