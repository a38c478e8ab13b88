"""A glTF document and the bytes that it refers to: in its GLB, in a data URI or in another file."""

import base64
import struct
from pathlib import Path
from urllib.parse import unquote

import meshopt

from scout_env.errors import InputError, MissingDataError, TooLargeError
from scout_env.files import parse_json, read_bytes
from scout_env.scenes.user.formats.gltf.features import require
from scout_env.scenes.user.formats.gltf.schema import BufferView, Document, Meshopt, item
from scout_env.scenes.user.formats.paths import nearby_file, referred_path

GLB_HEADER = struct.Struct("<4sII")
CHUNK_HEADER = struct.Struct("<I4s")
MAX_UNPACKED_BYTES = 2**30


class Asset:
    """A buffer is fetched at its first use, so a file can be refused from its JSON alone."""

    def __init__(self, data: bytes, path: Path, document_type: type[Document]) -> None:
        chunks = _glb_chunks(data) if data.startswith(b"glTF") else {b"JSON": memoryview(data)}
        self.document = parse_json(bytes(chunks[b"JSON"]), document_type)
        self.path = path
        self._glb_buffer = chunks.get(b"BIN\0")
        self._buffers: dict[int, memoryview] = {}
        self._unpacked: dict[int, memoryview] = {}

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view."""
        view = item(self.document.buffer_views, index, "buffer view")
        if not view.meshopt:
            return self._slice(view, index)
        if index not in self._unpacked:
            self._require_room_to_unpack()
            self._unpacked[index] = _unpacked(self._slice(view.meshopt, index), view.meshopt, index)
        return self._unpacked[index]

    def image(self, index: int, search: bool = False) -> tuple[bytes, str]:
        """An image's file, and what a message calls it. With `search`, it may have been moved."""
        image = item(self.document.images, index, "image")
        name = describe("image", index, image.uri)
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

    def _require_room_to_unpack(self) -> None:
        views = () if self._unpacked else self.document.buffer_views
        packed = (meshopt for view in views if (meshopt := getattr(view, "meshopt", None)))
        if (total := sum(each.count * each.byte_stride for each in packed)) > MAX_UNPACKED_BYTES:
            raise TooLargeError(
                f"its meshopt data unpacks to {total:,} bytes, and the limit is "
                f"{MAX_UNPACKED_BYTES:,}"
            )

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
                f"{describe('buffer', index, buffer.uri)} is cut off: "
                f"it has {len(data):,} of {buffer.byte_length:,} bytes"
            )
        return data


def describe(kind: str, index: int, uri: str | None) -> str:
    """A buffer or an image, for a message: by its file's name, if it has a file."""
    if uri is None or uri.startswith("data:"):
        return f"{kind} {index}"
    return f"the {kind} {unquote(uri)}"


def _unpacked(data: memoryview, packed: Meshopt, index: int) -> memoryview:
    try:
        rows = meshopt.decode_gltf_buffer(
            bytes(data), packed.count, packed.byte_stride, packed.mode, packed.filter
        )
    except (ValueError, RuntimeError) as error:
        raise InputError(f"the meshopt data of buffer view {index} is corrupt: {error}") from error
    return memoryview(rows.reshape(-1).view("u1"))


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
    # Some exporters pad with zeros, or write names in another encoding.
    text = bytes(chunks[b"JSON"]).rstrip(b"\0").decode(errors="replace")
    return chunks | {b"JSON": memoryview(text.encode())}
