"""What a map is worth to a training reward, from 0 to 1. It reads the privileged door."""

from typing import Literal, TypeAlias

import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.camera import transform
from scout_env.task.scoring import box_iou, centre_errors
from scout_env.task.truth import GroundTruth
from scout_env.wrappers.inner import BaseEnv, truths_of
from scout_env.wrappers.matching import UNMATCHED, cheapest_matchings

Measure: TypeAlias = Literal["iou", "distance"]

_PADDING = -1


class MapValues:
    def __init__(self, base: BaseEnv, count: int, measure: Measure, half_value_m: float) -> None:
        self._base, self._measure, self._half_value_m = base, measure, half_value_m
        targets = base.rules.max_targets
        self._truths: dict[int, GroundTruth] = {}
        self._task_to_world = np.zeros((count, 4, 4))
        self._groups = np.full((count, targets), _PADDING)
        self._centres = np.zeros((count, targets, 3))
        self._boxes = np.zeros((count, targets, 2, 3))

    def begin(self, rows: Ints) -> None:
        self._groups[rows] = _PADDING
        for row, truth in truths_of(self._base, rows).items():
            known = row, slice(len(truth.ids))
            self._truths[row], self._task_to_world[row] = truth, truth.task_to_world
            self._groups[known] = truth.group_indices
            self._centres[known], self._boxes[known] = truth.centres, truth.boxes

    def final_closeness(self, row: int, points: Floats, submitted: Bools) -> float:
        """The value by distance of one env's map, by the protocol's own matching."""
        self._require_truths()
        truth, targets = self._truths[row], np.flatnonzero(submitted)
        _, errors_m = centre_errors(truth, targets, points[targets])
        return float(self._closeness(errors_m).sum()) / len(truth.ids)

    def so_far(self, points: Floats, submitted: Bools) -> Floats:
        """The value of every env's map (envs, targets, 3) at once."""
        self._require_truths()
        same_group = self._groups[:, :, None] == self._groups[:, None, :]
        rows, own, other = pairs = np.nonzero(submitted[:, :, None] & same_group)
        predicted = transform(self._task_to_world[:, None], points)[rows, own]
        costs = np.full(same_group.shape, np.inf)
        if self._measure == "iou":
            moved = self._boxes[rows, own] + (predicted - self._centres[rows, own])[:, None]
            costs[pairs] = -box_iou(moved, self._boxes[rows, other])
        else:
            costs[pairs] = np.linalg.norm(predicted - self._centres[rows, other], axis=-1)

        owners = cheapest_matchings(costs, submitted)
        rows, targets = np.nonzero(owners != UNMATCHED)
        matched = costs[rows, owners[rows, targets], targets]
        gains = -matched if self._measure == "iou" else self._closeness(matched)
        target_counts = np.count_nonzero(self._groups != _PADDING, axis=-1)
        values: Floats = np.bincount(rows, gains, len(points)) / target_counts
        return values

    def _require_truths(self) -> None:
        if len(self._truths) < len(self._groups):
            raise ResetNeeded("Reset every env after wrapping it in TrainingReward.")

    def _closeness(self, errors_m: Floats) -> Floats:
        closeness: Floats = np.exp2(-errors_m / self._half_value_m)
        return closeness
