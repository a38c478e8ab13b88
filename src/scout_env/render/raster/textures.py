"""Bilinear filtering of textures that repeat."""

from typing import NamedTuple

import numpy as np

from scout_env.render.raster.color import decode_srgb, level, unpack
from scout_env.render.raster.jit import inline
from scout_env.render.raster.lane_access import bits, gather, gather_pairs, lane, pointer, prefetch
from scout_env.render.raster.lanes import LANES, Lanes, floor, maximum, to_float, to_int, where
from scout_env.render.raster.layout import Record
from scout_env.render.raster.vectors import Vector


class Footprint(NamedTuple):
    """The four texels around a point, and how far the point is from the top left one."""

    texels: tuple[Lanes, Lanes, Lanes, Lanes]
    across: Lanes
    down: Lanes


@inline
def footprint(texture: Record, u: Lanes, v: Lanes) -> Footprint:
    left, right, across = _neighbours(u, texture.width)
    upper, lower, down = _neighbours(v, texture.height)
    wraps = (right <= left) | (lower <= upper)
    upper, lower = upper * texture.width, lower * texture.width
    memory = pointer(texture.texels, np.int32)
    if bits(wraps):
        a, b = gather(memory, upper + left), gather(memory, upper + right)
        c, d = gather(memory, lower + left), gather(memory, lower + right)
    else:
        a, b = gather_pairs(memory, 0, upper + left)
        c, d = gather_pairs(memory, texture.width, upper + left)
    return Footprint((a, b, c, d), across, down)


@inline
def ask_for(texture: Record, u: Lanes, v: Lanes) -> None:
    """Starts to bring the texels of `footprint` into the cache."""
    if not texture.texels:
        return
    offsets = _neighbours(v, texture.height)[0] * texture.width + _neighbours(u, texture.width)[0]
    memory = pointer(texture.texels, np.int32)
    for n in range(LANES):
        prefetch(memory, lane(offsets, n))
        prefetch(memory, lane(offsets, n) + texture.width)


@inline
def _neighbours(coordinate: Lanes, size: int) -> tuple[Lanes, Lanes, Lanes]:
    """Both are within the texture for any coordinate, even NaN."""
    position = maximum(coordinate - floor(coordinate), 0.0) * to_float(size) - 0.5
    whole = floor(position)
    before = to_int(whole)
    after = before + 1
    return where(before < 0, size - 1, before), where(after >= size, 0, after), position - whole


@inline
def _filter(around: Footprint, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    upper, lower = a + (b - a) * around.across, c + (d - c) * around.across
    return upper + (lower - upper) * around.down


@inline
def channel(around: Footprint, index: int) -> Lanes:
    """The level of a linear channel, from 0 to 255."""
    a, b, c, d = around.texels
    return _filter(around, level(a, index), level(b, index), level(c, index), level(d, index))


@inline
def srgb_color(around: Footprint) -> Vector:
    """Linear. Texels are decoded before they are filtered, as a GPU does it."""
    texels = around.texels
    a, b, c, d = _decode(texels[0]), _decode(texels[1]), _decode(texels[2]), _decode(texels[3])
    return (
        _filter(around, a[0], b[0], c[0], d[0]),
        _filter(around, a[1], b[1], c[1], d[1]),
        _filter(around, a[2], b[2], c[2], d[2]),
    )


@inline
def _decode(texel: Lanes) -> Vector:
    red, green, blue = unpack(texel)
    return decode_srgb(red), decode_srgb(green), decode_srgb(blue)
