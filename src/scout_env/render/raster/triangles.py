"""One triangle's equations over the image.

They are homogeneous (Olano and Greer's method), so nothing is clipped at the near plane. At a pixel
(x, y), the three edges give the corners' barycentric weights divided by the depth.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lanes import Lanes, maximum, to_float
from scout_env.render.raster.layout import Lens
from scout_env.render.raster.vectors import Vector, add, clamp, cross, dot, scale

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
    visible: bool
    edges: tuple[Plane, Plane, Plane]
    inverse_depth: Plane
    inverse_depth_range: tuple[Lanes, Lanes]


@inline
def slack_px(size: int) -> Lanes:
    """Triangles grow by this, a little more than rounding can move an edge, to leave no cracks."""
    return to_float(size) * 2.0**-21


@inline
def set_up(corners: Corners, lens: Lens) -> Equations:
    """From corners in view axes. It computes in float64, where their products are exact."""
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
    return plane.per_x * x + (plane.per_y * y + plane.constant)


@inline
def cover(equations: Equations, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Vector]:
    """Whether the pixel is inside, its inverse depth, and the edges' values."""
    a, b, c = equations.edges
    edges = value_at(a, x, y), value_at(b, x, y), value_at(c, x, y)
    inside = (edges[0] >= a.floor) & (edges[1] >= b.floor) & (edges[2] >= c.floor)
    # A sliver's plane is steep enough for rounding to carry it past its own corners.
    low, high = equations.inverse_depth_range
    return inside, clamp(value_at(equations.inverse_depth, x, y), low, high), edges


@inline
def steps_of(equations: Equations) -> Steps:
    a, b, c = equations.edges
    return (a.per_x, b.per_x, c.per_x), (a.per_y, b.per_y, c.per_y)


@inline
def barycentric(edges: Vector) -> Vector:
    weights = maximum(edges[0], 1e-12), maximum(edges[1], 1e-12), maximum(edges[2], 1e-12)
    return scale(weights, 1.0 / (weights[0] + weights[1] + weights[2]))


@inline
def span(
    equations: Equations, top: float, bottom: float, left: float, right: float
) -> tuple[bool, float, float]:
    """Whether the triangle may cover any of a rectangle, and the range of x in which it may."""
    for edge in equations.edges:
        most = max(edge.per_y * top, edge.per_y * bottom) + edge.constant - 2.0 * edge.floor
        if edge.per_x > 0:
            left = max(left, -most / edge.per_x)
        elif edge.per_x < 0:
            right = min(right, -most / edge.per_x)
        elif most < 0:
            right = left - 1.0
    return left <= right, left, right
