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
    """How much of each frame each target covers, (..., targets). See `detect`."""
    if isinstance(instance_ids, np.ndarray):
        counts = count_ids(instance_ids.reshape(*instance_ids.shape[:-2], -1), target_count)
    else:  # Row by row, so that fewer of a GPU's threads add to the same counter.
        counts = to_numpy(count_ids(instance_ids, target_count).sum(-2))
    shares: Floats = counts / instance_ids.shape[-1] ** 2
    return shares


def count_ids(ids: DeviceArray, target_count: int) -> DeviceArray:
    """Counts each target along the last axis, (..., targets), on the device that `ids` are on."""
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
    """For each mask: its pixels, the sums of their x and of their y, and those on the border."""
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
    """The same as `_add_up_array`, from each mask's pixels in each row and in each column."""
    import torch

    in_rows = count_ids(instance_ids, target_count).double()
    in_columns = count_ids(instance_ids.mT, target_count).double()
    centres = torch.arange(in_rows.shape[-2], dtype=torch.float64, device=in_rows.device) + 0.5
    in_lines = in_rows + in_columns
    on_border = in_lines[..., 0, :] + in_lines[..., -1, :]
    sums = in_rows.sum(-2), centres @ in_columns, centres @ in_rows, on_border
    return list(to_numpy(torch.stack(sums)))
