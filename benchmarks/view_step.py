"""Times SpatialScoutViews-v0 at 128 px with each detector, on one thread, for docs/views.md.

python benchmarks/view_step.py [--envs 4 16 64] [--detectors simulated shipped]

The peer is the same step in the smallest batch. Homes are built before the clock starts.
"""

import argparse
import time
from collections import Counter

import gymnasium as gym
import numpy as np

from scout_env.envs.batch import Batch
from scout_env.wrappers.view_planning.maps import Maps, RealDetector, SimulatedDetector

CIRCLE = [0, 0, -0.5, 0.5, -0.45, 0.6]
PARTS = {
    "drawing": [(Batch, "draw")],
    "detector": [(RealDetector, "__call__"), (SimulatedDetector, "__call__")],
    "joiner": [(Maps, "_with_frame")],
    "observation": [(Maps, "observe")],
}
spent = Counter()


def timed(part, method):
    def run(*arguments, **keywords):
        began = time.process_time()
        result = method(*arguments, **keywords)
        spent[part] += time.process_time() - began
        return result

    return run


def episode_s(envs, count):
    envs.reset(seed=0)
    spent.clear()
    began = time.process_time()
    for _ in range(11):
        envs.step(np.tile(CIRCLE, (count, 1)))
    return time.process_time() - began


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--envs", nargs="+", type=int, default=[4, 16, 64])
parser.add_argument("--detectors", nargs="+", default=["simulated", "shipped"])
options = parser.parse_args()
for part, methods in PARTS.items():
    for owner, name in methods:
        setattr(owner, name, timed(part, getattr(owner, name)))

for detector in options.detectors:
    rates = []
    for count in options.envs:
        envs = gym.make_vec(
            "SpatialScoutViews-v0", count, detector=detector, threads=1, scene_workers=0
        )
        if not rates:
            episode_s(envs, count)  # It loads the kernels and the network.
        seconds = episode_s(envs, count)
        envs.close()
        rates.append(11 * count / seconds)
        shares = ", ".join(f"{part} {spent[part] / seconds:.0%}" for part in PARTS)
        rate = f"{rates[-1]:.0f} steps/s, {rates[-1] / rates[0]:.2f} times the first"
        print(f"{detector}, {count} envs: {rate}; {shares}")
