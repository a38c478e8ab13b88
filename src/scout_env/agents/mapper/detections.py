"""What a detector tells of one frame."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats, Pixels
from scout_env.errors import InputError

_FLAT_SIDE_M = 1e-3


class Detections(NamedTuple):
    """A row for each object that a frame shows. Pixels are the image's own."""

    pixels: Floats
    """(n, 2): where the centre of its box falls."""
    scores: Floats
    """(n, categories): the chance that it is of each. What is left of 1 is that it is of none."""
    sizes_px: Floats
    """(n,): about how wide it looks."""
    covariances: Floats | None = None
    """(n, 2, 2), of `pixels`. Left out, each is taken to be off by a tenth of its size."""
    extents_m: Floats | None = None
    """(n, 3): its box's longer and shorter level side, and its height. They give a rough depth."""
    boxes: Floats | None = None
    """(n, 4): left, top, right and bottom. If given, objects are placed by these, more exactly,
    and viewed from nearer."""
    usual_sizes_m: Floats | None = None
    """(categories,): about how wide a thing of each is, or 0 where that is not known.
    If given, an object's size helps to decide between the names that have a chance."""


Detector: TypeAlias = Callable[[Pixels, Sequence[str]], Detections]
"""From a square image, and the inventory's categories as words such as `coffee_table`."""


class UnknownCategoriesError(InputError):
    """A detector raises it when it is asked for `categories` that it can never find."""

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
    """A user's detections as arrays, without those that are of no category or have no size."""
    if not isinstance(found, Detections):
        raise InputError(f"A detector must return Detections, not {type(found).__name__}.")
    count = len(found.pixels)
    shapes = (count, 2), (count, category_count), (count,), (count, 2, 2), (count, 3), (count, 4)
    arrays = {
        name: _finite_array(name, part, shape)
        for name, part, shape in zip(
            found._fields, found, [*shapes, (category_count,)], strict=True
        )
        if part is not None or name not in found._field_defaults
    }
    if ((arrays["scores"] < 0) | (arrays["scores"] > 1.001)).any():
        raise InputError("The detector's scores must be chances, from 0 to 1.")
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
    if found.extents_m is not None:  # A rug may be said to have no height, and logs are taken.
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
    """Checked detections of the `known` categories, with no chance and no size for the others."""
    scores = np.zeros((len(found.scores), len(known)))
    scores[:, known] = found.scores
    if found.usual_sizes_m is None:
        return found._replace(scores=scores)
    usual_sizes_m = np.zeros(len(known))
    usual_sizes_m[known] = found.usual_sizes_m
    return found._replace(scores=scores, usual_sizes_m=usual_sizes_m)
