"""From our meshes and materials to SAPIEN's render shapes."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sapien.render import RenderMaterial, RenderShapeTriangleMesh, RenderTexture2D, clear_cache

from scout_env.arrays import Pixels
from scout_env.render.maniskill.glb import geometry_glb
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.texture import Texture

_GREEN, _BLUE = 1, 2
_GL_UNSIGNED_BYTE, _GL_RGBA, _GL_RGBA8 = 0x1401, 0x1908, 0x8058
_REFLECTANCE_PER_SPECULAR = 0.08


class Shapes:
    """Makes shapes. Those of one mesh or texture share its memory on the device."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shapes: dict[Mesh, Any] = {}
        self._materials: dict[Material, Any] = {}
        self._textures: dict[tuple[Texture, bool, int | None], Any] = {}

    def of(self, meshes: Iterable[Mesh]) -> list[Any]:
        return [self._shape(mesh).clone() for mesh in meshes if len(mesh.triangles)]

    def _shape(self, mesh: Mesh) -> Any:
        if mesh not in self._shapes:
            path = self._folder / f"{len(self._shapes)}.glb"
            path.write_bytes(geometry_glb(mesh))
            if mesh.material.tilings:
                self._shapes[mesh] = RenderShapeTriangleMesh(str(path))
                self._fill(self._shapes[mesh].parts[0].material, mesh.material)
            else:
                material = self._material(mesh.material)
                self._shapes[mesh] = RenderShapeTriangleMesh(str(path), material=material)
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
        key = texture, srgb, channel
        if key not in self._textures:
            make = self._with_mip_levels if texture.mipmap.level_count > 1 else _one_level
            self._textures[key] = make(texture, srgb, channel)
        return self._textures[key]

    def _with_mip_levels(self, texture: Texture, srgb: bool, channel: int | None) -> Any:
        """Given an array, SAPIEN would make levels of its own."""
        levels = texture.mipmap.levels
        if channel is not None:
            levels = [level[..., [channel] * 4] for level in levels]
        path = self._folder / f"{len(self._textures)}.ktx"
        path.write_bytes(_ktx(levels))
        return RenderTexture2D(str(path), mipmap_levels=len(levels), srgb=srgb)


def _one_level(texture: Texture, srgb: bool, channel: int | None) -> Any:
    pixels = texture.pixels if channel is None else texture.pixels[..., channel]
    layout = "R8G8B8A8Unorm" if channel is None else "R8Unorm"
    # SAPIEN compares dtypes by identity, which an unpickled array's would fail.
    return RenderTexture2D(np.ascontiguousarray(pixels).view(np.uint8), layout, srgb=srgb)


def _ktx(levels: list[Pixels]) -> bytes:
    """A KTX 1 file of RGBA bytes."""
    height, width, _ = levels[0].shape
    layout = _GL_UNSIGNED_BYTE, 1, _GL_RGBA, _GL_RGBA8, _GL_RGBA
    header = struct.pack("<13I", 0x04030201, *layout, width, height, 0, 0, 1, len(levels), 0)
    images = (struct.pack("<I", level.nbytes) + level.tobytes() for level in levels)
    return b"".join([b"\xabKTX 11\xbb\r\n\x1a\n", header, *images])


@contextmanager
def making_shapes() -> Iterator[Shapes]:
    with TemporaryDirectory(prefix="scout-env-") as folder:
        try:
            yield Shapes(Path(folder))
        finally:
            # SAPIEN would keep every file's mesh or image for good.
            clear_cache(models=True, images=True)
