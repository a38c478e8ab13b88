"""Packs, blends and converts colours. Each curve is a polynomial, within 1 of 255 levels."""

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lanes import Lanes, sqrt, to_float, to_int
from scout_env.render.raster.vectors import Vector, add, clamp, scale

_DECODE = (0.06159, 0.34651, 0.92737, -0.33547)
_DECODE_1, _DECODE_2, _DECODE_3, _DECODE_4 = (c / 255**n for n, c in enumerate(_DECODE, start=1))


@inline
def decode_srgb(x: Lanes) -> Lanes:
    """Converts an sRGB level from 0 to 255 to a linear value from 0 to 1."""
    return x * (_DECODE_1 + x * (_DECODE_2 + x * (_DECODE_3 + x * _DECODE_4)))


@inline
def encode_gamma(linear: Lanes) -> Lanes:
    """Raises a linear value to the power 1 / 2.2, and returns a level from 0 to 255.

    The polynomial is in the square root, in which the curve is nearly straight.
    """
    x = sqrt(clamp(linear, 0.0, 1.0))
    return 0.45 + x * (328.83 + x * (-243.97 + x * (396.9 + x * (-341.16 + x * 114.05))))


@inline
def unpack(word: Lanes) -> Vector:
    """Returns the red, green and blue levels in a word's low three bytes."""
    return level(word, 0), level(word, 1), level(word, 2)


@inline
def level(word: Lanes, byte: int) -> Lanes:
    """Returns one byte of a word as a float from 0 to 255."""
    return to_float((word >> (8 * byte)) & 255)


@inline
def pack(levels: Vector) -> Lanes:
    """Rounds red, green and blue levels, and returns them as a word's low three bytes."""
    red, green, blue = to_int(levels[0] + 0.5), to_int(levels[1] + 0.5), to_int(levels[2] + 0.5)
    return red | (green << 8) | (blue << 16)


@inline
def blend(levels: Vector, alpha: Lanes, behind: Lanes) -> Lanes:
    """Lays a colour over the word `behind`. The result's top byte is this layer's transparency."""
    mixed = add(scale(levels, alpha), scale(unpack(behind), 1.0 - alpha))
    return pack(mixed) | to_int(255.5 - 255.0 * alpha) << 24


@inline
def fade(word: Lanes) -> Lanes:
    """Multiplies a colour once more by its nearest layer's alpha, as SAPIEN does at the end."""
    return pack(scale(unpack(word), 1.0 - level(word, 3) * (1 / 255)))
