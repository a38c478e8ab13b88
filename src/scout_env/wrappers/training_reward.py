"""Rewards that are easier to learn from. `info["metrics"]` stays the benchmark's."""

from typing import Any, Literal, TypeAlias, get_args

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv

from scout_env.arrays import Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import Step, StepListener
from scout_env.errors import InputError
from scout_env.task.episodes import End
from scout_env.task.parsing import quote
from scout_env.task.scoring import best_matching_sums, nearest_matching, pair_distances, pair_ious
from scout_env.wrappers.base import BaseVectorWrapper
from scout_env.wrappers.checks import require_mapping_task, single_base, vector_base
from scout_env.wrappers.infos import Info

Measure: TypeAlias = Literal["iou", "distance"]

HALF_VALUE_M = 0.2  # The paper calls a mean centre error up to this good.


class TrainingReward(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Replaces the reward. An episode's rewards sum to the value of its last map.

    - `measure`: that value is the benchmark's `all_mean_iou`, or with `"distance"` the mean over
      targets of a number that is 1 at the centre and halves every `half_value_m`.
    - `dense`: each turn pays what it changed in the value, rather than the last turn all of it.
    - `require_finish`: the value is 0 if the episode ends without `finish_mapping`.

    `dense` and `"distance"` make an episode privileged.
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
        base = single_base(env, "TrainingReward")
        super().__init__(env)
        self._map_values = _MapValues(base, measure, dense, require_finish, half_value_m)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, _, terminated, truncated, info = self.env.step(action)
        (reward,) = self._map_values.pay()
        reward = float(reward) if isinstance(reward, float) else reward
        return observation, reward, terminated, truncated, info


class VectorTrainingReward(BaseVectorWrapper):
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
        base = vector_base(env, "TrainingReward")
        super().__init__(env)
        self._map_values = _MapValues(base, measure, dense, require_finish, half_value_m)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, _, terminated, truncated, info = self.env.step(actions)
        return observations, self._map_values.pay(), terminated, truncated, info


class _MapValues(StepListener):
    """Owes each env what its map is worth, less what it was worth before."""

    def __init__(
        self,
        base: BaseEnv,
        measure: Measure,
        dense: bool,
        require_finish: bool,
        half_value_m: float,
    ) -> None:
        require_mapping_task(base, "TrainingReward")
        if measure not in get_args(Measure):
            raise InputError(f'measure is "iou" or "distance", not {quote(measure)}.')
        if not isinstance(half_value_m, int | float | np.floating) or not 0 < half_value_m < np.inf:
            raise InputError(f"half_value_m must be a length above 0, not {quote(half_value_m)}.")
        self._base, self._measure, self._half_value_m = base, measure, float(half_value_m)
        self._dense, self._require_finish = dense, require_finish
        self._values = base.slot_array("TrainingReward", 0.0)
        self._owed = np.zeros(base.slot_count)
        base.add_listener(self)

    def after_reset(self, slots: Ints) -> None:
        if self._dense or self._measure == "distance":  # These tell more than the benchmark does.
            self._base.privileged.batched.mark_used(slots=slots)

    def after_step(self, step: Step) -> None:
        end = self._base.episodes.end
        slots = step.slots if self._dense else step.slots[end[step.slots] != End.NOT_YET]
        if len(slots):
            values = self._value_of_maps(slots)
            if self._require_finish:
                values[end[slots] > End.FINISHED] = 0
            self._owed[slots] += values - self._values[slots]
            self._values[slots] = values

    def pay(self) -> Any:
        owed, self._owed = self._owed, np.zeros_like(self._owed)
        return self._base.output.rewards(owed)

    def _value_of_maps(self, slots: Ints) -> Floats:
        episodes, privileged = self._base.episodes, self._base.privileged.batched
        with privileged.unmarked():
            truth = privileged.targets(slots=slots)
        points, submitted = episodes.submitted[slots], episodes.submitted_mask[slots]
        if self._measure == "iou":
            sums = best_matching_sums(pair_ious(truth, points, submitted))
        else:
            distances = pair_distances(truth, points, submitted)
            errors_m = np.full(submitted.shape, np.inf)
            for row in np.flatnonzero(submitted.any(axis=1)):
                errors_m[row, submitted[row]] = nearest_matching(distances[row, submitted[row]])[1]
            sums = np.exp2(-errors_m / self._half_value_m).sum(axis=1)
        values: Floats = sums / episodes.target_count[slots]
        return values
