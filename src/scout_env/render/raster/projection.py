"""From a mesh's axes to the pixels that its spheres and triangles may cover.

View axes are right, down and forward. The first two are scaled by the focal length, so that x / z
and y / z are pixels from the image's centre. `rows` are the first and the one after the last.
"""

from typing import TypeAlias

import numpy as np

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lanes import (
    Lanes,
    floor,
    maximum,
    minimum,
    sqrt,
    to_float,
    to_int,
    where,
)
from scout_env.render.raster.layout import Lens, Record
from scout_env.render.raster.triangles import Corners, slack_px
from scout_env.render.raster.vectors import Affine, Vector, affine_of, clamp, cross, dot, subtract

Range: TypeAlias = tuple[Lanes, Lanes]
Bounds: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]
"""The first column, the one after the last, and the same for rows."""


@inline
def model_to_view(placement: Record, camera_to_world: Affine, focal_px: float) -> Affine:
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
def sphere_in_view(lens: Lens, rows: Range, centre: Vector, radius: Lanes) -> Lanes:
    """Whether the sphere reaches inside each plane of these rows' frustum. NaN does not."""
    x, y, z = centre
    half, focal = 0.5 * to_float(lens.size), lens.focal_px
    top, bottom = to_float(rows[0]) - half, to_float(rows[1]) - half
    sideways = radius * sqrt(focal * focal + half * half)
    return (
        (z + radius >= lens.near_m)
        & (z - radius <= lens.far_m)
        & (x - half * z <= sideways)
        & (x + half * z + sideways >= 0.0)
        & (top * z - y <= radius * sqrt(focal * focal + top * top))
        & (y - bottom * z <= radius * sqrt(focal * focal + bottom * bottom))
    )


@inline
def sphere_bounds(lens: Lens, rows: Range, centre: Vector, radius: Lanes) -> Bounds:
    """Those of the cube around it."""
    x, y, z = centre
    reach, near, far = radius * lens.focal_px, z - radius, z + radius
    left, right = _slab_range(lens, x - reach, x + reach, near, far, (0, lens.size))
    top, bottom = _slab_range(lens, y - reach, y + reach, near, far, rows)
    return left, right, top, bottom


@inline
def _slab_range(lens: Lens, low: Lanes, high: Lanes, near: Lanes, far: Lanes, of: Range) -> Range:
    nearest, farthest = 1.0 / maximum(near, lens.near_m), 1.0 / far
    least, most = minimum(low * nearest, low * farthest), maximum(high * nearest, high * farthest)
    half, start, stop = 0.5 * to_float(lens.size), to_float(of[0]), to_float(of[1])
    return to_int(clamp(least + half, start, stop)), to_int(clamp(most + half + 1.0, start, stop))


@inline
def triangle_bounds(
    lens: Lens, rows: Range, corners: Corners, double_sided: bool
) -> tuple[Lanes, Bounds]:
    """Whether it may cover a pixel's centre, and where."""
    a, b, c = corners
    depths = a[2], b[2], c[2]
    left, right = _pixel_range(lens, (a[0], b[0], c[0]), depths, (0, lens.size))
    top, bottom = _pixel_range(lens, (a[1], b[1], c[1]), depths, rows)
    faces_camera = dot(a, cross(subtract(b, a), subtract(c, a))) < 0.0
    in_front = maximum(maximum(a[2], b[2]), c[2]) >= lens.near_m
    kept = (left < right) & (top < bottom) & in_front & (faces_camera | double_sided)
    return kept, (left, right, top, bottom)


@inline
def _pixel_range(lens: Lens, x: Vector, z: Vector, of: Range) -> Range:
    """The part of a range of pixels whose centres a triangle spans, along one image axis."""
    half, slack = 0.5 * to_float(lens.size), slack_px(lens.size)
    start, stop = to_float(of[0]), to_float(of[1])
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
