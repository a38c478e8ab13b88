"""Short names for array types. Shapes are given where the arrays are used."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
DeviceArray: TypeAlias = Any
"""A NumPy array from a renderer on the CPU; a torch tensor on the device from one on CUDA."""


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


def to_numpy(value: Any) -> NDArray[Any]:
    """An array, or a tensor on any device, as an array."""
    if type(value) is np.ndarray:
        return value
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        # NumPy has no bfloat16.
        value = (
            value.float() if value.is_floating_point() and value.itemsize < 4 else value
        ).numpy()
    return np.asarray(value)
