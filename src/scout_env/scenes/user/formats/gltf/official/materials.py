"""Materials as SAPIEN reads them.

A texture replaces its factor, always repeats, and lies on the first set of coordinates whichever it
names. Alpha always blends. Of the material extensions, only two have any effect.
"""

import math

import numpy as np

from scout_env.scenes.mesh import Material, Tiling
from scout_env.scenes.user.formats.gltf import schema
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.official.textures import Textures


class Materials:
    """By glTF index: a material, and the tiling to put into the uvs of its meshes."""

    def __init__(self, asset: Asset) -> None:
        self._document, self._textures = asset.document, Textures(asset)
        self._converted: dict[int | None, tuple[Material, Tiling]] = {}

    def __getitem__(self, index: int | None) -> tuple[Material, Tiling]:
        if index not in self._converted:
            self._converted[index] = self._convert(self._document.material(index))
        return self._converted[index]

    def _convert(self, source: schema.Material) -> tuple[Material, Tiling]:
        pbr = source.pbr_metallic_roughness
        extensions = source.extensions.keys() & self._document.extensions_used
        diffuse = "KHR_materials_pbrSpecularGlossiness" in extensions and source.diffuse_texture
        uses = {
            "color_texture": diffuse or pbr.base_color_texture,
            "metallic_roughness_texture": pbr.metallic_roughness_texture,
            "normal_texture": source.normal_texture,
            "emission_texture": source.emissive_texture,
        }
        textures, tilings = {}, {}
        for slot, use in uses.items():
            if use and (texture := self._textures.get(use.index, slot)):
                textures[slot], tilings[slot] = texture, self._tiling(use)
        # Most textures of a material lie alike, and mip levels are chosen by the mesh's own uvs.
        common = next((each for each in tilings.values() if all(each.scale)), Tiling())
        material = Material(
            color=pbr.base_color_factor,
            metallic=pbr.metallic_factor,
            roughness=pbr.roughness_factor,
            emission=source.emissive_factor,
            double_sided=source.double_sided,
            tilings={slot: _after(common, own) for slot, own in tilings.items() if own != common},
            reflectance=0
            if "KHR_materials_specular" in extensions and _dulls(source)
            else Material.reflectance,
            **textures,
        )
        return material, common

    def _tiling(self, use: schema.TextureUse) -> Tiling:
        """A rotation turns nothing. Assimp moves its pivot, and only that shift is left."""
        moved = use.transform
        if moved is None or "KHR_texture_transform" not in self._document.extensions_used:
            return Tiling()
        cos, sin = math.cos(moved.rotation), math.sin(moved.rotation)
        u, v = np.multiply(moved.scale, [1 - cos + sin, 1 - cos - sin]) / 2 + moved.offset
        return Tiling(moved.scale, (u, v))


def _dulls(source: schema.Material) -> bool:
    """SAPIEN misreads any specular setting as none. Assimp passes on all but a plain 0."""
    specular = source.specular or schema.Specular()
    return (specular.specular_factor, specular.specular_color_factor) != (0, (1, 1, 1))


def _after(first: Tiling, whole: Tiling) -> Tiling:
    """What is left to do of `whole`, once `first` is done."""
    scale = np.divide(whole.scale, first.scale)
    return Tiling(tuple(scale), tuple(whole.offset - scale * first.offset))
