"""For vector wrappers that must look at an episode's last state before a reset replaces it."""

from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper

from scout_env.arrays import Bools
from scout_env.envs.output import to_numpy
from scout_env.envs.vector import ScoutVectorEnv
from scout_env.wrappers.infos import Info, info_of
from scout_env.wrappers.inner import Observation, resets_held, resets_in_same_step

_STEP_INFO = {"scene", "results", "frames", "metrics", "finished", "end_reason"}


class LateResets(VectorWrapper[Any, Any, Any, Any, Any]):
    """In same-step mode it tells the env to wait, and makes the reset itself after its own step."""

    def __init__(self, env: VectorEnv[Any, Any, Any], base: ScoutVectorEnv) -> None:
        super().__init__(env)
        self._base = base

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        same_step = resets_in_same_step(self._base)
        with resets_held(self._base, same_step):
            observations, rewards, terminated, truncated, info = self._step_without_reset(actions)
        if same_step and (ended := to_numpy(terminated)).any():
            observations, info = self._reset_in_same_step(ended, observations, info)
        return observations, rewards, terminated, truncated, info

    def _step_without_reset(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        raise NotImplementedError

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
