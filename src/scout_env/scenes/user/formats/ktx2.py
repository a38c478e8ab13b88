"""Textures for GPUs: KTX2 files (ETC1S, UASTC or plain RGBA) and `.basis` files."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import opengl_basisu

from scout_env.arrays import Pixels
from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.texture import Mipmap, level_shapes

KTX2_SIGNATURE, BASIS_SIGNATURE = b"\xabKTX", b"sB"
MAX_SIDE_PX = 16_384
MAX_TEXELS = 8_192**2
"""A header of a few bytes can ask for any amount of memory."""

_HEADER = struct.Struct("<12xI4xIIIIIII32x")
_LEVEL = struct.Struct("<QQQ")
_SRGB_OF_PLAIN_FORMAT = {37: False, 43: True}  # Vulkan's R8G8B8A8_UNORM and R8G8B8A8_SRGB.
_MOST_BYTES_PER_BLOCK = 64  # Of 4 x 4 texels.


class _Header(NamedTuple):
    vulkan_format: int
    width: int
    height: int
    depth: int
    layer_count: int
    face_count: int
    level_count: int
    supercompression: int


class GpuImage:
    """Checks a file without decoding it. `name` is what a message calls it."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        self._plain = data.startswith(KTX2_SIGNATURE) and self._check_ktx2()
        if self._plain:
            self.srgb = _SRGB_OF_PLAIN_FORMAT[self._header().vulkan_format]
            return
        with self._transcoder() as file:
            self._check_size(file.width, file.height, file.levels)
            self.srgb = bool(file.srgb)
            """Whether the file says that its colours are sRGB, and not linear."""
            if file.codec.is_hdr:
                raise InputError(f"{name} has a high dynamic range, which we cannot read")

    def decode(self) -> Mipmap:
        try:
            return self._mipmap()
        except MemoryError as error:
            raise InputError(f"{self._name} is too large for the memory that is left") from error

    def _mipmap(self) -> Mipmap:
        if self._plain:
            return Mipmap.of(*self._plain_levels())
        with self._transcoder() as file:
            rows = slice(None, None, -1 if file.y_flipped and file.container == "basis" else 1)
            images = file.transcode_levels(opengl_basisu.Target.RGBA8)
        return Mipmap.of(*(np.asarray(image.data[rows], np.uint8) for image in images))

    @contextmanager
    def _transcoder(self) -> Iterator[opengl_basisu.Texture]:
        try:
            yield opengl_basisu.open(self._data)
        except opengl_basisu.BasisuError as error:
            raise InputError(f"{self._name} is cut off or corrupt: {error}") from error

    def _check_ktx2(self) -> bool:
        """Whether it holds plain RGBA. The transcoder would allocate whatever it is told to."""
        header = self._header()
        self._check_size(header.width, header.height, header.level_count)
        if header.depth or header.layer_count > 1 or header.face_count != 1:
            raise InputError(f"{self._name} is a volume, an array or a cube map, not a 2D texture")
        plain = header.vulkan_format in _SRGB_OF_PLAIN_FORMAT and not header.supercompression
        if header.vulkan_format and not plain:
            raise InputError(
                f"{self._name} is KTX2 in Vulkan's format {header.vulkan_format}, and we read "
                "only ETC1S, UASTC and plain RGBA"
            )
        for (height, width, _), (start, length, inflated) in self._levels():
            self._require(start + length)
            too_large = inflated > _MOST_BYTES_PER_BLOCK * -(-height // 4) * -(-width // 4)
            if too_large or (plain and length != 4 * height * width):
                raise InputError(
                    f"{self._name} is corrupt: its level of {width:,} x {height:,} px "
                    f"claims {max(length, inflated):,} bytes"
                )
        return plain

    def _check_size(self, width: int, height: int, level_count: int) -> None:
        if max(width, height) > MAX_SIDE_PX or width * height > MAX_TEXELS:
            raise TooLargeError(
                f"{self._name} is too large: it has {width:,} x {height:,} px, and the limit is "
                f"{MAX_TEXELS:,} px, with {MAX_SIDE_PX:,} on a side"
            )
        self.texel_count = width * height
        if not width * height or level_count > max(width, height).bit_length():
            raise InputError(
                f"{self._name} is corrupt: it has {level_count:,} levels of {width} x {height} px"
            )

    def _header(self) -> _Header:
        self._require(_HEADER.size)
        return _Header(*_HEADER.unpack_from(self._data))

    def _levels(self) -> Iterator[tuple[tuple[int, int, int], tuple[int, ...]]]:
        """Each one's shape; and its start, its length, and its length once inflated."""
        header = self._header()
        shapes = level_shapes(header.height, header.width, max(header.level_count, 1))
        self._require(end := _HEADER.size + len(shapes) * _LEVEL.size)
        return zip(shapes, _LEVEL.iter_unpack(self._data[_HEADER.size : end]), strict=True)

    def _plain_levels(self) -> Iterator[Pixels]:
        for shape, (start, length, _) in self._levels():
            yield np.frombuffer(self._data, np.uint8, length, start).reshape(shape)

    def _require(self, length: int) -> None:
        if len(self._data) < length:
            raise InputError(
                f"{self._name} is cut off: it has {len(self._data):,} of at least {length:,} bytes"
            )
