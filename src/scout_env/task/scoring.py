"""The benchmark's eight metrics: 3D IoU of true boxes moved to the predicted centres."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.optimize import linear_sum_assignment

from scout_env.arrays import Floats, Ints
from scout_env.task.camera import transform
from scout_env.task.truth import GroundTruth

THRESHOLDS = {"gt0": 0.0, "gt50": 0.5, "gt90": 0.9}
METRICS = tuple(
    f"{over}_{measure}" for over in ("all", "submitted") for measure in ("mean_iou", *THRESHOLDS)
)


@dataclass(frozen=True)
class Score:
    """Sums over the objects of one episode, or of several."""

    target_count: int
    prediction_count: int
    sums: tuple[float, ...]
    """The summed IoU, then the hits above each of `THRESHOLDS`."""

    @property
    def metrics(self) -> dict[str, float]:
        counts = self.target_count, self.prediction_count
        values = (total / count if count else 0.0 for count in counts for total in self.sums)
        return dict(zip(METRICS, values, strict=True))


def score(truth: GroundTruth, targets: Ints, points: Floats) -> Score:
    """Scores task-frame `points` (predictions, 3), each submitted under the id of its target."""
    ious = _ious_within_groups(truth, targets, points)
    gains = [ious, *((ious > threshold).astype(float) for threshold in THRESHOLDS.values())]
    return Score(len(truth.ids), len(targets), tuple(_best_matching_sum(gain) for gain in gains))


def predicted_boxes(truth: GroundTruth, targets: Ints, points: Floats) -> Floats:
    """A prediction borrows the box of the id that it came under, whichever target it matches."""
    shifts = transform(truth.task_to_world, points) - truth.centres[targets]
    boxes: Floats = truth.boxes[targets] + shifts[:, None]
    return boxes


def target_ious(truth: GroundTruth, targets: Ints, points: Floats) -> Floats:
    """Each target's part of the IoU that `score` sums."""
    ious, parts = _ious_within_groups(truth, targets, points), np.zeros(len(truth.ids))
    predictions, matched = linear_sum_assignment(ious, maximize=True)
    parts[matched] = ious[predictions, matched]
    return parts


def centre_errors(truth: GroundTruth, targets: Ints, points: Floats) -> tuple[Ints, Floats]:
    """For each of `score`'s predictions, the target it stands for and its distance in metres.

    This is the protocol's third matching: within a group, that of least summed distance.
    """
    in_world = transform(truth.task_to_world, points)
    distances = np.linalg.norm(in_world[:, None] - truth.centres, axis=-1)
    same_group = truth.group_indices[targets, None] == truth.group_indices
    predictions, matched = linear_sum_assignment(np.where(same_group, distances, np.inf))
    return matched, distances[predictions, matched]


def box_iou(a: Floats, b: Floats) -> Floats:
    """Intersection over union of axis-aligned boxes (..., 2, 3). With no volume it is 0."""
    (a_min, a_max), (b_min, b_max) = np.moveaxis(a, -2, 0), np.moveaxis(b, -2, 0)
    shared = np.maximum(np.minimum(a_max, b_max) - np.maximum(a_min, b_min), 0).prod(axis=-1)
    union = (a_max - a_min).prod(axis=-1) + (b_max - b_min).prod(axis=-1) - shared
    iou: Floats = np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0)
    return iou


def macro(scores: Sequence[Score]) -> dict[str, float]:
    """The mean over episodes: the benchmark's headline."""
    episodes = [each.metrics for each in scores]
    return {name: fmean(metrics[name] for metrics in episodes) for name in METRICS}


def micro(scores: Sequence[Score]) -> dict[str, float]:
    """The metrics of all episodes' objects, pooled."""
    return Score(
        sum(each.target_count for each in scores),
        sum(each.prediction_count for each in scores),
        tuple(map(sum, zip(*(each.sums for each in scores), strict=True))),
    ).metrics


def _ious_within_groups(truth: GroundTruth, targets: Ints, points: Floats) -> Floats:
    """With no gain across groups, one matching over all targets does each group's own."""
    same_group = truth.group_indices[targets, None] == truth.group_indices
    ious = box_iou(predicted_boxes(truth, targets, points)[:, None], truth.boxes)
    return np.where(same_group, ious, 0)


def _best_matching_sum(gain: Floats) -> float:
    return float(gain[linear_sum_assignment(gain, maximize=True)].sum())
