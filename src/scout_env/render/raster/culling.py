"""Finds the triangles that may cover a pixel of a band: by mesh, by group, then one by one.

View axes are right, down and forward. The first two are scaled by the focal length, so that x / z
and y / z are pixels from the image's centre.
"""

import math

import numpy as np

from scout_env.render.raster.blocks import load_vector
from scout_env.render.raster.filling import fill_triangle
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import bits, lane, load, lowest_bit, pointer
from scout_env.render.raster.lanes import LANES, Lanes, floor, maximum, minimum, to_int, where
from scout_env.render.raster.layout import Band, Record
from scout_env.render.raster.triangles import slack_px
from scout_env.render.raster.vectors import (
    Affine,
    Vector,
    affine_of,
    clamp,
    cross,
    dot,
    subtract,
    transform,
    vector,
)


@stage
def rasterise(band: Band) -> None:
    """Leaves the nearest fragment of each pixel. Meshes go in load order, as blending needs."""
    camera_to_world = affine_of(band.camera_to_world)
    for owner in range(len(band.placements)):
        placement = band.placements[owner]
        model_to_view = _model_to_view(placement, camera_to_world, band.lens.focal_px)
        centre = transform(model_to_view, vector(placement.sphere))
        if _sphere_meets_band(band, centre, placement.sphere[3]):
            _rasterise_mesh(band, owner, model_to_view)


@inline
def _rasterise_mesh(band: Band, owner: int, model_to_view: Affine) -> None:
    placement = band.placements[owner]
    spheres = pointer(placement.group_spheres, np.float32)
    for first_group in range(0, placement.group_count, LANES):
        centres = transform(model_to_view, load_vector(spheres, 4 * first_group))
        groups = bits(_sphere_meets_band(band, centres, load(spheres, 4 * first_group + 3 * LANES)))
        while groups:
            _rasterise_group(band, owner, model_to_view, first_group + lowest_bit(groups))
            groups &= groups - 1


@inline
def _rasterise_group(band: Band, owner: int, model_to_view: Affine, group: int) -> None:
    placement = band.placements[owner]
    corners = pointer(placement.corners, np.float32)
    a = transform(model_to_view, load_vector(corners, (9 * group) * LANES))
    b = transform(model_to_view, load_vector(corners, (9 * group + 3) * LANES))
    c = transform(model_to_view, load_vector(corners, (9 * group + 6) * LANES))
    left, right = _pixel_range(band, (a[0], b[0], c[0]), (a[2], b[2], c[2]), 0, band.lens.size)
    top, bottom = _pixel_range(band, (a[1], b[1], c[1]), (a[2], b[2], c[2]), band.top, band.bottom)
    faces_camera = dot(a, cross(subtract(b, a), subtract(c, a))) < 0.0
    in_front = maximum(maximum(a[2], b[2]), c[2]) >= band.lens.near_m
    kept = bits(
        (left < right) & (top < bottom) & in_front & (faces_camera | placement.double_sided)
    )
    while kept:
        n = lowest_bit(kept)
        kept &= kept - 1
        bounds = lane(left, n), lane(right, n), lane(top, n), lane(bottom, n)
        triangle = _pick(a, n), _pick(b, n), _pick(c, n)
        fill_triangle(band, owner, group * LANES + n, triangle, bounds)


@inline
def _pick(points: Vector, n: int) -> Vector:
    return (
        np.float64(lane(points[0], n)),
        np.float64(lane(points[1], n)),
        np.float64(lane(points[2], n)),
    )


@inline
def _model_to_view(placement: Record, camera_to_world: Affine, focal_px: float) -> Affine:
    x, y, z, origin = affine_of(placement.model_to_world)
    return (
        _to_view(x, camera_to_world, focal_px),
        _to_view(y, camera_to_world, focal_px),
        _to_view(z, camera_to_world, focal_px),
        _to_view(subtract(origin, camera_to_world[3]), camera_to_world, focal_px),
    )


@inline
def _to_view(direction: Vector, camera_to_world: Affine, focal_px: float) -> Vector:
    forward, left, up, _ = camera_to_world
    return (
        np.float32(-focal_px * dot(direction, left)),
        np.float32(-focal_px * dot(direction, up)),
        np.float32(dot(direction, forward)),
    )


@inline
def _sphere_meets_band(band: Band, centre: Vector, radius: Lanes) -> Lanes:
    """Whether the sphere reaches inside each plane of the band's frustum. NaN does not."""
    x, y, z = centre
    half, focal = 0.5 * band.lens.size, band.lens.focal_px
    top, bottom = band.top - half, band.bottom - half
    sideways = radius * math.sqrt(focal * focal + half * half)
    return (
        (z + radius >= band.lens.near_m)
        & (z - radius <= band.lens.far_m)
        & (x - half * z <= sideways)
        & (x + half * z + sideways >= 0.0)
        & (top * z - y <= radius * math.sqrt(focal * focal + top * top))
        & (y - bottom * z <= radius * math.sqrt(focal * focal + bottom * bottom))
    )


@inline
def _pixel_range(band: Band, x: Vector, z: Vector, start: int, stop: int) -> tuple[Lanes, Lanes]:
    """The part of a range of pixels whose centres a triangle spans, along one image axis."""
    half, slack = 0.5 * band.lens.size, slack_px(band.lens.size)
    a, b, c = x[0] * (1.0 / z[0]), x[1] * (1.0 / z[1]), x[2] * (1.0 / z[2])
    first = floor(minimum(minimum(a, b), c) + (half + 0.5 - slack))
    end = floor(maximum(maximum(a, b), c) + (half + 0.5 + slack))
    # A corner behind the camera has no image. Such a triangle spans all, unless it lies wholly
    # beyond the plane through one end of the range.
    low, high = start - half, stop - half
    reaches = ((x[0] >= low * z[0]) | (x[1] >= low * z[1]) | (x[2] >= low * z[2])) & (
        (x[0] <= high * z[0]) | (x[1] <= high * z[1]) | (x[2] <= high * z[2])
    )
    behind = minimum(minimum(z[0], z[1]), z[2]) < 1e-6
    first = where(behind, start, clamp(first, start, stop))
    end = where(behind, where(reaches, stop, start), clamp(end, start, stop))
    return to_int(first), to_int(end)
