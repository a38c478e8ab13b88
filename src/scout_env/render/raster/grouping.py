"""Lays a mesh's triangles out for culling: in groups of sixteen, each with a bounding sphere."""

import math

from scout_env.arrays import Floats, Ints
from scout_env.render.raster.jit import inline, kernel
from scout_env.render.raster.lanes import LANES

_ROUNDING_M = 1e-4
_ROUNDING = 1e-5


@kernel
def fill_groups(
    vertices: Floats, triangles: Ints, corners: Floats, group_spheres: Floats, sphere: Floats
) -> None:
    """Fills the corners and spheres that `layout.PLACEMENT` describes.

    `corners` and `group_spheres` must come filled with NaN, so that unused lanes are never drawn.
    """
    for triangle in range(len(triangles)):
        for corner in range(3):
            for axis in range(3):
                value = vertices[triangles[triangle, corner], axis]
                corners[triangle // LANES, corner, axis, triangle % LANES] = value
    for group in range(len(corners)):
        _enclose(corners[group : group + 1], group_spheres[group // LANES, :, group % LANES])
    _enclose(corners, sphere)


@inline
def _enclose(corners: Floats, sphere: Floats) -> None:
    """Writes the centre and radius of the sphere around the finite corners' bounding box."""
    squared_radius = 0.0
    for axis in range(3):
        low, high = math.inf, -math.inf
        for group in range(len(corners)):
            for corner in range(3):
                for n in range(LANES):
                    value = corners[group, corner, axis, n]
                    if math.isfinite(value):
                        low, high = min(low, value), max(high, value)
        sphere[axis] = (low + high) / 2
        squared_radius += (high - low) * (high - low) / 4
    sphere[3] = math.sqrt(squared_radius) * (1 + _ROUNDING) + _ROUNDING_M
