"""The benchmark's score: the 3D IoU of true boxes that are moved to the predicted centres.

1. A prediction's box is the true box of the id that it was submitted under, moved to its centre.
2. Within each group, predictions and targets are matched one to one. `mean_iou` uses the matching
with the greatest summed IoU. `gt0`, `gt50` and `gt90` count the pairs with an IoU above 0, 0.5 and
0.9, and each uses the matching that makes its own count largest.
3. The `all_` metrics divide by the number of targets, and the `submitted_` ones by the number of
predictions.

`score` does this for one episode, and `macro` and `micro` aggregate over episodes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import scipy  # Its `optimize` loads at first use, which saves half a second at start-up.

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.camera import transform
from scout_env.task.truth import GroundTruth, Targets

THRESHOLDS = {"gt0": 0.0, "gt50": 0.5, "gt90": 0.9}
METRICS = tuple(
    f"{over}_{measure}" for over in ("all", "submitted") for measure in ("mean_iou", *THRESHOLDS)
)


@dataclass(frozen=True)
class Score:
    """The sums that the metrics are computed from, for one episode or for several."""

    target_count: int
    prediction_count: int
    sums: tuple[float, ...]
    """The summed IoU, and then the number of matched pairs above each of `THRESHOLDS`."""

    @property
    def metrics(self) -> dict[str, float]:
        """The eight metrics by name, each from 0 to 1. A metric with no objects to count is 0."""
        counts = self.target_count, self.prediction_count
        values = (total / count if count else 0.0 for count in counts for total in self.sums)
        return dict(zip(METRICS, values, strict=True))


def score(truth: GroundTruth, targets: Ints, points: Floats) -> Score:
    """Scores one episode's predictions.

    Args:
        truth: The scene's ground truth.
        targets: The index of the id that each prediction was submitted under, (predictions,).
        points: The predicted centres in the task frame, in metres, (predictions, 3).
    """
    ious = pair_ious(*_one_map(truth, targets, points))[0, targets]
    gains = [ious, *((ious > threshold).astype(float) for threshold in THRESHOLDS.values())]
    return Score(len(truth.ids), len(targets), tuple(map(best_matching_sum, gains)))


def pair_ious(truth: Targets, points: Floats, submitted: Bools) -> Floats:
    """Computes the IoU of each prediction with each target, in several episodes.

    Args:
        truth: The ground truth of N episodes, padded to T targets.
        points: The centre submitted under each id, in the task frame, (N, T, 3).
        submitted: Which ids have a prediction, (N, T).

    Returns:
        The IoUs by episode, id and target, (N, T, T). They are 0 for an id with no prediction, and
        across groups, so that one matching over all targets matches each group separately.
    """
    maps, ids, targets = pairs = _pairs_within_groups(truth, submitted)
    # A prediction uses the box of the id that it was submitted under, whichever target it matches.
    shifts = transform(truth.task_to_world[:, None], points) - truth.centres
    ious = np.zeros((*submitted.shape, submitted.shape[1]))
    ious[pairs] = box_iou((truth.boxes + shifts[:, :, None])[maps, ids], truth.boxes[maps, targets])
    return ious


def pair_distances(truth: Targets, points: Floats, submitted: Bools) -> Floats:
    """Computes the distance in metres from each prediction to each target's centre, (N, T, T).

    It takes the arguments of `pair_ious`. A distance is infinite for an id with no prediction, and
    across groups.
    """
    maps, ids, targets = pairs = _pairs_within_groups(truth, submitted)
    offsets = (
        transform(truth.task_to_world[:, None], points)[maps, ids] - truth.centres[maps, targets]
    )
    distances = np.full((*submitted.shape, submitted.shape[1]), np.inf)
    distances[pairs] = np.linalg.norm(offsets, axis=-1)
    return distances


def best_matching_sum(gain: Floats) -> float:
    """Returns the greatest sum of entries of a matrix, with at most one in each row and column."""
    return float(gain[scipy.optimize.linear_sum_assignment(gain, maximize=True)].sum())


def best_matching_sums(gains: Floats) -> Floats:
    """Returns `best_matching_sum` for each of N non-negative matrices, (N, rows, columns).

    A matrix needs the solver only if two of its positive entries share a row or a column.
    """
    maps, rows, columns = np.unravel_index(np.flatnonzero(gains > 0), gains.shape)
    sums = np.bincount(maps, gains[maps, rows, columns], len(gains)).astype(float)
    size = max(gains.shape[1:])
    shared = [
        np.flatnonzero(np.bincount(maps * size + each) > 1) // size for each in (rows, columns)
    ]
    for index in np.union1d(*shared):
        sums[index] = best_matching_sum(gains[index])
    return sums


def nearest_matching(distances: Floats) -> tuple[Ints, Floats]:
    """Matches predictions to targets one to one, with the least summed distance.

    Args:
        distances: (predictions, targets).

    Returns:
        The index of each prediction's target, and its distance from it.
    """
    predictions, matched = scipy.optimize.linear_sum_assignment(distances)
    return matched, distances[predictions, matched]


def target_ious(truth: GroundTruth, targets: Ints, points: Floats) -> Floats:
    """Returns each target's IoU in the best matching, (targets,), for the arguments of `score`."""
    ious, parts = pair_ious(*_one_map(truth, targets, points))[0, targets], np.zeros(len(truth.ids))
    predictions, matched = scipy.optimize.linear_sum_assignment(ious, maximize=True)
    parts[matched] = ious[predictions, matched]
    return parts


def scored_targets(truth: GroundTruth, targets: Ints, points: Floats) -> Ints:
    """Returns the index of the target that each prediction is matched to, (predictions,).

    It takes the arguments of `score`. Predictions with no overlap in the best matching are matched
    to the remaining targets by distance.
    """
    one_map = _one_map(truth, targets, points)
    ious, distances = pair_ious(*one_map)[0, targets], pair_distances(*one_map)[0, targets]
    predictions, matched = scipy.optimize.linear_sum_assignment(ious, maximize=True)
    for prediction, target in zip(predictions, matched, strict=True):
        if ious[prediction, target] > 0:
            distances[prediction], distances[:, target] = np.inf, np.inf
            distances[prediction, target] = 0
    return nearest_matching(distances)[0]


def centre_errors(truth: GroundTruth, targets: Ints, points: Floats) -> tuple[Ints, Floats]:
    """Matches predictions to the targets of their groups by distance, for the arguments of `score`.

    Returns:
        The index of each prediction's target, and its distance from that centre in metres.
    """
    return nearest_matching(pair_distances(*_one_map(truth, targets, points))[0, targets])


def predicted_boxes(truth: GroundTruth, targets: Ints, points: Floats) -> Floats:
    """Returns each prediction's world box, (predictions, 2, 3), for the arguments of `score`."""
    shifts = transform(truth.task_to_world, points) - truth.centres[targets]
    boxes: Floats = truth.boxes[targets] + shifts[:, None]
    return boxes


def box_iou(a: Floats, b: Floats) -> Floats:
    """Returns the intersection over union of axis-aligned boxes, or 0 if one has no volume.

    Args:
        a: The minimum and maximum corners of boxes, (..., 2, 3).
        b: The boxes to compare with, which broadcast against `a`.
    """
    (a_min, a_max), (b_min, b_max) = np.moveaxis(a, -2, 0), np.moveaxis(b, -2, 0)
    shared = np.maximum(np.minimum(a_max, b_max) - np.maximum(a_min, b_min), 0).prod(axis=-1)
    union = (a_max - a_min).prod(axis=-1) + (b_max - b_min).prod(axis=-1) - shared
    iou: Floats = np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0)
    return iou


def macro(scores: Sequence[Score]) -> dict[str, float]:
    """Returns the mean of each metric over episodes, which is the benchmark's headline."""
    episodes = [each.metrics for each in scores]
    return {name: fmean(metrics[name] for metrics in episodes) for name in METRICS}


def micro(scores: Sequence[Score]) -> dict[str, float]:
    """Returns each metric over the pooled objects of all episodes."""
    return Score(
        sum(each.target_count for each in scores),
        sum(each.prediction_count for each in scores),
        tuple(map(sum, zip(*(each.sums for each in scores), strict=True))),
    ).metrics


def _one_map(truth: GroundTruth, targets: Ints, points: Floats) -> tuple[Targets, Floats, Bools]:
    """Converts the arguments of `score` to those of `pair_ious`, as a batch of one episode."""
    placed, submitted = np.zeros((1, len(truth.ids), 3)), np.zeros((1, len(truth.ids)), bool)
    placed[0, targets], submitted[0, targets] = points, True
    as_arrays = Targets.blank(*submitted.shape)
    as_arrays.put(0, truth)
    return as_arrays, placed, submitted


def _pairs_within_groups(truth: Targets, submitted: Bools) -> tuple[Ints, ...]:
    pairs = submitted[:, :, None] & (truth.groups[:, :, None] == truth.groups[:, None])
    return np.unravel_index(np.flatnonzero(pairs), pairs.shape)  # Faster than `nonzero`.
