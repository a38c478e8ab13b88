"""The reasons why a well-formed tool call can fail. A failed call changes nothing."""

from enum import IntEnum
from typing import TypeVar

import numpy as np

from scout_env.arrays import Bools, Ints

Code = TypeVar("Code", bound=IntEnum)


class Fault(IntEnum):
    """The reason why a call failed, or `NONE` if it succeeded."""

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
    OUT_OF_REACH = 12


def first_true(conditions: dict[Code, Bools]) -> Ints:
    """Returns, for each row, the first code whose condition is true, or 0 if none is.

    It stands in for `np.select`, which is slow for a single row.
    """
    codes = np.zeros(len(next(iter(conditions.values()))), np.int64)
    for code, holds in reversed(conditions.items()):
        codes[holds] = int(code)
    return codes


def passed(faults: Ints) -> Bools:
    """Returns which faults are `Fault.NONE`, without the slow comparison of an array to an enum."""
    return np.logical_not(faults)
