"""Compares ways to choose views, with the shipped detector, for docs/views.md.

python benchmarks/view_policies.py OUT [--scenes validation] [--weights NAME=PATH ...]
python benchmarks/view_policies.py OUT --tune

Each plays into a run folder under OUT, so run it again to resume. --tune searches for the circle.
"""

import argparse
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np

import scout_env
from scout_env.agents.mapper import LearnedMapper
from scout_env.report.intervals import ratio_intervals

# Of six circles near the one that --tune prints, this is the best on `validation`.
CIRCLE = (0.32, -0.55, 0.54, -0.4, 0.75)
TASK = {"env_id": "SpatialScoutViews-v0", "batch": 8, "keep": []}


class Circle:
    """Views at equal angles about a point ahead of the start. Its size follows the radius."""

    def __init__(self, values):
        self.ahead, *self.rest = values

    def reset(self, obs, info):
        self.shift = self.ahead

    def act(self, obs, info):
        action, self.shift = [self.shift, 0, *self.rest], 0
        return np.tile(action, (len(obs["summary"]), 1))


class RandomViews:
    def reset(self, obs, info):
        self.rng = np.random.default_rng(0)

    def act(self, obs, info):
        return self.rng.uniform(-1, 1, (len(obs["summary"]), 6))


def mean_score(envs, policy, homes):
    obs, info = envs.reset(seed=0, options={"scene": homes})
    policy.reset(obs, info)
    while "metrics" not in info:
        obs, *_, info = envs.step(policy.act(obs, info))
    return info["metrics"]["all_mean_iou"].mean()


def tune(images, rounds=6, circles=20, homes=12):
    """The cross-entropy method on `train`, with the simulated detector."""
    rng, middle, spread = np.random.default_rng(0), np.array([0.3, -0.3, 0.4, -0.4, 0.5]), 0.3
    envs = gym.make_vec(TASK["env_id"], homes, detector="simulated", max_images=images, keep=[])
    for number in range(rounds):
        names = [f"train_{number * homes + index}" for index in range(homes)]
        tried = rng.normal(middle, spread, (circles, 5)).clip(-1, 1)
        scores = np.array([mean_score(envs, Circle(each), names) for each in tried])
        best = tried[scores.argsort()[-circles // 4 :]]
        middle, spread = best.mean(axis=0), best.std(axis=0) + 0.03
        print(f"best {scores.max():.1%}; CIRCLE = {tuple(middle.round(2).tolist())}", flush=True)


def with_interval(homes, shares):
    ((low, high),) = ratio_intervals(homes, shares[:, None], np.ones((len(shares), 1)), least=-1)
    return f"{100 * shares.mean():.1f} ({100 * low:.1f} to {100 * high:.1f})"


def compare(options):
    players = {
        "circle": (partial(Circle, CIRCLE), TASK),
        "random": (RandomViews, TASK),
        "mapper": ("mapper", {}),
    }
    for name, path in (each.split("=", 1) for each in options.weights):
        players[name] = partial(LearnedMapper, path), {}
    common = {"scenes": options.scenes, "limit": options.limit, "max_images": options.images}
    ious = {}
    for name, (agent, task) in players.items():
        run = scout_env.evaluate(agent, out=options.out / name, image_size=384, **common, **task)
        homes = list(run.episodes)
        ious[name] = np.array([run.episodes[home]["all_mean_iou"] for home in homes])
        peers = [peer for peer in ("circle", "mapper") if peer in ious and peer != name]
        leads = [f"over {peer} {with_interval(homes, ious[name] - ious[peer])}" for peer in peers]
        print(f"{name}: {'; '.join([with_interval(homes, ious[name]), *leads])}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--scenes", default="rooms")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--images", type=int, default=12)
    parser.add_argument("--weights", nargs="*", default=[], metavar="NAME=PATH")
    options = parser.parse_args()
    if options.tune:
        tune(options.images)
    else:
        compare(options)
