"""Measures each target's mask in a frame or a batch of frames, as an ideal detector would."""

from math import prod
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, DeviceArray, Floats, Ints, to_numpy


class Detections(NamedTuple):
    """The measurements of each target's mask. Lengths are in the pixels that the tools take."""

    pixels: Floats
    """The centroid of each mask, (..., targets, 2), or zeros for a target that is not in view."""
    areas: Floats
    """The area of each mask in square pixels, (..., targets), or 0."""
    cut_off: Bools
    """Whether the mask touches the image's border, which biases its centroid."""


def detect(instance_ids: DeviceArray, target_count: int, pixel_grid: int) -> Detections:
    """Measures each target's mask. The pixels stay on their device, and it returns NumPy arrays.

    Args:
        instance_ids: An array or a tensor (..., size, size), with -1 where there is no target.
        target_count: How many targets the result has rows for.
        pixel_grid: The image's side, in the pixels that the tools take.
    """
    add_up = _add_up_array if isinstance(instance_ids, np.ndarray) else _add_up_tensor
    counts, x_sums, y_sums, on_border = add_up(instance_ids, target_count)
    centroids = np.stack([x_sums, y_sums], axis=-1) / np.maximum(counts, 1)[..., None]
    scale = pixel_grid / instance_ids.shape[-1]
    return Detections(centroids * scale, counts * scale**2, on_border > 0)


def image_shares(instance_ids: DeviceArray, target_count: int) -> Floats:
    """Measures the share of each image that each target covers.

    Args:
        instance_ids: An array or a tensor (..., size, size), with -1 where there is no target.
        target_count: How many targets the result has entries for.

    Returns:
        A NumPy array (..., targets) of values from 0 to 1.
    """
    if isinstance(instance_ids, np.ndarray):
        counts = count_ids(instance_ids.reshape(*instance_ids.shape[:-2], -1), target_count)
    else:  # Row by row, so that fewer of a GPU's threads add to the same counter.
        counts = to_numpy(count_ids(instance_ids, target_count).sum(-2))
    shares: Floats = counts / instance_ids.shape[-1] ** 2
    return shares


def count_ids(ids: DeviceArray, target_count: int) -> DeviceArray:
    """Counts each target's entries along the last axis.

    Args:
        ids: An array or a tensor (..., n) of target indices, with -1 for no target.
        target_count: How many targets the result has entries for.

    Returns:
        The counts, (..., targets), on the device of `ids`.
    """
    bins, lines = target_count + 1, ids.shape[:-1]  # The first bin is for no target.
    if isinstance(ids, np.ndarray):
        first_bins = np.arange(1, bins * prod(lines), bins).reshape(*lines, 1)
        counts = np.bincount((ids + first_bins).ravel(), minlength=bins * prod(lines))
        return counts.reshape(*lines, bins)[..., 1:]
    # torch's own bincount would wait for the GPU.
    numbers = ids.long() + 1
    ones = numbers.new_ones(()).expand_as(numbers)
    return numbers.new_zeros((*lines, bins)).scatter_add_(-1, numbers, ones)[..., 1:]


def _add_up_array(instance_ids: Ints, target_count: int) -> list[Floats]:
    """Returns each mask's pixel count, sum of x, sum of y, and count of border pixels."""
    size, shape = instance_ids.shape[-1], (*instance_ids.shape[:-2], target_count)
    images = instance_ids.reshape(-1, size, size)
    frames, rows, columns = np.nonzero(images >= 0)
    masks = frames * target_count + images[frames, rows, columns]
    on_border = (np.minimum(rows, columns) == 0) | (np.maximum(rows, columns) == size - 1)
    return [
        np.bincount(masks, weights, prod(shape)).reshape(shape).astype(np.float64)
        for weights in (None, columns + 0.5, rows + 0.5, on_border)
    ]


def _add_up_tensor(instance_ids: DeviceArray, target_count: int) -> list[Floats]:
    """Returns what `_add_up_array` does, from counts by row and column, which suit a GPU."""
    import torch

    in_rows = count_ids(instance_ids, target_count).double()
    in_columns = count_ids(instance_ids.mT, target_count).double()
    centres = torch.arange(in_rows.shape[-2], dtype=torch.float64, device=in_rows.device) + 0.5
    in_lines = in_rows + in_columns
    on_border = in_lines[..., 0, :] + in_lines[..., -1, :]
    sums = in_rows.sum(-2), centres @ in_columns, centres @ in_rows, on_border
    return list(to_numpy(torch.stack(sums)))
