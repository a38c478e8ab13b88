"""Scales images as Pillow's bicubic filter does: across, rounded to bytes, and then down."""

import numpy as np
from numba import cuda

from scout_env.render.cuda.layout import row_and_column
from scout_env.render.cuda.porting import kernel
from scout_env.render.raster.color import pack, unpack
from scout_env.render.raster.lane_access import pointer
from scout_env.render.raster.vectors import Vector, add, clamp, scale


def _scale_across(
    source: int, target: int, source_size: int, size: int, taps: int, table: int
) -> None:
    """Scales int32 (views, source_size, source_size) to (views, source_size, size)."""
    view = cuda.blockIdx.y
    for pixel in range(cuda.grid(1), source_size * size, cuda.gridsize(1)):
        row, column = row_and_column(pixel, size)
        start = (view * source_size + row) * source_size
        levels = _filtered(source, start, 1, taps, table + 4 * (1 + taps) * column)
        pointer(target, np.int32)[view * source_size * size + pixel] = pack(levels)


def _scale_down(
    source: int, target: int, source_size: int, size: int, taps: int, table: int
) -> None:
    """Scales int32 (views, source_size, size) to uint8 (views, size, size, 3)."""
    view, image = cuda.blockIdx.y, pointer(target, np.uint8)
    for pixel in range(cuda.grid(1), size * size, cuda.gridsize(1)):
        row, column = row_and_column(pixel, size)
        start = view * source_size * size + column
        word = pack(_filtered(source, start, size, taps, table + 4 * (1 + taps) * row))
        for channel in range(3):
            image[3 * (view * size * size + pixel) + channel] = (word >> 8 * channel) & 255


def _filtered(source: int, start: int, stride: int, taps: int, entry: int) -> Vector:
    """Filters one pixel. `entry` is the address of its first source pixel and its weights."""
    words, weights = pointer(source, np.int32), pointer(entry, np.float32)
    first, zero = start + stride * int(weights[0]), 0.0
    total = zero, zero, zero
    for tap in range(taps):
        total = add(total, scale(unpack(words[first + tap * stride]), weights[1 + tap]))
    return clamp(total[0], 0.0, 255.0), clamp(total[1], 0.0, 255.0), clamp(total[2], 0.0, 255.0)


scale_across, scale_down = kernel(_scale_across), kernel(_scale_down)
