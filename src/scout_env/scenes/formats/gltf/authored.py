"""Meshes as the glTF specification defines them, and so as a user's other tools show them."""

from typing import ClassVar, cast, get_args

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.formats.baking import AlphaMode, Baker, Style, Wrap
from scout_env.scenes.formats.gltf import schema
from scout_env.scenes.formats.gltf.asset import Asset
from scout_env.scenes.formats.gltf.features import require, unsupported
from scout_env.scenes.formats.gltf.geometry import Geometry
from scout_env.scenes.formats.gltf.mapping import UvMapping, leading_texture
from scout_env.scenes.formats.gltf.nodes import IDENTITY, Placement, placements
from scout_env.scenes.formats.gltf.textures import Textures
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.texture import Texture

WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
INSTANCING = "EXT_mesh_gpu_instancing"


class AuthoredMeshMaker:
    """Refuses what it would show wrongly."""

    document_type: ClassVar[type[schema.Document]] = schema.Document

    def __init__(self, asset: Asset) -> None:
        self._asset, self._document = asset, asset.document
        self._textures, self._baker = Textures(asset), Baker()
        self._materials: dict[int | None, tuple[Material, UvMapping]] = {}
        require(self._document.extensions_required)
        self.placements = list(placements(self._document))
        for placement in self.placements:
            if placement.node.skin is not None:
                raise unsupported("a skin (a mesh posed by bones)")
            if INSTANCING in placement.node.extensions:
                require([INSTANCING])  # Files call it optional, yet it moves and repeats the mesh.

    def meshes(self, placement: Placement) -> list[Mesh]:
        geometry = Geometry(self._asset, placement.primitive, placement.morph_weights)
        index = placement.primitive.material
        source = self._document.material(index)
        if index not in self._materials:
            self._materials[index] = self._convert(source)
        material, mapping = self._materials[index]
        uvs = mapping.uvs(geometry)
        mesh = Mesh(geometry.vertices, geometry.normals, uvs, geometry.triangles, material)
        parts = self._baker.bake(mesh, self._style(source), self._colors(geometry))
        return [_placed(part, placement.node_to_scene) for part in parts]

    def _convert(self, source: schema.Material) -> tuple[Material, UvMapping]:
        pbr = source.pbr_metallic_roughness
        leading = leading_texture(source)
        mapping = UvMapping.of(leading) if leading else UvMapping()

        def texture(use: schema.TextureUse | None) -> Texture | None:
            # A mesh has one set of coordinates: a texture that needs another would be misplaced.
            return self._textures[use.index] if use and UvMapping.of(use) == mapping else None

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

    def _style(self, source: schema.Material) -> Style:
        if source.alpha_mode not in get_args(AlphaMode):
            raise InputError(f"alphaMode must be OPAQUE, MASK or BLEND, not {source.alpha_mode!r}")
        sampler = self._sampler(leading_texture(source))
        return Style(
            alpha_mode=cast(AlphaMode, source.alpha_mode),
            alpha_cutoff=source.alpha_cutoff,
            wrap=(WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")),
            normal_scale=source.normal_texture.scale if source.normal_texture else 1,
            unlit="KHR_materials_unlit" in source.extensions,
        )

    def _sampler(self, use: schema.TextureUse | None) -> schema.Sampler:
        if use is None or (index := self._document.textures[use.index].sampler) is None:
            return schema.Sampler()
        return schema.item(self._document.samplers, index, "sampler")

    def _colors(self, geometry: Geometry) -> Floats | None:
        if (index := geometry.primitive.attributes.get("COLOR_0")) is None:
            return None
        width = 3 if schema.item(self._document.accessors, index, "accessor").type == "VEC3" else 4
        colors = np.ones((len(geometry.vertices), 4), np.float32)
        colors[:, :width] = np.nan_to_num(geometry.attribute("COLOR_0", width)).clip(0, 1)
        return colors


def _placed(mesh: Mesh, node_to_scene: Floats) -> Mesh:
    if np.array_equal(node_to_scene, IDENTITY):
        return mesh
    placed = mesh.transformed(node_to_scene)
    if not np.isfinite(placed.vertices).all():
        raise InputError("a node's transform makes a vertex infinite")
    return placed
