"""Short names for array types. Shapes are given where the arrays are used."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]


def indices_of(mask: Bools) -> Ints:
    """`np.flatnonzero` of a vector, which takes five times as long for a lone env."""
    return mask.nonzero()[0]


def any_along_last(flags: Bools) -> Bools:
    """NumPy's `any` is slow on a short axis."""
    found: Bools = flags @ _trues(flags.shape[-1])
    return found


@cache
def _trues(count: int) -> Bools:
    return np.ones(count, bool)
