"""Rewards that are easier to learn from. `info["metrics"]` stays the benchmark's."""

from typing import Any, Literal, TypeAlias, get_args

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from scout_env.arrays import Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import Step, StepListener
from scout_env.errors import InputError
from scout_env.task.episodes import End
from scout_env.task.parsing import quote
from scout_env.task.scoring import best_matching_sums, nearest_matching, pair_distances, pair_ious
from scout_env.wrappers.base import BaseVectorWrapper, BaseWrapper
from scout_env.wrappers.checks import require_mapping_task
from scout_env.wrappers.infos import Info

Measure: TypeAlias = Literal["iou", "distance"]

HALF_VALUE_M = 0.2  # The paper counts a mean centre error of up to this as good.


class TrainingReward(BaseWrapper):
    """Replaces the reward with one that is easier to learn from.

    With any arguments, an episode's rewards sum to the value of its last map, from 0 to 1.
    `info["metrics"]` stays the benchmark's. Use one wrapper with several arguments, since a second
    would replace the first one's reward.

    `dense` and `measure="distance"` make an episode privileged. A dense reward tells the policy how
    good each submission was, so keep it out of the policy's input when you evaluate.

    Args:
        env: The env to wrap.
        measure: With `"iou"`, a map's value is its `all_mean_iou`. With `"distance"`, it is the
            mean over targets of `0.5 ** (error / half_value_m)`, with 0 for a target that has no
            prediction. So a near miss counts, where IoU gives 0. For the centre errors, a group's
            predictions and targets are paired by the matching of least summed distance.
        dense: If true, each turn pays its change in the value, which may be negative. Otherwise the
            last turn pays it all.
        require_finish: If true, the value is 0 if the episode ends without `finish_mapping`, as the
            official aggregate drops such episodes. With `dense`, the last turn takes back what was
            paid.
        half_value_m: The centre error, in metres, that earns half a target's value.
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
        super().__init__(
            env,
            measure=measure,
            dense=dense,
            require_finish=require_finish,
            half_value_m=half_value_m,
        )
        self._map_values = _MapValues(self._base, measure, dense, require_finish, half_value_m)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        """Steps the env, and returns the new reward in place of its own."""
        observation, _, terminated, truncated, info = self.env.step(action)
        (reward,) = self._map_values.pay()
        if self._base.output.kind == "numpy":
            reward = float(reward)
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
        super().__init__(env)
        self._map_values = _MapValues(self._base, measure, dense, require_finish, half_value_m)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        """Steps the envs, and returns the new rewards in place of their own."""
        observations, _, terminated, truncated, info = self.env.step(actions)
        return observations, self._map_values.pay(), terminated, truncated, info


class _MapValues(StepListener):
    """Tracks the value of each env's map, and the change in it that has not yet been paid."""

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
        """Marks the new episodes as privileged, if the reward makes them so."""
        if self._dense or self._measure == "distance":  # These reveal more than the benchmark.
            self._base.privileged.batched.mark_used(slots=slots)

    def after_step(self, step: Step) -> None:
        """Values the maps of the envs that played or, unless dense, of those that ended."""
        end = self._base.episodes.end
        slots = step.slots if self._dense else step.slots[end[step.slots] != End.NOT_YET]
        if len(slots):
            values = self._value_of_maps(slots)
            if self._require_finish:
                values[end[slots] > End.FINISHED] = 0  # The episodes that ended in another way.
            self._owed[slots] += values - self._values[slots]
            self._values[slots] = values

    def pay(self) -> Any:
        """Returns the rewards that have accrued since the last call, one for each env."""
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
