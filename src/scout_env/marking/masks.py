"""What an ideal detector would report of one frame."""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints


class Marks(NamedTuple):
    """One row a target. Lengths are in the pixels that the tools take."""

    pixels: Floats
    """(targets, 2): the centroid of the mask, or zeros if there is none."""
    areas: Floats
    """In square pixels; 0 for a target that is not in view."""
    cut_off: Bools
    """Whether the mask touches the image's border, so that its centroid is off."""


def marks_in(instance_ids: Ints, target_count: int, pixel_grid: int) -> Marks:
    """`instance_ids` is (size, size), with -1 where there is no target."""
    scale = pixel_grid / len(instance_ids)
    rows, columns = np.nonzero(instance_ids >= 0)
    targets = instance_ids[rows, columns]
    counts = np.bincount(targets, minlength=target_count)
    sums = [np.bincount(targets, axis + 0.5, target_count) for axis in (columns, rows)]
    centroids = np.stack(sums, axis=-1) / np.maximum(counts, 1)[:, None]
    border = np.concatenate([instance_ids[[0, -1]], instance_ids[:, [0, -1]].T])
    return Marks(centroids * scale, counts * scale**2, np.isin(np.arange(target_count), border))
