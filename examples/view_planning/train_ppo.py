"""Trains PPO to plan views in `train` homes, and tests it on `rooms`. Needs the `rl` extra."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from problem import CIRCLE, IMAGES, Policy, at_random, circle, make_envs, play
from scipy import stats
from stable_baselines3 import PPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecNormalize

from scout_env import scene_names
from scout_env.wrappers.vector import SB3VecEnv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=700_000)
parser.add_argument("--envs", type=int, default=64)
parser.add_argument("--test-homes", type=int, default=80)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, default=Path("runs/view-planning"))
args = parser.parse_args()

torch.set_num_threads(1)  # The network is small, and the cores are better spent on drawing.
envs = SB3VecEnv(make_envs(args.envs, scenes="train", episodes_per_scene=12))
model = PPO(
    "MultiInputPolicy",
    VecNormalize(envs, norm_obs=False, gamma=1.0),
    learning_rate=lambda share_left: 1e-3 * share_left,
    n_steps=4 * (IMAGES - 1),
    batch_size=args.envs * (IMAGES - 1) // 2,
    gamma=1.0,
    gae_lambda=0.8,
    target_kl=0.03,
    policy_kwargs={"net_arch": [128, 128], "log_std_init": -1.0},
    seed=args.seed,
    device="cpu",
)
model.set_logger(configure(str(args.out), ["csv", "log"]))

homes = scene_names("rooms")[: args.test_homes]
test_envs = make_envs(len(homes), scenes="rooms")


def test(name: str, policy: Policy) -> None:
    """Three episodes a home. The interval is over homes."""
    scores = np.mean([play(test_envs, policy, homes, seed) for seed in (0, 1000, 2000)], axis=0)
    margin = stats.t.ppf(0.975, len(homes) - 1) * stats.sem(scores)
    print(f"{name:>14}: {scores.mean():.1%} ± {margin:.1%}", flush=True)


def ppo(observations: dict[str, np.ndarray], _: int) -> np.ndarray:
    return model.predict(observations, deterministic=True)[0]


print("all_mean_iou on rooms, with 95% intervals. The detector is privileged.")
test("random", at_random(args.seed))
test("best circle", circle(*CIRCLE))
test("untrained PPO", ppo)
started = time.monotonic()
model.learn(args.steps)
minutes = (time.monotonic() - started) / 60
test("trained PPO", ppo)
model.save(args.out / "policy")
print(f"Training took {minutes:.1f} minutes. The policy and progress.csv are in {args.out}.")
