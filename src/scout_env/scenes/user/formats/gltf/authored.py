"""Meshes as the glTF specification defines them, and so as a user's other tools show them."""

from functools import cached_property
from typing import ClassVar, cast, get_args

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.baking import AlphaMode, Baker, Style, Wrap
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.gltf import schema
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.features import (
    INSTANCING,
    SUPPORTED,
    changes_only_the_look,
    require,
)
from scout_env.scenes.user.formats.gltf.geometry import Geometry
from scout_env.scenes.user.formats.gltf.mapping import UvMapping, leading_texture
from scout_env.scenes.user.formats.gltf.nodes import (
    IDENTITY,
    MAX_NODES,
    Placement,
    node_poses,
    placements,
)
from scout_env.scenes.user.formats.gltf.posing import instance_count, instance_poses, skinned
from scout_env.scenes.user.formats.gltf.textures import Textures

WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}


class AuthoredMeshMaker:
    """Refuses what would move a box. What it would only show wrongly goes into `flaws`."""

    document_type: ClassVar[type[schema.Document]] = schema.Document

    def __init__(self, asset: Asset) -> None:
        self._asset, self._document, self.flaws = asset, asset.document, Flaws()
        self._textures, self._baker = Textures(asset, self.flaws), Baker()
        self._materials: dict[int | None, tuple[Material, UvMapping]] = {}
        self._baked: dict[object, list[Mesh]] = {}
        for name in set(self._document.extensions_required) - {*SUPPORTED, INSTANCING}:
            if not changes_only_the_look(name):
                require([name])
            self.flaws.add(f"{name} is left out, in part or whole")
        _require_few(len(self._document.nodes))
        self.placements = list(placements(self._document))
        nodes = {id(each.node): each.node for each in self.placements}.values()
        _require_few(sum(instance_count(self._document, node) for node in nodes))

    def copies(self, placement: Placement) -> int:
        return instance_count(self._document, placement.node)

    def meshes(self, placement: Placement) -> list[Mesh]:
        """Instance after instance."""
        node, attributes = placement.node, placement.primitive.attributes
        skin = node.skin if "JOINTS_0" in attributes else None
        key = id(placement.primitive), placement.morph_weights, skin
        if key not in self._baked:
            self._baked[key] = self._bake(placement, skin)
        # A skin's joints place it, whatever its own node says.
        poses = [IDENTITY if skin is not None else placement.node_to_scene]
        if node.instances:
            poses = [poses[0] @ pose for pose in instance_poses(self._asset, node)]
        return [_placed(mesh, pose) for pose in poses for mesh in self._baked[key]]

    @cached_property
    def _node_poses(self) -> dict[int, Floats]:
        return node_poses(self._document)

    def _bake(self, placement: Placement, skin: int | None) -> list[Mesh]:
        geometry = Geometry(self._asset, placement.primitive, placement.morph_weights)
        index = placement.primitive.material
        source = _metallic_roughness(self._document.material(index))
        if index not in self._materials:
            self._materials[index] = self._convert(source)
        material, mapping = self._materials[index]
        uvs = mapping.uvs(geometry)
        mesh = Mesh(geometry.vertices, geometry.normals, uvs, geometry.triangles, material)
        if skin is not None:
            bones = schema.item(self._document.skins, skin, "skin")
            mesh = _finite(skinned(mesh, geometry, self._asset, bones, self._node_poses))
        return self._baker.bake(mesh, self._style(source), self._colors(geometry))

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


def _metallic_roughness(source: schema.Material) -> schema.Material:
    """Of an older, specular-glossiness material, the colour is kept."""
    pbr = source.pbr_metallic_roughness
    if "KHR_materials_pbrSpecularGlossiness" not in source.extensions or pbr.base_color_texture:
        return source
    diffuse = {
        "base_color_factor": source.diffuse_factor,
        "base_color_texture": source.diffuse_texture,
    }
    matte = pbr.model_copy(update=diffuse | {"metallic_factor": 0})
    return source.model_copy(update={"pbr_metallic_roughness": matte})


def _require_few(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise TooLargeError(f"it has {nodes:,} nodes or instances, and the limit is {MAX_NODES:,}")


def _placed(mesh: Mesh, node_to_scene: Floats) -> Mesh:
    return (
        mesh
        if np.array_equal(node_to_scene, IDENTITY)
        else _finite(mesh.transformed(node_to_scene))
    )


def _finite(mesh: Mesh) -> Mesh:
    if not np.isfinite(mesh.vertices).all():
        raise InputError("a node's transform makes a vertex infinite")
    return mesh
