"""The eight metrics over many episodes, with their confidence intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import stdev

import numpy as np

from scout_env.records.reader import Episode
from scout_env.report.intervals import Interval, ratio_intervals
from scout_env.task.scoring import METRICS, Score, macro, micro


@dataclass(frozen=True)
class Aggregate:
    """The eight metrics over some episodes, as fractions from 0 to 1, keyed by their names.

    Attributes:
        episode_count: How many episodes it covers.
        macro: The mean of the episodes' metrics.
        micro: The metrics of all the episodes' targets, pooled.
        scene_count: How many distinct scenes those episodes are of.
    """

    episode_count: int
    macro: dict[str, float]
    micro: dict[str, float]
    scene_count: int
    macro_interval: dict[str, Interval] | None
    """The 95% bootstrap interval of `macro` over scenes. It is None for a single scene."""
    micro_interval: dict[str, Interval] | None
    """The same for `micro`."""
    repeat_deviation: dict[str, float] | None
    """The standard deviation of `macro` between repeats, on the scenes that all of them have."""


def aggregate(episodes: Sequence[Episode]) -> Aggregate | None:
    """Returns the aggregate of some episodes, or None if there are none."""
    if not episodes:
        return None
    scores, scenes = [each.score for each in episodes], [each.scene for each in episodes]
    means = np.array([list(each.metrics.values()) for each in scores])
    sums = np.array([each.sums * 2 for each in scores])
    counts = np.array([(each.target_count, each.prediction_count) for each in scores])
    return Aggregate(
        episode_count=len(scores),
        macro=macro(scores),
        micro=micro(scores),
        scene_count=len(set(scenes)),
        macro_interval=by_metric(ratio_intervals(scenes, means, np.ones_like(means))),
        micro_interval=by_metric(ratio_intervals(scenes, sums, counts.repeat(4, axis=1))),
        repeat_deviation=_repeat_deviation(episodes),
    )


def by_metric(intervals: list[Interval] | None) -> dict[str, Interval] | None:
    """Keys a list of eight intervals by the metrics' names."""
    return dict(zip(METRICS, intervals, strict=True)) if intervals else None


def _repeat_deviation(episodes: Sequence[Episode]) -> dict[str, float] | None:
    repeats: dict[str, dict[str, Score]] = {}
    for episode in episodes:
        repeats.setdefault(episode.repeat, {})[episode.scene] = episode.score
    shared = sorted(set.intersection(*map(set, repeats.values())))
    if len(repeats) < 2 or not shared:
        return None
    means = [macro([scores[scene] for scene in shared]) for scores in repeats.values()]
    return {name: stdev(each[name] for each in means) for name in METRICS}
