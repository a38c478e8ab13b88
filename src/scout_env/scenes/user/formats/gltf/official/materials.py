"""Reads materials and textures as SAPIEN does.

A texture replaces its factor, always repeats, and lies on the first set of coordinates whichever it
names. Alpha always blends. Of the material extensions, only two have any effect.
"""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from scout_env.files import errors_naming
from scout_env.scenes.mesh import Material, Tiling
from scout_env.scenes.texture import Mipmap, Texture
from scout_env.scenes.user.formats.baking.levels import (
    LEVELS,
    linear_to_srgb,
    looked_up,
    srgb_to_linear,
    to_levels,
)
from scout_env.scenes.user.formats.gltf import schema
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.images import decoder, is_grey
from scout_env.scenes.user.formats.ktx2 import KTX2_SIGNATURE, GpuImage

_SRGB_SLOTS = ("color_texture", "emission_texture")


def convert_material(
    document: schema.Document, textures: "Textures", index: int | None
) -> tuple[Material, Tiling]:
    """Returns a glTF material as SAPIEN draws it, and the tiling to apply to its meshes' uvs."""
    source = document.material(index)
    extensions = source.extensions.keys() & document.extensions_used
    uses = source.texture_uses
    if schema.GLOSSINESS in extensions and source.diffuse_texture:
        uses["color_texture"] = source.diffuse_texture
    found, tilings = {}, {}
    for slot, use in uses.items():
        if use and (texture := textures.get(use.index, slot)):
            found[slot], tilings[slot] = texture, _tiling(document, use.transform)
    # Most textures of a material lie alike, and mip levels are chosen by the mesh's own uvs.
    common = next((each for each in tilings.values() if all(each.scale)), Tiling())
    tilings = {slot: _after(common, own) for slot, own in tilings.items() if own != common}
    # SAPIEN misreads any specular setting as none. Assimp passes on all but a plain factor of 0.
    specular = source.specular or schema.Specular()
    is_plain_zero = (specular.specular_factor, specular.specular_color_factor) == (0, (1, 1, 1))
    is_dull = "KHR_materials_specular" in extensions and not is_plain_zero
    reflectance = 0 if is_dull else Material.reflectance
    return source.converted(tilings=tilings, reflectance=reflectance, **found), common


def _tiling(document: schema.Document, moved: schema.UvTransform | None) -> Tiling:
    """SAPIEN ignores a texture's rotation, but keeps the shift by which Assimp moves its pivot."""
    if moved is None or "KHR_texture_transform" not in document.extensions_used:
        return Tiling()
    cos, sin = math.cos(moved.rotation), math.sin(moved.rotation)
    u, v = np.multiply(moved.scale, [1 - cos + sin, 1 - cos - sin]) / 2 + moved.offset
    return Tiling(moved.scale, (u, v))


def _after(first: Tiling, whole: Tiling) -> Tiling:
    """Returns the tiling that, applied after `first`, gives `whole`."""
    scale = np.divide(whole.scale, first.scale)
    return Tiling(tuple(scale), tuple(whole.offset - scale * first.offset))


class Textures:
    """A file's textures as SAPIEN reads them. Each is decoded when it is first drawn.

    A KTX2 image states whether it is sRGB. For any other image, its first use decides.
    """

    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._first_used_as_srgb: dict[int, bool] = {}
        self._made: dict[tuple[int, bool, bool], Texture] = {}

    def get(self, index: int, slot: str) -> Texture | None:
        """Returns a texture for the `Material` field `slot`, or None if it has no usable image."""
        # SAPIEN cannot read a `.basis` image, and shows the factor. We show what was meant.
        image = schema.item(self._asset.document.textures, index, "texture").image(
            accept_webp=False
        )
        if image is None:
            return None
        srgb_slot = slot in _SRGB_SLOTS
        first_as_srgb = self._first_used_as_srgb.setdefault(image, srgb_slot)
        # For this slot SAPIEN loads the image again, as linear RGBA.
        as_rgba = slot == "metallic_roughness_texture"
        key = image, srgb_slot, as_rgba
        if key not in self._made:
            self._made[key] = self._load(image, first_as_srgb and not as_rgba, srgb_slot, as_rgba)
        return self._made[key]

    def _load(self, image: int, srgb: bool, srgb_slot: bool, as_rgba: bool) -> Texture:
        data, name = self._asset.image(image)
        decode: Callable[[], Mipmap]
        if data.startswith(KTX2_SIGNATURE):
            file = GpuImage(data, name)
            decode, srgb = file.decode, file.srgb
        else:
            decode = decoder(data, name)
        only_red = not (srgb or as_rgba) and is_grey(data, name)
        return Texture(partial(_decoded, self._asset.path, decode, srgb, srgb_slot, only_red))


def _decoded(
    path: Path, decode: Callable[[], Mipmap], srgb: bool, srgb_slot: bool, only_red: bool
) -> Mipmap:
    """Decodes an image into its slot's colour space, which is the one that renderers assume."""
    linear = srgb_to_linear(LEVELS) if srgb else LEVELS
    red = linear_to_srgb(linear) if srgb_slot else linear
    others = 0 * red if only_red else red
    with errors_naming(path):
        return looked_up(decode(), to_levels(np.hstack([red, others, others, LEVELS])))
