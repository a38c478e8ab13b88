"""Factors baked into textures, through a table of the 256 levels of each channel."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats, Pixels
from scout_env.scenes.texture import Mipmap, Texture
from scout_env.scenes.user.formats.baking.style import Style

LEVELS = np.linspace(0, 1, 256)[:, None]


def srgb_to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(linear: Floats) -> Floats:
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_levels(values: Floats) -> Pixels:
    levels: Pixels = np.rint(255 * values.clip(0, 1)).astype(np.uint8)
    return levels


def drawn_alpha(alpha: Floats, style: Style) -> Floats:
    if style.alpha_mode == "BLEND":
        return alpha.clip(0, 1)
    if style.alpha_mode == "MASK":
        return (alpha >= style.alpha_cutoff).astype(alpha.dtype)
    return np.ones_like(alpha)


def color_levels(linear_rgba: Floats, style: Style) -> Pixels:
    """(..., 4), as a colour texture holds them."""
    rgb, alpha = linear_rgba[..., :3], linear_rgba[..., 3:]
    return to_levels(np.concatenate([linear_to_srgb(rgb), drawn_alpha(alpha, style)], axis=-1))


def tinted(texture: Texture, rgba: Sequence[float], style: Style) -> Texture:
    linear = np.hstack([srgb_to_linear(LEVELS).repeat(3, axis=1), LEVELS])
    return _looked_up(texture, color_levels(linear * rgba, style))


def scaled(texture: Texture, factors: Sequence[float], zero: float = 0.0) -> Texture:
    """For channels that are not colours. `zero` is the value that stands for 0."""
    return _looked_up(texture, to_levels(zero + (LEVELS - zero) * factors))


def looked_up(mipmap: Mipmap, table: Pixels) -> Mipmap:
    """`table` is (256, 4). If it changes nothing, the texels are not copied."""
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
