"""What a detector tells of one frame."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from scout_env.arrays import Floats, Pixels
from scout_env.errors import ScoutWarning


class Detections(NamedTuple):
    """A row for each object that a frame shows. Pixels are the image's own."""

    pixels: Floats
    """(n, 2): where the centre of its box falls."""
    scores: Floats
    """(n, categories): the chance that it is of each. What they lack of 1 is that it is of none."""
    sizes_px: Floats
    """(n,): about how wide it looks."""
    covariances: Floats | None = None
    """(n, 2, 2), of `pixels`. Left out, each is taken to be off by a tenth of its size."""
    extents_m: Floats | None = None
    """(n, 3): its box's longer and shorter level side, and its height. They give a rough depth."""


Detector: TypeAlias = Callable[[Pixels, Sequence[str]], Detections]
"""From an image, and the inventory's categories as words such as `coffee_table`."""


def warn_of_unknown(detector: str, categories: Sequence[str]) -> None:
    if categories:
        message = (
            f"{detector} does not know {', '.join(categories)}, so the mapper cannot find those. "
            "Train a detector on these scenes, or take a zero-shot one: "
            """--settings '{"detector": "hf:google/owlvit-base-patch32"}'"""
        )
        # From this line, whoever calls, so that Python shows it once for many frames.
        warnings.warn(message, ScoutWarning, stacklevel=1)
