"""Where a band's blocks lie, in the image and in memory."""

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lane_access import lane_numbers, load, store
from scout_env.render.raster.lanes import LANES, Lanes
from scout_env.render.raster.layout import (
    BAND_PIXELS,
    BLOCK,
    BLOCK_FLOATS,
    INVERSE_DEPTH,
    NO_OWNER,
    OWNER,
    Band,
)
from scout_env.render.raster.vectors import Vector


@inline
def blocks_in(pixels: int) -> int:
    # Shifts, here and below, because Python's rounding makes // slow.
    return (pixels + BLOCK - 1) >> 2


@inline
def band_rows(size: int) -> int:
    return max(min(BAND_PIXELS // size, size) & -BLOCK, 4 * BLOCK)


@inline
def block_index(band: Band, row: int, column: int) -> int:
    """Of the block that holds a pixel."""
    return ((row - band.top) >> 2) * blocks_in(band.lens.size) + (column >> 2)


@inline
def block_pixels(band: Band, row: int, column: int) -> tuple[Lanes, Lanes]:
    """x and y, from the image's centre, of the pixel centres in the block with this corner."""
    first = 0.5 - 0.5 * band.lens.size
    return (lane_numbers() >> 2) + first + column, (lane_numbers() & 3) + first + row


@inline
def load_vector(memory: Lanes, offset: int) -> Vector:
    return load(memory, offset), load(memory, offset + LANES), load(memory, offset + 2 * LANES)


@inline
def clear(band: Band) -> None:
    for block in range(blocks_in(band.bottom - band.top) * blocks_in(band.lens.size)):
        store(band.fragments, block * BLOCK_FLOATS + INVERSE_DEPTH, 1 / band.lens.far_m)
        store(band.fragments, block * BLOCK_FLOATS + OWNER, NO_OWNER)
        store(band.colors, block * LANES, 0)
