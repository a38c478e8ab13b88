"""Recognises a detector whose coordinates are not in the pixels of its image.

One detection proves nothing: a real object may be tiny, lie in a corner, or have its centre outside
the frame. So each sign must occur in several detections, and in a large share of them.
"""

from collections.abc import Sequence

import numpy as np

from scout_env.agents.mapper.detections import Detections
from scout_env.arrays import Bools, Floats
from scout_env.errors import InputError

_LEAST_COUNT = 3
_LARGEST_FRACTION = 1.5  # A fraction exceeds 1 for an object that is partly outside the frame.
_TINY_SHARE = 0.005  # Of the image's side. In a small image, real objects are under a pixel wide.
_MARGIN_SHARE = 0.1
_SHRUNK_SHARE, _LEAST_SHRUNK_COUNT = 0.45, 30


def require_pixels(frames: Sequence[Detections], side_px: int) -> None:
    """Checks the scale of an episode's detections so far, in images with sides of `side_px`.

    Raises:
        InputError: If they are plainly on another scale, such as 0 to 1.
    """
    pixels = np.concatenate([each.pixels for each in frames])
    sizes_px = np.concatenate([each.sizes_px for each in frames])
    boxes = np.concatenate(
        [np.empty((0, 4)), *(each.boxes for each in frames if each.boxes is not None)]
    )
    box_middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    box_sizes_px = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    # A false detection at the same pixel of every frame counts only once.
    places = np.unique(pixels, axis=0)

    if _are_fractions(places):
        fault = "pixels seem to run from 0 to 1"
    elif _are_common(sizes_px <= min(_LARGEST_FRACTION, _TINY_SHARE * side_px), 0.75):
        fault = "sizes_px seem to run from 0 to 1"
    elif _are_fractions(boxes):
        fault = "boxes seem to run from 0 to 1"
    elif _overshoot(pixels, sizes_px, side_px):
        fault = f"pixels seem to be on a larger scale, as they reach {pixels.max():.0f}"
    elif _overshoot(box_middles, box_sizes_px, side_px):
        fault = f"boxes seem to be on a larger scale, as they reach {boxes.max():.0f}"
    elif len(places) >= _LEAST_SHRUNK_COUNT and places.max() < _SHRUNK_SHARE * side_px:
        fault = f"pixels seem to be on a smaller scale, as none exceeds {places.max():.0f}"
    else:
        return
    raise InputError(
        f"The detector's {fault}. Give pixels, sizes_px and boxes in the pixels of the image that "
        f"it gets, which is {side_px} by {side_px}."
    )


def _are_common(signs: Bools, share: float) -> bool:
    return bool(signs.sum() >= _LEAST_COUNT and signs.mean() > share)


def _are_fractions(rows: Floats) -> bool:
    return _are_common(abs(rows).max(axis=1) <= _LARGEST_FRACTION, 0.75)


def _overshoot(centres: Floats, sizes_px: Floats, side_px: int) -> bool:
    """Returns whether many objects lie past the right or bottom edge, and none past the others.

    Too large a scale moves objects only that way, while real ones leave the frame on all sides.
    """
    margins_px = np.maximum(sizes_px, _MARGIN_SHARE * side_px)
    past_the_end = centres.max(axis=1) > side_px + margins_px
    before_the_start = centres.min(axis=1) < -margins_px
    return _are_common(past_the_end, 0.25) and not before_the_start.any()
