"""Joins the detections of many frames into objects, and gives those the inventory's names."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

from scout_env.agents.mapper.outlines import outline_centre
from scout_env.agents.mapper.sightings import Sightings
from scout_env.arrays import Floats, Ints

_LEAST_LIKENESS, _LEAST_FIT = 0.3, 0.1
_MOST_DEPTHS = 96
_NEAREST_M, _USUAL_DEPTH_M = 0.1, 2.5
_SIZE_ERROR, _SIZE_SPREAD = 0.2, 0.4
"""Of a size's logarithm: as one frame tells it, and among the things that share a name."""
_MOST_OBJECTS_A_TARGET = 6


class Estimate(NamedTuple):
    """One object, in the level frame."""

    point: Floats
    covariance: Floats
    extents_m: Floats
    rows: Ints
    """The sightings of it."""
    chance: float = 1.0
    """That it is there, and is of its target's category."""


Joiner: TypeAlias = Callable[[Sightings, Sequence[int], float], list[Estimate | None]]
"""From all sightings, each target's column of their `scores`, and the radius, to each target."""


def join(sightings: Sightings, columns: Sequence[int], radius_m: float) -> list[Estimate | None]:
    """Objects are found whatever they are, and named last, when all views have had their say."""
    objects = _grow(sightings, radius_m, _MOST_OBJECTS_A_TARGET * len(columns))
    estimates: list[Estimate | None] = [None] * len(columns)
    if objects:
        chances = _chances(sightings, objects, radius_m)[:, columns]
        for found, target in zip(*linear_sum_assignment(chances, maximize=True), strict=True):
            if (chance := chances[found, target]) > 1e-3:
                point, _, extents_m, rows, _ = objects[found]
                point = outline_centre(sightings.take(rows), point, float(size_m(extents_m)))
                estimates[target] = objects[found]._replace(point=point, chance=chance)
    return estimates


def _grow(sightings: Sightings, radius_m: float, most: int) -> list[Estimate]:
    """The clearest sighting that is left begins an object, and takes all that agree with it."""
    chances = sightings.scores.sum(axis=1)
    roots = np.sqrt(sightings.scores / chances[:, None])
    order = np.argsort(-_clearness(sightings) * sightings.scores.max(axis=1))
    left = np.ones(len(chances), bool)
    objects: list[Estimate] = []
    for seed in order:
        if not left[seed] or len(objects) == most:
            continue
        likeness = (roots @ roots[seed] * left)[order]
        rows, likeness = order[likeness > _LEAST_LIKENESS], likeness[likeness > _LEAST_LIKENESS]
        alike = sightings.take(rows)  # The seed is the first.
        weights = likeness * chances[rows] * _clearness(alike)

        depths_m = _depths_to_try(alike)
        points = alike.origins[0] + depths_m[:, None] * alike.rays[0]
        fits = _fits(alike, points, depths_m * alike.sizes[0]) * (alike.frames != alike.frames[0])
        plausible = _plausible(points, radius_m) * _size_fits(alike.take(slice(1)), depths_m)
        best = np.argmax(plausible * (0.05 + fits @ weights))
        point, width_m = points[best], depths_m[best] * alike.sizes[0]
        for _ in range(2):
            members = _one_a_frame(alike.frames, _fits(alike, point, width_m) * likeness**0.5)
            found = _locate(alike.take(members), point, rows[members])
            point, width_m = found.point, size_m(found.extents_m)
        objects.append(found)
        left[found.rows] = False
    return objects


def _clearness(sightings: Sightings) -> Floats:
    """From 0 to 1. It is low for an object that is far, hidden or cut off."""
    clearness: Floats = 1 / (1 + (sightings.errors / sightings.sizes / 0.15) ** 2)
    return clearness


def _depths_to_try(alike: Sightings) -> Floats:
    """Along the first ray: where others pass it, and where its size would put it."""
    seed, others = alike.take(slice(1)), alike.take(slice(1, None))
    gaps = np.einsum("nij,nj->ni", others.across, seed.origins - others.origins)
    slopes = others.across @ seed.rays[0]
    passing_m = -(gaps * slopes).sum(axis=1) / ((slopes**2).sum(axis=1) + 1e-9)
    passing_m = passing_m[passing_m > _NEAREST_M]
    own_m = np.nan_to_num(size_m(seed.extents_m) / seed.sizes, nan=_USUAL_DEPTH_M)
    return np.concatenate([own_m, passing_m[:_MOST_DEPTHS]])


def _fits(sightings: Sightings, points: Floats, sizes_m: Floats) -> Floats:
    """(..., sightings), from 0 to 1: whether each may be of an object of that place and size."""
    depths_m, sizes_m = sightings.depths_m(points).clip(1e-3), np.asarray(sizes_m)[..., None]
    slack = 0.8 * sightings.errors + 0.04 * sizes_m / depths_m
    too_large = np.log(sightings.sizes * depths_m / sizes_m) / _SIZE_ERROR
    too_large *= np.sqrt(_clearness(sightings))
    fits: Floats = np.exp(-((sightings.misses(points) / slack) ** 2 + too_large**2) / 2)
    return fits


def _size_fits(seed: Sightings, depths_m: Floats) -> Floats:
    too_large = np.log(seed.sizes * depths_m / size_m(seed.extents_m)) / _SIZE_ERROR
    return 1 / (1 + np.nan_to_num(too_large) ** 2)


def _plausible(points: Floats, radius_m: float) -> Floats:
    beyond_m: Floats = (np.linalg.norm(points, axis=-1) - radius_m).clip(0)
    return np.exp(-((beyond_m / 0.3) ** 2)) + 1e-6


def _one_a_frame(frames: Ints, fits: Floats) -> Ints:
    """Each frame's best sighting, if that fits. The first always does."""
    order = np.concatenate([[0], np.argsort(-fits)[: np.count_nonzero(fits > _LEAST_FIT)]])
    members: Ints = order[np.unique(frames[order], return_index=True)[1]]
    return members


def _locate(seen: Sightings, point: Floats, rows: Ints) -> Estimate:
    """Least squares, in which a sighting counts for less the further it strays."""
    clearness, start = _clearness(seen) * seen.scores.sum(axis=1), point
    normals = seen.across.mT @ seen.across
    # Rays that cannot tell the depth leave it where it was.
    stay = np.eye(3) / (_SIZE_ERROR * np.linalg.norm(seen.origins - point, axis=1).min()) ** 2
    for _ in range(3):
        depths_m = seen.depths_m(point).clip(_NEAREST_M)
        trust = seen.scores.max(axis=1) ** 2 / (1 + seen.deviations(point) ** 2 / 4)
        weighted = normals * (trust / depths_m**2)[:, None, None]
        covariance = np.linalg.inv(weighted.sum(axis=0) + stay)
        point = covariance @ (np.einsum("nij,nj->i", weighted, seen.origins) + stay @ start)
    shapes = np.nan_to_num(seen.extents_m / size_m(seen.extents_m)[:, None], nan=1.0)
    extents_m = shapes * (seen.sizes * depths_m)[:, None]
    return Estimate(
        point, covariance, np.exp(clearness @ np.log(extents_m) / clearness.sum()), rows
    )


def _chances(sightings: Sightings, objects: list[Estimate], radius_m: float) -> Floats:
    """(objects, categories): that each is a target of each."""
    evidence = sightings.scores * _clearness(sightings)[:, None]
    votes = np.array([evidence[each.rows].sum(axis=0) for each in objects])
    support = votes.sum(axis=1)
    points = np.array([each.point for each in objects])
    sizes_m = size_m(np.array([each.extents_m for each in objects]))
    shows = np.zeros((len(objects), sightings.frames.max() + 1))
    for row, each in zip(shows, objects, strict=True):
        row[sightings.frames[each.rows]] = 1

    # Stray sightings make a ghost beside the object. Two real ones show in the same frames.
    apart = np.linalg.norm(points - points[:, None], axis=-1) / np.maximum.outer(sizes_m, sizes_m)
    roots = np.sqrt(votes / support[:, None])
    weaker = (support / support[:, None] - 1).clip(0, 3) / 3
    ghostly = np.exp(-((apart / 0.6) ** 2)) * (roots @ roots.T) * np.sqrt(weaker)
    real = (1 - np.exp(-support / 4)) * (1 - 0.95 * ghostly.max(axis=1))
    real *= _plausible(points, radius_m) * np.where(shows.sum(axis=1) > 1, 1, 0.5)
    votes *= _suits(sizes_m, sightings.usual_sizes_m[[each.rows[0] for each in objects]])
    chances: Floats = real[:, None] * votes / votes.sum(axis=1, keepdims=True)
    return chances


def _suits(sizes_m: Floats, usual_sizes_m: Floats) -> Floats:
    """(objects, categories). Its tails are long, for there are toy chairs and giant vases."""
    known = usual_sizes_m > 0
    spreads = np.log(sizes_m[:, None] / np.where(known, usual_sizes_m, 1)) / _SIZE_SPREAD
    spreads[~known] = 1  # As far off as a right name usually is.
    suits: Floats = (1 + spreads**2 / 4) ** -2.5
    return suits


def size_m(extents_m: Floats) -> Floats:
    sizes: Floats = np.sqrt((extents_m**2).mean(axis=-1))
    return sizes
