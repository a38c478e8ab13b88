"""The default joiner: it clusters detections into objects, and matches those to the inventory."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import softmax

from scout_env.arrays import Floats
from scout_env.mapping.growing import Estimate, frames_showing, grow, plausible
from scout_env.mapping.outlines import Outlined, outline
from scout_env.mapping.sightings import Sightings, size_m
from scout_env.mapping.wholeness import wholeness
from scout_env.task.briefing import Entity
from scout_env.task.truth import category_word

_SIZE_SPREAD = 0.4
"""The standard deviation of log(size) among the objects of one category."""
_MOST_OBJECTS_A_TARGET = 6
_MOST_NAMED, _FIT_WEIGHT = 90, 0.15
_NAMER_WEIGHT = 1.5  # A namer sees several views, and is right more often than the detector.

Joiner: TypeAlias = Callable[[Sightings, Sequence[int], float], list[Estimate | None]]
"""A function with the arguments and the result of `join`."""
Namer: TypeAlias = Callable[[Sightings, list[Outlined]], Floats]
"""A second opinion on objects: the logit of each category, (objects, categories)."""


def join(
    sightings: Sightings, columns: Sequence[int], radius_m: float, namer: Namer | None = None
) -> list[Estimate | None]:
    """Estimates each target's position from all the detections so far.

    Objects are clustered first. They get their categories last, from all their views, in one
    matching against the inventory.

    Args:
        sightings: Every detection of the episode, as rays in the level frame.
        columns: For each target of the inventory, its category's column in `sightings.scores`.
        radius_m: The search radius.
        namer: A second opinion on the categories of objects that were found from 2D boxes.

    Returns:
        For each target, its estimate, or None if no object matches it.
    """
    objects = grow(sightings, radius_m, _MOST_OBJECTS_A_TARGET * len(columns))
    estimates: list[Estimate | None] = [None] * len(columns)
    if not objects:
        return estimates
    if sightings.have_boxes:
        objects, probabilities = _from_boxes(sightings, objects, radius_m, namer)
    else:
        probabilities = _probabilities(sightings, objects, radius_m)
    probabilities = probabilities[:, columns]
    unfilled: list[int | None] = list(columns)
    for found, match in zip(*linear_sum_assignment(probabilities, maximize=True), strict=True):
        if (probability := probabilities[found, match]) > 1e-3:
            # Look-alikes tie. Filling them in order keeps rounding errors from deciding.
            target = unfilled.index(columns[int(match)])
            unfilled[target] = None
            estimates[target] = objects[found]._replace(chance=probability)
    return estimates


def _from_boxes(
    sightings: Sightings, objects: list[Estimate], radius_m: float, namer: Namer | None
) -> tuple[list[Estimate], Floats]:
    """Places objects by their 2D boxes. Returns them and their probabilities by category."""
    outlined = outline(sightings, objects)
    points = np.array([each.block.centre for each in outlined])
    real = wholeness(sightings, outlined) * plausible(points, radius_m)
    best = np.argsort(-real, kind="stable")[:_MOST_NAMED] if namer else np.arange(len(real))
    outlined, real = [outlined[index] for index in best], real[best]
    objects = [each.estimate for each in outlined]
    votes = _votes(sightings, objects)
    if namer:
        logits = _NAMER_WEIGHT * namer(sightings, outlined)
        second_votes = softmax(logits, axis=1)
        # An object that fits no name is probably not in the inventory.
        real *= np.exp(_FIT_WEIGHT * (logits.max(axis=1) - logits.max()))
    else:
        second_votes = votes  # Zero-shot scores are too alike, and squaring sharpens them.
    votes = _sized(votes * second_votes, sightings, objects)
    # The square root makes being real count for more than the name.
    return objects, real[:, None] * np.sqrt(votes / votes.sum(axis=1, keepdims=True))


def _probabilities(sightings: Sightings, objects: list[Estimate], radius_m: float) -> Floats:
    """Returns (objects, categories): the probability that each is real and of that category."""
    votes = _votes(sightings, objects)
    support = votes.sum(axis=1)
    points = np.array([each.point for each in objects])
    sizes_m = size_m(np.array([each.extents_m for each in objects]))
    frame_counts = frames_showing(objects, sightings, sightings.frames.max() + 1).sum(axis=1)

    # Leftover sightings form a false object beside a real one that is alike and better supported.
    apart = cdist(points, points) / np.maximum.outer(sizes_m, sizes_m)
    roots = np.sqrt(votes / support[:, None])
    weaker = (support / support[:, None] - 1).clip(0, 3) / 3
    duplicate = np.exp(-((apart / 0.6) ** 2)) * (roots @ roots.T) * np.sqrt(weaker)
    real = (1 - np.exp(-support / 4)) * (1 - 0.95 * duplicate.max(axis=1))
    real *= plausible(points, radius_m) * np.where(frame_counts > 1, 1, 0.5)
    votes = _sized(votes, sightings, objects)
    probabilities: Floats = real[:, None] * votes / votes.sum(axis=1, keepdims=True)
    return probabilities


def _votes(sightings: Sightings, objects: list[Estimate]) -> Floats:
    """Returns (objects, categories): the sum of each object's scores, weighted by clearness."""
    evidence = sightings.scores * sightings.clearness[:, None]
    rows = [each.rows for each in objects]
    starts = np.cumsum([0, *map(len, rows[:-1])])
    votes: Floats = np.add.reduceat(evidence[np.concatenate(rows)], starts)
    return votes


def _sized(votes: Floats, sightings: Sightings, objects: list[Estimate]) -> Floats:
    """Weighs votes by how well each size suits each category. Heavy tails allow for a toy chair."""
    sizes_m = size_m(np.array([each.extents_m for each in objects]))
    usual_sizes_m = sightings.usual_sizes_m[[each.rows[0] for each in objects]]
    known = usual_sizes_m > 0
    spreads = np.log(sizes_m[:, None] / np.where(known, usual_sizes_m, 1)) / _SIZE_SPREAD
    spreads[~known] = 1  # With no usual size, assume the typical deviation.
    weighted: Floats = votes * (1 + spreads**2 / 4) ** -2.5
    return weighted


def category_columns(inventory: Sequence[Entity]) -> tuple[list[str], list[int]]:
    """Returns the words to ask a detector for, and each target's index among them."""
    named = [category_word(entity["category"]) for entity in inventory]
    words = sorted(set(named))
    return words, list(map(words.index, named))


def to_submit(points: Floats, task_to_level: Floats, radius_m: float) -> Floats:
    """Converts points (..., 3) to the task frame, and pulls them inside the search radius."""
    distances_m = np.linalg.norm(points, axis=-1, keepdims=True)
    inside: Floats = points / np.maximum(distances_m / max(radius_m, 1e-6), 1)
    return inside @ task_to_level[:3, :3]
