"""Projects spheres and triangles onto the image, and sets up a triangle's equations there.

View axes are right, down and forward. The first two are scaled by the focal length, so that x / z
and y / z are pixels from the image's centre. `rows` are the first row and the one after the last.

The equations are homogeneous (Olano and Greer's method), so nothing is clipped at the near plane.
At a pixel (x, y), the three edges give the corners' barycentric weights divided by the depth.
"""

from typing import NamedTuple, TypeAlias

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
from scout_env.render.raster.vectors import (
    Affine,
    Vector,
    add,
    affine_of,
    clamp,
    cross,
    dot,
    scale,
    subtract,
)

Corners: TypeAlias = tuple[Vector, Vector, Vector]
Steps: TypeAlias = tuple[Vector, Vector]
"""How much the three edges' values grow from one pixel to the next: across, and down."""

_EDGE_ON_M = 1e-6


class Plane(NamedTuple):
    """A linear function of the pixel."""

    per_x: Lanes
    per_y: Lanes
    constant: Lanes
    floor: Lanes
    """For an edge: the least value that counts as inside."""


class Equations(NamedTuple):
    """A triangle's edges and inverse depth as functions of the pixel."""

    visible: bool
    edges: tuple[Plane, Plane, Plane]
    inverse_depth: Plane
    inverse_depth_range: tuple[Lanes, Lanes]


@inline
def slack_px(size: int) -> Lanes:
    """Returns how much triangles are grown, so that rounding leaves no cracks between them."""
    return to_float(size) * 2.0**-21


@inline
def set_up(corners: Corners, lens: Lens) -> Equations:
    """Returns the equations of corners in view axes. It uses float64, where products are exact."""
    a, b, c = _widen(corners[0]), _widen(corners[1]), _widen(corners[2])
    opposite_a, opposite_b, opposite_c = cross(b, c), cross(c, a), cross(a, b)
    normal = add(add(opposite_a, opposite_b), opposite_c)
    volume = dot(normal, a)
    # This drops a triangle with no area, with a NaN, or whose plane passes through the camera.
    normal_size = lens.focal_px * (abs(normal[0]) + abs(normal[1])) + abs(normal[2])
    visible = abs(volume) > _EDGE_ON_M * normal_size
    factor, slack = 1 / volume, slack_px(lens.size)
    nearest, farthest = min(a[2], min(b[2], c[2])), max(a[2], max(b[2], c[2]))
    return Equations(
        visible,
        (
            _plane(scale(opposite_a, factor), slack),
            _plane(scale(opposite_b, factor), slack),
            _plane(scale(opposite_c, factor), slack),
        ),
        _plane(scale(normal, factor), slack),
        (np.float32(1) / np.float32(farthest), np.float32(1) / np.float32(max(nearest, 1e-9))),
    )


@inline
def _widen(point: Vector) -> Vector:
    return np.float64(point[0]), np.float64(point[1]), np.float64(point[2])


@inline
def _plane(coefficients: Vector, slack: float) -> Plane:
    x, y, constant = coefficients
    floor = -slack * (abs(x) + abs(y))
    return Plane(np.float32(x), np.float32(y), np.float32(constant), np.float32(floor))


@inline
def value_at(plane: Plane, x: Lanes, y: Lanes) -> Lanes:
    """Evaluates a plane at a pixel."""
    return plane.per_x * x + (plane.per_y * y + plane.constant)


@inline
def cover(equations: Equations, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Vector]:
    """Returns whether a pixel is inside the triangle, its inverse depth, and the edges' values."""
    a, b, c = equations.edges
    edges = value_at(a, x, y), value_at(b, x, y), value_at(c, x, y)
    inside = (edges[0] >= a.floor) & (edges[1] >= b.floor) & (edges[2] >= c.floor)
    # A sliver's plane is steep enough for rounding to carry it past its own corners.
    low, high = equations.inverse_depth_range
    return inside, clamp(value_at(equations.inverse_depth, x, y), low, high), edges


@inline
def steps_of(equations: Equations) -> Steps:
    """Returns how much the edges' values grow from one pixel to the next, across and down."""
    a, b, c = equations.edges
    return (a.per_x, b.per_x, c.per_x), (a.per_y, b.per_y, c.per_y)


@inline
def barycentric(edges: Vector) -> Vector:
    """Turns the edges' values into the corners' weights, which are positive and sum to 1."""
    weights = maximum(edges[0], 1e-12), maximum(edges[1], 1e-12), maximum(edges[2], 1e-12)
    return scale(weights, 1.0 / (weights[0] + weights[1] + weights[2]))


@inline
def span(
    equations: Equations, top: float, bottom: float, left: float, right: float
) -> tuple[bool, float, float]:
    """Returns whether the triangle may cover any of a rectangle, and in which range of x."""
    for edge in equations.edges:
        most = max(edge.per_y * top, edge.per_y * bottom) + edge.constant - 2.0 * edge.floor
        if edge.per_x > 0:
            left = max(left, -most / edge.per_x)
        elif edge.per_x < 0:
            right = min(right, -most / edge.per_x)
        elif most < 0:
            right = left - 1.0
    return left <= right, left, right


Range: TypeAlias = tuple[Lanes, Lanes]
Bounds: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]
"""The first column, the one after the last, and the same for rows."""


@inline
def model_to_view(placement: Record, camera_to_world: Affine, focal_px: float) -> Affine:
    """Returns the map from a placement's model axes to view axes."""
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
    """Returns whether a sphere reaches inside each plane of these rows' frustum. NaN does not."""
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
    """Returns the pixel bounds of the cube around a sphere."""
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
    """Returns whether a triangle may cover a pixel's centre, and its pixel bounds."""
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
    """Returns the part of a range of pixels whose centres a triangle spans along one axis."""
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
