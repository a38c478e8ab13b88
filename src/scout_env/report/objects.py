"""The result for each target, and those results pooled by kind of target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from scout_env.records.reader import Episode
from scout_env.scenes.names import source_of
from scout_env.task.scoring import centre_errors, target_ious

SIZES_M = {"under 0.15 m": 0.15, "0.15 to 0.4 m": 0.4, "0.4 to 1 m": 1.0, "1 m and over": np.inf}
"""Each class of size, and the longest side that is too long for it."""


@dataclass(frozen=True)
class ObjectResult:
    """How well one target of one episode was placed."""

    episode: str
    source: str
    id: str
    category: str
    group: str
    size_m: float
    """The longest side of its box."""
    repeated: bool
    """Whether another target shares its group."""
    iou: float
    """Its IoU in the matching that `all_mean_iou` sums."""
    error_m: float | None
    """The centre error in the matching of least distance, or None if it has no prediction."""


@dataclass(frozen=True)
class Accuracy:
    """The pooled results of some targets. The errors cover only those that have a prediction."""

    target_count: int
    coverage: float
    mean_iou: float
    mean_error_m: float | None
    median_error_m: float | None
    p90_error_m: float | None


def object_results(episode: Episode) -> list[ObjectResult]:
    """Returns the result of each of an episode's targets, in inventory order."""
    truth = episode.truth
    matched, distances_m = centre_errors(truth, episode.targets, episode.points)
    errors_m = dict(zip(matched.tolist(), distances_m.tolist(), strict=True))
    ious = target_ious(truth, episode.targets, episode.points)
    sizes_m = np.ptp(truth.boxes, axis=1).max(axis=1)
    group_sizes = np.bincount(truth.group_indices)[truth.group_indices]
    return [
        ObjectResult(
            episode=episode.name,
            source=source_of(episode.scene),
            id=truth.ids[at],
            category=truth.categories[at],
            group=truth.groups[at],
            size_m=round(float(sizes_m[at]), 6),
            repeated=bool(group_sizes[at] > 1),
            iou=float(ious[at]),
            error_m=errors_m.get(at),
        )
        for at in range(len(truth.ids))
    ]


def accuracy(objects: Sequence[ObjectResult]) -> Accuracy:
    """Pools the results of one or more targets."""
    errors_m = [each.error_m for each in objects if each.error_m is not None]
    return Accuracy(
        target_count=len(objects),
        coverage=len(errors_m) / len(objects),
        mean_iou=fmean(each.iou for each in objects),
        mean_error_m=fmean(errors_m) if errors_m else None,
        median_error_m=float(np.median(errors_m)) if errors_m else None,
        p90_error_m=float(np.quantile(errors_m, 0.9)) if errors_m else None,
    )


def breakdowns(objects: Sequence[ObjectResult]) -> dict[str, dict[str, Accuracy]]:
    """Pools the results by size, repetition, source and category."""

    def by(kind_of: Callable[[ObjectResult], str]) -> dict[str, Accuracy]:
        kinds: dict[str, list[ObjectResult]] = {}
        for each in objects:
            kinds.setdefault(kind_of(each), []).append(each)
        return {kind: accuracy(kinds[kind]) for kind in sorted(kinds)}

    sizes = by(lambda each: next(name for name, top_m in SIZES_M.items() if each.size_m < top_m))
    return {
        "size": {name: sizes[name] for name in SIZES_M if name in sizes},
        "repetition": by(lambda each: "repeated" if each.repeated else "single"),
        "source": by(lambda each: each.source),
        "category": by(lambda each: each.group),
    }
