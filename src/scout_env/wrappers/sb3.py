"""Adapts the vector env to Stable-Baselines3."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete
from gymnasium.vector import VectorEnv, VectorWrapper
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from scout_env.arrays import Bools, to_numpy
from scout_env.errors import InputError
from scout_env.wrappers.infos import Info, info_of, rows_with


class SB3VecEnv(VecEnv):
    """A Stable-Baselines3 `VecEnv` over a vector env. It needs the `rl` extra, and goes outermost.

    - It returns NumPy arrays, also with `output="torch"`.
    - It resets in the step that ends an episode, whatever the env's autoreset mode. That step's
      info has `terminal_observation`, and the reset's own info is in `reset_infos`.
    - That info also has `episode`, with `r`, `l` and `t`, so no `VecMonitor` is needed. Its
      `TimeLimit.truncated` is true if `max_episode_steps` cut an episode of
      `SpatialScoutExplore-v0`.
    - `seed(s)` gives env i the seed `s + i` at the next reset. `set_options` takes a `scene`, for
      all envs or for each.
    - `get_attr`, `set_attr` and `env_method` reach the vector env and its wrappers. The envs are
      one object, so the last two act on all of them at once, and refuse a subset.

    Args:
        envs: An env from `gym.make_vec`, wrapped or not, whose action is one array. The benchmark
            needs `FlatActions` or `ViewPlanning` for that.

    Raises:
        ScoutError: If `envs` is not a vector env, or its action is not one array.
    """

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(envs, VectorEnv):
            raise InputError(
                "SB3VecEnv takes a vector env, from gym.make_vec. "
                "Stable-Baselines3 takes a single env as it is."
            )
        if not isinstance(envs.single_action_space, Box | Discrete | MultiDiscrete | MultiBinary):
            raise InputError(
                "Stable-Baselines3 needs an action that is one array. Make the env with "
                'action_mode="arrays", and wrap it in FlatActions or ViewPlanning first.'
            )
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self._actions: Any = None
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._started_at = time.monotonic()

    def reset(self) -> Any:
        """Resets all envs with what `seed` and `set_options` stored, which applies only once."""
        seeds: Any = self._seeds if any(seed is not None for seed in self._seeds) else None
        keys = {key for options in self._options for key in options}
        options = {key: [each.get(key) for each in self._options] for key in keys}
        observations, info = self.envs.reset(seed=seeds, options=options or None)
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        self.reset_infos = [info_of(info, row) for row in range(self.num_envs)]
        return as_numpy(observations)

    def step_async(self, actions: Any) -> None:
        """Stores the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[Info]]:
        """Plays the stored actions, and returns observations, rewards, done flags and infos."""
        observations, *numbers, info = self.envs.step(self._actions)
        observations = as_numpy(observations)
        rewards, terminated, truncated = map(to_numpy, numbers)
        ended = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        infos = [info_of(info, row) for row in range(self.num_envs)]
        if len(rows_with(info, "final_obs")):
            self._unpack_resets(ended, infos)
        elif ended.any():
            observations = self._reset_ended(ended, observations, infos)
        for row in np.flatnonzero(ended).tolist():
            infos[row]["TimeLimit.truncated"] = bool(truncated[row] and not terminated[row])
            infos[row]["episode"] = {
                "r": float(self._returns[row]),
                "l": int(self._lengths[row]),
                "t": time.monotonic() - self._started_at,
            }
        self._returns[ended], self._lengths[ended] = 0, 0
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        """Closes the vector env."""
        self.envs.close()

    def get_images(self) -> list[Any]:
        """Returns each env's latest frame, or None for each if there is no `render_mode`."""
        return list(self.envs.render() or [None] * self.num_envs)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Returns an attribute of the outermost layer that has it, repeated for each env."""
        return [getattr(self._owner_of(attr_name), attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Sets an attribute on the outermost layer that has it. `indices` must be all envs."""
        self._require_all(indices)
        setattr(self._owner_of(attr_name), attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Calls the vector env's method once, and repeats its result for each env."""
        self._require_all(indices)
        method = getattr(self._owner_of(method_name), method_name)
        return [method(*method_args, **keywords)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        """Returns, for each env, whether a wrapper of this class is applied. `Monitor` is."""
        # `evaluate_policy` asks for `Monitor` to learn whether `info["episode"]` is there.
        wrapped = wrapper_class is Monitor or any(
            isinstance(layer, wrapper_class) for layer in self._layers()
        )
        return [wrapped for _ in self._get_indices(indices)]

    def _unpack_resets(self, ended: Bools, infos: list[Info]) -> None:
        """Splits the infos of a same-step autoreset into those of the end and of the reset."""
        for row in np.flatnonzero(ended).tolist():
            first = self.reset_infos[row] = infos[row]
            last_observation = as_numpy(first.pop("final_obs"))
            infos[row] = first.pop("final_info", {}) | {"terminal_observation": last_observation}

    def _reset_ended(self, ended: Bools, last: Any, infos: list[Info]) -> Any:
        """Resets the ended envs, and returns the new observations of all envs."""
        rows = np.flatnonzero(ended).tolist()
        for row in rows:
            infos[row]["terminal_observation"] = _copy_row(last, row)
        observations, info = self.envs.reset(options={"reset_mask": ended.copy()})
        for row in rows:
            self.reset_infos[row] = info_of(info, row)
        return as_numpy(observations)

    def _layers(self) -> Iterator[VectorEnv[Any, Any, Any]]:
        layer = self.envs
        while isinstance(layer, VectorWrapper):
            yield layer
            layer = layer.env
        yield layer

    def _owner_of(self, name: str) -> object:
        return next((layer for layer in self._layers() if hasattr(layer, name)), self.envs)

    def _require_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("These envs are one object, so this cannot act on only some of them.")


def as_numpy(observations: Any) -> Any:
    """Converts a batch of observations, or each entry of a dict of them, to NumPy."""
    if isinstance(observations, Mapping):
        return {key: to_numpy(value) for key, value in observations.items()}
    return to_numpy(observations)


def _copy_row(observations: Any, row: int) -> Any:
    if isinstance(observations, Mapping):
        return {key: value[row].copy() for key, value in observations.items()}
    return observations[row].copy()
