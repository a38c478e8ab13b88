"""The built-in agents' scores and times, for docs/mapper.md.

python benchmarks/baselines.py SCORES.json [--agents mapper] [--cameras solid] [--images 100]

Each episode's figures go to SCORES.json, so run it again to resume.
"""

import argparse
import json
import time
from itertools import product
from pathlib import Path

import gymnasium as gym
import numpy as np
from mapper_losses import CAUSES, losses_by_cause

from scout_env import scene_names
from scout_env.agents.builtin import AGENTS
from scout_env.agents.mapper import Mapper
from scout_env.report.intervals import ratio_intervals
from scout_env.wrappers import TransformFrames


def play(env, agent, home):
    obs, info = env.reset(seed=0, options={"scene": home})
    if hasattr(agent, "use_privileged"):
        agent.use_privileged(env.unwrapped.privileged)
    began, calls, turns = time.process_time(), 0, 0
    agent.reset(obs, info)
    while "metrics" not in info:
        obs, _, _, _, info = env.step(turn := agent.act(obs, info))
        calls, turns = calls + len(turn), turns + 1
    figures = {
        "iou": info["metrics"]["all_mean_iou"],
        "calls": calls,
        "turns": turns,
        "images": int(obs["frame_index"][0]) + 1,
        "CPU seconds": time.process_time() - began,
    }
    return figures | (losses_by_cause(env, agent) if isinstance(agent, Mapper) else {})


def summary(episodes):
    def percent(name):
        shares = np.array([[each[name]] for each in episodes.values()])
        ends = ratio_intervals(list(episodes), shares, np.ones_like(shares))
        interval = " ({:.1f} to {:.1f})".format(*100 * np.array(ends[0])) if ends else ""
        return f"{100 * shares.mean():.1f}{interval}"

    used = (
        f"{np.mean([each[name] for each in episodes.values()]):.1f} {name}"
        for name in ("images", "turns", "calls", "CPU seconds")
    )
    known = next(iter(episodes.values()))
    lost = "".join(f"\n    {cause}: {percent(cause)}" for cause in CAUSES if cause in known)
    return f"{percent('iou')} on {len(episodes)}, with {', '.join(used)}{lost}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scores", type=Path)
parser.add_argument("--agents", nargs="+", default=["mapper", "ceiling", "sweep"])
parser.add_argument("--cameras", nargs="+", default=["free", "solid"])
parser.add_argument("--images", nargs="+", type=int, default=[10, 30, 100])
parser.add_argument("--scenes", default="rooms")
parser.add_argument("--first", type=int, default=0, help="skip so many scenes")
parser.add_argument("--limit", type=int)
parser.add_argument("--settings", type=json.loads, default={}, help="the agent's, as JSON")
parser.add_argument("--env", type=json.loads, default={}, help="other arguments, as JSON")
parser.add_argument("--black", action="store_true", help="black out every frame")
options = parser.parse_args()

homes = scene_names(options.scenes)[options.first :][: options.limit]
extras = [json.dumps(each) for each in (options.settings, options.env) if each]
extras += ["black"] * options.black
scores = json.loads(options.scores.read_text("utf-8")) if options.scores.exists() else {}
for camera, agent, images in product(options.cameras, options.agents, options.images):
    played = scores.setdefault(name := ", ".join([agent, camera, f"{images} images", *extras]), {})
    env = gym.make("SpatialScout-v0", camera=camera, max_images=images, threads=1, **options.env)
    with TransformFrames(env, lambda image, _: 0 * image) if options.black else env as env:
        for home in homes:
            if home not in played:
                played[home] = play(env, AGENTS[agent](**options.settings), home)
                options.scores.write_text(json.dumps(scores), "utf-8")
    print(f"{name}: {summary({home: played[home] for home in homes})}", flush=True)
