"""Aliases for array types, and three small array functions."""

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
    """Returns the indices at which a 1-D mask is true.

    `np.flatnonzero` gives the same result, but takes five times as long on a mask of length 1.
    """
    return mask.nonzero()[0]


def any_along_last(flags: Bools) -> Bools:
    """Returns `flags.any(axis=-1)`, computed in a way that is faster on a short axis."""
    found: Bools = flags @ _trues(flags.shape[-1])
    return found


@cache
def _trues(count: int) -> Bools:
    return np.ones(count, bool)


def to_numpy(value: Any) -> NDArray[Any]:
    """Converts an array, a sequence or a torch tensor on any device to a NumPy array.

    A NumPy array is not copied. A tensor of floats narrower than 32 bits becomes float32.
    """
    if type(value) is np.ndarray:
        return value
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        if value.is_floating_point() and value.itemsize < 4:  # NumPy has no bfloat16.
            value = value.float()
        value = value.numpy()
    return np.asarray(value)
