"""Finds how far a ball gets along a straight path. A *share* is a fraction of the path, 0 to 1.

The ball has two radii. A path is blocked if it comes within the inner one of a triangle, and then
ends where the outer one first touches. So a camera that a wall has stopped can slide along it,
whatever the rounding.
"""

from math import inf, sqrt
from typing import Any

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.render.raster.jit import inline, kernel, stage
from scout_env.render.raster.lane_access import pointer
from scout_env.render.raster.vectors import Vector, add, cross, dot, scale, subtract, vector

BOX_SIZE, TRIANGLE_SIZE = 6, 9
_INNER_SHARE = 0.9
_PRECISION_M = 1e-5
_MOST_ROUNDS = 50


@kernel
def sweep_balls(
    trees: Ints, starts: Floats, paths: Floats, radius_m: float, shares: Floats
) -> None:
    """Writes the share of its path that each ball can travel into `shares`.

    Args:
        trees: The `Tree.row` of each ball's stage, (balls, 3).
        starts: World positions in metres, (balls, 3).
        paths: Moves in metres, (balls, 3).
        radius_m: The balls' outer radius.
        shares: The array to fill, (balls,).
    """
    for row in range(len(trees)):
        start, path = vector(starts[row]), vector(paths[row])
        shares[row] = _free_share(trees[row], start, path, radius_m)


@stage
def _free_share(tree: Ints, start: Vector, path: Vector, radius_m: float) -> float:
    numbers, leaf_count, leaf_size = pointer(tree[0], np.float32), tree[1], tree[2]
    first_triangle = 2 * leaf_count * BOX_SIZE
    share, node = 1.0, min(leaf_count, 1)
    while node:
        if _meets_box(numbers, node * BOX_SIZE, start, path, share, radius_m):
            if node < leaf_count:
                node *= 2
                continue
            leaf = first_triangle + (node - leaf_count) * leaf_size * TRIANGLE_SIZE
            for at in range(leaf, leaf + leaf_size * TRIANGLE_SIZE, TRIANGLE_SIZE):
                a, b = _from(start, numbers, at), _from(start, numbers, at + 3)
                share = _stop((a, b, _from(start, numbers, at + 6)), path, radius_m, share)
        while node % 2:  # Climb out of right children, then move to the next sibling.
            node //= 2
        if node:
            node += 1
    return share


@inline
def _from(origin: Vector, numbers: Floats, at: int) -> Vector:
    return subtract((numbers[at], numbers[at + 1], numbers[at + 2]), origin)


@inline
def _meets_box(
    numbers: Floats, at: int, start: Vector, path: Vector, share: float, margin_m: float
) -> bool:
    enters, leaves = 0.0, share
    least, most = _from(start, numbers, at), _from(start, numbers, at + 3)
    for axis in range(3):
        per_metre = 1 / (path[axis] or 1e-30)
        one, other = (least[axis] - margin_m) * per_metre, (most[axis] + margin_m) * per_metre
        enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
    return enters <= leaves


@inline
def _stop(corners: Any, path: Vector, radius_m: float, share: float) -> float:
    """Returns `share`, or less if this triangle blocks the path sooner."""
    touch = _first_within(corners, path, radius_m, 0.0, share)
    if touch < share and _first_within(corners, path, _INNER_SHARE * radius_m, touch, 1.0) < 1:
        return touch
    return share


@stage
def _first_within(corners: Any, path: Vector, radius_m: float, share: float, last: float) -> float:
    """Returns the first share up to `last` that is within the radius and closing in, or inf.

    The distance to a triangle is convex along a line, so Newton's method never steps past that
    point, and a path that has stopped closing in will not do so again.
    """
    for _ in range(_MOST_ROUNDS):
        towards = _to_triangle(corners, scale(path, share))
        distance_m = sqrt(dot(towards, towards))
        if dot(towards, path) <= 1e-9 * distance_m:
            return inf
        if distance_m < radius_m + _PRECISION_M:
            break
        share += (distance_m - radius_m) * distance_m / dot(towards, path)
        if share >= last:
            return inf
    return share


@inline
def _to_triangle(corners: Any, point: Vector) -> Vector:
    """Returns the vector from `point` to the nearest point of the triangle."""
    a, b, c = subtract(corners[0], point), subtract(corners[1], point), subtract(corners[2], point)
    normal = cross(subtract(b, a), subtract(c, a))
    if min(dot(cross(a, b), normal), dot(cross(b, c), normal), dot(cross(c, a), normal)) > 0:
        return scale(normal, dot(a, normal) / dot(normal, normal))
    return _shorter(_shorter(_to_edge(a, b), _to_edge(b, c)), _to_edge(c, a))


@inline
def _to_edge(a: Vector, b: Vector) -> Vector:
    along = subtract(b, a)
    return add(a, scale(along, min(max(-dot(a, along) / (dot(along, along) or 1.0), 0.0), 1.0)))


@inline
def _shorter(a: Vector, b: Vector) -> Vector:
    return a if dot(a, a) < dot(b, b) else b
