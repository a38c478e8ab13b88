"""The arithmetic of triangulation, in closed form and compiled: a batch is many tiny systems.

Nothing here comes from another file, so Numba's disk cache cannot go stale.
"""

import math
from typing import TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.kernel_cache import compiled

Vector: TypeAlias = tuple[float, float, float]


@compiled
def meet_rays(origins: Floats, directions: Floats, used: Bools) -> tuple[Floats, Floats, Floats]:
    """Returns the points, each ray's distance from its point, and four rows of measures.

    Those are the distances' RMS, the least cosine between two rays, the condition number, and the
    least depth of the point along a ray.
    """
    count, views = used.shape
    points, distances, fit = np.empty((count, 3)), np.zeros((count, views)), np.empty((4, count))
    for n in range(count):
        point, condition_number = _nearest_point(origins, directions, used, n)
        squares, ray_count, least_depth = 0.0, 0, math.inf
        for view in range(views):
            if used[n, view]:
                to_point = _minus(point, _at(origins, n, view))
                depth = _dot(to_point, _at(directions, n, view))
                square = max(_dot(to_point, to_point) - depth * depth, 0.0)
                distances[n, view] = math.sqrt(square)
                squares, ray_count = squares + square, ray_count + 1
                least_depth = min(least_depth, depth)
        points[n, 0], points[n, 1], points[n, 2] = point
        fit[0, n] = math.sqrt(np.divide(squares, ray_count))
        fit[1, n] = _least_cosine(directions, used, n)
        fit[2, n], fit[3, n] = condition_number, least_depth
    return points, distances, fit


@compiled
def longest_baselines(origins: Floats, used: Bools) -> Floats:
    """For each point, the greatest distance between two of its cameras."""
    squares = np.zeros(len(used))
    for n in range(len(used)):
        for one in range(used.shape[1]):
            for other in range(one):
                if used[n, one] and used[n, other]:
                    apart = _minus(_at(origins, n, one), _at(origins, n, other))
                    squares[n] = max(squares[n], _dot(apart, apart))
    return np.sqrt(squares)


@compiled
def _nearest_point(
    origins: Floats, directions: Floats, used: Bools, n: int
) -> tuple[Vector, float]:
    """Solves the normal equations: the sum over rays of (I - d d^T) (point - origin) is zero."""
    a = b = c = d = e = f = 0.0  # The matrix has the rows (a b c), (b d e) and (c e f).
    right_side, ray_count = (0.0, 0.0, 0.0), 0
    for view in range(used.shape[1]):
        if used[n, view]:
            origin, (x, y, z) = _at(origins, n, view), _at(directions, n, view)
            a, b, c = a + 1 - x * x, b - x * y, c - x * z
            d, e, f = d + 1 - y * y, e - y * z, f + 1 - z * z
            along = _dot(origin, (x, y, z))
            right_side = _minus(right_side, _minus((along * x, along * y, along * z), origin))
            ray_count += 1

    first = d * f - e * e, c * e - b * f, b * e - c * d  # The rows of its adjugate.
    second = first[1], a * f - c * c, b * c - a * e
    third = first[2], second[2], a * d - b * b
    scale = np.divide(1.0, _dot((a, b, c), first))
    x, y, z = _dot(first, right_side), _dot(second, right_side), _dot(third, right_side)
    # When k rays are almost parallel, two eigenvalues are k, so the condition number is k^3 over
    # the determinant. At the protocol's limit, that is right to a part in a million.
    return (x * scale, y * scale, z * scale), ray_count**3 * abs(scale)


@compiled
def _least_cosine(directions: Floats, used: Bools, n: int) -> float:
    cosine = 1.0
    for one in range(used.shape[1]):
        for other in range(one):
            if used[n, one] and used[n, other]:
                cosine = min(cosine, _dot(_at(directions, n, one), _at(directions, n, other)))
    return cosine


@compiled
def _at(vectors: Floats, n: int, view: int) -> Vector:
    return vectors[n, view, 0], vectors[n, view, 1], vectors[n, view, 2]


@compiled
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
