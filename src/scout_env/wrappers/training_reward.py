"""Rewards that are easier to learn from. `info["metrics"]` stays the benchmark's."""

from typing import Any, get_args

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper

from scout_env.arrays import Bools, Floats, Ints
from scout_env.envs.output import to_numpy
from scout_env.errors import InputError
from scout_env.wrappers.infos import Info, info_of, rows_with
from scout_env.wrappers.inner import (
    ONLY_ROW,
    AnyEnv,
    BaseEnv,
    Observation,
    observation_entries,
    single_base,
    vector_base,
)
from scout_env.wrappers.map_values import MapValues, Measure

HALF_VALUE_M = 0.2  # The paper calls a mean centre error up to this good.


class TrainingReward(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Replaces the reward. An episode's rewards sum to the value of its last map.

    - `measure`: that value is the benchmark's `all_mean_iou`, or with `"distance"` the mean over
      targets of a number that is 1 at the centre and halves every `half_value_m`.
    - `dense`: each turn pays what it changed in the value, rather than the last turn all of it.
    - `require_finish`: the value is 0 if the episode ends without `finish_mapping`.

    `dense` and `"distance"` read the privileged door.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        *,
        measure: Measure = "iou",
        dense: bool = False,
        require_finish: bool = False,
        half_value_m: float = HALF_VALUE_M,
    ) -> None:
        RecordConstructorArgs.__init__(
            self,
            measure=measure,
            dense=dense,
            require_finish=require_finish,
            half_value_m=half_value_m,
        )
        self._base = single_base(env, "TrainingReward")
        super().__init__(env)
        self._ledger = _Ledger(env, self._base, measure, dense, require_finish, half_value_m)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._ledger.begin(ONLY_ROW)
        return observation, info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, _, terminated, truncated, info = self.env.step(action)
        rewards = self._ledger.pay(observation, {0: (observation, info)} if terminated else {})
        output = self._base.output
        reward = output.rewards(rewards)[0] if output.kind == "torch" else float(rewards[0])
        return observation, reward, terminated, truncated, info


class VectorTrainingReward(VectorWrapper[Any, Any, Any, Any, Any]):
    """`TrainingReward` for the vector env."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        *,
        measure: Measure = "iou",
        dense: bool = False,
        require_finish: bool = False,
        half_value_m: float = HALF_VALUE_M,
    ) -> None:
        self._base = vector_base(env, "TrainingReward")
        super().__init__(env)
        self._ledger = _Ledger(env, self._base, measure, dense, require_finish, half_value_m)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        self._ledger.begin(rows_with(info, "inventory"))
        return observations, info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, _, terminated, truncated, info = self.env.step(actions)
        ended = np.flatnonzero(to_numpy(terminated)).tolist()
        rewards = self._ledger.pay(observations, {r: _end(observations, info, r) for r in ended})
        self._ledger.begin(rows_with(info, "inventory"))
        return observations, self._base.output.rewards(rewards), terminated, truncated, info


class _Ledger:
    """Pays each env what its map is worth, less what it has been paid."""

    def __init__(
        self,
        env: AnyEnv,
        base: BaseEnv,
        measure: Measure,
        dense: bool,
        require_finish: bool,
        half_value_m: float,
    ) -> None:
        if measure not in get_args(Measure):
            raise InputError(f'measure is "iou" or "distance", not {measure!r}.')
        if not isinstance(half_value_m, int | float | np.floating) or not 0 < half_value_m < np.inf:
            raise InputError(f"half_value_m must be a length above 0, not {half_value_m!r}.")
        self._measure, self._dense, self._require_finish = measure, dense, require_finish
        self._privileged = dense or measure == "distance"
        needed = ("submitted", "submitted_mask") if self._privileged else ()
        observation_entries(env, "TrainingReward", *needed)
        self._paid = np.zeros(env.num_envs if isinstance(env, VectorEnv) else 1)
        self._maps = MapValues(base, len(self._paid), measure, float(half_value_m))

    def begin(self, rows: Ints) -> None:
        self._paid[rows] = 0
        if self._privileged:
            self._maps.begin(rows)

    def pay(self, observations: Observation, ends: dict[int, tuple[Observation, Info]]) -> Floats:
        """`ends` has the last observation and info of each env that has just ended."""
        values = np.zeros_like(self._paid)
        if self._dense:
            values[:] = self._maps.so_far(*_maps_in(observations, len(values)))
        for row, (observation, info) in ends.items():
            values[row] = self._final_value(row, observation, info)
        rewards, self._paid = values - self._paid, values
        self._paid[list(ends)] = 0
        return rewards

    def _final_value(self, row: int, observation: Observation, info: Info) -> float:
        if self._require_finish and not info["finished"]:
            return 0.0
        if self._measure == "iou":
            return float(info["metrics"]["all_mean_iou"])
        points, submitted = _maps_in(observation, 1)
        return self._maps.final_closeness(row, points[0], submitted[0])


def _maps_in(observations: Observation, count: int) -> tuple[Floats, Bools]:
    points, submitted = (to_numpy(observations[key]) for key in ("submitted", "submitted_mask"))
    return points.reshape(count, -1, 3), submitted.reshape(count, -1).astype(bool)


def _end(observations: Observation, info: Info, row: int) -> tuple[Observation, Info]:
    if "final_obs" in info:
        return info["final_obs"][row], info_of(info["final_info"], row)
    return {key: rows[row] for key, rows in observations.items()}, info_of(info, row)
