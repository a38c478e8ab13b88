"""Finds faces that a file gives twice, back to back, as ShapeNet's and SketchUp's do."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Bools, Floats, Ints

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def have_twins(positions: Floats, batches: Sequence[Ints]) -> list[Bools]:
    """For each of `batches` (polygons, sides): whether another has the same corners in reverse."""
    words = (positions + 0.0).view(np.uint64)  # By place, since a twin may have its own vertices.
    points = _scrambled(_scrambled(words * _MIXERS + _MIXERS).sum(axis=1))

    def outlines(step: int) -> list[Ints]:
        """A number for each ring of edges, whichever corner it starts at."""
        rings = (points[polygons] for polygons in batches)
        return [_scrambled(3 * ring + np.roll(ring, step, axis=1)).sum(axis=1) for ring in rings]

    reversed_ones = outlines(-1)
    found = np.isin(np.concatenate(reversed_ones), np.concatenate(outlines(1)))
    return np.split(found, np.cumsum([len(each) for each in reversed_ones[:-1]], dtype=int))


def _scrambled(words: Ints) -> Ints:
    words = (words ^ (words >> 31)) * _MIXERS[0]
    scrambled: Ints = words ^ (words >> 29)
    return scrambled
