"""The primitives of `raster.lanes` and `raster.lane_access`, for a GPU thread's single lane."""

import ctypes
import math
from typing import Any

import numpy as np
from numba import config

from scout_env.render.raster import lane_access

SIMULATED = bool(config.ENABLE_CUDASIM)
"""Numba's simulator runs kernels as plain Python, on the host's memory."""


def where(condition: bool, a: Any, b: Any) -> Any:
    """Returns `a` if `condition` is true, and otherwise `b`."""
    return a if condition else b


def minimum(a: Any, b: Any) -> Any:
    """Returns the lesser of two numbers, or `b` if either is NaN."""
    return a if a < b else b


def maximum(a: Any, b: Any) -> Any:
    """Returns the greater of two numbers, or `b` if either is NaN."""
    return a if a > b else b


def to_int(x: Any) -> Any:
    """Rounds towards zero, to an int32."""
    return np.int32(x)


def to_float(x: Any) -> Any:
    """Converts a number to float32."""
    return np.float32(x)


spread = to_float


def bits(mask: bool) -> bool:
    """Returns the mask itself, which is the only lane's bit."""
    return mask


def gather(memory: Any, offset: int) -> Any:
    """Reads the element at `offset`."""
    return memory[offset]


def gather_pairs(memory: Any, start: int, offset: int) -> Any:
    """Reads the element at `offset` from `start`, and the one after it."""
    return memory[start + offset], memory[start + offset + 1]


if SIMULATED:
    sqrt, floor = np.sqrt, np.floor

    def records(address: int, count: int, dtype: Any) -> Any:
        """Returns the array of `count` elements at an address on the host."""
        memory = (ctypes.c_char * int(count * np.dtype(dtype).itemsize)).from_address(int(address))
        array = np.frombuffer(memoryview(memory), dtype)
        return array.view(np.recarray) if array.dtype.names else array

    def pointer(address: int, dtype: Any) -> Any:
        """Returns an array of unbounded length at an address on the host."""
        return records(address, 1 << 34, dtype)

else:
    from numba.cuda import libdevice, types
    from numba.cuda.extending import intrinsic

    sqrt, floor = math.sqrt, libdevice.floorf  # type: ignore[assignment]

    @intrinsic  # type: ignore[untyped-decorator]
    def records(_: Any, address: Any, count: Any, dtype: Any) -> Any:
        """Returns the array of `count` elements at an address on the device."""
        return types.Array(dtype.dtype, 1, "C")(types.intp, types.intp, dtype), lane_access.records

    @intrinsic  # type: ignore[untyped-decorator]
    def pointer(_: Any, address: Any, dtype: Any) -> Any:
        """Returns a pointer to an address on the device."""
        return types.CPointer(dtype.dtype)(types.intp, dtype), lane_access.pointer
