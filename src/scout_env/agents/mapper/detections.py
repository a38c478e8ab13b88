"""What a detector returns for one frame, and the checks of it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats, Pixels
from scout_env.errors import InputError

_FLAT_SIDE_M = 1e-3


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
            "those. Take a zero-shot detector, with "
            """--settings '{"detector": "hf:google/owlvit-base-patch32"}', or train one on these """
            "scenes with `scout train-detector`. To go on without those objects, which then score "
            """0, add "skip_unknown": true to the settings."""
        )


def checked(found: Detections, category_count: int) -> Detections:
    """Validates a detector's result and converts it to arrays. Rows of no score or size go.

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
