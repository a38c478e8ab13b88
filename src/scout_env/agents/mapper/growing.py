"""Clusters sightings into objects and triangulates each, before any is given a category.

A turn has hundreds of objects with a few sightings each, so the arithmetic is compiled. The
compiled code uses nothing from another file, so Numba's disk cache cannot go stale.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scout_env.agents.mapper.sightings import Sightings, size_m
from scout_env.arrays import Floats, Ints
from scout_env.kernel_cache import compiled

_LEAST_LIKENESS, _LEAST_FIT = 0.3, 0.1
_MOST_DEPTHS = 96
_NEAREST_M, _USUAL_DEPTH_M = 0.1, 2.5
_SIZE_ERROR = 0.2  # The standard deviation of log(size) in one detection.

_Ray: TypeAlias = Any
"""One sighting as a NumPy record, which is quick to select and to pass to compiled code."""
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
    left = np.ones(len(rays), bool)
    objects: list[Estimate] = []
    for seed in range(len(rays)):
        if not left[seed] or len(objects) == most:
            continue
        likeness = roots @ roots[seed] * left
        (near,) = np.nonzero(likeness > _LEAST_LIKENESS)
        alike, likeness = rays.take(near), likeness[near]  # The seed is the first.
        point, width_m = _first_guess(alike, likeness, radius_m)
        for _ in range(2):
            members = near[_one_a_frame(alike, likeness, point, width_m)]
            found = _locate(rays.take(members), point)
            point, width_m = found.point, float(size_m(found.extents_m))
        objects.append(found)
        left[members] = False
    return objects


def frames_showing(objects: list[Estimate], sightings: Sightings, frame_count: int) -> Floats:
    """Returns (objects, frames), with 1 where the frame has a sighting of the object, else 0."""
    shown = np.zeros((len(objects), frame_count))
    for row, each in zip(shown, objects, strict=True):
        row[sightings.frames[each.rows]] = 1
    return shown


def plausible(points: Floats, radius_m: float) -> Floats:
    """Returns a prior weight for each point: 1 within the radius, and near 0 well beyond it."""
    beyond_m: Floats = np.maximum(np.sqrt(np.vecdot(points, points)) - radius_m, 0)
    return np.exp(-((beyond_m / 0.3) ** 2)) + 1e-6


def _rays(sightings: Sightings) -> _Rays:
    reported_sizes_m = size_m(sightings.extents_m)
    indices = {
        "row": np.arange(len(sightings.frames)),
        "frame": np.unique(sightings.frames, return_inverse=True)[1],
    }
    measures = {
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
    kinds: list[Any] = [(name, np.intp, ()) for name in indices]
    kinds += [(name, np.float64, each.shape[1:]) for name, each in measures.items()]
    return np.asarray(np.rec.fromarrays([*indices.values(), *measures.values()], kinds), kinds)


def _first_guess(alike: _Rays, likeness: Floats, radius_m: float) -> tuple[Floats, float]:
    """Returns the point on the first ray that the others support most, and the width there."""
    seed, depths_m = alike[0], _depths_to_try(alike)
    points = seed["origin"] + depths_m[:, None] * seed["direction"]
    widths_m = depths_m * seed["size"]
    merits = plausible(points, radius_m) * (0.05 + _support(alike, likeness, points, widths_m))
    if math.isfinite(seed["reported_depth_m"]):
        merits /= 1 + (np.log(depths_m / seed["reported_depth_m"]) / _SIZE_ERROR) ** 2
    best = merits.argmax()
    return points[best], widths_m[best]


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
def _support(alike: _Rays, likeness: Floats, points: Floats, widths_m: Floats) -> Floats:
    """Sums the evidence from other frames for an object at each point and width."""
    support = np.zeros(len(points))
    for row, ray in enumerate(alike):
        if ray["frame"] != alike[0]["frame"]:
            weight = likeness[row] * ray["probability"] * ray["clearness"]
            for guess in range(len(points)):
                support[guess] += weight * _fit(ray, points[guess], widths_m[guess])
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
    too_large = math.log(ray["size"] * depth_m / width_m) / _SIZE_ERROR
    return math.exp(-(missed / slack**2 + too_large**2 * ray["clearness"]) / 2)


def _locate(seen: _Rays, start: Floats) -> Estimate:
    """Triangulates the rays by reweighted least squares, which discounts outliers."""
    offsets = seen["origin"] - start
    # A weak prior keeps the point at `start` where the rays do not determine its depth.
    prior = np.eye(3) / (_SIZE_ERROR**2 * np.vecdot(offsets, offsets).min())
    point = start
    for _ in range(3):
        precision, pull, depths_m = _normal_equations(seen, point)
        covariance = np.linalg.inv(precision + prior)
        point = covariance @ (pull + prior @ start)
    weights = seen["clearness"] * seen["probability"]
    logs = np.log(seen["proportions"] * (seen["size"] * depths_m)[:, None])
    return Estimate(point, covariance, np.exp(weights @ logs / weights.sum()), seen["row"].copy())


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
