"""Observations as an image and vectors, the two shapes that trainers expect."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete
from gymnasium.vector import VectorEnv

from scout_env.errors import InputError
from scout_env.wrappers.base import BaseVectorWrapper, BaseWrapper
from scout_env.wrappers.checks import AnyEnv, Observation, observation_entries
from scout_env.wrappers.infos import Info, rows_with

_IMAGE = "rgb"


class FlatObservations(BaseWrapper, gym.ObservationWrapper[Any, Any, Any]):
    """Gives every entry of the observation but `rgb` one axis, as trainers expect.

    So `pose` becomes 16 values, and `depth` H x W of them. It also flattens what the wrappers
    inside it add, and sorts the keys. With this wrapper and `FlatActions`, Stable-Baselines3's
    `check_env` gives no warning for an `image_size` of 36 or more.

    Args:
        env: The env to wrap.
        boxes: If true, every entry but `rgb` becomes a float32 `Box` of the same values, including
            the integers, which a trainer's buffer would round once they are normalised. Otherwise
            each entry keeps its dtype, and the masks stay `MultiBinary`, on which `VecFrameStack`,
            `VecNormalize` and skrl fail. A saved model loads only with the setting that it was
            trained with.
    """

    def __init__(self, env: gym.Env[Any, Any], *, boxes: bool = False) -> None:
        super().__init__(env, boxes=boxes)
        self.observation_space, self._boxes = _flat_space(env, boxes), boxes

    def observation(self, observation: Observation) -> Observation:
        """Returns the flattened observation."""
        return _flatten(observation, self._boxes)


class VectorFlatObservations(BaseVectorWrapper):
    """`FlatObservations` for the vector env. Each entry keeps its leading axis over the envs."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, boxes: bool = False) -> None:
        super().__init__(env)
        self._set_observation_space(_flat_space(env, boxes))
        self._boxes = boxes

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Resets the envs, and flattens their observations."""
        observations, info = self.env.reset(seed=seed, options=options)
        return _flatten(observations, self._boxes, self.num_envs), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        """Steps the envs, and flattens their observations, including any in `final_obs`."""
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for row in rows_with(info, "final_obs"):
            info["final_obs"][row] = _flatten(info["final_obs"][row], self._boxes)
        observations = _flatten(observations, self._boxes, self.num_envs)
        return observations, rewards, terminated, truncated, info


def _flatten(observation: Observation, boxes: bool, *kept_axes: int) -> Observation:
    flat = dict(sorted(observation.items()))  # As a `Dict` space sorts its keys.
    for key in flat.keys() - {_IMAGE}:
        value = flat[key].reshape(*kept_axes, -1)
        flat[key] = _as_float32(value) if boxes else value
    return flat


def _as_float32(value: Any) -> Any:
    return value.astype(np.float32, copy=False) if isinstance(value, np.ndarray) else value.float()


def _flat_space(env: AnyEnv, boxes: bool) -> gym.spaces.Dict:
    entries = observation_entries(env, "FlatObservations")
    for key, space in entries.items():
        if key != _IMAGE and boxes:
            entries[key] = _float_box(key, space)
        elif key != _IMAGE and isinstance(space, Box | MultiBinary) and len(space.shape) != 1:
            entries[key] = gym.spaces.flatten_space(space)
    return gym.spaces.Dict(entries)


def _float_box(key: str, space: gym.Space[Any]) -> Box:
    """Returns a flat float32 `Box` that holds every value of `space`."""
    bounds: tuple[Any, Any]
    match space:
        case Box():
            bounds = space.low, space.high
        case MultiBinary():
            bounds = np.zeros(space.shape), np.ones(space.shape)
        case Discrete():
            bounds = space.start, space.start + space.n - 1
        case MultiDiscrete():
            bounds = space.start, space.start + space.nvec - 1
        case _:
            raise InputError(f"boxes=True needs arrays, and {key!r} is a {type(space).__name__}.")
    low, high = (np.ravel(bound).astype(np.float32) for bound in bounds)
    return Box(low, high, dtype=np.float32)
