"""From arrays of points to parts: what all the solids are built on."""

from functools import cache

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.scenes.homes.kit.part import Part, Patch
from scout_env.scenes.homes.kit.swatch import Swatch


def patch(
    vertices: Floats, normals: Floats, uvs_m: Floats, triangles: Ints, swatch: Swatch
) -> Part:
    """Any triangles, over arrays (vertices, n), or (faces, vertices, n) for several faces.

    `uvs_m` run right and up, in metres. A print is fitted to their range on each face.
    """
    uvs = uvs_m * [1, -1]
    if swatch.repeat_m is None:
        uvs = uvs - uvs.min(axis=-2, keepdims=True)
        # Textures repeat, so the very edge of a print would blend with its far side.
        uvs = 0.004 + 0.992 * uvs / np.maximum(uvs.max(axis=-2, keepdims=True), 1e-9)
    else:
        uvs = uvs / swatch.repeat_m
    flat = vertices.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2)
    return Part((Patch(*flat, triangles, swatch),))


def grid(
    points: Floats, swatch: Swatch, normals: Floats | None = None, uvs_m: Floats | None = None
) -> Part:
    """Quads over `points` (rows, columns, 3). From the front, columns run right and rows up."""
    if normals is None:
        normals = _grid_normals(points)
    if uvs_m is None:
        u, v = distances_along(points[len(points) // 2]), distances_along(points.mean(axis=1))
        uvs_m = pairs(u, v)
    return patch(points, normals, uvs_m.reshape(-1, 2), grid_triangles(*points.shape[:2]), swatch)


def faceted(part: Part) -> Part:
    """`part` with every triangle shaded flat."""
    patches = []
    for vertices, _, uvs, triangles, swatch in part.patches:
        order = triangles.ravel()
        normals = _face_normals(vertices, triangles).repeat(3, axis=0)
        apart = np.arange(len(order)).reshape(-1, 3)
        patches.append(Patch(vertices[order], normals, uvs[order], apart, swatch))
    return Part(tuple(patches), part.supports)


def pairs(u: Floats, v: Floats) -> Floats:
    """Every (u, v), as (len(v), len(u), 2)."""
    both = np.empty((len(v), len(u), 2))
    both[..., 0], both[..., 1] = u, v[:, None]
    return both


def distances_along(path: Floats) -> Floats:
    """How far each point of `path` is from the first, along it."""
    return np.concatenate([[0], np.linalg.norm(path[1:] - path[:-1], axis=1).cumsum()])


@cache
def grid_triangles(rows: int, columns: int, faces: int = 1) -> Ints:
    """The triangles of `faces` grids, whose vertices follow one another."""
    numbers = np.arange(faces * rows * columns).reshape(faces, rows, columns)
    first = numbers[:, :-1, :-1].reshape(-1, 1)
    triangles: Ints = first + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return triangles.reshape(-1, 3)


def _face_normals(vertices: Floats, triangles: Ints) -> Floats:
    a, b, c = vertices[triangles.T]
    return np.cross(b - a, c - a)


def _grid_normals(points: Floats) -> Floats:
    triangles = grid_triangles(*points.shape[:2])
    vertices = points.reshape(-1, 3)
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, _face_normals(vertices, triangles)[:, None])
    return normals
