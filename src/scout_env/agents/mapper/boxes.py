"""Converts an ordinary detector's 2D boxes to the mapper's detections."""

import numpy as np

from scout_env.agents.mapper.detections import Detections
from scout_env.agents.mapper.sightings import cut_off
from scout_env.arrays import Floats

_LEAST_SCORE, _HALF_SURE_SCORE = 0.03, 0.15
_MOST_BOXES, _MOST_OVERLAP = 40, 0.7
_ERROR, _CUT_OFF_ERROR = 0.05, 0.4


def from_boxes(boxes: Floats, scores: Floats, size_px: int) -> Detections:
    """Converts scored boxes to detections, and drops weak and duplicate ones.

    Args:
        boxes: The left, top, right and bottom of each box, (n, 4), in pixels.
        scores: The detector's raw score for each category, (n, categories).
        size_px: The side of the square image.
    """
    boxes, best = boxes.clip(0, size_px), scores.max(axis=1)
    sides = boxes[:, 2:] - boxes[:, :2]
    order = np.argsort(-best)
    order = order[(best[order] > _LEAST_SCORE) & (sides[order] > 1).all(axis=1)]
    kept = order[_apart(boxes[order])]
    boxes, sides, scores, best = boxes[kept], sides[kept], scores[kept], best[kept, None]

    is_cut = cut_off(boxes, size_px).reshape(-1, 2, 2).any(axis=1)
    sizes_px = np.sqrt((sides**2).mean(axis=1))
    errors_px = 2 + _ERROR * sides + _CUT_OFF_ERROR * is_cut * sizes_px[:, None]
    errors_px += 0.05 * np.any(is_cut, axis=1, keepdims=True) * sizes_px[:, None]
    # Zero-shot scores are too low and too alike to be probabilities, so raise and sharpen them.
    scores = best / (best + _HALF_SURE_SCORE) * scores**3 / (scores**3).sum(axis=1, keepdims=True)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    covariances = errors_px[..., None] ** 2 * np.eye(2)
    return Detections(middles, scores, sizes_px, covariances, boxes=boxes)


def _apart(boxes: Floats) -> list[int]:
    """Returns the indices that non-maximum suppression keeps, of boxes sorted best first."""
    areas, left = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1), np.ones(len(boxes), bool)
    kept: list[int] = []
    while left.any() and len(kept) < _MOST_BOXES:
        kept.append(first := int(left.argmax()))
        ends = np.minimum(boxes[first, 2:], boxes[:, 2:])
        shared = (ends - np.maximum(boxes[first, :2], boxes[:, :2])).clip(0).prod(axis=1)
        left &= shared < _MOST_OVERLAP * (areas + areas[first] - shared)
    return kept
