"""A tool that runs the shipped detector."""

from collections import Counter
from typing import Any

from scout_env.envs.extra.context import ToolContext
from scout_env.mapping.detections import Detections, UnknownCategoriesError
from scout_env.mapping.detectors.loading import load_detector

_LEAST_SCORE = 0.3


def detect_objects(context: ToolContext, frame: str | None = None) -> dict[str, Any]:
    """Finds the listed objects' centres in a frame, by default the latest.

    It gives at most as many of a category as are listed, from left to right. Each has a score from
    0 to 1, and may be wrong.

    Args:
        frame: A captured frame's name.
    """
    frame = frame or context.frames[-1]
    image, detect = context.image(frame), load_detector()
    listed = Counter(entity["category"] for entity in context.inventory)
    words, cautions = list(listed), {}
    try:
        found: Detections | None = detect(image, words)
    except UnknownCategoriesError as error:
        words = [word for word in listed if word not in error.categories]
        cautions = {"cannot_detect": error.categories}
        found = detect(image, words) if words else None

    objects = []
    if found:
        pixels, scores = found.pixels.round().astype(int), found.scores.max(axis=1).round(2)
        is_usable = (scores >= _LEAST_SCORE) & ((pixels >= 0) & (pixels < len(image))).all(axis=1)
        for column, word in enumerate(words):
            (rows,) = (is_usable & (found.scores.argmax(axis=1) == column)).nonzero()
            surest = rows[(-scores[rows]).argsort(kind="stable")[: listed[word]]]
            objects += [
                {"category": word, "pixel_xy": pixels[row].tolist(), "score": float(scores[row])}
                for row in sorted(surest, key=lambda row: pixels[row, 0])
            ]
    return {"frame": frame, "objects": objects} | cautions
