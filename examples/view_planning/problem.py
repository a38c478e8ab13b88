"""The view-planning problem that `tune_circle.py` and `train_ppo.py` share, and its baselines."""

from collections.abc import Callable, Sequence

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from scout_env.wrappers import vector

IMAGES = 12  # The first frame is one of them.
CIRCLE = (0.35, -0.58, 0.53, -0.45, 0.83)  # What `tune_circle.py` prints.

Policy = Callable[[dict[str, np.ndarray], int], np.ndarray]
"""From a batch of observations and the step's number to a batch of actions."""


def make_envs(count: int, **arguments: object) -> VectorEnv:
    envs = gym.make_vec(
        "SpatialScout-v0",
        num_envs=count,
        action_mode="arrays",
        image_size=64,
        render_size=64,
        max_images=IMAGES,
        **arguments,
    )
    return vector.ViewPlanning(vector.TrainingReward(envs, dense=True))


def play(envs: VectorEnv, policy: Policy, scenes: Sequence[str], seed: int) -> np.ndarray:
    """The `all_mean_iou` of one episode in each scene."""
    observations, _ = envs.reset(seed=seed, options={"scene": list(scenes)})
    for step in range(IMAGES - 1):
        observations, _, _, _, info = envs.step(policy(observations, step))
    return info["metrics"]["all_mean_iou"]


def circle(ahead: float, height: float, turn: float, pitch: float, distance: float) -> Policy:
    """Views at equal angles about a point ahead of the start. Its size follows the radius."""

    def policy(observations: dict[str, np.ndarray], step: int) -> np.ndarray:
        action = [ahead if step == 0 else 0, 0, height, turn, pitch, distance]
        return np.tile(action, (len(observations["summary"]), 1))

    return policy


def at_random(seed: int) -> Policy:
    rng = np.random.default_rng(seed)
    return lambda observations, _: rng.uniform(-1, 1, (len(observations["summary"]), 6))
