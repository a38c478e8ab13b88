"""Free beside solid: the scores of `ceiling` and `sweep` on `rooms`, for docs/ceiling.md.

python benchmarks/cameras.py SCORES.json [--cameras solid] [--agents ceiling] [--images 100]

Each episode's figures go to SCORES.json, so run it again to resume.
"""

import argparse
import json
from itertools import product
from pathlib import Path

import gymnasium as gym
import numpy as np

from scout_env import scene_names
from scout_env.agents.builtin import AGENTS
from scout_env.report.intervals import ratio_intervals


def play(env, agent, home):
    obs, info = env.reset(seed=0, options={"scene": home})
    agent.use_privileged(env.unwrapped.privileged)
    agent.reset(obs, info)
    calls = turns = 0
    while "metrics" not in info:
        obs, _, _, _, info = env.step(turn := agent.act(obs, info))
        calls, turns = calls + len(turn), turns + 1
    images = int(obs["frame_index"][0]) + 1
    return {
        "iou": info["metrics"]["all_mean_iou"],
        "calls": calls,
        "turns": turns,
        "images": images,
    }


def summary(episodes):
    ious = 100 * np.array([[each["iou"]] for each in episodes])
    ((low, high),) = ratio_intervals(HOMES, ious, np.full_like(ious, 100))
    used = (
        f"{np.mean([each[name] for each in episodes]):.0f} {name}"
        for name in ("images", "turns", "calls")
    )
    return f"{ious.mean():.1f} ({100 * low:.1f} to {100 * high:.1f}), with {', '.join(used)}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scores", type=Path)
parser.add_argument("--cameras", nargs="+", default=["free", "solid"])
parser.add_argument("--agents", nargs="+", default=["ceiling", "sweep"])
parser.add_argument("--images", nargs="+", type=int, default=[10, 30, 100])
options, HOMES = parser.parse_args(), scene_names("rooms")

scores = json.loads(options.scores.read_text("utf-8")) if options.scores.exists() else {}
for camera, agent, images in product(options.cameras, options.agents, options.images):
    played = scores.setdefault(name := f"{agent}, {camera}, {images} images", {})
    with gym.make("SpatialScout-v0", camera=camera, max_images=images, threads=1) as env:
        for home in HOMES:
            if home not in played:
                played[home] = play(env, AGENTS[agent](), home)
                options.scores.write_text(json.dumps(scores), "utf-8")
    print(f"{name}: {summary([played[home] for home in HOMES])}", flush=True)
