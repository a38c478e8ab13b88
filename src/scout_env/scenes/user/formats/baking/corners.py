"""A mesh as loose triangles, which can be cut or chosen without any care for their neighbours."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.mesh import Material, Mesh

POSITION, NORMAL, UV = slice(0, 3), slice(3, 6), slice(6, 8)


def corners_of(mesh: Mesh) -> Floats:
    """(triangles, 3, 8): each corner's position, normal and uv."""
    return np.hstack([mesh.vertices, mesh.normals, mesh.uvs])[mesh.triangles]


def mesh_of(corners: Floats, material: Material) -> Mesh:
    rows = corners.reshape(-1, corners.shape[-1]).astype(np.float32, copy=False)
    normals = rows[:, NORMAL]
    normals = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    triangles = np.arange(len(rows), dtype=np.int32).reshape(-1, 3)
    return Mesh(rows[:, POSITION].copy(), normals, rows[:, UV].copy(), triangles, material)


def unshared(mesh: Mesh) -> Mesh:
    """With vertices of its own for each triangle, in order."""
    corners = mesh.triangles.ravel()

    def for_corners(values: Floats) -> Floats:
        if not values.any():  # Zeros take no memory until they are written to.
            return np.zeros((len(corners), values.shape[1]), np.float32)
        return values.astype(np.float32, copy=False).take(corners, axis=0)

    vertices, normals, uvs = map(for_corners, (mesh.vertices, mesh.normals, mesh.uvs))
    triangles = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    return Mesh(vertices, normals, uvs, triangles, mesh.material)


def cut(corners: Floats, column: int, level: float) -> Floats:
    """The same surface, in triangles of which none crosses `level` in that column."""
    heights = corners[..., column] - level
    crosses = (heights.min(axis=1) < 0) & (heights.max(axis=1) > 0)
    crossing, above = corners[crosses].astype(np.float64), heights[crosses] > 0
    # One corner is alone on its side. Starting from it keeps the winding.
    alone = np.where(above.sum(axis=1) == 1, above.argmax(axis=1), above.argmin(axis=1))
    tip, left, right = (crossing[np.arange(len(alone)), (alone + step) % 3] for step in range(3))

    def on_edge(end: Floats) -> Floats:
        share = (level - tip[:, column]) / (end[:, column] - tip[:, column])
        point: Floats = tip + share.clip(0, 1)[:, None] * (end - tip)
        return point

    near, far = on_edge(left), on_edge(right)
    pieces = [(tip, near, far), (near, left, right), (near, right, far)]
    return np.concatenate([corners[~crosses], *(np.stack(piece, axis=1) for piece in pieces)])
