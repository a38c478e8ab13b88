"""Samples repeating textures: bilinearly, or trilinearly if they have mip levels."""

from typing import Any, NamedTuple

import numpy as np

from scout_env.render.raster.color import decode_srgb, level, unpack
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import (
    bits,
    gather,
    gather_pairs,
    lane,
    pointer,
    prefetch,
    spread,
)
from scout_env.render.raster.lanes import (
    LANES,
    Lanes,
    floor,
    maximum,
    minimum,
    to_float,
    to_int,
    where,
)
from scout_env.render.raster.layout import Record
from scout_env.render.raster.vectors import Vector, add, clamp, scale

_ALPHA = 3


class Spot(NamedTuple):
    """Where a pixel lies on a mesh's textures, and how much of them it covers."""

    u: Lanes
    v: Lanes
    area: Lanes
    """The fraction of the texture in a square on the pixel's longer side. It picks mip levels."""


class Level(NamedTuple):
    """One mip level. A `TEXTURE` has the same fields, and so serves as its own first level."""

    texels: int
    width: int
    height: int


class Footprint(NamedTuple):
    """The four texels around a point, and how far the point is from the top left one."""

    texels: tuple[Lanes, Lanes, Lanes, Lanes]
    across: Lanes
    down: Lanes


@inline
def color_at(texture: Record, spot: Spot) -> Vector:
    """Samples an sRGB texture, and returns a linear colour."""
    spot = tiled(texture, spot)
    if texture.level_count > 1:
        return _trilinear(texture, spot, True)[0]
    return srgb_color(_footprint(texture, spot.u, spot.v))


@inline
def values_at(texture: Record, spot: Spot) -> Vector:
    """Samples a texture that holds no colours, and returns three levels from 0 to 255."""
    spot = tiled(texture, spot)
    if texture.level_count > 1:
        return _trilinear(texture, spot, False)[0]
    return _values(_footprint(texture, spot.u, spot.v))


@inline
def alpha_at(texture: Record, spot: Spot) -> Lanes:
    """Samples a texture's alpha, and returns a level from 0 to 255."""
    spot = tiled(texture, spot)
    if texture.level_count > 1:
        return _trilinear(texture, spot, False)[1]
    return _channel(_footprint(texture, spot.u, spot.v), _ALPHA)


@inline
def tiled(texture: Record, spot: Spot) -> Spot:
    """Applies the texture's scale and offset to a spot."""
    across, down = texture.scale[0], texture.scale[1]
    u, v = spot.u * across + texture.offset[0], spot.v * down + texture.offset[1]
    return Spot(u, v, spot.area * abs(across * down))


@stage
def _trilinear(texture: Record, spot: Spot, srgb: bool) -> tuple[Vector, Lanes]:
    """Returns the colour and alpha, mixed from the two levels nearest to each pixel's size."""
    address = texture.texels
    width: Any = np.int64(texture.width)
    height: Any = np.int64(texture.height)
    texels_covered = spot.area * to_float(width * height)
    zero = spread(0.0)
    color, alpha, share_left = (zero, zero, zero), zero, spread(1.0)
    for number in range(texture.level_count):
        coarser = _share_of_coarser(texels_covered) if number + 1 < texture.level_count else zero
        share = share_left - coarser
        if bits(share > 0.0):
            around = _footprint(Level(address, width, height), spot.u, spot.v)
            color = add(color, scale(srgb_color(around) if srgb else _values(around), share))
            alpha += _channel(around, _ALPHA) * share
        if not bits(coarser > 0.0):
            break
        address += 4 * width * height
        width, height = max(width >> 1, 1), max(height >> 1, 1)
        share_left, texels_covered = coarser, texels_covered * 0.25
    return color, alpha


@inline
def _share_of_coarser(texels_covered: Lanes) -> Lanes:
    """Returns log base 4, from 0 to 1. As in lavapipe, it is linear between powers of 2."""
    return clamp(minimum(0.5 * texels_covered - 0.5, 0.25 * texels_covered), 0.0, 1.0)


@inline
def _footprint(texture: Record, u: Lanes, v: Lanes) -> Footprint:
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
def locate_texels(texture: Record, u: Lanes, v: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Returns the top left texel's offset, the two filter weights, and whether they wrap."""
    x, y = _position(u, texture.width), _position(v, texture.height)
    left, upper = floor(x), floor(y)
    to_far_sides = minimum(to_float(texture.width - 2) - left, to_float(texture.height - 2) - upper)
    at_seam = minimum(minimum(left, upper), to_far_sides) < 0.0
    return to_int(upper) * texture.width + to_int(left), x - left, y - upper, at_seam


@inline
def ask_for(texture: Record, u: Lanes, v: Lanes) -> None:
    """Prefetches the texels at a point, unless there are mip levels, whose texels lie close."""
    if texture.level_count != 1:
        return
    offsets = _neighbours(v, texture.height)[0] * texture.width + _neighbours(u, texture.width)[0]
    memory = pointer(texture.texels, np.int32)
    for n in range(LANES):
        prefetch(memory, lane(offsets, n))
        prefetch(memory, lane(offsets, n) + texture.width)


@inline
def _position(coordinate: Lanes, size: int) -> Lanes:
    """Returns texels from the first one's centre: from -0.5 to size - 0.5, even for NaN."""
    return maximum(coordinate - floor(coordinate), 0.0) * to_float(size) - 0.5


@inline
def _neighbours(coordinate: Lanes, size: int) -> tuple[Lanes, Lanes, Lanes]:
    """Returns the texels on either side, in bounds even for NaN, and the second's weight."""
    position = _position(coordinate, size)
    whole = floor(position)
    before = to_int(whole)
    after = before + 1
    return where(before < 0, size - 1, before), where(after >= size, 0, after), position - whole


@inline
def _filter(around: Footprint, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    upper, lower = a + (b - a) * around.across, c + (d - c) * around.across
    return upper + (lower - upper) * around.down


@inline
def _channel(around: Footprint, index: int) -> Lanes:
    """Filters one linear channel, and returns a level from 0 to 255."""
    a, b, c, d = around.texels
    return _filter(around, level(a, index), level(b, index), level(c, index), level(d, index))


@inline
def _values(around: Footprint) -> Vector:
    return _channel(around, 0), _channel(around, 1), _channel(around, 2)


@inline
def srgb_color(around: Footprint) -> Vector:
    """Returns a footprint's linear colour. As on a GPU, texels are decoded and then filtered."""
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
