"""Joins the detections of many frames into objects, and gives those the inventory's names."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment

from scout_env.agents.mapper.growing import Estimate, grow, plausible
from scout_env.agents.mapper.outlines import outline_centre
from scout_env.agents.mapper.sightings import Sightings, size_m
from scout_env.arrays import Floats

_SIZE_SPREAD = 0.4
"""Of a size's logarithm, among the things that share a name."""
_MOST_OBJECTS_A_TARGET = 6

Joiner: TypeAlias = Callable[[Sightings, Sequence[int], float], list[Estimate | None]]
"""From all sightings, each target's column of their `scores`, and the radius, to each target."""


def join(sightings: Sightings, columns: Sequence[int], radius_m: float) -> list[Estimate | None]:
    """Objects are found whatever they are, and named last, when all views have had their say."""
    objects = grow(sightings, radius_m, _MOST_OBJECTS_A_TARGET * len(columns))
    estimates: list[Estimate | None] = [None] * len(columns)
    if objects:
        chances = _chances(sightings, objects, radius_m)[:, columns]
        unfilled: list[int | None] = list(columns)
        for found, match in zip(*linear_sum_assignment(chances, maximize=True), strict=True):
            if (chance := chances[found, match]) > 1e-3:
                # Look-alikes tie. They are filled in order, or rounding would choose among them.
                target = unfilled.index(columns[int(match)])
                unfilled[target] = None
                point, _, extents_m, rows, _ = objects[found]
                point = outline_centre(sightings.take(rows), point, float(size_m(extents_m)))
                estimates[target] = objects[found]._replace(point=point, chance=chance)
    return estimates


def _chances(sightings: Sightings, objects: list[Estimate], radius_m: float) -> Floats:
    """(objects, categories): that each is a target of each."""
    evidence = sightings.scores * sightings.clearness[:, None]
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
    real *= plausible(points, radius_m) * np.where(shows.sum(axis=1) > 1, 1, 0.5)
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
