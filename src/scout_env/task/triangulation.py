"""Triangulation: finds the point with the least summed squared distance to a set of rays."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.kernel_cache import compiled
from scout_env.task.faults import Fault, first_true
from scout_env.task.rules import MAX_CONDITION_NUMBER, MIN_BASELINE_M

# A move of exactly 5 cm must count, whichever way its coordinates were rounded.
_BASELINE_SLACK_M = 1e-9

_Vector: TypeAlias = tuple[float, float, float]


class Rays(NamedTuple):
    """Rays in the task frame: origins in metres and unit directions, both (..., 3)."""

    origins: Floats
    directions: Floats


class Triangulation(NamedTuple):
    """Triangulated points, with measures of how well their rays agree.

    Attributes:
        points: The points in metres, (points, 3).
        ray_distances_m: Each ray's distance from its point, (points, views); 0 for an unused view.
        rms_m: The root mean square of those distances, (points,).
        parallax_deg: The widest angle between two of a point's rays, (points,).
        faults: A `Fault` code for each point. Unless it is `NONE`, the other values are undefined.
    """

    points: Floats
    ray_distances_m: Floats
    rms_m: Floats
    parallax_deg: Floats
    faults: Ints


def pixel_rays(camera_to_task: Floats, intrinsics: Floats, pixels: Floats) -> Rays:
    """Casts a ray from the camera through each pixel.

    Args:
        camera_to_task: Camera poses, (..., 4, 4).
        intrinsics: The pinhole matrix, (3, 3).
        pixels: (..., 2), with (0, 0) at the image's top left corner.

    Returns:
        Origins in metres and unit directions, in the task frame.
    """
    left = (intrinsics[0, 2] - pixels[..., 0]) / intrinsics[0, 0]
    up = (intrinsics[1, 2] - pixels[..., 1]) / intrinsics[1, 1]
    forward = 1 / np.sqrt(1 + left**2 + up**2)
    in_camera = np.stack([forward, left * forward, up * forward], axis=-1)
    directions = np.einsum("...ij,...j->...i", camera_to_task[..., :3, :3], in_camera)
    return Rays(np.broadcast_to(camera_to_task[..., :3, 3], directions.shape), directions)


def has_baseline(origins: Floats, used: Bools) -> Bools:
    """Returns, for each point, whether two of its cameras are at least 5 cm apart.

    Args:
        origins: Camera positions in metres, (points, views, 3).
        used: Which views count, (points, views).
    """
    return _longest_baselines(origins, used) >= MIN_BASELINE_M - _BASELINE_SLACK_M


def triangulate(rays: Rays, used: Bools) -> Triangulation:
    """Finds, for each set of rays, the point with the least summed squared distance to them.

    A point fails if no two of its cameras are 5 cm apart, if its rays are so nearly parallel that
    the normal matrix's condition number is over 1e6, or if it is behind a camera.

    Args:
        rays: Origins and unit directions, (points, views, 3).
        used: Which views count, (points, views).
    """
    origins, directions = (np.require(part, np.float64, ["C", "W"]) for part in rays)
    used = np.require(used, bool, ["C", "W"])
    points, distances_m, fit = _fit_points(origins, directions, used)
    rms_m, least_cosine, condition_number, least_depth_m = fit
    faults = first_true(
        {
            Fault.SHORT_BASELINE: ~has_baseline(origins, used),
            Fault.PARALLEL_RAYS: ~(condition_number <= MAX_CONDITION_NUMBER),
            Fault.BEHIND_CAMERA: least_depth_m <= 0,
        }
    )
    parallax_deg = np.degrees(np.arccos(np.maximum(least_cosine, -1)))
    return Triangulation(points, distances_m, rms_m, parallax_deg, faults)


# The rest is compiled, because a batch is many 3 x 3 systems. It must use nothing from another
# file: Numba's disk cache notices edits to this file only.


@compiled
def _fit_points(origins: Floats, directions: Floats, used: Bools) -> tuple[Floats, Floats, Floats]:
    """Returns the points, each ray's distance from its point, and four measures, (4, points).

    The measures are the RMS of the distances, the least cosine between two rays, the condition
    number, and the point's least depth along a ray.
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
def _longest_baselines(origins: Floats, used: Bools) -> Floats:
    """Returns, for each point, the greatest distance between two of its cameras."""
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
) -> tuple[_Vector, float]:
    """Returns point `n` and the condition number of its normal matrix.

    It solves the normal equations by Cramer's rule: summed over the rays, with direction d, (I - d
    d^T) (point - origin) is zero.
    """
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
def _at(vectors: Floats, n: int, view: int) -> _Vector:
    return vectors[n, view, 0], vectors[n, view, 1], vectors[n, view, 2]


@compiled
def _minus(a: _Vector, b: _Vector) -> _Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def _dot(a: _Vector, b: _Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
