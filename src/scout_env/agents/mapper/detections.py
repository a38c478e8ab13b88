"""What a detector tells of one frame."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Floats, Pixels
from scout_env.errors import InputError, ScoutWarning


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


Detector: TypeAlias = Callable[[Pixels, Sequence[str]], Detections]
"""From an image, and the inventory's categories as words such as `coffee_table`."""


def checked(found: Detections, category_count: int) -> Detections:
    """A user's detections as arrays, without those that are of no category or have no size."""
    if not isinstance(found, Detections):
        raise InputError(f"A detector must return Detections, not {type(found).__name__}.")
    count, arrays = len(found.pixels), {}
    shapes = (2,), (category_count,), (), (2, 2), (3,)
    for (name, part), shape in zip(found._asdict().items(), shapes, strict=True):
        if part is not None:
            array = np.asarray(part, float) if count else np.zeros((0, *shape))
            if array.shape != (count, *shape) or not np.isfinite(array).all():
                raise InputError(
                    f"The detector's {name} must be finite, of shape {(count, *shape)}. "
                    f"Their shape is {array.shape}."
                )
            arrays[name] = array
    if ((arrays["scores"] < 0) | (arrays["scores"] > 1.001)).any():
        raise InputError("The detector's scores must be chances, from 0 to 1.")
    useful = (arrays["scores"].sum(axis=1) > 1e-6) & (arrays["sizes_px"] > 0)
    return Detections(**{name: array[useful] for name, array in arrays.items()})


def warn_of_unknown(detector: str, categories: Sequence[str]) -> None:
    if categories:
        message = (
            f"{detector} does not know {', '.join(categories)}, so the mapper cannot find those. "
            "Train a detector on these scenes, or take a zero-shot one: "
            """--settings '{"detector": "hf:google/owlvit-base-patch32"}'"""
        )
        # From this line, whoever calls, so that Python shows it once for many frames.
        warnings.warn(message, ScoutWarning, stacklevel=1)
