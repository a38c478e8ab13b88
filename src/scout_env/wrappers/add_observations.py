"""Adds entries to the observations. `PrivilegedLabels` and `ViewPlanning` are built on it."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.arrays import Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import StepListener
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

Spaces: TypeAlias = Mapping[str, gym.Space[Any]]
Observe: TypeAlias = Callable[[BaseEnv, Ints], Mapping[str, Any]]

_NO_FRAME = 0


class AddObservations(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds the entries of `spaces`, which `observe(env.unwrapped, slots)` works out.

    `observe` returns an array for each key, with a row for each of `slots`, so one function serves
    both envs. With `per_frame`, it is asked only about slots that have a new frame.
    """

    def __init__(
        self, env: gym.Env[Any, Any], spaces: Spaces, observe: Observe, *, per_frame: bool = False
    ) -> None:
        RecordConstructorArgs.__init__(self, spaces=spaces, observe=observe, per_frame=per_frame)
        base = single_base(env, name := type(self).__name__)
        super().__init__(env)
        self.observation_space = _joined(env, spaces, name)
        self._entries = _Entries(base, spaces, observe, per_frame)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return _merged(observation, self._entries.of_slot(0)), info

    def step(self, action: Any) -> tuple[Observation, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _merged(observation, self._entries.of_slot(0)), reward, terminated, truncated, info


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
        base = vector_base(env, name := type(self).__name__.removeprefix("Vector"))
        super().__init__(env)
        self.single_observation_space = _joined(env, spaces, name)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._entries = _Entries(base, spaces, observe, per_frame)
        self._entries.keeps_last = base.autoreset_mode == AutoresetMode.SAME_STEP

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return _merged(observations, self._entries.of(np.arange(self.num_envs))), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for slot in rows_with(info, "final_obs").tolist():
            info["final_obs"][slot] = _merged(info["final_obs"][slot], self._entries.last.pop(slot))
        added = self._entries.of(np.arange(self.num_envs))
        return _merged(observations, added), rewards, terminated, truncated, info


class _Entries(StepListener):
    def __init__(self, base: BaseEnv, spaces: Spaces, observe: Observe, per_frame: bool) -> None:
        self._base, self._observe, self._per_frame = base, observe, per_frame
        self._frame_counts = np.full(base.slot_count, _NO_FRAME)
        self._values = {
            key: base.output.convert(np.zeros((base.slot_count, *(space.shape or ())), space.dtype))
            for key, space in spaces.items()
        }
        self.keeps_last = False
        self.last: dict[int, Observation] = {}
        """Of each ended episode, before a reset replaced it."""
        base.add_listener(self)

    def before_reset(self, slots: Ints) -> None:
        if self.keeps_last and len(ended := slots[self._base.episodes.end[slots] > 0]):
            values = self.of(ended)
            for index, slot in enumerate(ended.tolist()):
                self.last[slot] = {key: rows[index] for key, rows in values.items()}
        self._frame_counts[slots] = _NO_FRAME

    def of_slot(self, slot: int) -> Observation:
        return {key: rows[0] for key, rows in self.of(np.array([slot])).items()}

    def of(self, slots: Ints) -> Observation:
        """In new arrays."""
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
