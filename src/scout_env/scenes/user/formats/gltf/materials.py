"""Reads a glTF file's materials and textures as the specification defines them."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, cast, get_args

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.mesh import TEXTURE_SLOTS, Material
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.baking import AlphaMode, Style, Wrap
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.gltf import schema
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.primitives import Geometry
from scout_env.scenes.user.formats.images import decoded_texture, require_few_texels

WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}


@dataclass(frozen=True)
class UvMapping:
    """The set of coordinates that a texture uses, and the transform that is applied to them."""

    uv_set: int = 0
    offset: schema.Vec2 = (0, 0)
    rotation_rad: float = 0
    scale: schema.Vec2 = (1, 1)

    @classmethod
    def of(cls, use: schema.TextureUse) -> Self:
        """Returns the mapping that a material's reference to a texture asks for."""
        moved = use.transform or schema.UvTransform()
        uv_set = use.tex_coord if moved.tex_coord is None else moved.tex_coord
        return cls(uv_set, moved.offset, moved.rotation, moved.scale)

    def uvs(self, geometry: Geometry) -> Floats:
        """Returns the geometry's transformed texture coordinates, as float32 (vertices, 2)."""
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


class Materials:
    """Converts a file's materials. An image that cannot be read is left out, and is a flaw."""

    def __init__(self, asset: Asset, flaws: Flaws) -> None:
        self._asset, self._document, self._flaws = asset, asset.document, flaws
        self._of_image: dict[int, Texture | None] = {}

    def convert(self, index: int | None) -> tuple[Material, UvMapping, Style]:
        """Returns a material, the uvs that its meshes need, and what must be baked into them."""
        source = _metallic_roughness(self._document.material(index))
        if source.alpha_mode not in get_args(AlphaMode):
            raise InputError(f"alphaMode must be OPAQUE, MASK or BLEND, not {source.alpha_mode!r}")
        # A mesh has one set of uvs and wrap modes, so its first texture decides them. The colour
        # texture is first. A texture that needs other uvs would be misplaced, and is left out.
        uses = {slot: use for slot in TEXTURE_SLOTS if (use := source.texture_uses[slot])}
        mapping, sampler = UvMapping(), schema.Sampler()
        if leading := next(iter(uses.values()), None):
            mapping = UvMapping.of(leading)
            texture = schema.item(self._document.textures, leading.index, "texture")
            if texture.sampler is not None:
                sampler = schema.item(self._document.samplers, texture.sampler, "sampler")
        textures = {
            slot: self._texture(use.index)
            for slot, use in uses.items()
            if UvMapping.of(use) == mapping
        }
        # Without the texture that confines it, the factor would light up the whole surface.
        lost_glow = source.emissive_texture and not textures.get("emission_texture")
        strength = 0 if lost_glow else source.emissive_strength
        emission = tuple(part * strength for part in source.emissive_factor)
        style = Style(
            alpha_mode=cast(AlphaMode, source.alpha_mode),
            alpha_cutoff=source.alpha_cutoff,
            wrap=(WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")),
            normal_scale=source.normal_texture.scale if source.normal_texture else 1,
            unlit="KHR_materials_unlit" in source.extensions,
        )
        return source.converted(emission=emission, **textures), mapping, style

    def _texture(self, index: int) -> Texture | None:
        image = schema.item(self._document.textures, index, "texture").image()
        if image is None:
            self._flaws.add(f"texture {index} has no image that we can read")
            return None
        if not self._of_image:
            require_few_texels(self._all_images())
        if image not in self._of_image:
            self._of_image[image] = None
            with self._flaws.tolerated():
                self._of_image[image] = decoded_texture(*self._asset.image(image, search=True))
        return self._of_image[image]

    def _all_images(self) -> Iterator[tuple[bytes, str]]:
        for image in {texture.image() for texture in self._document.textures}:
            if image is not None:
                with suppress(InputError, MissingDataError):
                    yield self._asset.image(image, search=True)


def _metallic_roughness(source: schema.Material) -> schema.Material:
    """Converts an older, specular-glossiness material to a matte one of the same colour."""
    pbr = source.pbr_metallic_roughness
    if schema.GLOSSINESS not in source.extensions or pbr.base_color_texture:
        return source
    color = {"base_color_factor": source.diffuse_factor, "metallic_factor": 0}
    matte = pbr.model_copy(update=color | {"base_color_texture": source.diffuse_texture})
    return source.model_copy(update={"pbr_metallic_roughness": matte})
