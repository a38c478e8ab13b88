"""Finds the nearest triangle at each pixel of a band.

Triangles that cannot cover a pixel are culled by mesh, by group of sixteen, and then one by one.
Each of the rest is filled block by block: the depth test, and then the attributes for shading.
"""

import numpy as np

from scout_env.render.raster.geometry import (
    Bounds,
    Corners,
    Equations,
    barycentric,
    cover,
    model_to_view,
    set_up,
    span,
    sphere_bounds,
    sphere_in_view,
    steps_of,
    triangle_bounds,
)
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import bits, lane, load, lowest_bit, pointer, store
from scout_env.render.raster.lanes import LANES, Lanes, fence, maximum, where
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
    block_index,
    block_pixels,
    load_vector,
)
from scout_env.render.raster.shading import shade_blocks, shaded_owner
from scout_env.render.raster.surfaces import interpolate, opacity, spot_of
from scout_env.render.raster.vectors import Affine, Vector, affine_of, transform, vector


@stage
def rasterise(band: Band) -> None:
    """Leaves the nearest fragment at each pixel. Meshes go in load order, as blending needs."""
    camera_to_world, rows = affine_of(band.camera_to_world), (band.top, band.bottom)
    for owner in range(len(band.placements)):
        placement = band.placements[owner]
        to_view = model_to_view(placement, camera_to_world, band.lens.focal_px)
        centre = transform(to_view, vector(placement.sphere))
        if sphere_in_view(band.lens, rows, centre, placement.sphere[3]):
            _rasterise_mesh(band, owner, to_view)


@inline
def _rasterise_mesh(band: Band, owner: int, to_view: Affine) -> None:
    placement, rows = band.placements[owner], (band.top, band.bottom)
    spheres = pointer(placement.group_spheres, np.float32)
    for first_group in range(0, placement.group_count, LANES):
        centres = transform(to_view, load_vector(spheres, 4 * first_group))
        radii = load(spheres, 4 * first_group + 3 * LANES)
        groups = bits(sphere_in_view(band.lens, rows, centres, radii))
        bounds = sphere_bounds(band.lens, rows, centres, radii)
        nearest = 1.0 / maximum(centres[2] - radii, 0.5 * band.lens.near_m)
        while groups:
            n = lowest_bit(groups)
            groups &= groups - 1
            if not _hidden(band, _pick_bounds(bounds, n), lane(nearest, n)):
                _rasterise_group(band, owner, to_view, first_group + n)


@inline
def _hidden(band: Band, bounds: Bounds, inverse_depth: float) -> bool:
    """Returns whether all these pixels show something nearer. Walls come first, and hide much."""
    left, right, top, bottom = bounds
    row = top & -BLOCK
    while row < bottom:
        for block in range(block_index(band, row, left), block_index(band, row, right - 1) + 1):
            if bits(load(band.fragments, block * BLOCK_FLOATS + INVERSE_DEPTH) <= inverse_depth):
                return False
        row += BLOCK
    return True


@inline
def _rasterise_group(band: Band, owner: int, to_view: Affine, group: int) -> None:
    placement, rows = band.placements[owner], (band.top, band.bottom)
    corners = pointer(placement.corners, np.float32)
    a = transform(to_view, load_vector(corners, (9 * group) * LANES))
    b = transform(to_view, load_vector(corners, (9 * group + 3) * LANES))
    c = transform(to_view, load_vector(corners, (9 * group + 6) * LANES))
    in_view, bounds = triangle_bounds(band.lens, rows, (a, b, c), placement.double_sided)
    kept = bits(in_view)
    while kept:
        n = lowest_bit(kept)
        kept &= kept - 1
        triangle = _pick(a, n), _pick(b, n), _pick(c, n)
        fill_triangle(band, owner, group * LANES + n, triangle, _pick_bounds(bounds, n))


@inline
def _pick(points: Vector, n: int) -> Vector:
    return lane(points[0], n), lane(points[1], n), lane(points[2], n)


@inline
def _pick_bounds(bounds: Bounds, n: int) -> Bounds:
    return lane(bounds[0], n), lane(bounds[1], n), lane(bounds[2], n), lane(bounds[3], n)


_WIDE_PX = 24
"""Below this width, testing every block in the bounds is quicker than finding each row's span."""


@inline
def fill_triangle(band: Band, owner: int, triangle: int, corners: Corners, bounds: Bounds) -> None:
    """Draws one triangle of the placement `owner` into the band's fragments, within `bounds`."""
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
    """Interpolates every column of an array (vertices, width) into the pixels that were won."""
    for axis in range(width):
        value = interpolate(address, width, axis, vertices, weights)
        _overwrite(band, offset + axis * LANES, won, value)


@inline
def _overwrite(band: Band, offset: int, mask: Lanes, value: Lanes) -> None:
    # Without the fence, LLVM makes a masked store of this, which is very slow on AMD's AVX2.
    store(band.fragments, offset, fence(where(mask, value, load(band.fragments, offset))))
