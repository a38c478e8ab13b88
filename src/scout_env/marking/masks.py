"""What an ideal detector would report of a frame, or of a batch of them."""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints


class Detections(NamedTuple):
    """One row a target, after any axes of frames. Lengths are in the pixels that the tools take."""

    pixels: Floats
    """(targets, 2): the centroid of the mask, or zeros if there is none."""
    areas: Floats
    """In square pixels; 0 for a target that is not in view."""
    cut_off: Bools
    """Whether the mask touches the image's border, so that its centroid is off."""


def detect(instance_ids: Ints, target_count: int, pixel_grid: int) -> Detections:
    """`instance_ids` is (..., size, size), with -1 where there is no target."""
    size, shape = instance_ids.shape[-1], (*instance_ids.shape[:-2], target_count)
    images = instance_ids.reshape(-1, size, size)
    frames, rows, columns = np.nonzero(images >= 0)
    masks = frames * target_count + images[frames, rows, columns]

    def summed(weights: Floats | Bools | None = None) -> Floats:
        sums = np.bincount(masks, weights, len(images) * target_count)
        return sums.reshape(shape).astype(np.float64)

    counts, scale = summed(), pixel_grid / size
    sums = np.stack([summed(columns + 0.5), summed(rows + 0.5)], axis=-1)
    on_border = (np.minimum(rows, columns) == 0) | (np.maximum(rows, columns) == size - 1)
    centroids = sums / np.maximum(counts, 1)[..., None]
    return Detections(centroids * scale, counts * scale**2, summed(on_border) > 0)
