"""Accessors as arrays: packed or interleaved, dense or sparse, plain or normalised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.scenes.scene import MAX_TRIANGLES
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.schema import item

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
MAX_ELEMENTS = 3 * MAX_TRIANGLES


def read_floats(asset: Asset, index: int, width: int) -> Floats:
    """(count, width), float32."""
    values = _read(asset, index, width)
    return as_floats(values, asset.document.accessors[index].normalized)


def as_floats(values: NDArray[Any], normalized: bool) -> Floats:
    floats = values.astype(np.float32, copy=False)
    if normalized and values.dtype.kind != "f":
        # A signed type has one more negative value than positive ones.
        floats = np.maximum(floats / np.iinfo(values.dtype).max, -1)
    return floats


def read_indices(asset: Asset, index: int) -> Ints:
    """(count,), unsigned."""
    values = _read(asset, index, width=1)
    if values.dtype.kind == "f":
        raise InputError(f"accessor {index} holds indices, so must have integers, not floats")
    return values[:, 0].view(f"<u{values.itemsize}")


def _read(asset: Asset, index: int, width: int) -> NDArray[Any]:
    accessor = item(asset.document.accessors, index, "accessor")
    if accessor.type != TYPES[width]:
        raise InputError(f"accessor {index} is {accessor.type}, where {TYPES[width]} is needed")
    if accessor.component_type not in DTYPES:
        raise InputError(f"accessor {index} has an unknown componentType")
    if accessor.count > MAX_ELEMENTS:
        raise InputError(f"accessor {index} has over {MAX_ELEMENTS:,} elements")

    dtype, shape = DTYPES[accessor.component_type], (accessor.count, width)
    if accessor.buffer_view is None:
        values = np.zeros(shape, dtype)
    else:
        values = _rows(asset, accessor.buffer_view, accessor.byte_offset, dtype, shape)
    if (sparse := accessor.sparse) is None:
        return values

    where, what = sparse.indices, sparse.values
    row_dtype = DTYPES[where.component_type]
    rows = _rows(asset, where.buffer_view, where.byte_offset, row_dtype, (sparse.count, 1))[:, 0]
    if rows.max() >= accessor.count:
        raise InputError(f"accessor {index} has a sparse index past its end")
    values = values.copy()
    values[rows] = _rows(asset, what.buffer_view, what.byte_offset, dtype, (sparse.count, width))
    return values


def _rows(asset: Asset, view: int, offset: int, dtype: str, shape: tuple[int, int]) -> NDArray[Any]:
    """An array over the bytes of a buffer view, with no copy."""
    data = asset.view(view)
    count, width = shape
    item_size = np.dtype(dtype).itemsize
    row_size = width * item_size
    stride = asset.document.buffer_views[view].byte_stride or row_size
    if stride < row_size:
        raise InputError(f"buffer view {view} has a byteStride shorter than one element")
    if offset + max(0, (count - 1) * stride + row_size) > len(data):
        raise InputError(f"an accessor runs past the end of buffer view {view}")
    return np.ndarray(shape, dtype, data, offset, (stride, item_size))
