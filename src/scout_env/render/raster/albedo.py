"""Reads the colour textures for a row of blocks, before any of it is shaded.

A texel is seldom in the nearest cache, and inside the shading's long chain of arithmetic the CPU
would stand and wait for it. So each block goes through four steps here, and each step trails the
last by some blocks: locate its texels, ask the cache for them, copy them, and filter them.

This handles only blocks that show one mesh and cross no texture seam. `shading` samples the rest.
"""

from typing import Any

import numpy as np

from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import (
    bits,
    copy_pair,
    load,
    load_pairs,
    pointer,
    prefetch,
    store,
)
from scout_env.render.raster.lanes import ALL_LANES, LANES
from scout_env.render.raster.layout import (
    BLOCK_FLOATS,
    NO_OWNER,
    OWNER,
    RING_BLOCKS,
    UV,
    Band,
    block_index,
    blocks_in,
    load_vector,
)
from scout_env.render.raster.textures import Footprint, Spot, locate_texels, srgb_color, tiled
from scout_env.render.raster.vectors import Vector

_ASK_LAG, _COPY_LAG, _FILTER_LAG = 1, 7, 9
"""How many blocks each step trails the locating by. All are below `RING_BLOCKS`."""


@stage
def fetch_albedo(band: Band, row: int) -> None:
    """Fills `band.albedo` for the blocks that it can, and marks those as `is_fetched`."""
    first, count = block_index(band, row, 0), blocks_in(band.lens.size)
    is_fetched = band.albedo.is_fetched
    for lead in range(count + _FILTER_LAG):
        to_ask, to_copy, to_filter = lead - _ASK_LAG, lead - _COPY_LAG, lead - _FILTER_LAG
        if lead < count:
            is_fetched[lead] = _locate(band, first, lead)
        if to_ask >= 0 and to_ask < count and is_fetched[to_ask]:
            _ask(band, first, to_ask)
        if to_copy >= 0 and to_copy < count and is_fetched[to_copy]:
            _copy(band, first, to_copy)
        if to_filter >= 0 and is_fetched[to_filter]:
            _filter(band, to_filter)


@inline
def forget_albedo(band: Band) -> None:
    """Marks every block of the row as not fetched."""
    for block in range(blocks_in(band.lens.size)):
        band.albedo.is_fetched[block] = False


@inline
def fetched_albedo(band: Band, block: int) -> Vector:
    """Returns the linear colour that was fetched for a block, counted from the row's start."""
    return load_vector(band.albedo.values, 3 * LANES * block)


@inline
def _locate(band: Band, first: int, block: int) -> bool:
    """Returns whether the other steps can take the block. `first` is the row's first block."""
    memory, fragments = band.fragments, (first + block) * BLOCK_FLOATS
    owner = memory[fragments + OWNER]
    if owner <= NO_OWNER or bits(load(memory, fragments + OWNER) == owner) != ALL_LANES:
        return False
    texture = band.placements[int(owner)].color_texture
    if texture.level_count != 1:
        return False
    u, v = load(memory, fragments + UV), load(memory, fragments + UV + LANES)
    u, v, _ = tiled(texture, Spot(u, v, u))
    offsets, across, down, at_seam = locate_texels(texture, u, v)
    store(band.albedo.offsets, _in_ring(block), offsets)
    # The filter's weights are kept where the colour will be.
    store(band.albedo.values, 3 * LANES * block, across)
    store(band.albedo.values, 3 * LANES * block + LANES, down)
    return not bits(at_seam)


@inline
def _ask(band: Band, first: int, block: int) -> None:
    upper, lower = _texel_rows(band, first + block)
    for n in range(LANES):
        offset = band.albedo.offsets[_in_ring(block) + n]
        prefetch(upper, offset)
        prefetch(lower, offset)


@inline
def _copy(band: Band, first: int, block: int) -> None:
    """Leaves the sixteen upper pairs of texels in the ring, and then the sixteen lower ones."""
    upper, lower = _texel_rows(band, first + block)
    for n in range(LANES):
        offset, to = band.albedo.offsets[_in_ring(block) + n], 4 * _in_ring(block) + 2 * n
        copy_pair(upper, offset, band.albedo.texels, to)
        copy_pair(lower, offset, band.albedo.texels, to + 2 * LANES)


@inline
def _filter(band: Band, block: int) -> None:
    values, at = band.albedo.values, 3 * LANES * block
    a, b = load_pairs(band.albedo.texels, 4 * _in_ring(block))
    c, d = load_pairs(band.albedo.texels, 4 * _in_ring(block) + 2 * LANES)
    color = srgb_color(Footprint((a, b, c, d), load(values, at), load(values, at + LANES)))
    for channel in range(3):
        store(values, at + channel * LANES, color[channel])


@inline
def _texel_rows(band: Band, block_in_band: int) -> tuple[Any, Any]:
    """Returns pointers to the first and the second row of the block's colour texture."""
    owner = band.fragments[block_in_band * BLOCK_FLOATS + OWNER]
    texture = band.placements[int(owner)].color_texture
    return pointer(texture.texels, np.int32), pointer(texture.texels + 4 * texture.width, np.int32)


@inline
def _in_ring(block: int) -> int:
    """Returns the block's offset in the ring buffer."""
    return LANES * (block & (RING_BLOCKS - 1))
