"""What a detector returns for one frame, and the checks of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats, Pixels
from scout_env.errors import InputError

_FLAT_SIDE_M = 1e-3

_LEAST_COUNT = 3
_LARGEST_FRACTION = 1.5  # A fraction exceeds 1 for an object that is partly outside the frame.
_TINY_SHARE = 0.005  # Of the image's side. In a small image, real objects are under a pixel wide.
_MARGIN_SHARE = 0.1
_SHRUNK_SHARE, _LEAST_SHRUNK_COUNT = 0.45, 30


class Detections(NamedTuple):
    """The n objects that a detector found in one frame, in the pixels of the image that it got."""

    pixels: Floats
    """The (x, y) to which the centre of each object's 3D box projects, (n, 2)."""
    scores: Floats
    """The probability of each category, (n, categories). The rest of 1 is that of none."""
    sizes_px: Floats
    """Each object's approximate width in the image, (n,)."""
    covariances: Floats | None = None
    """The covariances of `pixels`, (n, 2, 2). The default deviation is a tenth of `sizes_px`."""
    extents_m: Floats | None = None
    """Each box's longer horizontal side, its shorter one and its height, (n, 3).
    They give a rough depth from a single frame."""
    boxes: Floats | None = None
    """The left, top, right and bottom of each 2D box, (n, 4). If they are given, the mapper places
    objects by their outlines, and takes closer views."""
    usual_sizes_m: Floats | None = None
    """The typical width of each category, (categories,), or 0 where it is unknown.
    If they are given, an object's size helps to choose among its likely categories."""


Detector: TypeAlias = Callable[[Pixels, Sequence[str]], Detections]
"""`detect(image, categories)` takes a square RGB image, and words such as `coffee_table`."""


class BatchDetector(ABC):
    """The base of our detectors, which also take many frames at once."""

    @abstractmethod
    def batch(self, images: Any, categories: Sequence[Sequence[str]]) -> list[Detections]:
        """Returns each frame's detections.

        Args:
            images: A uint8 array or tensor on any device, (frames, side, side, 3).
            categories: For each frame, the words to look for.
        """

    def __call__(self, image: Pixels, categories: Sequence[str]) -> Detections:
        """Returns the detections in one frame, (side, side, 3)."""
        if image.ndim != 3:
            raise InputError("A detector takes one frame. For several, call its method batch.")
        return self.batch(image[None], [categories])[0]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Returns itself, since it never changes. Gymnasium copies an env's arguments."""
        return self


class UnknownCategoriesError(InputError):
    """A detector raises this when it is asked for categories that it can never find.

    Args:
        categories: The words that the detector does not know.
    """

    def __init__(self, categories: Sequence[str]) -> None:
        super().__init__(categories)  # So that it can be pickled.
        self.categories = list(categories)

    def __str__(self) -> str:
        return (
            f"The detector does not know {', '.join(self.categories)}, so the mapper cannot find "
            "those. Take --agent open-mapper, which needs no training, or train a detector on "
            "these scenes with `scout train-detector`. To go on without those objects, which then "
            """score 0, add "skip_unknown": true to the settings."""
        )


def checked(found: Detections, category_count: int) -> Detections:
    """Validates a detector's result, makes it arrays, and drops rows with zero score or size.

    Raises:
        InputError: If a field has the wrong type, shape or range.
    """
    if not isinstance(found, Detections):
        raise InputError(f"A detector must return Detections, not {type(found).__name__}.")
    count = len(found.pixels)
    shapes = [(count, 2), (count, category_count), (count,), (count, 2, 2), (count, 3), (count, 4)]
    shapes.append((category_count,))
    arrays = {
        name: _finite_array(name, part, shape)
        for name, part, shape in zip(found._fields, found, shapes, strict=True)
        if part is not None or name not in found._field_defaults
    }
    if ((arrays["scores"] < 0) | (arrays["scores"] > 1.001)).any():
        raise InputError("The detector's scores must be probabilities, from 0 to 1.")
    usual_sizes_m = arrays.pop("usual_sizes_m", None)
    if usual_sizes_m is not None and (usual_sizes_m < 0).any():
        raise InputError("The detector's usual_sizes_m must be positive, or 0 where not known.")
    useful = (arrays["scores"].sum(axis=1) > 1e-6) & (arrays["sizes_px"] > 0)
    rows = {name: array[useful] for name, array in arrays.items()}
    found = Detections(**rows, usual_sizes_m=usual_sizes_m)
    if found.boxes is not None and (found.boxes[:, 2:] < found.boxes[:, :2]).any():
        raise InputError("The detector's boxes must be left, top, right and bottom, in pixels.")
    if found.covariances is not None and (np.linalg.eigvalsh(found.covariances) <= 0).any():
        raise InputError("The detector's covariances must be positive definite.")
    if found.extents_m is not None:  # A rug may have a height of 0, which has no logarithm.
        found.extents_m[found.extents_m <= 0] = _FLAT_SIDE_M
    return found


def _finite_array(name: str, part: Any, shape: tuple[int, ...]) -> Floats:
    wanted = f"The detector's {name} must be finite, of shape {shape}."
    try:
        array: Floats = np.asarray(part, float) if shape[0] else np.zeros(shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted} They make no array: {error}") from None
    if array.shape != shape:
        raise InputError(f"{wanted} Their shape is {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError(f"{wanted} They hold a NaN or an infinity.")
    return array


def spread_over(found: Detections, known: Bools) -> Detections:
    """Widens detections of the `known` categories to all categories, with zeros for the rest."""
    scores = np.zeros((len(found.scores), len(known)))
    scores[:, known] = found.scores
    if found.usual_sizes_m is None:
        return found._replace(scores=scores)
    usual_sizes_m = np.zeros(len(known))
    usual_sizes_m[known] = found.usual_sizes_m
    return found._replace(scores=scores, usual_sizes_m=usual_sizes_m)


def require_pixels(frames: Sequence[Detections], side_px: int) -> None:
    """Checks the scale of an episode's detections so far, in images with sides of `side_px`.

    One detection proves nothing: a real object may be tiny, lie in a corner, or have its centre
    outside the frame. So each sign must occur in several detections, and in a large share of them.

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
