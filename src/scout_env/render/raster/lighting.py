"""Computes the light that a surface sends to the eye, by Lambert and GGX, with no shadows."""

import math
from typing import NamedTuple

from scout_env.render.raster.jit import inline
from scout_env.render.raster.lane_access import bits
from scout_env.render.raster.lanes import Lanes, maximum, sqrt
from scout_env.render.raster.layout import Record, Records
from scout_env.render.raster.vectors import (
    Affine,
    Vector,
    add,
    combine,
    dot,
    inverse_length,
    multiply,
    scale,
    subtract,
    vector,
)

_FOUR_PI, _PER_PI = 4 * math.pi, 1 / math.pi
_GRAZING_BELOW = 2.4
"""Where the half vector's squared length is above this, Schlick's weight is under 0.0006."""


class Surface(NamedTuple):
    """The material's values and the normal at a pixel. Colours are linear."""

    albedo: Vector
    emission: Vector
    normal: Vector
    """In world axes, of any length."""
    roughness: Lanes
    metallic: Lanes
    reflectance: Lanes
    alpha: Lanes


class Microfacets(NamedTuple):
    """The terms of GGX that are the same for every light."""

    alpha_squared: Lanes
    k: Lanes
    normal_dot_eye: Lanes
    eye_masking: Lanes


@inline
def locate(
    camera_to_world: Affine, focal_px: float, x: Lanes, y: Lanes, depth: Lanes
) -> tuple[Vector, Vector]:
    """Returns the world point that a pixel shows, and the unit vector from there to the eye."""
    backwards = combine(camera_to_world, (-1.0, x * (1.0 / focal_px), y * (1.0 / focal_px)))
    position = subtract(camera_to_world[3], scale(backwards, depth))
    return position, scale(backwards, inverse_length(backwards))


@inline
def radiance(
    surface: Surface, position: Vector, to_eye: Vector, lights: Records, ambient: Vector
) -> Vector:
    """Returns the linear colour that the eye sees. `to_eye` has unit length."""
    gain, glow = response(surface, position, to_eye, lights, ambient)
    return add(multiply(surface.albedo, gain), glow)


@inline
def response(
    surface: Surface, position: Vector, to_eye: Vector, lights: Records, ambient: Vector
) -> tuple[Vector, Vector]:
    """Returns the gain and the glow, where the radiance is the albedo times gain, plus glow."""
    normal = scale(surface.normal, inverse_length(surface.normal))
    facets = _microfacets(surface.roughness, dot(normal, to_eye))
    # The material's colours are the same for every light too, so they multiply these sums.
    zero = surface.alpha - surface.alpha
    diffuse = glossy = grazing = (zero, zero, zero)
    for index in range(len(lights)):
        light = lights[index]
        lit, cosine, eye_dot_light, irradiance = _incidence(light, position, normal, to_eye)
        if not lit:
            continue
        color, half_squared = vector(light.color), maximum(2.0 + 2.0 * eye_dot_light, 1e-6)
        reflected = irradiance * _ggx(facets, cosine, half_squared)
        diffuse = add(diffuse, scale(color, irradiance))
        glossy = add(glossy, scale(color, reflected))
        if bits(half_squared < _GRAZING_BELOW):
            grazing = add(grazing, scale(color, reflected * _schlick(half_squared)))
    head_on, dielectric = subtract(glossy, grazing), 1.0 - surface.metallic
    gain = add(scale(diffuse, dielectric * _PER_PI), scale(head_on, surface.metallic))
    glow = add(scale(head_on, surface.reflectance * dielectric), grazing)
    return add(gain, ambient), add(glow, surface.emission)


@inline
def _incidence(
    light: Record, position: Vector, normal: Vector, to_eye: Vector
) -> tuple[bool, Lanes, Lanes, Lanes]:
    """Returns whether any pixel is lit, the cosines with normal and eye, and the irradiance."""
    source = vector(light.position)
    if light.directional:
        cosine = dot(normal, source)
        return bits(cosine > 0.0) != 0, cosine, dot(to_eye, source), maximum(cosine, 0.0)
    offset = subtract(source, position)
    facing, closeness = dot(normal, offset), inverse_length(offset)
    cosine = facing * closeness
    irradiance = maximum(cosine, 0.0) * (closeness * closeness)
    return bits(facing > 0.0) != 0, cosine, dot(to_eye, offset) * closeness, irradiance


@inline
def _microfacets(roughness: Lanes, normal_dot_eye: Lanes) -> Microfacets:
    alpha = roughness * roughness
    k = (roughness + 1.0) * (roughness + 1.0) * 0.125
    masking = maximum(normal_dot_eye, 0.0) * (1.0 - k) + k
    return Microfacets(alpha * alpha, k, normal_dot_eye, masking * _FOUR_PI)


@inline
def _ggx(facets: Microfacets, normal_dot_light: Lanes, half_squared: Lanes) -> Lanes:
    """Returns the specular lobe. The half vector's squared length is enough to give its cosines."""
    height = maximum(normal_dot_light + facets.normal_dot_eye, 0.0)
    # GGX's 1 - (N.H)^2 (1 - alpha^2), times half_squared: the lobe needs only one division.
    spread = half_squared - height * height * (1.0 - facets.alpha_squared)
    masking = facets.eye_masking * (normal_dot_light * (1.0 - facets.k) + facets.k)
    quartic = half_squared * half_squared
    return facets.alpha_squared * quartic / maximum(spread * spread * masking, 1e-6 * quartic)


@inline
def _schlick(half_squared: Lanes) -> Lanes:
    """Returns Schlick's weight of grazing reflection."""
    tilt = 1.0 - 0.5 * sqrt(half_squared)
    return tilt * (tilt * tilt) * (tilt * tilt)
