"""Scales images as Pillow's bicubic filter does: across, rounded to bytes, and then down."""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.render.raster.jit import inline
from scout_env.render.raster.lane_access import lane, load, spread, store, store_rows
from scout_env.render.raster.lanes import LANES, Lanes, to_int
from scout_env.render.raster.layout import BLOCK
from scout_env.render.raster.vectors import clamp

_USUAL_TAPS = 6  # From 4 pixels to 3.


class Filter(NamedTuple):
    """For each pixel of a scaled row or column, a run of source pixels and their weights."""

    source_size: int
    first: Ints
    weights: Floats
    """(pixels, taps)"""


def bicubic_filter(source_size: int, size: int) -> Filter:
    """Returns the filter that scales `source_size` pixels to `size`."""
    if size == source_size:
        return Filter(source_size, np.arange(size), np.ones((size, 1), np.float32))
    ratio = source_size / size
    stretch = max(ratio, 1.0)
    centres = (np.arange(size) + 0.5) * ratio
    first = np.floor(centres - 2 * stretch + 0.5).astype(np.intp)
    stop = np.floor(centres + 2 * stretch + 0.5).astype(np.intp)
    taps = min(int((stop - first).max()), source_size)
    first = first.clip(0, source_size - taps)
    x = np.abs(first[:, None] + np.arange(taps) + 0.5 - centres[:, None]) / stretch
    # Keys's cubic, with a = -0.5.
    inner, outer = (1.5 * x - 2.5) * x * x + 1, ((-0.5 * x + 2.5) * x - 4) * x + 2
    weights = np.select([x < 1, x < 2], [inner, outer])
    weights /= weights.sum(axis=1, keepdims=True)
    return Filter(source_size, first, weights.astype(np.float32))


@inline
def row_bytes(size: int) -> int:
    """Returns the bytes that a row of RGB takes, with padding for whole words and lanes."""
    return 3 * size + LANES


@inline
def scale_across(blocks: Pixels, bicubic: Filter, narrow: Pixels) -> None:
    """Scales one row of blocks across, into `narrow`. A column of a block is sixteen bytes."""
    for x in range(len(bicubic.first)):
        levels = _weighted_sum(blocks, bicubic.first[x] * LANES, LANES, bicubic.weights[x])
        store(narrow, x * LANES, levels)


@inline
def split_rows(blocks: Ints, size: int, rows: Pixels) -> None:
    """Rearranges one row of blocks into four rows of RGB."""
    for x in range(0, size, BLOCK):
        store_rows(rows, 3 * x, row_bytes(size), load(blocks, x * BLOCK))


@inline
def scale_down(rows: Pixels, weights: Floats, image_row: Pixels) -> None:
    """Computes one row of the image from `rows`, which start at that row's first tap."""
    length = len(image_row)
    stride = row_bytes(length // 3)
    for offset in range(0, length, LANES):
        levels = _weighted_sum(rows, offset, stride, weights)
        if offset + LANES <= length:
            store(image_row, offset, levels)
        else:
            for n in range(length - offset):
                image_row[offset + n] = lane(levels, n)


@inline
def _weighted_sum(levels: Pixels, offset: int, stride: int, weights: Floats) -> Lanes:
    if len(weights) == 1:
        return load(levels, offset)
    total = spread(0.5)
    # The usual six taps get a loop of their own, which the compiler unrolls.
    unrolled = _USUAL_TAPS if len(weights) >= _USUAL_TAPS else 0
    if unrolled:
        for tap in range(_USUAL_TAPS):
            total += load(levels, offset + tap * stride) * weights[tap]
    for tap in range(unrolled, len(weights)):
        total += load(levels, offset + tap * stride) * weights[tap]
    return to_int(clamp(total, 0.0, 255.0))
