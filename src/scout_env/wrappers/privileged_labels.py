"""Depth, instance ids and pixel labels in the observations, to train a marker on."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from scout_env.arrays import Bools, Ints
from scout_env.envs.output import to_numpy
from scout_env.wrappers.infos import Info, info_of, rows_with
from scout_env.wrappers.inner import (
    ONLY_ROW,
    AnyEnv,
    Observation,
    observation_entries,
    single_base,
    vector_base,
)
from scout_env.wrappers.labeller import Labeller

_STEP_INFO = {"scene", "results", "frames", "metrics", "finished", "end_reason"}


class PrivilegedLabels(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds the truth about `obs["rgb"]`, so a policy that reads it earns no benchmark score.

    `keys` chooses among `depth`, `instance_ids`, `centre_pixels`, `centre_in_frame`, `mask_pixels`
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


class VectorPrivilegedLabels(VectorWrapper[Any, Any, Any, Any, Any]):
    """`PrivilegedLabels` for the vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, keys: Sequence[str] | None = None) -> None:
        self._base = vector_base(env, "PrivilegedLabels")
        super().__init__(env)
        self._labeller = Labeller(self._base, self.num_envs, keys)
        self.single_observation_space = _labelled_space(env, self._labeller)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self._label(observations, info), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        # A reset in the same step would unload the last frame's scene before that frame had its
        # labels. So the env is told to wait, and this wrapper resets it afterwards.
        mode = self._base.autoreset_mode
        if mode == AutoresetMode.SAME_STEP:
            self._base.autoreset_mode = AutoresetMode.DISABLED
        try:
            observations, rewards, terminated, truncated, info = self.env.step(actions)
        finally:
            self._base.autoreset_mode = mode
        observations = self._label(observations, info)
        if mode == AutoresetMode.SAME_STEP and (ended := to_numpy(terminated)).any():
            observations, info = self._reset_in_same_step(ended, observations, info)
        return observations, rewards, terminated, truncated, info

    def _label(self, observations: Observation, info: Info) -> Observation:
        return observations | self._labeller.labels(observations, rows_with(info, "inventory"))

    def _reset_in_same_step(
        self, ended: Bools, last: Observation, last_info: Info
    ) -> tuple[Observation, Info]:
        observations, first_info = self.reset(options={"reset_mask": ended.copy()})
        info = dict(last_info)
        for key in _STEP_INFO & info.keys():
            info[key], info[f"_{key}"] = info[key].copy(), info[f"_{key}"] & ~ended
            if not info[f"_{key}"].any():
                del info[key], info[f"_{key}"]
        for row in np.flatnonzero(ended).tolist():
            set_aside = {
                "final_obs": {key: rows[[row]][0] for key, rows in last.items()},  # Copies.
                "final_info": {k: v for k, v in info_of(last_info, row).items() if k in _STEP_INFO},
            }
            info = self._add_info(info, set_aside | info_of(first_info, row), row)
        return observations, info


def _labelled_space(env: AnyEnv, labeller: Labeller) -> gym.spaces.Dict:
    entries = observation_entries(env, "PrivilegedLabels", "frame_index", "frame_pose")
    return gym.spaces.Dict(entries | labeller.spaces)
