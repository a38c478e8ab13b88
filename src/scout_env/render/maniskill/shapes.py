"""Turns our meshes and materials into SAPIEN's render shapes."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from sapien.render import RenderMaterial, RenderShapeTriangleMesh, RenderTexture2D, clear_cache

from scout_env.arrays import Pixels
from scout_env.render.maniskill.glb import geometry_glb
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.texture import Texture

_GREEN, _BLUE = 1, 2
_GL_UNSIGNED_BYTE, _GL_RGBA, _GL_RGBA8 = 0x1401, 0x1908, 0x8058
_REFLECTANCE_PER_SPECULAR = 0.08

_Use: TypeAlias = tuple[bool, int | None]
"""Whether a texture is read as sRGB, and its one channel that is read, if not all are."""


class Shapes:
    """Makes SAPIEN's shapes. A mesh or a texture is on the device once, for as long as it lives."""

    def __init__(self) -> None:
        self._shapes: WeakKeyDictionary[Mesh, Any] = WeakKeyDictionary()
        self._materials: WeakKeyDictionary[Material, Any] = WeakKeyDictionary()
        self._textures: WeakKeyDictionary[Texture, dict[_Use, Any]] = WeakKeyDictionary()
        self._paths: Iterator[Path] = iter(())

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Provides a temporary folder, since SAPIEN reads meshes and mip levels only from files."""
        with TemporaryDirectory(prefix="scout-env-") as folder:
            self._paths = (Path(folder, str(number)) for number in count())
            try:
                yield
            finally:
                # SAPIEN would keep every file's mesh or image for good.
                clear_cache(models=True, images=True)

    def of(self, meshes: Iterable[Mesh]) -> list[Any]:
        """Returns a new shape for each mesh that has triangles. Call it inside `loading`."""
        return [self._shape(mesh).clone() for mesh in meshes if len(mesh.triangles)]

    def _shape(self, mesh: Mesh) -> Any:
        if mesh not in self._shapes:
            path = self._write(geometry_glb(mesh), ".glb")
            if mesh.material.tilings:
                self._shapes[mesh] = RenderShapeTriangleMesh(path)
                self._fill(self._shapes[mesh].parts[0].material, mesh.material)
            else:
                material = self._material(mesh.material)
                self._shapes[mesh] = RenderShapeTriangleMesh(path, material=material)
        return self._shapes[mesh]

    def _material(self, ours: Material) -> Any:
        if ours not in self._materials:
            self._materials[ours] = self._fill(RenderMaterial(), ours)
        return self._materials[ours]

    def _fill(self, theirs: Any, ours: Material) -> Any:
        theirs.base_color, theirs.emission = ours.color, (*ours.emission, 1)
        theirs.metallic, theirs.roughness = ours.metallic, ours.roughness
        theirs.specular = ours.reflectance / _REFLECTANCE_PER_SPECULAR
        if texture := ours.color_texture:
            theirs.base_color_texture = self._texture(texture, srgb=True)
        if texture := ours.emission_texture:
            theirs.emission_texture = self._texture(texture, srgb=True)
        if texture := ours.normal_texture:
            theirs.normal_texture = self._texture(texture)
        if texture := ours.metallic_roughness_texture:
            theirs.roughness_texture = self._texture(texture, channel=_GREEN)
            theirs.metallic_texture = self._texture(texture, channel=_BLUE)
        return theirs

    def _texture(self, texture: Texture, srgb: bool = False, channel: int | None = None) -> Any:
        uses = self._textures.setdefault(texture, {})
        if (srgb, channel) not in uses:
            make = self._with_mip_levels if texture.mipmap.level_count > 1 else _one_level
            uses[srgb, channel] = make(texture, srgb, channel)
        return uses[srgb, channel]

    def _with_mip_levels(self, texture: Texture, srgb: bool, channel: int | None) -> Any:
        """Loads the levels from a file. Given an array, SAPIEN would make its own."""
        levels = texture.mipmap.levels
        if channel is not None:
            levels = [level[..., [channel] * 4] for level in levels]
        path = self._write(_ktx(levels), ".ktx")
        return RenderTexture2D(path, mipmap_levels=len(levels), srgb=srgb)

    def _write(self, content: bytes, suffix: str) -> str:
        path = next(self._paths).with_suffix(suffix)
        path.write_bytes(content)
        return str(path)


def _one_level(texture: Texture, srgb: bool, channel: int | None) -> Any:
    pixels = texture.pixels if channel is None else texture.pixels[..., channel]
    layout = "R8G8B8A8Unorm" if channel is None else "R8Unorm"
    # SAPIEN compares dtypes by identity, which an unpickled array's would fail.
    return RenderTexture2D(np.ascontiguousarray(pixels).view(np.uint8), layout, srgb=srgb)


def _ktx(levels: list[Pixels]) -> bytes:
    """Returns a KTX 1 file that holds these RGBA mip levels."""
    height, width, _ = levels[0].shape
    layout = _GL_UNSIGNED_BYTE, 1, _GL_RGBA, _GL_RGBA8, _GL_RGBA
    header = struct.pack("<13I", 0x04030201, *layout, width, height, 0, 0, 1, len(levels), 0)
    images = (struct.pack("<I", level.nbytes) + level.tobytes() for level in levels)
    return b"".join([b"\xabKTX 11\xbb\r\n\x1a\n", header, *images])
