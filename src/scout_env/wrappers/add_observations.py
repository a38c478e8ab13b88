"""Adds entries to the observations. `PrivilegedLabels` and `ViewPlanning` are built on it."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from scout_env.arrays import Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import StepListener
from scout_env.errors import InputError
from scout_env.wrappers.base import BaseVectorWrapper, BaseWrapper
from scout_env.wrappers.checks import AnyEnv, Observation, observation_entries
from scout_env.wrappers.infos import Info, rows_with

Spaces: TypeAlias = Mapping[str, gym.Space[Any]]
Observe: TypeAlias = Callable[[BaseEnv, Ints], Mapping[str, Any]]

_NO_FRAME = 0


class AddObservations(BaseWrapper, gym.ObservationWrapper[Any, Any, Any]):
    """Adds entries that a function of yours computes to each observation.

    The wrapper takes care of the spaces and of tensors, and one function serves both the single env
    and the vector env. The observation's keys are sorted, as those of its space are.

    Args:
        env: The env to wrap. Its observations must be dicts.
        spaces: The space of each new entry for one env, by key.
        observe: A function `observe(env.unwrapped, slots)` that returns an array or a tensor for
            each key, with a row for each of the slot indices in `slots`. If it reads `privileged`,
            the episode counts as privileged.
        per_frame: If true, `observe` is called only for the slots that have a new frame.
    """

    def __init__(
        self, env: gym.Env[Any, Any], spaces: Spaces, observe: Observe, *, per_frame: bool = False
    ) -> None:
        super().__init__(env, spaces=spaces, observe=observe, per_frame=per_frame)
        self.observation_space = _joined(env, spaces, type(self).__name__)
        self._entries = _Entries(self._base, spaces, observe, per_frame)

    def observation(self, observation: Observation) -> Observation:
        """Returns the env's current observation with the added entries."""
        added = self._entries.of(np.array([0]))
        return _merged(observation, {key: rows[0] for key, rows in added.items()})


class VectorAddObservations(BaseVectorWrapper):
    """`AddObservations` for the vector env. In same-step mode, `final_obs` gets the entries too."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        spaces: Spaces,
        observe: Observe,
        *,
        per_frame: bool = False,
    ) -> None:
        super().__init__(env)
        name = type(self).__name__.removeprefix("Vector")
        self._set_observation_space(_joined(env, spaces, name))
        self._entries = _Entries(self._base, spaces, observe, per_frame)
        self._entries.keeps_last = self.autoreset_mode == AutoresetMode.SAME_STEP

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Resets the envs, and adds the entries to their observations."""
        observations, info = self.env.reset(seed=seed, options=options)
        return _merged(observations, self._entries.of(np.arange(self.num_envs))), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        """Steps the envs, and adds the entries to their observations and to any `final_obs`."""
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for slot in rows_with(info, "final_obs").tolist():
            info["final_obs"][slot] = _merged(info["final_obs"][slot], self._entries.last.pop(slot))
        added = self._entries.of(np.arange(self.num_envs))
        return _merged(observations, added), rewards, terminated, truncated, info


class _Entries(StepListener):
    """Computes the added entries, and keeps each slot's latest."""

    def __init__(self, base: BaseEnv, spaces: Spaces, observe: Observe, per_frame: bool) -> None:
        self._base, self._observe, self._per_frame = base, observe, per_frame
        self._frame_counts = np.full(base.slot_count, _NO_FRAME)
        self._values = {
            key: base.output.convert(np.zeros((base.slot_count, *(space.shape or ())), space.dtype))
            for key, space in spaces.items()
        }
        self.keeps_last = False
        self.last: dict[int, Observation] = {}
        """By slot, the last entries of an episode that a same-step autoreset has replaced."""
        base.add_listener(self)

    def before_reset(self, slots: Ints) -> None:
        """Saves ended episodes' last entries if they are needed, and marks the slots stale."""
        ended = slots[self._base.episodes.end[slots] > 0]
        if self.keeps_last and len(ended):
            values = self.of(ended)
            for index, slot in enumerate(ended.tolist()):
                self.last[slot] = {key: rows[index] for key, rows in values.items()}
        self._frame_counts[slots] = _NO_FRAME

    def of(self, slots: Ints) -> Observation:
        """Returns the current entries of `slots`, in new arrays."""
        convert, counts = self._base.output.convert, self._base.episodes.frame_count
        stale = slots[counts[slots] != self._frame_counts[slots]] if self._per_frame else slots
        if len(stale):
            fresh = self._observe(self._base, stale)
            for key, kept in self._values.items():
                shape = len(stale), *kept.shape[1:]
                if key not in fresh or np.shape(fresh[key]) != shape:
                    raise InputError(f"observe must return {key!r} with the shape {shape}.")
                kept[convert(stale)] = self._base.output.convert(fresh[key], like=kept)
            self._frame_counts[stale] = counts[stale]
        return {key: kept[convert(slots)] for key, kept in self._values.items()}


def _joined(env: AnyEnv, spaces: Spaces, wrapper: str) -> gym.spaces.Dict:
    return gym.spaces.Dict(observation_entries(env, wrapper) | dict(spaces))


def _merged(observation: Observation, added: Observation) -> Observation:
    return dict(sorted((observation | added).items()))  # As a `Dict` space sorts its keys.
