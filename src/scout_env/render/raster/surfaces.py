"""Turns a mesh's attributes and material into the `Surface` at a pixel."""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.render.raster.geometry import Steps, barycentric
from scout_env.render.raster.jit import inline, stage
from scout_env.render.raster.lane_access import pointer, spread
from scout_env.render.raster.lanes import Lanes, maximum, where
from scout_env.render.raster.layout import Record
from scout_env.render.raster.lighting import Surface
from scout_env.render.raster.textures import Spot, alpha_at, color_at, values_at
from scout_env.render.raster.vectors import Vector, affine_of, choose, combine

_ALPHA = 3
_OPAQUE_FROM = 254.99  # Mixing mip levels may round 255 down.


class Fragment(NamedTuple):
    """A mesh's attributes at a pixel, in the model's axes."""

    spot: Spot
    normal: Vector
    tangent: Vector
    """This and the next are read only with a normal texture."""
    bitangent: Vector


@inline
def interpolate(address: int, width: int, axis: int, vertices: Vector, weights: Vector) -> Lanes:
    """Interpolates the column `axis` of the float32 array (vertices, width) at `address`."""
    values = pointer(address, np.float32)
    return (
        values[vertices[0] * width + axis] * weights[0]
        + values[vertices[1] * width + axis] * weights[1]
        + values[vertices[2] * width + axis] * weights[2]
    )


@inline
def spot_of(placement: Record, vertices: Vector, edges: Vector, steps: Steps) -> Spot:
    """Returns where a pixel lies on the textures. `edges` are as `geometry.cover` gives them."""
    weights = barycentric(edges)
    u = interpolate(placement.uvs, 2, 0, vertices, weights)
    v = interpolate(placement.uvs, 2, 1, vertices, weights)
    if not placement.mip_aspect:
        return Spot(u, v, u)
    across = _uv_area(placement, vertices, u, v, steps[0])
    down = _uv_area(placement, vertices, u, v, steps[1])
    total = edges[0] + edges[1] + edges[2]
    return Spot(u, v, maximum(across, down) / (total * total))


@inline
def _uv_area(placement: Record, vertices: Vector, u: Lanes, v: Lanes, step: Vector) -> Lanes:
    """Returns the area of a square of texels with this step as a side, times the edges' sum²."""
    growth = step[0] + step[1] + step[2]
    along_u = interpolate(placement.uvs, 2, 0, vertices, step) - u * growth
    along_v = interpolate(placement.uvs, 2, 1, vertices, step) - v * growth
    return along_u * along_u * placement.mip_aspect + along_v * along_v / placement.mip_aspect


@inline
def surface_of(placement: Record, fragment: Fragment) -> Surface:
    """Samples all of the placement's textures, and returns the surface at a fragment."""
    return surface_with(albedo_at(placement, fragment.spot), placement, fragment)


@inline
def albedo_at(placement: Record, spot: Spot) -> Vector:
    """Returns the linear base colour, from the colour texture if there is one."""
    if placement.color_texture.texels:
        return color_at(placement.color_texture, spot)
    return spread_color(placement.color)


@inline
def surface_with(albedo: Vector, placement: Record, fragment: Fragment) -> Surface:
    """Returns the surface at a fragment whose base colour is already known."""
    spot, normal, tangent, bitangent = fragment

    emission = spread_color(placement.emission)
    if placement.emission_texture.texels:
        emission = _emission(placement, spot)

    roughness, metallic = spread(placement.roughness), spread(placement.metallic)
    if placement.metallic_roughness_texture.texels:
        _, green, blue = values_at(placement.metallic_roughness_texture, spot)
        roughness, metallic = green * (1 / 255), blue * (1 / 255)

    if placement.normal_texture.texels:
        normal = combine((tangent, bitangent, normal), _tangent_space_normal(placement, spot))
    normal = combine(affine_of(placement.model_to_world), normal)

    alpha = opacity(placement, spot) if placement.see_through else spread(1.0)
    reflectance = spread(placement.reflectance)
    return Surface(albedo, emission, normal, roughness, metallic, reflectance, alpha)


@stage
def opacity(placement: Record, spot: Spot) -> Lanes:
    """Returns the alpha at a spot, from 0 to 1."""
    if placement.color_texture.texels:
        level = alpha_at(placement.color_texture, spot)
        return where(level >= _OPAQUE_FROM, 1.0, level * (1 / 255))
    return spread(placement.color[_ALPHA])


@inline
def merge(mask: Lanes, a: Surface, b: Surface) -> Surface:
    """Returns the surface `a` where `mask` is true, and `b` elsewhere."""
    return Surface(
        choose(mask, a.albedo, b.albedo),
        choose(mask, a.emission, b.emission),
        choose(mask, a.normal, b.normal),
        where(mask, a.roughness, b.roughness),
        where(mask, a.metallic, b.metallic),
        where(mask, a.reflectance, b.reflectance),
        where(mask, a.alpha, b.alpha),
    )


@inline
def spread_color(color: Floats) -> Vector:
    """Returns a colour's red, green and blue in every lane."""
    return spread(color[0]), spread(color[1]), spread(color[2])


@stage
def _emission(placement: Record, spot: Spot) -> Vector:
    return color_at(placement.emission_texture, spot)


@inline
def _tangent_space_normal(placement: Record, spot: Spot) -> Vector:
    """Samples the normal texture. The result does not have unit length."""
    x, y, z = values_at(placement.normal_texture, spot)
    return x - 127.5, y - 127.5, z - 127.5
