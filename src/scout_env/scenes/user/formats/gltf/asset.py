"""Finds a glTF document's bytes, in its GLB, a data URI or another file, and reads accessors."""

import base64
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import meshopt
import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, MissingDataError, TooLargeError
from scout_env.files import parse_json, read_bytes
from scout_env.scenes.scene import MAX_TRIANGLES
from scout_env.scenes.user.formats.gltf.schema import BufferView, Document, Meshopt, item, require
from scout_env.scenes.user.formats.paths import nearby_file, referred_path

GLB_HEADER = struct.Struct("<4sII")
CHUNK_HEADER = struct.Struct("<I4s")
MAX_UNPACKED_BYTES = 2**30
DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
MAX_ELEMENTS = 3 * MAX_TRIANGLES


class Asset:
    """A glTF document with its buffers and images.

    A buffer is read at its first use, so a file can be refused from its JSON alone.
    """

    def __init__(self, data: bytes, path: Path, document_type: type[Document]) -> None:
        chunks = _glb_chunks(data) if data.startswith(b"glTF") else {b"JSON": memoryview(data)}
        self.document = parse_json(bytes(chunks[b"JSON"]), document_type)
        self.path = path
        self._glb_buffer = chunks.get(b"BIN\0")
        self._buffers: dict[int, memoryview] = {}
        self._unpacked: dict[int, memoryview] = {}

    def view(self, index: int) -> memoryview:
        """Returns the bytes of a buffer view, unpacked if meshopt compressed them."""
        view = item(self.document.buffer_views, index, "buffer view")
        if not view.meshopt:
            return self._slice(view, index)
        if index not in self._unpacked:
            self._unpacked[index] = self._unpack(view.meshopt, index)
        return self._unpacked[index]

    def image(self, index: int, search: bool = False) -> tuple[bytes, str]:
        """Returns an image's encoded bytes, and its name for messages.

        With `search`, a missing image file is also looked for in the usual folders nearby.
        """
        image = item(self.document.images, index, "image")
        name = _describe("image", index, image.uri)
        if search and image.uri and not image.uri.startswith("data:"):
            if not (path := nearby_file(self.path.parent, unquote(image.uri))):
                raise MissingDataError(f"{name} is missing")
            return read_bytes(path), name
        if image.uri is not None:
            return self._fetch(image.uri), name
        if image.buffer_view is None:
            raise InputError(f"{name} has no data")
        return bytes(self.view(image.buffer_view)), name

    def _slice(self, view: BufferView | Meshopt, index: int) -> memoryview:
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._load_buffer(view.buffer)
        data = self._buffers[view.buffer][view.byte_offset : view.byte_offset + view.byte_length]
        if len(data) < view.byte_length:
            raise InputError(f"buffer view {index} runs past the end of its buffer")
        return data

    def _unpack(self, packed: Meshopt, index: int) -> memoryview:
        if not self._unpacked:
            # A faulty view of an official file is a `ValidationError`, which has no `meshopt`.
            views = (getattr(view, "meshopt", None) for view in self.document.buffer_views)
            total = sum(each.count * each.byte_stride for each in views if each)
            if total > MAX_UNPACKED_BYTES:
                limit = f"the limit is {MAX_UNPACKED_BYTES:,}"
                raise TooLargeError(f"its meshopt data unpacks to {total:,} bytes, and {limit}")
        data, mode = bytes(self._slice(packed, index)), (packed.mode, packed.filter)
        try:
            rows = meshopt.decode_gltf_buffer(data, packed.count, packed.byte_stride, *mode)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"the meshopt data of view {index} is corrupt: {error}") from error
        return memoryview(rows.reshape(-1).view("u1"))

    def _fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            try:
                return base64.b64decode(uri.partition(",")[2], validate=True)
            except ValueError as error:
                raise InputError(f"a data URI is cut off or corrupt: {error}") from error
        if "://" in uri:
            raise InputError(f"it refers to {uri}, and only files beside it are read")
        return read_bytes(referred_path(self.path.parent, unquote(uri)))

    def _load_buffer(self, index: int) -> memoryview:
        buffer = item(self.document.buffers, index, "buffer")
        if buffer.uri is not None:
            data = memoryview(self._fetch(buffer.uri))
        elif index == 0 and self._glb_buffer is not None:
            data = self._glb_buffer
        else:
            require(buffer.extensions)
            raise InputError(f"buffer {index} has no data")
        if len(data) < buffer.byte_length:
            raise InputError(
                f"{_describe('buffer', index, buffer.uri)} is cut off: "
                f"it has {len(data):,} of {buffer.byte_length:,} bytes"
            )
        return data


def _describe(kind: str, index: int, uri: str | None) -> str:
    """Names a buffer or an image for a message, by its file's name if it has a file."""
    if uri is None or uri.startswith("data:"):
        return f"{kind} {index}"
    return f"the {kind} {unquote(uri)}"


def _glb_chunks(data: bytes) -> dict[bytes, memoryview]:
    if len(data) < GLB_HEADER.size:
        raise InputError("it is cut off within its header")
    _, version, length = GLB_HEADER.unpack_from(data)
    if version != 2:
        raise InputError(f"it is GLB version {version}, and only version 2 is read")
    if len(data) < length:
        raise InputError(f"it is cut off: it has {len(data):,} of {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    rest = memoryview(data)[GLB_HEADER.size : length]
    while len(rest) >= CHUNK_HEADER.size:
        size, kind = CHUNK_HEADER.unpack_from(rest)
        rest = rest[CHUNK_HEADER.size :]
        if size > len(rest):
            raise InputError("it is corrupt: a chunk runs past its end")
        chunks.setdefault(kind, rest[:size])
        rest = rest[size:]
    if b"JSON" not in chunks:
        raise InputError("it is corrupt: it has no JSON chunk")
    # Some exporters pad with zeros, or write names in Latin-1. SAPIEN loads such a GLB, so an
    # official one must load, and stored scene files refer to its parts by the replaced names.
    text = bytes(chunks[b"JSON"]).rstrip(b"\0").decode(errors="replace")
    return chunks | {b"JSON": memoryview(text.encode())}


def read_floats(asset: Asset, index: int, width: int) -> Floats:
    """Reads an accessor as float32 values, (count, width)."""
    values = _read(asset, index, width)
    return as_floats(values, asset.document.accessors[index].normalized)


def as_floats(values: NDArray[Any], normalized: bool) -> Floats:
    """Converts to float32. Normalised integers are scaled to the range 0 to 1, or -1 to 1."""
    floats = values.astype(np.float32, copy=False)
    if normalized and values.dtype.kind != "f":
        # A signed type has one more negative value than positive ones.
        floats = np.maximum(floats / np.iinfo(values.dtype).max, -1)
    return floats


def read_indices(asset: Asset, index: int) -> Ints:
    """Reads an accessor as unsigned integers, (count,)."""
    values = _read(asset, index, width=1)
    if values.dtype.kind == "f":
        raise InputError(f"accessor {index} holds indices, so must have integers, not floats")
    return values[:, 0].view(f"<u{values.itemsize}")


def _read(asset: Asset, index: int, width: int) -> NDArray[Any]:
    """Reads a packed, interleaved or sparse accessor in its stored type, (count, width)."""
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
    """Returns an array over the bytes of a buffer view, without copying them."""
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
