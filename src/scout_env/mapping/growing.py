"""Clusters sightings into objects and triangulates each, before any is given a category.

A turn has hundreds of objects with a few sightings each, so the arithmetic is compiled. The
compiled code uses nothing from another file, so Numba's disk cache cannot go stale.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.kernel_cache import compiled
from scout_env.mapping.sightings import Sightings, size_m

_LEAST_LIKENESS, _LEAST_FIT = 0.3, 0.1
_MOST_DEPTHS = 96
_HOPELESS = 40
"""Most rays miss by more than this many variances, which spares working out their fit."""
_NEAREST_M, _USUAL_DEPTH_M = 0.1, 2.5
_RADIUS_SLACK_M, _LEAST_PLAUSIBLE = 0.3, 1e-6
_SIZE_ERROR = 0.2  # The standard deviation of log(size) in one detection.

_RAY = np.dtype(
    [(name, np.int64) for name in ("row", "frame")]
    + [(name, float, 3) for name in ("origin", "direction", "forward", "proportions")]
    + [("across", float, (2, 3))]
    + [(name, float) for name in ("size", "error", "clearness", "probability", "best_score")]
    + [("reported_depth_m", float)]
)
"""One sighting as a NumPy record, which is quick to select and to pass to compiled code."""
_Ray: TypeAlias = Any
_Rays: TypeAlias = Any


class Estimate(NamedTuple):
    """The estimated position and size of one object, in the level frame."""

    point: Floats
    """The centre of the object's box, (3,), in metres."""
    covariance: Floats
    """The covariance of `point`, (3, 3), in square metres."""
    extents_m: Floats
    """The box's longer horizontal side, its shorter one and its height, (3,)."""
    rows: Ints
    """The indices of the `Sightings` that show the object."""
    chance: float = 1.0
    """The probability that the object exists and has the target's category."""


def grow(sightings: Sightings, radius_m: float, most: int) -> list[Estimate]:
    """Clusters sightings into at most `most` objects greedily, most confident first.

    The best unused sighting starts an object, which takes the best match from each other frame.
    """
    rays = _rays(sightings)
    # Sightings that differ only by rounding keep their order.
    rays = rays[np.argsort(-(rays["clearness"] * rays["best_score"]).round(9), kind="stable")]
    roots = np.sqrt(sightings.scores[rays["row"]] / rays["probability"][:, None])
    points, covariances, extents_m, rows, ends = _grow(rays, roots, float(radius_m), most)
    spans = pairwise([0, *ends.tolist()])
    return list(map(Estimate, points, covariances, extents_m, [rows[a:b] for a, b in spans]))


def frames_showing(objects: list[Estimate], sightings: Sightings, frame_count: int) -> Floats:
    """Returns (objects, frames), with 1 where the frame has a sighting of the object, else 0."""
    shown = np.zeros((len(objects), frame_count))
    if rows := [each.rows for each in objects]:
        owners = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        shown[owners, sightings.frames[np.concatenate(rows)]] = 1
    return shown


def plausible(points: Floats, radius_m: float) -> Floats:
    """Returns a prior weight for each point: 1 within the radius, and near 0 well beyond it."""
    beyond_m: Floats = np.maximum(np.sqrt(np.vecdot(points, points)) - radius_m, 0)
    return np.exp(-((beyond_m / _RADIUS_SLACK_M) ** 2)) + _LEAST_PLAUSIBLE


def _rays(sightings: Sightings) -> _Rays:
    reported_sizes_m = size_m(sightings.extents_m)
    columns = {
        "row": np.arange(len(sightings.frames)),
        "frame": sightings.frames,
        "origin": sightings.origins,
        "direction": sightings.rays,
        "forward": sightings.forwards,
        "across": sightings.across,
        "size": sightings.sizes,
        "error": sightings.errors,
        "clearness": sightings.clearness,
        "probability": sightings.scores.sum(axis=1),
        "best_score": sightings.scores.max(axis=1),
        "reported_depth_m": reported_sizes_m / sightings.sizes,
        "proportions": np.nan_to_num(sightings.extents_m / reported_sizes_m[:, None], nan=1.0),
    }
    rays = np.empty(len(sightings.frames), _RAY)
    for name, column in columns.items():
        rays[name] = column
    return rays


@compiled
def _grow(
    rays: _Rays, roots: Floats, radius_m: float, most: int
) -> tuple[Floats, Floats, Floats, Ints, Ints]:
    """Returns the objects' points, covariances and extents, all their rows, and each one's end."""
    points, covariances, extents_m = (
        np.empty((most, 3)),
        np.empty((most, 3, 3)),
        np.empty((most, 3)),
    )
    rows, ends = np.empty(len(rays), np.int64), np.empty(most, np.int64)
    left, count, used = np.ones(len(rays), np.bool_), 0, 0
    for seed in range(len(rays)):
        if not left[seed] or count == most:
            continue
        near, likeness = _alike(roots, left, seed)
        alike = rays[near]  # The seed is the first.
        point, width_m = _first_guess(alike, likeness, radius_m)
        members = near
        for _ in range(2):
            members = near[_one_a_frame(alike, likeness, point, width_m)]
            point = _locate(rays[members], point, covariances[count], extents_m[count])
            width_m = math.sqrt(_dot(extents_m[count], extents_m[count]) / 3)
        for member in members:
            left[member], rows[used] = False, rays[member]["row"]
            used += 1
        for axis in range(3):
            points[count, axis] = point[axis]
        ends[count] = used
        count += 1
    return points[:count], covariances[:count], extents_m[:count], rows, ends[:count]


@compiled
def _alike(roots: Floats, left: Bools, seed: int) -> tuple[Ints, Floats]:
    """Returns the rays that are left and whose scores resemble the seed's, and by how much."""
    near, likeness, count = np.empty(len(left), np.int64), np.empty(len(left)), 0
    for ray in range(seed, len(left)):
        if left[ray]:
            near[count], likeness[count] = ray, 0.0
            for category in range(roots.shape[1]):
                likeness[count] += roots[ray, category] * roots[seed, category]
            count += likeness[count] > _LEAST_LIKENESS
    return near[:count], likeness[:count]


@compiled
def _first_guess(alike: _Rays, likeness: Floats, radius_m: float) -> tuple[Floats, float]:
    """Returns the point on the first ray that the others support most, and the width there."""
    seed, best, best_m = alike[0], -1.0, 0.0
    for depth_m in _depths_to_try(alike):
        point = _along(seed, depth_m)
        beyond_m = max(math.sqrt(_dot(point, point)) - radius_m, 0.0)
        merit = math.exp(-((beyond_m / _RADIUS_SLACK_M) ** 2)) + _LEAST_PLAUSIBLE
        merit *= 0.05 + _support(alike, likeness, point, depth_m * seed["size"])
        if math.isfinite(seed["reported_depth_m"]):
            merit /= 1 + (math.log(depth_m / seed["reported_depth_m"]) / _SIZE_ERROR) ** 2
        if merit > best:
            best, best_m = merit, depth_m
    return _along(seed, best_m), best_m * seed["size"]


@compiled
def _along(ray: _Ray, depth_m: float) -> Floats:
    point = np.empty(3)
    for axis in range(3):
        point[axis] = ray["origin"][axis] + depth_m * ray["direction"][axis]
    return point


@compiled
def _depths_to_try(alike: _Rays) -> Floats:
    """Returns depths along the first ray: one from its size, and those where others pass it."""
    seed, depths_m, count = alike[0], np.empty(1 + _MOST_DEPTHS), 1
    depths_m[0] = (
        seed["reported_depth_m"] if math.isfinite(seed["reported_depth_m"]) else _USUAL_DEPTH_M
    )
    for ray in alike[1:]:
        gap_x, gap_y = _gaps(ray, seed["origin"])
        slope_x = _dot(ray["across"][0], seed["direction"])
        slope_y = _dot(ray["across"][1], seed["direction"])
        passing_m = -(gap_x * slope_x + gap_y * slope_y) / (slope_x**2 + slope_y**2 + 1e-9)
        if passing_m > _NEAREST_M and count < len(depths_m):
            depths_m[count] = passing_m
            count += 1
    return depths_m[:count]


@compiled
def _support(alike: _Rays, likeness: Floats, point: Floats, width_m: float) -> float:
    """Sums the evidence from other frames for an object at that point and width."""
    support = 0.0
    for row, ray in enumerate(alike):
        if ray["frame"] != alike[0]["frame"]:
            weight = likeness[row] * ray["probability"] * ray["clearness"]
            support += weight * _fit(ray, point, width_m)
    return support


@compiled
def _one_a_frame(alike: _Rays, likeness: Floats, point: Floats, width_m: float) -> Ints:
    """Returns the index of each frame's best ray, if that fits. The first ray always fits."""
    frames = 1 + alike["frame"].max()
    best, best_fits = np.full(frames, -1), np.full(frames, _LEAST_FIT)
    for row, ray in enumerate(alike):
        fit = _fit(ray, point, width_m) * math.sqrt(likeness[row]) if row else math.inf
        if fit > best_fits[ray["frame"]]:
            best[ray["frame"]], best_fits[ray["frame"]] = row, fit
    members: Ints = best[best >= 0]
    return members


@compiled
def _fit(ray: _Ray, point: Floats, width_m: float) -> float:
    """Returns how well a ray matches an object at that point and width, from 0 to 1."""
    depth_m, missed = _depth_m(ray, point), 0.0
    for axis in range(3):
        missed += ((point[axis] - ray["origin"][axis]) / depth_m - ray["direction"][axis]) ** 2
    slack = 0.8 * ray["error"] + 0.04 * width_m / depth_m
    if missed > _HOPELESS * slack**2:
        return 0.0
    too_large = math.log(ray["size"] * depth_m / width_m) / _SIZE_ERROR
    return math.exp(-(missed / slack**2 + too_large**2 * ray["clearness"]) / 2)


@compiled
def _locate(seen: _Rays, start: Floats, covariance: Floats, extents_m: Floats) -> Floats:
    """Triangulates the rays by reweighted least squares, which discounts outliers.

    It returns the point, and writes into `covariance` and `extents_m`.
    """
    # A weak prior keeps the point at `start` where the rays do not determine its depth.
    prior = 0.0
    for ray in seen:
        gap = (
            _dot(start, start) - 2 * _dot(start, ray["origin"]) + _dot(ray["origin"], ray["origin"])
        )
        prior = max(prior, 1 / (_SIZE_ERROR**2 * gap))
    point = start.copy()
    depths_m: Floats = np.empty(0)
    for _ in range(3):
        precision, pull, depths_m = _normal_equations(seen, point)
        for axis in range(3):
            precision[axis, axis] += prior
            pull[axis] += prior * start[axis]
        _invert(precision, covariance)
        for axis in range(3):
            point[axis] = _dot(covariance[axis], pull)
    for axis in range(3):
        logs = weights = 0.0
        for row, ray in enumerate(seen):
            weight = ray["clearness"] * ray["probability"]
            logs += weight * math.log(ray["proportions"][axis] * ray["size"] * depths_m[row])
            weights += weight
        extents_m[axis] = math.exp(logs / weights)
    return point


@compiled
def _invert(matrix: Floats, inverse: Floats) -> None:
    """Inverts a symmetric (3, 3) matrix by its cofactors, into `inverse`."""
    for i in range(3):
        for j in range(3):
            a, b, c, d = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
            inverse[i, j] = matrix[a, c] * matrix[b, d] - matrix[a, d] * matrix[b, c]
    determinant = _dot(matrix[0], inverse[0])
    for i in range(3):
        for j in range(3):
            inverse[i, j] /= determinant


@compiled
def _normal_equations(seen: _Rays, point: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns the normal matrix, its right-hand side and the depths, weighted at `point`."""
    precision, pull, depths_m = np.zeros((3, 3)), np.zeros(3), np.empty(len(seen))
    for row, ray in enumerate(seen):
        depth_m = _depth_m(ray, point)
        deviations = math.hypot(*_gaps(ray, point)) / depth_m
        depths_m[row] = max(depth_m, _NEAREST_M)
        weight = (ray["best_score"] / depths_m[row]) ** 2 / (1 + deviations**2 / 4)
        x, y = ray["across"][0], ray["across"][1]
        for i in range(3):
            for j in range(3):
                term = weight * (x[i] * x[j] + y[i] * y[j])
                precision[i, j] += term
                pull[i] += term * ray["origin"][j]
    return precision, pull, depths_m


@compiled
def _depth_m(ray: _Ray, point: Floats) -> float:
    return max(_dot(ray["forward"], point) - _dot(ray["forward"], ray["origin"]), 1e-3)


@compiled
def _gaps(ray: _Ray, point: Floats) -> tuple[float, float]:
    """Returns the point's reprojection error in x and y, in deviations, times its depth."""
    x, y, origin = ray["across"][0], ray["across"][1], ray["origin"]
    return _dot(x, point) - _dot(x, origin), _dot(y, point) - _dot(y, origin)


@compiled
def _dot(a: Floats, b: Floats) -> float:
    return float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])
