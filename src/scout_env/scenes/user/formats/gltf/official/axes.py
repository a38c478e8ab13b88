"""The normals and tangents that SAPIEN makes for a mesh that has none.

A vertex takes them from the last triangle that uses it, and not from all of those round it.
"""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.scenes.mesh import unit

_SAME_NORMAL, _NEAR_TANGENT = 0.9999, np.cos(np.pi / 4)
"""The smallest cosines between two vertices' axes at which they are averaged."""


class Axes(NamedTuple):
    """The normal, tangent and bitangent of each vertex, each (vertices, 3)."""

    normals: Floats
    tangents: Floats
    bitangents: Floats

    def missing(self) -> Bools:
        """Returns which vertices have an axis that is zero or NaN, (vertices,).

        SAPIEN's shader divides by all three lengths, even with no normal texture.
        """
        usable: Bools = np.min([_dot(axis, axis) for axis in self], axis=0) > 0  # False for NaN.
        return ~usable


def face_normals(vertices: Floats, triangles: Ints) -> Floats:
    """Returns the unit normal of each vertex's last triangle, (vertices, 3)."""
    return unit(np.cross(*_sides(vertices, _last_triangles(triangles, len(vertices)))))


def derived_axes(
    vertices: Floats, normals: Floats, uvs: Floats, triangles: Ints, smooth: bool
) -> Axes:
    """Derives tangents from the uvs. The bitangent points down the image, unlike glTF's.

    With `smooth`, vertices at one position that have similar axes share their mean.
    """
    last = _last_triangles(triangles, len(vertices))
    ab, ac = _sides(vertices, last)
    (ab_u, ab_v), (ac_u, ac_v) = (side.T[..., None] for side in _sides(uvs, last))
    area = ab_u * ac_v - ab_v * ac_u
    orientation = np.sign(area)
    rightwards = np.where(area == 0, ac, orientation * (ab * ac_v - ac * ab_v))
    downwards = np.where(area == 0, ab, orientation * (ac * ab_u - ab * ac_u))
    tangents, bitangents = (
        unit(axis - normals * _dot(normals, axis)[:, None]) for axis in (rightwards, downwards)
    )
    axes = Axes(normals, tangents, bitangents)
    if smooth:
        _share(axes, vertices)
    return axes


def _share(axes: Axes, vertices: Floats) -> None:
    """Averages similar axes in place. At each position, vertices are grouped greedily in order."""
    waiting = np.lexsort(vertices.T)
    places = np.cumsum(np.diff(vertices[waiting], axis=0, prepend=np.nan).any(axis=1))
    shared = np.bincount(places)[places] > 1
    waiting, places = waiting[shared], places[shared]
    while len(waiting):
        leads = np.diff(places, prepend=-1) > 0
        groups = np.cumsum(leads) - 1
        normal, tangent, bitangent = (
            _dot(axis[waiting], axis[waiting[leads][groups]]) for axis in axes
        )
        joins = leads | (normal >= _SAME_NORMAL) & (np.minimum(tangent, bitangent) >= _NEAR_TANGENT)
        members, groups = waiting[joins], groups[joins]
        for axis in axes[1:]:
            sums = np.column_stack([np.bincount(groups, part) for part in axis[members].T])
            axis[members] = unit(sums + axis[waiting[leads]])[groups]  # The first counts twice.
        waiting, places = waiting[~joins], places[~joins]


def _last_triangles(triangles: Ints, vertex_count: int) -> Ints:
    """Returns the corners of the last triangle that uses each vertex, (vertices, 3)."""
    last = np.zeros(vertex_count, np.intp)
    np.maximum.at(last, triangles.ravel(), np.arange(triangles.size) // 3)
    return triangles[last]


def _sides(values: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    a, b, c = values.take(triangles.T, axis=0)
    return b - a, c - a


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", a, b)
    return products
