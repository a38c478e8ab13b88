"""From the boxes and labels of an ordinary detector to the mapper's detections."""

from collections.abc import Sequence

import numpy as np

from scout_env.agents.mapper.detections import Detections
from scout_env.arrays import Floats
from scout_env.envs.vocabulary import category_word

_LEAST_SCORE, _HALF_SURE_SCORE = 0.03, 0.15
_MOST_BOXES, _MOST_OVERLAP = 50, 0.7
_ERROR, _CUT_OFF_ERROR, _EDGE = 0.035, 0.4, 0.015
_SYNONYMS = {
    "bike": "bicycle",
    "couch": "sofa",
    "fridge": "refrigerator",
    "tv": "television",
}
"""Words that detectors know better."""
_ALIKE = {"cellphone": "phone", "monitor": "television", "mug": "cup"}
"""Near enough for a detector that has a fixed list of labels."""


def from_boxes(boxes: Floats, scores: Floats, size_px: int) -> Detections:
    """`boxes` are (left, top, right, bottom). The middle of each stands in for the centre."""
    boxes, best = boxes.clip(0, size_px), scores.max(axis=1)
    sides = boxes[:, 2:] - boxes[:, :2]
    order = np.argsort(-best)
    order = order[(best[order] > _LEAST_SCORE) & (sides[order] > 1).all(axis=1)]
    kept = order[_apart(boxes[order])]
    boxes, sides, scores, best = boxes[kept], sides[kept], scores[kept], best[kept, None]

    cut_off = (boxes[:, :2] < _EDGE * size_px) | (boxes[:, 2:] > (1 - _EDGE) * size_px)
    sizes_px = np.sqrt((sides**2).mean(axis=1))
    errors_px = 0.7 + _ERROR * sides + _CUT_OFF_ERROR * cut_off * sizes_px[:, None]
    errors_px += 0.05 * cut_off.any(axis=1, keepdims=True) * sizes_px[:, None]
    # A zero-shot score is far below the chance that it is right, and too close to its rivals'.
    chances = best / (best + _HALF_SURE_SCORE) * scores**2 / (scores**2).sum(axis=1, keepdims=True)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    return Detections(middles, chances, sizes_px, errors_px[..., None] ** 2 * np.eye(2))


def label_matrix(labels: Sequence[str], categories: Sequence[str]) -> Floats:
    """(labels, categories): 1 where both end in one noun, as `dining table` and `desk_table` do."""
    same = [[_noun(label) == _noun(word) for word in categories] for label in labels]
    return np.reshape(same, (len(labels), len(categories))).astype(float)


def spoken(category: str) -> str:
    return " ".join(_SYNONYMS.get(word, word) for word in category_word(category).split("_"))


def _noun(words: str) -> str:
    last = spoken(words).rpartition(" ")[2]
    return _ALIKE.get(last, last)


def _apart(boxes: Floats) -> list[int]:
    """Of boxes with the best first, those that do not repeat a better one."""
    areas, left = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1), np.ones(len(boxes), bool)
    kept: list[int] = []
    while left.any() and len(kept) < _MOST_BOXES:
        kept.append(first := int(left.argmax()))
        ends = np.minimum(boxes[first, 2:], boxes[:, 2:])
        shared = (ends - np.maximum(boxes[first, :2], boxes[:, :2])).clip(0).prod(axis=1)
        left &= shared < _MOST_OVERLAP * (areas + areas[first] - shared)
    return kept
