"""Finds the best fixed circle of views on `train` homes, by the cross-entropy method."""

import argparse

import numpy as np
from problem import circle, make_envs, play

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--homes", type=int, default=48)
parser.add_argument("--rounds", type=int, default=10)
parser.add_argument("--circles", type=int, default=40, help="in each round")
args = parser.parse_args()

rng = np.random.default_rng(0)
envs = make_envs(args.homes, scenes="train")
middle, spread = np.array([0, 0, 0.3, 0, 0]), np.full(5, 0.6)
for number in range(args.rounds):
    homes = [f"train_{number * args.homes + index}" for index in range(args.homes)]
    circles = rng.normal(middle, spread, (args.circles, 5)).clip(-1, 1)
    circles[:, 2] = abs(circles[:, 2])  # Left and right are alike.
    scores = np.array([play(envs, circle(*each), homes, seed=number).mean() for each in circles])
    best = circles[scores.argsort()[-max(2, args.circles // 5) :]]
    middle, spread = best.mean(axis=0), best.std(axis=0) + 0.03
    print(f"best {scores.max():.1%}; CIRCLE = {tuple(middle.round(2).tolist())}", flush=True)
