"""Fixes the normals that a file gets wrong or leaves out."""

import numpy as np

from scout_env.arrays import Floats, Ints


def unit_normals(given: Floats, vertices: Floats, triangles: Ints) -> Floats:
    """Scales normals to unit length. One that is zero or NaN becomes that of a triangle on it.

    Args:
        given: A normal for each vertex, (vertices, 3).
        vertices: The positions, (vertices, 3).
        triangles: Vertex indices, (triangles, 3), anticlockwise from the front.

    Returns:
        The normals in float32, (vertices, 3).
    """
    normals = given.astype(np.float64)
    lengths = _lengths(normals)
    unusable = ~np.isfinite(lengths) | (lengths == 0)
    if unusable.any():
        a, b, c = vertices[triangles.T].astype(np.float64)
        faces = np.cross(b - a, c - a)
        has_area = faces.any(axis=1)
        flat = np.full_like(normals, (0, 0, 1))
        flat[triangles[has_area]] = faces[has_area, None]
        normals[unusable] = flat[unusable]
        lengths = _lengths(normals)
    return (normals / lengths[:, None]).astype(np.float32)


def _lengths(vectors: Floats) -> Floats:
    """This is several times as quick as `np.linalg.norm` on rows of three."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths
