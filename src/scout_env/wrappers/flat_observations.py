"""Observations as an image and vectors, the two shapes that Stable-Baselines3 expects."""

from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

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
    """Gives each entry but `rgb` one axis. Keys, values and dtypes stay."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        single_base(env, "FlatObservations")
        super().__init__(env)
        self.observation_space = _flat_space(env)

    def observation(self, observation: Observation) -> Observation:
        return _flatten(observation)


class VectorFlatObservations(VectorWrapper[Any, Any, Any, Any, Any]):
    """`FlatObservations` for the vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        vector_base(env, "FlatObservations")
        super().__init__(env)
        self.single_observation_space = _flat_space(env)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return _flatten(observations, self.num_envs), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for row in rows_with(info, "final_obs"):
            info["final_obs"][row] = _flatten(info["final_obs"][row])
        return _flatten(observations, self.num_envs), rewards, terminated, truncated, info


def _flatten(observation: Observation, *kept_axes: int) -> Observation:
    return {
        key: value if key == _IMAGE else value.reshape(*kept_axes, -1)
        for key, value in observation.items()
    }


def _flat_space(env: AnyEnv) -> gym.spaces.Dict:
    entries = observation_entries(env, "FlatObservations")
    for key, space in entries.items():
        if key != _IMAGE and isinstance(space, gym.spaces.Box | gym.spaces.MultiBinary):
            entries[key] = space if len(space.shape) == 1 else gym.spaces.flatten_space(space)
    return gym.spaces.Dict(entries)
