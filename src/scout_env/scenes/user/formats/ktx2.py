"""Decodes textures made for GPUs: KTX2 files (ETC1S, UASTC or plain RGBA) and `.basis` files."""

import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import opengl_basisu

from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.texture import Mipmap, level_shapes

KTX2_SIGNATURE, BASIS_SIGNATURE = b"\xabKTX", b"sB"
MAX_SIDE_PX = 16_384
MAX_TEXELS = 8_192**2
"""A header of a few bytes can ask for any amount of memory."""

_HEADER = struct.Struct("<12xI4xIIIIIII32x")
_LEVEL = struct.Struct("<QQQ")
_SRGB_OF_PLAIN_FORMAT = {37: False, 43: True}  # Vulkan's R8G8B8A8_UNORM and R8G8B8A8_SRGB.
_MOST_BLOCK_BYTES = 64  # A block is 4 x 4 texels.


class GpuImage:
    """A KTX2 or `.basis` image that has been checked, but not yet decoded.

    `name` is what an error message calls it.

    Attributes:
        srgb: Whether the file says that its colours are sRGB, and not linear.
        texel_count: The number of texels in its largest level.
    """

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        self._plain_levels: list[tuple[int, tuple[int, int, int]]] = []
        """The first byte and the shape of each mip level, if the file holds plain RGBA."""
        if data.startswith(KTX2_SIGNATURE):
            self._check_ktx2()
        if self._plain_levels:
            return
        with self._transcoder() as file:
            self._check_size(file.width, file.height, file.levels)
            self.srgb = bool(file.srgb)
            if file.codec.is_hdr:
                raise InputError(f"{name} has a high dynamic range, which we cannot read")

    def decode(self) -> Mipmap:
        """Decodes every mip level to RGBA."""
        try:
            if self._plain_levels:
                levels = self._plain_levels
                return Mipmap.of(*(np.ndarray(shape, "u1", self._data, at) for at, shape in levels))
            with self._transcoder() as file:
                rows = slice(None, None, -1 if file.y_flipped and file.container == "basis" else 1)
                images = file.transcode_levels(opengl_basisu.Target.RGBA8)
            return Mipmap.of(*(np.asarray(image.data[rows], np.uint8) for image in images))
        except MemoryError as error:
            raise InputError(f"{self._name} is too large for the memory that is left") from error

    @contextmanager
    def _transcoder(self) -> Iterator[opengl_basisu.Texture]:
        try:
            yield opengl_basisu.open(self._data)
        except opengl_basisu.BasisuError as error:
            raise InputError(f"{self._name} is cut off or corrupt: {error}") from error

    def _check_ktx2(self) -> None:
        """Checks a KTX2 header, because the transcoder would allocate whatever it asks for."""
        self._require(_HEADER.size)
        header = _HEADER.unpack_from(self._data)
        vulkan_format, width, height, depth, layers, faces, level_count, supercompression = header
        self._check_size(width, height, level_count)
        if depth or layers > 1 or faces != 1:
            raise InputError(f"{self._name} is a volume, an array or a cube map, not a 2D texture")
        plain = vulkan_format in _SRGB_OF_PLAIN_FORMAT and not supercompression
        if vulkan_format and not plain:
            raise InputError(
                f"{self._name} is KTX2 in Vulkan's format {vulkan_format}, and we read "
                "only ETC1S, UASTC and plain RGBA"
            )
        shapes = level_shapes(height, width, max(level_count, 1))
        self._require(_HEADER.size + len(shapes) * _LEVEL.size)
        for level, (height, width, _) in enumerate(shapes):
            entry = _HEADER.size + level * _LEVEL.size
            start, length, inflated = _LEVEL.unpack_from(self._data, entry)
            self._require(start + length)
            blocks = math.ceil(height / 4) * math.ceil(width / 4)
            if inflated > _MOST_BLOCK_BYTES * blocks or (plain and length != 4 * height * width):
                raise InputError(
                    f"{self._name} is corrupt: its level of {width:,} x {height:,} px "
                    f"claims {max(length, inflated):,} bytes"
                )
            if plain:
                self.srgb = _SRGB_OF_PLAIN_FORMAT[vulkan_format]
                self._plain_levels.append((start, (height, width, 4)))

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

    def _require(self, length: int) -> None:
        if len(self._data) < length:
            raise InputError(
                f"{self._name} is cut off: it has {len(self._data):,} of at least {length:,} bytes"
            )
