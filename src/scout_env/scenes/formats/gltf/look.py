"""Materials and texture coordinates, as SAPIEN draws them and so as the benchmark shows them.

A texture replaces its factor, always repeats, and lies on the first set of coordinates whichever it
names. Vertex colours and `alphaMode` are ignored. `AuthoredLook` takes the result of `dress`, and
bakes in what this look leaves out.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.formats.gltf import schema
from scout_env.scenes.formats.gltf.asset import Asset
from scout_env.scenes.formats.gltf.geometry import Geometry
from scout_env.scenes.formats.gltf.textures import TextureMaker, Textures
from scout_env.scenes.formats.images import undecoded_texture
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.texture import Texture


@dataclass(frozen=True)
class UvMapping:
    """Which set of coordinates a texture uses, and how they are moved."""

    uv_set: int = 0
    offset: schema.Vec2 = (0, 0)
    rotation_rad: float = 0
    scale: schema.Vec2 = (1, 1)

    def uvs(self, geometry: Geometry) -> Floats:
        sets = sorted(name for name in geometry.primitive.attributes if name.startswith("TEXCOORD"))
        if not sets:
            return np.zeros((len(geometry.vertices), 2), np.float32)
        # Some THOR files have set 1 and no set 0.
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


def _has_tangents(geometry: Geometry) -> bool:
    """Without them SAPIEN's shader has no normal, and so only ambient light reaches a surface."""
    names = geometry.primitive.attributes.keys()
    return names >= {"NORMAL", "TANGENT"} or any(name.startswith("TEXCOORD") for name in names)


class Look:
    """Dresses the primitives of one asset. Those with the same glTF material share a `Material`."""

    def __init__(self, asset: Asset, make_texture: TextureMaker = undecoded_texture) -> None:
        self._document = asset.document
        self._textures = Textures(asset, make_texture)
        self._materials: dict[int | None, tuple[Material, UvMapping]] = {}

    def dress(self, geometry: Geometry) -> list[Mesh]:
        mesh = self._mesh(geometry)
        return [mesh if _has_tangents(geometry) else replace(mesh, normals=0 * mesh.normals)]

    def _mesh(self, geometry: Geometry) -> Mesh:
        index = geometry.primitive.material
        if index not in self._materials:
            self._materials[index] = self._convert(self._source(index))
        material, mapping = self._materials[index]
        uvs = mapping.uvs(geometry)
        return Mesh(geometry.vertices, geometry.normals, uvs, geometry.triangles, material)

    def mapping(self, use: schema.TextureUse) -> UvMapping:
        if (moved := use.transform) is None:
            return UvMapping()
        return UvMapping(offset=moved.offset, rotation_rad=moved.rotation, scale=moved.scale)

    def _source(self, index: int | None) -> schema.Material:
        if index is None:
            return schema.Material()
        return schema.item(self._document.materials, index, "material")

    def _convert(self, source: schema.Material) -> tuple[Material, UvMapping]:
        pbr = source.pbr_metallic_roughness
        leading = leading_texture(source)
        mapping = self.mapping(leading) if leading else UvMapping()

        def texture(use: schema.TextureUse | None) -> Texture | None:
            # A mesh has one set of coordinates: a texture that needs another would be misplaced.
            return self._textures[use.index] if use and self.mapping(use) == mapping else None

        glow = texture(source.emissive_texture)
        # Without the texture that confines it, the factor would light up the whole surface.
        strength = 0 if source.emissive_texture and not glow else source.emissive_strength
        red, green, blue = (part * strength for part in source.emissive_factor)
        material = Material(
            color=pbr.base_color_factor,
            metallic=pbr.metallic_factor,
            roughness=pbr.roughness_factor,
            emission=(red, green, blue),
            double_sided=source.double_sided,
            color_texture=texture(pbr.base_color_texture),
            emission_texture=glow,
            normal_texture=texture(source.normal_texture),
            metallic_roughness_texture=texture(pbr.metallic_roughness_texture),
        )
        return material, mapping
