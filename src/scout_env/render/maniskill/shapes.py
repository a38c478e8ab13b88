"""From our meshes and materials to SAPIEN's render shapes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sapien.render import RenderMaterial, RenderShapeTriangleMesh, RenderTexture2D, clear_cache

from scout_env.render.maniskill.glb import geometry_glb
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.texture import Texture

_GREEN, _BLUE = 1, 2
_SPECULAR = 0.5
"""The shader multiplies it by 0.08, which gives glTF's reflectance of 4%."""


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
            material = self._material(mesh.material)
            self._shapes[mesh] = RenderShapeTriangleMesh(str(path), material=material)
        return self._shapes[mesh]

    def _material(self, ours: Material) -> Any:
        if ours in self._materials:
            return self._materials[ours]
        theirs = self._materials[ours] = RenderMaterial(
            base_color=ours.color,
            emission=(*ours.emission, 1),
            metallic=ours.metallic,
            roughness=ours.roughness,
            specular=_SPECULAR,
        )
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
            pixels = texture.pixels if channel is None else texture.pixels[..., channel]
            layout = "R8G8B8A8Unorm" if channel is None else "R8Unorm"
            # SAPIEN compares dtypes by identity, which an unpickled array's would fail.
            texels = np.ascontiguousarray(pixels).view(np.uint8)
            self._textures[key] = RenderTexture2D(texels, layout, srgb=srgb)
        return self._textures[key]


@contextmanager
def making_shapes() -> Iterator[Shapes]:
    with TemporaryDirectory(prefix="scout-env-") as folder:
        try:
            yield Shapes(Path(folder))
        finally:
            # SAPIEN would keep every file's mesh for good.
            clear_cache(models=True, images=False)
