"""The benchmark's eight metrics: 3D IoU of true boxes moved to the predicted centres."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import scipy  # Its `optimize` loads at first use, which spares a first frame half a second.

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.camera import transform
from scout_env.task.truth import GroundTruth, Targets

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
    ious = pair_ious(*_one_map(truth, targets, points))[0, targets]
    gains = [ious, *((ious > threshold).astype(float) for threshold in THRESHOLDS.values())]
    return Score(len(truth.ids), len(targets), tuple(map(best_matching_sum, gains)))


def pair_ious(truth: Targets, points: Floats, submitted: Bools) -> Floats:
    """(maps, ids, targets): the IoU of the prediction under each id with each target.

    It is 0 across groups, so that one matching over all targets does each group's own.
    """
    maps, ids, targets = pairs = _pairs_within_groups(truth, submitted)
    # A prediction borrows the box of the id that it came under, whichever target it matches.
    shifts = transform(truth.task_to_world[:, None], points) - truth.centres
    ious = np.zeros((*submitted.shape, submitted.shape[1]))
    ious[pairs] = box_iou((truth.boxes + shifts[:, :, None])[maps, ids], truth.boxes[maps, targets])
    return ious


def pair_distances(truth: Targets, points: Floats, submitted: Bools) -> Floats:
    """As `pair_ious`, but metres between centres, and infinite across groups."""
    maps, ids, targets = pairs = _pairs_within_groups(truth, submitted)
    offsets = (
        transform(truth.task_to_world[:, None], points)[maps, ids] - truth.centres[maps, targets]
    )
    distances = np.full((*submitted.shape, submitted.shape[1]), np.inf)
    distances[pairs] = np.linalg.norm(offsets, axis=-1)
    return distances


def best_matching_sum(gain: Floats) -> float:
    return float(gain[scipy.optimize.linear_sum_assignment(gain, maximize=True)].sum())


def best_matching_sums(gains: Floats) -> Floats:
    """Of each of many matrices. Where no two gains share a row or a column, all of them count."""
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
    """Each prediction's target and its distance, in the matching of least summed distance."""
    predictions, matched = scipy.optimize.linear_sum_assignment(distances)
    return matched, distances[predictions, matched]


def target_ious(truth: GroundTruth, targets: Ints, points: Floats) -> Floats:
    """Each target's part of the IoU that `score` sums."""
    ious, parts = pair_ious(*_one_map(truth, targets, points))[0, targets], np.zeros(len(truth.ids))
    predictions, matched = scipy.optimize.linear_sum_assignment(ious, maximize=True)
    parts[matched] = ious[predictions, matched]
    return parts


def scored_targets(truth: GroundTruth, targets: Ints, points: Floats) -> Ints:
    """The target that each prediction scores with. One with no score gets the nearest left."""
    one_map = _one_map(truth, targets, points)
    ious, distances = pair_ious(*one_map)[0, targets], pair_distances(*one_map)[0, targets]
    predictions, matched = scipy.optimize.linear_sum_assignment(ious, maximize=True)
    for prediction, target in zip(predictions, matched, strict=True):
        if ious[prediction, target] > 0:
            distances[prediction], distances[:, target] = np.inf, np.inf
            distances[prediction, target] = 0
    return nearest_matching(distances)[0]


def centre_errors(truth: GroundTruth, targets: Ints, points: Floats) -> tuple[Ints, Floats]:
    """The `nearest_matching` of `score`'s predictions, in metres."""
    return nearest_matching(pair_distances(*_one_map(truth, targets, points))[0, targets])


def predicted_boxes(truth: GroundTruth, targets: Ints, points: Floats) -> Floats:
    """The boxes that `score`'s predictions borrow, moved to their points."""
    shifts = transform(truth.task_to_world, points) - truth.centres[targets]
    boxes: Floats = truth.boxes[targets] + shifts[:, None]
    return boxes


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


def _one_map(truth: GroundTruth, targets: Ints, points: Floats) -> tuple[Targets, Floats, Bools]:
    placed, submitted = np.zeros((1, len(truth.ids), 3)), np.zeros((1, len(truth.ids)), bool)
    placed[0, targets], submitted[0, targets] = points, True
    (as_arrays := Targets.blank(*submitted.shape)).put(0, truth)
    return as_arrays, placed, submitted


def _pairs_within_groups(truth: Targets, submitted: Bools) -> tuple[Ints, ...]:
    pairs = submitted[:, :, None] & (truth.groups[:, :, None] == truth.groups[:, None])
    return np.unravel_index(np.flatnonzero(pairs), pairs.shape)  # Faster than `nonzero`.
