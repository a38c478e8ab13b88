"""Textures as SAPIEN reads them, decoded when they are first drawn."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from scout_env.files import errors_naming
from scout_env.scenes.texture import Mipmap, Texture
from scout_env.scenes.user.formats.baking.levels import (
    LEVELS,
    linear_to_srgb,
    looked_up,
    srgb_to_linear,
    to_levels,
)
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.schema import item
from scout_env.scenes.user.formats.images import decoder, is_grey
from scout_env.scenes.user.formats.ktx2 import KTX2_SIGNATURE, GpuImage

_SRGB_SLOTS = ("color_texture", "emission_texture")


class Textures:
    """A KTX2 image says itself whether it is sRGB. For any other, its first use decides."""

    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._first_used_as_srgb: dict[int, bool] = {}
        self._made: dict[tuple[int, bool, bool], Texture] = {}

    def get(self, index: int, slot: str) -> Texture | None:
        """For the field of `Material` named `slot`. None if it has no image, or only a WebP."""
        texture = item(self._asset.document.textures, index, "texture")
        # SAPIEN cannot read a `.basis` image, and shows the factor. We show what was meant.
        sources = texture.ktx2_source, texture.source, texture.basis_source
        image = next((source for source in sources if source is not None), None)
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
    """Renderers go by the slot, so texels in the other colour space are converted to it."""
    linear = srgb_to_linear(LEVELS) if srgb else LEVELS
    red = linear_to_srgb(linear) if srgb_slot else linear
    others = 0 * red if only_red else red
    with errors_naming(path):
        return looked_up(decode(), to_levels(np.hstack([red, others, others, LEVELS])))
