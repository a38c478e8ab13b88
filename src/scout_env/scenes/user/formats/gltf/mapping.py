"""Where a material's textures lie on a mesh, by the specification."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.user.formats.gltf import schema
from scout_env.scenes.user.formats.gltf.geometry import Geometry


@dataclass(frozen=True)
class UvMapping:
    """Which set of coordinates a texture uses, and how they are moved."""

    uv_set: int = 0
    offset: schema.Vec2 = (0, 0)
    rotation_rad: float = 0
    scale: schema.Vec2 = (1, 1)

    @classmethod
    def of(cls, use: schema.TextureUse) -> Self:
        moved = use.transform or schema.UvTransform()
        uv_set = use.tex_coord if moved.tex_coord is None else moved.tex_coord
        return cls(uv_set, moved.offset, moved.rotation, moved.scale)

    def uvs(self, geometry: Geometry) -> Floats:
        sets = sorted(name for name in geometry.primitive.attributes if name.startswith("TEXCOORD"))
        if not sets:
            return np.zeros((len(geometry.vertices), 2), np.float32)
        wanted = f"TEXCOORD_{self.uv_set}"
        stored = geometry.attribute(wanted if wanted in sets else sets[0], 2)
        # Exporters leave NaN on faces that were never unwrapped.
        stored[~np.isfinite(stored)] = 0
        if self == UvMapping(self.uv_set):
            return stored
        cos, sin = math.cos(self.rotation_rad), math.sin(self.rotation_rad)
        uvs: Floats = (stored * self.scale) @ [[cos, -sin], [sin, cos]] + self.offset
        if np.abs(uvs).max() > np.finfo(np.float32).max:
            raise InputError("a texture transform is too large")
        return uvs.astype(np.float32)


def leading_texture(material: schema.Material) -> schema.TextureUse | None:
    """The one that matters most, and so decides a mesh's coordinates."""
    pbr = material.pbr_metallic_roughness
    return (
        pbr.base_color_texture
        or material.emissive_texture
        or material.normal_texture
        or pbr.metallic_roughness_texture
    )
