"""Finds the triangles that may cover a pixel of a band: by mesh, by group, then one by one."""

import numpy as np

from scout_env.render.raster.blocks import block_index, load_vector
from scout_env.render.raster.filling import fill_triangle
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import bits, lane, load, lowest_bit, pointer
from scout_env.render.raster.lanes import LANES, maximum
from scout_env.render.raster.layout import BLOCK, BLOCK_FLOATS, INVERSE_DEPTH, Band
from scout_env.render.raster.projection import (
    Bounds,
    model_to_view,
    sphere_bounds,
    sphere_in_view,
    triangle_bounds,
)
from scout_env.render.raster.vectors import Affine, Vector, affine_of, transform, vector


@stage
def rasterise(band: Band) -> None:
    """Leaves the nearest fragment of each pixel. Meshes go in load order, as blending needs."""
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
    """Whether all of these pixels show something nearer. The walls come first, and hide much."""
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
