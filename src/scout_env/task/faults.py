"""Why a well-formed tool call can fail. A failed call changes nothing."""

from enum import IntEnum

import numpy as np

from scout_env.arrays import Bools, Ints


class Fault(IntEnum):
    NONE = 0
    NOT_FINITE = 1
    MOVE_TOO_LONG = 2
    OUT_OF_BOUNDS = 3
    ROTATION_TOO_WIDE = 4
    NO_IMAGES_LEFT = 5
    UNKNOWN_TARGET = 6
    UNKNOWN_FRAME = 7
    PIXEL_OUTSIDE = 8
    SHORT_BASELINE = 9
    PARALLEL_RAYS = 10
    BEHIND_CAMERA = 11


def first_fault(checks: dict[Fault, Bools]) -> Ints:
    """For each row, the first of `checks` that it fails, or `Fault.NONE`."""
    return np.select(list(checks.values()), list(checks), default=Fault.NONE)
