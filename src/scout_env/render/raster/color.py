"""Colour curves as polynomials, each within one level of 255 of the true curve on screen."""

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lanes import Lanes, maximum, sqrt, to_int
from scout_env.render.raster.vectors import Vector, clamp

_DECODE = (0.06159, 0.34651, 0.92737, -0.33547)
_DECODE_1, _DECODE_2, _DECODE_3, _DECODE_4 = (c / 255**n for n, c in enumerate(_DECODE, start=1))


@inline
def decode_srgb(level: Lanes) -> Lanes:
    """From 0 to 255, to linear."""
    return level * (_DECODE_1 + level * (_DECODE_2 + level * (_DECODE_3 + level * _DECODE_4)))


@inline
def encode_gamma(linear: Lanes) -> Lanes:
    """To the power 1 / 2.2, from 0 to 255. The curve is gentle in the fourth root."""
    root = 1.0 / sqrt(maximum(1.0 / sqrt(clamp(linear, 1e-12, 1.0)), 1.0))
    return root * (14.0144 + root * (279.9432 - root * 39.2699))


@inline
def unpack(word: Lanes) -> Vector:
    """The levels in the low three bytes."""
    return (word & 255) * 1.0, ((word >> 8) & 255) * 1.0, ((word >> 16) & 255) * 1.0


@inline
def pack(levels: Vector) -> Lanes:
    red, green, blue = to_int(levels[0] + 0.5), to_int(levels[1] + 0.5), to_int(levels[2] + 0.5)
    return red | (green << 8) | (blue << 16)
