"""Bakes factors and alpha modes into textures, through a table of each channel's 256 levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from scout_env.arrays import Floats, Pixels
from scout_env.scenes.texture import Mipmap, Texture

AlphaMode: TypeAlias = Literal["OPAQUE", "MASK", "BLEND"]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]

LEVELS = np.linspace(0, 1, 256)[:, None]
"""The value of each 8-bit level, (256, 1)."""


@dataclass(frozen=True)
class Style:
    """The properties of a surface that a `Material` cannot hold, as glTF defines them."""

    alpha_mode: AlphaMode = "OPAQUE"
    alpha_cutoff: float = 0.5
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    """The wrap modes along u and v, for all of the material's textures."""
    normal_scale: float = 1.0
    unlit: bool = False


def srgb_to_linear(srgb: Floats) -> Floats:
    """Decodes sRGB values, from 0 to 1, to linear ones."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(linear: Floats) -> Floats:
    """Encodes linear values as sRGB, after clipping them to the range from 0 to 1."""
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_levels(values: Floats) -> Pixels:
    """Rounds values from 0 to 1 to levels from 0 to 255."""
    levels: Pixels = np.rint(255 * values.clip(0, 1)).astype(np.uint8)
    return levels


def drawn_alpha(alpha: Floats, style: Style) -> Floats:
    """Returns the alpha that, when blended, looks as `alpha` does in the style's alpha mode."""
    if style.alpha_mode == "BLEND":
        return alpha.clip(0, 1)
    if style.alpha_mode == "MASK":
        return (alpha >= style.alpha_cutoff).astype(alpha.dtype)
    return np.ones_like(alpha)


def color_levels(linear_rgba: Floats, style: Style) -> Pixels:
    """Encodes linear colours, (..., 4), as the texels of a colour texture."""
    rgb, alpha = linear_rgba[..., :3], linear_rgba[..., 3:]
    return to_levels(np.concatenate([linear_to_srgb(rgb), drawn_alpha(alpha, style)], axis=-1))


def tinted(texture: Texture, rgba: Sequence[float], style: Style) -> Texture:
    """Multiplies an sRGB texture by a linear colour, and applies the style's alpha mode."""
    linear = np.hstack([srgb_to_linear(LEVELS).repeat(3, axis=1), LEVELS])
    return _looked_up(texture, color_levels(linear * rgba, style))


def scaled(texture: Texture, factors: Sequence[float], zero: float = 0.0) -> Texture:
    """Multiplies each channel of a linear texture by a factor, about the value `zero`."""
    return _looked_up(texture, to_levels(zero + (LEVELS - zero) * factors))


def looked_up(mipmap: Mipmap, table: Pixels) -> Mipmap:
    """Maps each channel through `table`, (256, 4). Returns `mipmap` itself if nothing changes."""
    changes = (table != to_levels(LEVELS)).any(axis=0)
    if not changes.any():
        return mipmap
    result = mipmap.texels.copy()
    for channel in np.flatnonzero(changes):
        result[:, channel] = table[:, channel][mipmap.texels[:, channel]]
    return mipmap if np.array_equal(result, mipmap.texels) else mipmap._replace(texels=result)


def _looked_up(texture: Texture, table: Pixels) -> Texture:
    mipmap = looked_up(texture.mipmap, table)
    return texture if mipmap is texture.mipmap else Texture(mipmap)
