"""What an ideal detector would report of a frame, or of a batch of them."""

from math import prod
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, DeviceArray, Floats, Ints, to_numpy


class Detections(NamedTuple):
    """One row a target, after any axes of frames. Lengths are in the pixels that the tools take."""

    pixels: Floats
    """(targets, 2): the centroid of the mask, or zeros if there is none."""
    areas: Floats
    """In square pixels; 0 for a target that is not in view."""
    cut_off: Bools
    """Whether the mask touches the image's border, so that its centroid is off."""


def detect(instance_ids: DeviceArray, target_count: int, pixel_grid: int) -> Detections:
    """Measures each target's mask. The pixels stay on their device, and the result is NumPy's.

    Args:
        instance_ids: An array or a tensor (..., size, size), with -1 where there is no target.
        target_count: How many targets the result has rows for.
        pixel_grid: The image's side, in the pixels that the tools take.
    """
    size = instance_ids.shape[-1]
    counts, x_sums, at_sides = _along_rows(instance_ids.swapaxes(-1, -2), target_count)
    _, y_sums, at_ends = _along_rows(instance_ids, target_count)
    centroids = np.stack([x_sums, y_sums], axis=-1) / np.maximum(counts, 1)[..., None]
    scale = pixel_grid / size
    return Detections(centroids * scale, counts * scale**2, at_sides + at_ends > 0)


def image_shares(instance_ids: DeviceArray, target_count: int) -> Floats:
    """How much of each frame each target covers, (..., targets). See `detect`."""
    counts = to_numpy(count_ids(instance_ids, target_count).sum(-2))
    shares: Floats = counts / instance_ids.shape[-1] ** 2
    return shares


def count_ids(ids: DeviceArray, target_count: int) -> DeviceArray:
    """Counts each target along the last axis, (..., targets), on the device that `ids` are on."""
    bins, lines = target_count + 1, ids.shape[:-1]  # The first bin is for no target.
    if isinstance(ids, np.ndarray):
        first_bins = np.arange(1, bins * prod(lines), bins).reshape(*lines, 1)
        counts = np.bincount((ids + first_bins).ravel("K"), minlength=bins * prod(lines))
        return counts.reshape(*lines, bins)[..., 1:]
    # torch's own bincount would wait for the GPU.
    numbers = ids.long() + 1
    ones = numbers.new_ones(()).expand_as(numbers)
    return numbers.new_zeros((*lines, bins)).scatter_add_(-1, numbers, ones)[..., 1:]


def _along_rows(instance_ids: DeviceArray, target_count: int) -> tuple[Ints, Floats, Ints]:
    """Each mask's pixel count, the sum of its pixels' y, and its count in the outermost rows."""
    in_rows = count_ids(instance_ids, target_count)
    counts = to_numpy(in_rows.sum(-2))
    # In a running total, a pixel of row r counts size - r times.
    y_sums = (in_rows.shape[-2] + 0.5) * counts - to_numpy(in_rows.cumsum(-2).sum(-2))
    return counts, y_sums, to_numpy(in_rows[..., 0, :] + in_rows[..., -1, :])
