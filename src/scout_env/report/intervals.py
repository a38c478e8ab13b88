"""Bootstrap intervals over scenes."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy.special import ndtri, stdtrit

from scout_env.arrays import Floats

Interval: TypeAlias = tuple[float, float]

_RESAMPLES = 2_000
_TAIL = 0.025


def ratio_intervals(
    scenes: Sequence[str], sums: Floats, counts: Floats, least: float = 0.0
) -> list[Interval] | None:
    """Returns a 95% bootstrap interval for the ratio of each column's totals.

    A scene's episodes are resampled together, because repeats say nothing about other scenes.

    Args:
        scenes: The scene of each episode.
        sums: The numerators, (episodes, columns).
        counts: The denominators, (episodes, columns).
        least: The intervals are clipped to between this and 1.

    Returns:
        The intervals, or None if there is only one scene.
    """
    names, rows = np.unique(scenes, return_inverse=True)
    if (count := len(names)) < 2:
        return None
    by_scene = np.zeros((count, 2, sums.shape[1]))
    np.add.at(by_scene, rows, np.stack([sums, counts], axis=1))

    rng = np.random.default_rng(0)
    draws = (
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)
    )
    table = by_scene.reshape(count, -1)
    resampled = np.array([times @ table for times in draws]).reshape(_RESAMPLES, 2, -1)
    estimate = _ratio(by_scene.sum(axis=0))
    ends = np.quantile(_ratio(resampled.swapaxes(0, 1)), [_TAIL, 1 - _TAIL], axis=0)

    # With few scenes the percentiles lie too close, as the normal's do against Student's.
    stretch = stdtrit(count - 1, _TAIL) / ndtri(_TAIL) * np.sqrt(count / (count - 1))
    lows, highs = np.clip(estimate + stretch * (ends - estimate), least, 1).tolist()
    return list(zip(lows, highs, strict=True))


def _ratio(sums_and_counts: Floats) -> Floats:
    sums, counts = sums_and_counts
    ratio: Floats = np.divide(sums, counts, out=np.zeros_like(sums), where=counts > 0)
    return ratio
