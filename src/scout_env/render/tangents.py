"""Computes tangents and bitangents, the axes in which a normal texture's vectors are given."""

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.scenes.mesh import Mesh


def tangents_of(mesh: Mesh) -> Floats:
    """Returns each vertex's tangent and bitangent, as float32 (vertices, 2, 3).

    They are the mesh's own if it has any, and are otherwise derived from its uvs.
    """
    if mesh.tangents is not None:
        return np.ascontiguousarray(mesh.tangents, np.float32)
    return _from_uvs(mesh.vertices, mesh.normals, mesh.uvs, mesh.triangles)


@np.errstate(all="ignore")
def _from_uvs(vertices: Floats, normals: Floats, uvs: Floats, triangles: Ints) -> Floats:
    """The tangent points where u grows. The bitangent is at right angles to it and to the normal.

    Of its two directions, the bitangent takes the one towards the image's top. Where the uvs are
    degenerate both are zero, so that shading uses the mesh's own normal.
    """
    a, b, c = triangles.T
    ab, ac = vertices[b] - vertices[a], vertices[c] - vertices[a]
    (ab_u, ab_v), (ac_u, ac_v) = (uvs[b] - uvs[a]).T[..., None], (uvs[c] - uvs[a]).T[..., None]
    orientation = np.sign(ab_u * ac_v - ab_v * ac_u)
    rightwards = _sum_at_corners(orientation * (ab * ac_v - ac * ab_v), triangles, len(vertices))
    upwards = _sum_at_corners(orientation * (ab * ac_u - ac * ab_u), triangles, len(vertices))

    tangents = _unit(rightwards - normals * np.vecdot(normals, rightwards)[:, None])
    bitangents = np.cross(normals, tangents)
    bitangents[np.vecdot(bitangents, upwards) < 0] *= -1
    return np.stack([tangents, bitangents], axis=1).astype(np.float32, order="C")


def _sum_at_corners(directions: Floats, triangles: Ints, vertex_count: int) -> Floats:
    per_corner = np.repeat(_unit(directions), 3, axis=0)
    return np.column_stack([np.bincount(triangles.flat, x, vertex_count) for x in per_corner.T])


def _unit(vectors: Floats) -> Floats:
    units: Floats = np.nan_to_num(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    return units
