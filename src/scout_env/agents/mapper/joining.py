"""The default joiner: it clusters detections into objects, and matches those to the inventory."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

from scout_env.agents.mapper.growing import Estimate, frames_showing, grow, plausible
from scout_env.agents.mapper.sightings import Sightings, size_m
from scout_env.arrays import Floats

_SIZE_SPREAD = 0.4
"""The standard deviation of log(size) among the objects of one category."""
_MOST_OBJECTS_A_TARGET = 6

Joiner: TypeAlias = Callable[[Sightings, Sequence[int], float], list[Estimate | None]]
"""A function with the arguments and the result of `join`."""

_LEAST_BOXES, _STEPS = 3, 5
_SIDE_ERROR, _ANGLE_RAD = 0.05, 0.004
"""The assumed error of a box's side: a share of the object's size, and an angle."""
_CUT_OFF_WEIGHT = 0.3  # The other sides of a cut-off box bound only the visible part.
_YAWS_RAD = np.radians(np.arange(0, 90, 7.5))[:, None]
_PRIOR = np.array([0, 0, 0, 0.125, 0.125, 0.125, 0.125])
"""The prior mean of the fit: a centre, three half sides, and the radius of the rounding."""
_PRIOR_PRECISION = 20 * np.eye(len(_PRIOR))


def join(sightings: Sightings, columns: Sequence[int], radius_m: float) -> list[Estimate | None]:
    """Estimates each target's position from all the detections so far.

    Objects are clustered first. They get their categories last, from all their views, in one
    matching against the inventory.

    Args:
        sightings: Every detection of the episode, as rays in the level frame.
        columns: For each target of the inventory, its category's column in `sightings.scores`.
        radius_m: The search radius.

    Returns:
        For each target, its estimate, or None if no object matches it.
    """
    objects = grow(sightings, radius_m, _MOST_OBJECTS_A_TARGET * len(columns))
    estimates: list[Estimate | None] = [None] * len(columns)
    if objects:
        probabilities = _probabilities(sightings, objects, radius_m)[:, columns]
        unfilled: list[int | None] = list(columns)
        matches = linear_sum_assignment(probabilities, maximize=True)
        for found, match in zip(*matches, strict=True):
            if (probability := probabilities[found, match]) > 1e-3:
                # Look-alikes tie. Filling them in order keeps rounding errors from deciding.
                target = unfilled.index(columns[int(match)])
                unfilled[target] = None
                point, _, extents_m, rows, _ = objects[found]
                point = outline_centre(sightings.take(rows), point, float(size_m(extents_m)))
                estimates[target] = objects[found]._replace(point=point, chance=probability)
    return estimates


def _probabilities(sightings: Sightings, objects: list[Estimate], radius_m: float) -> Floats:
    """Returns (objects, categories): the probability that each is real and of that category."""
    evidence = sightings.scores * sightings.clearness[:, None]
    votes = np.array([evidence[each.rows].sum(axis=0) for each in objects])
    support = votes.sum(axis=1)
    points = np.array([each.point for each in objects])
    sizes_m = size_m(np.array([each.extents_m for each in objects]))
    frame_counts = frames_showing(objects, sightings, sightings.frames.max() + 1).sum(axis=1)

    # Leftover sightings form a false object beside a real one that is alike and better supported.
    apart = np.linalg.norm(points - points[:, None], axis=-1) / np.maximum.outer(sizes_m, sizes_m)
    roots = np.sqrt(votes / support[:, None])
    weaker = (support / support[:, None] - 1).clip(0, 3) / 3
    duplicate = np.exp(-((apart / 0.6) ** 2)) * (roots @ roots.T) * np.sqrt(weaker)
    real = (1 - np.exp(-support / 4)) * (1 - 0.95 * duplicate.max(axis=1))
    real *= plausible(points, radius_m) * np.where(frame_counts > 1, 1, 0.5)
    votes *= _size_likelihoods(sizes_m, sightings.usual_sizes_m[[each.rows[0] for each in objects]])
    probabilities: Floats = real[:, None] * votes / votes.sum(axis=1, keepdims=True)
    return probabilities


def _size_likelihoods(sizes_m: Floats, usual_sizes_m: Floats) -> Floats:
    """Returns how well each size suits each category. Heavy tails allow for a toy chair."""
    known = usual_sizes_m > 0
    spreads = np.log(sizes_m[:, None] / np.where(known, usual_sizes_m, 1)) / _SIZE_SPREAD
    spreads[~known] = 1  # With no usual size, assume the typical deviation.
    likelihoods: Floats = (1 + spreads**2 / 4) ** -2.5
    return likelihoods


def outline_centre(seen: Sightings, point: Floats, size_m: float) -> Floats:
    """Refines an object's centre from its 2D boxes. With too few boxes, it returns `point`.

    The middle of a 2D box is not the projection of the centre: the near end looks larger, and the
    frame may cut the box off. But each side that is not cut off defines a tangent plane, so this
    fits the upright, rounded block that touches them all. The block's extent along a normal is
    linear in all but its yaw, so a few yaws are tried. Lengths are from `point`, in `size_m`.
    """
    if len(seen.sides) < _LEAST_BOXES or not seen.have_boxes:
        return point
    rows, sides = np.nonzero(~seen.cut_off)
    normals = seen.sides[rows, sides]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    cameras = (seen.origins[rows] - point) / size_m
    planes = np.vecdot(cameras, normals)
    errors = np.hypot(_SIDE_ERROR, _ANGLE_RAD * np.linalg.norm(cameras, axis=1))
    weights = np.sqrt(seen.scores.max(axis=1) / seen.scores.max())
    weights = (weights * np.where(seen.cut_off.any(axis=1), _CUT_OFF_WEIGHT, 1))[rows]

    (x, y, z), cos, sin = normals.T, np.cos(_YAWS_RAD), np.sin(_YAWS_RAD)
    terms = x, y, z, abs(cos * x + sin * y), abs(cos * y - sin * x), abs(z), 1.0
    slopes = np.stack(np.broadcast_arrays(*terms), axis=-1)
    misses = np.zeros(slopes.shape[:2])
    for _ in range(_STEPS):
        trusted = slopes.mT * (weights / (errors**2 + misses**2))[:, None]
        pulls = trusted @ planes + _PRIOR_PRECISION @ _PRIOR
        fits = np.linalg.solve(trusted @ slopes + _PRIOR_PRECISION, pulls[..., None])
        misses = (slopes @ fits)[..., 0] - planes
    best = np.argmin(np.log(errors**2 + misses**2) @ weights)
    centre: Floats = point + fits[best, :3, 0] * size_m
    return centre
