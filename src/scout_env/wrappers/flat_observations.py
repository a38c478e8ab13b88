"""Observations as an image and vectors, the two shapes that trainers expect."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.errors import InputError
from scout_env.wrappers.base import BaseVectorWrapper
from scout_env.wrappers.checks import (
    AnyEnv,
    Observation,
    observation_entries,
    single_base,
    vector_base,
)
from scout_env.wrappers.infos import Info, rows_with

_IMAGE = "rgb"


class FlatObservations(gym.ObservationWrapper[Any, Any, Any], RecordConstructorArgs):
    """Gives each entry but `rgb` one axis, and sorts the keys. Values and dtypes stay.

    With `boxes`, each of those entries is a float32 `Box`, which any trainer can stack and scale.
    """

    def __init__(self, env: gym.Env[Any, Any], *, boxes: bool = False) -> None:
        RecordConstructorArgs.__init__(self, boxes=boxes)
        single_base(env, "FlatObservations")
        super().__init__(env)
        self.observation_space, self._boxes = _flat_space(env, boxes), boxes

    def observation(self, observation: Observation) -> Observation:
        return _flatten(observation, self._boxes)


class VectorFlatObservations(BaseVectorWrapper):
    """`FlatObservations` for the vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, boxes: bool = False) -> None:
        vector_base(env, "FlatObservations")
        super().__init__(env)
        self.single_observation_space, self._boxes = _flat_space(env, boxes), boxes
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return _flatten(observations, self._boxes, self.num_envs), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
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
    """Trainers store observations in the space's dtype, so integers would round scaled ones."""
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
