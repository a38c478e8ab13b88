"""The types of frame transforms, which change a frame before it is shown or saved."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Floats, Pixels, to_numpy
from scout_env.errors import InputError


class View(NamedTuple):
    """The frame that a frame transform is given.

    Attributes:
        name: The frame's name, such as `frame_0003.png`.
        number: The frame's number in its episode, from 0.
        slot: The index of its env in the batch.
        pose: The camera-to-task transform, (4, 4), as in `obs["frame_pose"]`.
        intrinsics: The pinhole matrix, (3, 3), in the pixels that the tools take.
    """

    name: str
    number: int
    slot: int
    pose: Floats
    intrinsics: Floats


FrameTransform: TypeAlias = Callable[[Pixels, View], Pixels]


def require_same_frame(shown: Any, captured: Any) -> None:
    """Raises an `InputError` if a wrapper has made `obs["rgb"]` differ from the captured frame.

    The model and the run folder get the captured frame, so such a wrapper would silently do
    nothing.
    """
    if not np.array_equal(to_numpy(shown), to_numpy(captured)):
        raise InputError(
            'A wrapper has changed obs["rgb"], and not the frames that a model is shown and a run '
            "folder keeps. Use scout_env.wrappers.TransformFrames, which changes them all."
        )
