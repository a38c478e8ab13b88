"""The primitives of `raster.lanes` and `raster.lane_access`, for a thread: it has one lane."""

import ctypes
import math
from typing import Any

import numpy as np
from numba import config

SIMULATED = bool(config.ENABLE_CUDASIM)
"""Numba's simulator runs kernels as plain Python, on the host's memory."""


def where(condition: bool, a: Any, b: Any) -> Any:
    return a if condition else b


def minimum(a: Any, b: Any) -> Any:
    return a if a < b else b


def maximum(a: Any, b: Any) -> Any:
    return a if a > b else b


def to_int(x: Any) -> Any:
    return np.int32(x)


def to_float(x: Any) -> Any:
    return np.float32(x)


def spread(x: Any) -> Any:
    return np.float32(x)


def bits(mask: bool) -> bool:
    return mask


def gather(memory: Any, offset: int) -> Any:
    return memory[offset]


def gather_pairs(memory: Any, start: int, offset: int) -> Any:
    return memory[start + offset], memory[start + offset + 1]


if SIMULATED:
    sqrt, floor = np.sqrt, np.floor

    def records(address: int, count: int, dtype: Any) -> Any:
        memory = (ctypes.c_char * int(count * np.dtype(dtype).itemsize)).from_address(int(address))
        array = np.frombuffer(memoryview(memory), dtype)
        return array.view(np.recarray) if array.dtype.names else array

    def pointer(address: int, dtype: Any) -> Any:
        return records(address, 1 << 34, dtype)

else:
    from numba.cuda import cgutils, libdevice, types
    from numba.cuda.extending import intrinsic

    sqrt, floor = math.sqrt, libdevice.floorf  # type: ignore[assignment]

    @intrinsic  # type: ignore[untyped-decorator]
    def records(_: Any, address: Any, count: Any, dtype: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            array = context.make_array(signature.return_type)(context, builder)
            size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(dtype.dtype)))
            data = builder.inttoptr(values[0], array.data.type)
            layout = {"shape": [values[1]], "strides": [size], "itemsize": size}
            context.populate_array(array, data=data, meminfo=None, **layout)
            return array._getvalue()

        return types.Array(dtype.dtype, 1, "C")(types.intp, types.intp, dtype), emit

    @intrinsic  # type: ignore[untyped-decorator]
    def pointer(_: Any, address: Any, dtype: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(signature.return_type))

        return types.CPointer(dtype.dtype)(types.intp, dtype), emit
