"""From a mesh's attributes and material to what a pixel is made of."""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import pointer, spread
from scout_env.render.raster.lanes import Lanes, where
from scout_env.render.raster.layout import Record
from scout_env.render.raster.lighting import Surface
from scout_env.render.raster.textures import channel, footprint, srgb_color
from scout_env.render.raster.vectors import Vector, affine_of, choose, combine, cross, scale

_GREEN, _BLUE, _ALPHA = 1, 2, 3


class Fragment(NamedTuple):
    """A mesh's attributes at a pixel, in the model's axes."""

    u: Lanes
    v: Lanes
    normal: Vector
    tangent: Vector
    """This and the next are read only with a normal texture."""
    handedness: Lanes


@inline
def interpolate(address: int, width: int, axis: int, vertices: Vector, weights: Vector) -> Lanes:
    """One column of an array (vertices, width)."""
    values = pointer(address, np.float32)
    return (
        values[vertices[0] * width + axis] * weights[0]
        + values[vertices[1] * width + axis] * weights[1]
        + values[vertices[2] * width + axis] * weights[2]
    )


@inline
def surface_of(placement: Record, fragment: Fragment) -> Surface:
    u, v, normal, tangent, handedness = fragment

    albedo = _spread_color(placement.color)
    if placement.color_texture.texels:
        albedo = srgb_color(footprint(placement.color_texture, u, v))

    emission = _spread_color(placement.emission)
    if placement.emission_texture.texels:
        emission = _emission(placement, u, v)

    roughness, metallic = spread(placement.roughness), spread(placement.metallic)
    if placement.metallic_roughness_texture.texels:
        around = footprint(placement.metallic_roughness_texture, u, v)
        roughness, metallic = (
            channel(around, _GREEN) * (1 / 255),
            channel(around, _BLUE) * (1 / 255),
        )

    if placement.normal_texture.texels:
        bitangent = scale(cross(normal, tangent), handedness)
        normal = combine((tangent, bitangent, normal), _tangent_space_normal(placement, u, v))
    normal = combine(affine_of(placement.model_to_world), normal)

    alpha = opacity(placement, u, v) if placement.see_through else spread(1.0)
    return Surface(albedo, emission, normal, roughness, metallic, alpha)


@stage
def opacity(placement: Record, u: Lanes, v: Lanes) -> Lanes:
    if placement.color_texture.texels:
        level = channel(footprint(placement.color_texture, u, v), _ALPHA)
        return where(level >= 255.0, 1.0, level * (1 / 255))
    return spread(placement.color[_ALPHA])


@inline
def merge(mask: Lanes, a: Surface, b: Surface) -> Surface:
    return Surface(
        choose(mask, a.albedo, b.albedo),
        choose(mask, a.emission, b.emission),
        choose(mask, a.normal, b.normal),
        where(mask, a.roughness, b.roughness),
        where(mask, a.metallic, b.metallic),
        where(mask, a.alpha, b.alpha),
    )


@inline
def _spread_color(color: Floats) -> Vector:
    return spread(color[0]), spread(color[1]), spread(color[2])


@stage
def _emission(placement: Record, u: Lanes, v: Lanes) -> Vector:
    return srgb_color(footprint(placement.emission_texture, u, v))


@inline
def _tangent_space_normal(placement: Record, u: Lanes, v: Lanes) -> Vector:
    """Not of unit length."""
    around = footprint(placement.normal_texture, u, v)
    return channel(around, 0) - 127.5, channel(around, 1) - 127.5, channel(around, 2) - 127.5
