"""Changes to each frame, made as it is drawn, before anything can show or save it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Floats, Pixels, to_numpy
from scout_env.errors import InputError


class View(NamedTuple):
    """What is known of a frame that is being drawn."""

    name: str
    """Such as `frame_0003.png`."""
    number: int
    slot: int
    pose: Floats
    """(4, 4): camera to task frame."""
    intrinsics: Floats
    """(3, 3), in the pixels that the tools take."""


FrameTransform: TypeAlias = Callable[[Pixels, View], Pixels]


def transformed(image: Pixels, view: View, f: FrameTransform, shape: tuple[int, ...]) -> Pixels:
    changed = np.asarray(f(image, view))
    if changed.shape != shape or changed.dtype != np.uint8:
        raise InputError(
            f"A frame transform must return uint8 with the shape {shape}, not {changed.dtype} "
            f"with {changed.shape}. For another size, give TransformFrames size=(height, width)."
        )
    return changed


def require_same_frame(shown: Any, captured: Any) -> None:
    """A wrapper that changes only `obs["rgb"]` would spoil an experiment without a sign."""
    if not np.array_equal(to_numpy(shown), to_numpy(captured)):
        raise InputError(
            'A wrapper has changed obs["rgb"], and not the frames that a model is shown and a run '
            "folder keeps. Use scout_env.wrappers.TransformFrames, which changes them all."
        )
