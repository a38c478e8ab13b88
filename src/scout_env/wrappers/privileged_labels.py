"""Depth, instance ids and pixel labels in the observations, to train a marker on."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.arrays import Ints
from scout_env.wrappers.infos import Info, rows_with
from scout_env.wrappers.inner import (
    ONLY_ROW,
    AnyEnv,
    Observation,
    observation_entries,
    single_base,
    vector_base,
)
from scout_env.wrappers.labeller import Labeller
from scout_env.wrappers.late_resets import LateResets


class PrivilegedLabels(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds the truth about `obs["rgb"]`, so a policy that reads it earns no benchmark score.

    `keys` chooses among `depth`, `instance_ids`, `center_pixels`, `center_in_frame`, `mask_pixels`
    and `mask_area`. Left out, it is all of them. Pixels are those that the tools take.
    """

    def __init__(self, env: gym.Env[Any, Any], *, keys: Sequence[str] | None = None) -> None:
        RecordConstructorArgs.__init__(self, keys=keys)
        self._labeller = Labeller(single_base(env, "PrivilegedLabels"), 1, keys)
        super().__init__(env)
        self.observation_space = _labelled_space(env, self._labeller)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._label(observation, begun=ONLY_ROW), info

    def step(self, action: Any) -> tuple[Observation, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._label(observation, begun=ONLY_ROW[:0]), reward, terminated, truncated, info

    def _label(self, observation: Observation, begun: Ints) -> Observation:
        labels = self._labeller.labels(observation, begun)
        return observation | {key: rows[0] for key, rows in labels.items()}


class VectorPrivilegedLabels(LateResets):
    """`PrivilegedLabels` for the vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, keys: Sequence[str] | None = None) -> None:
        super().__init__(env, vector_base(env, "PrivilegedLabels"))
        self._labeller = Labeller(self._base, self.num_envs, keys)
        self.single_observation_space = _labelled_space(env, self._labeller)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self._label(observations, info), info

    def _step_without_reset(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        return self._label(observations, info), rewards, terminated, truncated, info

    def _label(self, observations: Observation, info: Info) -> Observation:
        return observations | self._labeller.labels(observations, rows_with(info, "inventory"))


def _labelled_space(env: AnyEnv, labeller: Labeller) -> gym.spaces.Dict:
    entries = observation_entries(env, "PrivilegedLabels", "frame_index", "frame_pose")
    return gym.spaces.Dict(entries | labeller.spaces)
