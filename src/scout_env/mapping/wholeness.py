"""Tells whole objects from the other things that a zero-shot detector draws boxes around.

Such a detector also boxes a lamp's shade, a row of books and a corner of the room.
"""

from itertools import product

import numpy as np

from scout_env.arrays import Floats
from scout_env.mapping.outlines import Outlined
from scout_env.mapping.sightings import Sightings, size_m

_BEST_VIEWS = 5
_HALF_SUPPORT = 5.0
_SURE_SCORE = 0.6
_LARGEST_WHOLE = 3.0
"""A whole is seldom more than this many times the size of a part that gets a box of its own."""
_SAMPLES = np.array(list(product([-0.35, 0, 0.35], repeat=3)))
"""Points in a block, as shares of its extents."""


def wholeness(sightings: Sightings, objects: list[Outlined]) -> Floats:
    """Returns how likely each object is to be real, and neither a part nor a group, from 0 to 1."""
    scores = sightings.scores.sum(axis=1)
    clear_scores = scores * sightings.clearness
    supports = np.array([clear_scores[each.estimate.rows] @ each.agreements for each in objects])
    # The best few views judge an object, so that one that was seldom framed has a fair chance.
    ranked = [np.sort(scores[each.estimate.rows] * each.agreements) for each in objects]
    best = np.array([each[-_BEST_VIEWS:].sum() / _BEST_VIEWS for each in ranked])
    real = np.sqrt(supports / (supports + _HALF_SUPPORT)) * (best / _SURE_SCORE).clip(max=1)

    # In these matrices, the row's object is compared with the column's.
    inside = _shares_inside(objects)
    sizes_m = size_m(np.array([each.block.extents_m for each in objects]))
    larger, stronger = sizes_m / sizes_m[:, None], supports / supports[:, None]
    could_be_whole = (larger > 1) / (1 + (larger / _LARGEST_WHOLE) ** 6)
    is_part = inside * could_be_whole * (1.5 * stronger).clip(max=1) ** 2
    could_be_member = (larger < 1) & (larger > 1 / np.e)
    is_group = inside.T * could_be_member * (stronger / 3).clip(max=1)
    whole: Floats = real * np.exp(-is_part.max(axis=1) - is_group.max(axis=1))
    return whole


def _shares_inside(objects: list[Outlined]) -> Floats:
    """Returns (objects, objects): the share of the row's block that lies in the column's."""
    centres = np.array([each.block.centre for each in objects])
    extents_m = np.array([each.block.extents_m for each in objects])
    axes = np.array([each.block.axes for each in objects])
    samples = centres[:, None] + (_SAMPLES * extents_m[:, None]) @ axes
    local = (samples[:, None] - centres[:, None]) @ axes.mT
    shares: Floats = (abs(local) < 0.55 * extents_m[:, None]).all(axis=-1).mean(axis=-1)
    return shares
