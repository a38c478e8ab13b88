"""Fills one triangle, block by block: the depth test, then what shading will need."""

import numpy as np

from scout_env.render.raster.blocks import block_index, block_pixels
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import bits, load, pointer, store
from scout_env.render.raster.lanes import LANES, Lanes, fence, where
from scout_env.render.raster.layout import (
    BLOCK,
    BLOCK_FLOATS,
    INVERSE_DEPTH,
    NEW_LAYER,
    NORMAL,
    OWNER,
    TANGENT,
    UV,
    UV_AREA,
    Band,
)
from scout_env.render.raster.projection import Bounds
from scout_env.render.raster.shading import shade_blocks, shaded_owner
from scout_env.render.raster.surfaces import interpolate, opacity, spot_of
from scout_env.render.raster.triangles import (
    Corners,
    Equations,
    barycentric,
    cover,
    set_up,
    span,
    steps_of,
)
from scout_env.render.raster.vectors import Vector

_WIDE_PX = 24
"""Below this width, testing every block in the bounds is quicker than finding each row's span."""


@inline
def fill_triangle(band: Band, owner: int, triangle: int, corners: Corners, bounds: Bounds) -> None:
    """`bounds` are the first column, the one after the last, and the same for rows."""
    # A call, even one that is never made, costs the loop its registers. So plain meshes, which
    # need none, get a copy of their own.
    if band.placements[owner].plain:
        _fill(band, owner, triangle, corners, bounds, True)
    else:
        _fill_any(band, owner, triangle, corners, bounds)


@stage
def _fill_any(band: Band, owner: int, triangle: int, corners: Corners, bounds: Bounds) -> None:
    _fill(band, owner, triangle, corners, bounds, False)


@inline
def _fill(
    band: Band, owner: int, triangle: int, corners: Corners, bounds: Bounds, plain: bool
) -> None:
    equations = set_up(corners, band.lens)
    if not equations.visible:
        return
    indices = pointer(band.placements[owner].triangles, np.int32)
    vertices = indices[3 * triangle], indices[3 * triangle + 1], indices[3 * triangle + 2]
    left, right, top, bottom = bounds
    row = top & -BLOCK
    while row < bottom:
        column, stop = _columns(band, equations, row, left, right)
        while column < stop:
            _fill_block(band, owner, vertices, equations, row, column, plain)
            column += BLOCK
        row += BLOCK


@inline
def _columns(band: Band, equations: Equations, row: int, left: int, right: int) -> tuple[int, int]:
    if right - left < _WIDE_PX:
        return left & -BLOCK, right
    origin = 0.5 - 0.5 * band.lens.size
    y = origin + row
    covered, low, high = span(equations, y, y + BLOCK - 1, origin + left, origin + right - 1)
    return (int(low - origin) & -BLOCK, int(high - origin) + 1) if covered else (0, 0)


@inline
def _fill_block(
    band: Band,
    owner: int,
    vertices: Vector,
    equations: Equations,
    row: int,
    column: int,
    plain: bool,
) -> None:
    x, y = block_pixels(band, row, column)
    inside, inverse_depth, edges = cover(equations, x, y)
    block = block_index(band, row, column) * BLOCK_FLOATS
    present = load(band.fragments, block + INVERSE_DEPTH)
    won = inside & (inverse_depth >= present) & (inverse_depth <= 1 / band.lens.near_m)
    if not bits(won):
        return

    placement = band.placements[owner]
    if not plain and placement.see_through:
        alpha = opacity(placement, spot_of(placement, vertices, edges, steps_of(equations)))
        owners = load(band.fragments, block + OWNER)
        own = (owners == owner) | (owners == shaded_owner(owner))
        new_layer = inverse_depth >= where(own, present * NEW_LAYER, present)
        won &= (alpha > 0.0) & new_layer
        if band.shaded and bits(won & (alpha < 1.0)):
            # What lies behind will show through, so its shading cannot wait.
            shade_blocks(band, row, column, column + BLOCK)

    store(band.fragments, block + INVERSE_DEPTH, where(won, inverse_depth, present))
    _overwrite(band, block + OWNER, won, np.float32(owner))
    if not band.shaded:
        return
    weights = barycentric(edges)
    _write(band, block + NORMAL, won, placement.normals, 3, vertices, weights)
    if placement.textured:
        _write(band, block + UV, won, placement.uvs, 2, vertices, weights)
    if not plain and placement.tangents:
        _write(band, block + TANGENT, won, placement.tangents, 6, vertices, weights)
    if not plain and placement.mip_aspect:
        area = spot_of(placement, vertices, edges, steps_of(equations)).area
        _overwrite(band, block + UV_AREA, won, area)


@inline
def _write(
    band: Band, offset: int, won: Lanes, address: int, width: int, vertices: Vector, weights: Vector
) -> None:
    """Every column of an array (vertices, width)."""
    for axis in range(width):
        value = interpolate(address, width, axis, vertices, weights)
        _overwrite(band, offset + axis * LANES, won, value)


@inline
def _overwrite(band: Band, offset: int, mask: Lanes, value: Lanes) -> None:
    # Without the fence, LLVM makes a masked store of this, which is very slow on AMD's AVX2.
    store(band.fragments, offset, fence(where(mask, value, load(band.fragments, offset))))
