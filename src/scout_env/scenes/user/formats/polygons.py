"""Turns a file's polygons, convex or not, into meshes of triangles."""

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import TooLargeError
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.scene import MAX_TRIANGLES
from scout_env.scenes.user.formats.normals import unit_normals


def require_few_triangles(count: int) -> None:
    """Raises `TooLargeError` if `count` triangles are more than a scene may have."""
    if count > MAX_TRIANGLES:
        raise TooLargeError(f"it has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}")


def loose_mesh(vertices: Floats, normals: Floats, uvs: Floats, material: Material) -> Mesh:
    """Builds a mesh in which every three vertices are a triangle. Zero normals become flat."""
    triangles = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
    return Mesh(vertices, unit_normals(normals, vertices, triangles), uvs, triangles, material)


def triangulate(positions: Floats, indices: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Covers polygons with triangles. Those with fewer than three corners are left out.

    Args:
        positions: The vertices, (vertices, 3).
        indices: The vertex of each corner, for one polygon after another.
        lengths: Each polygon's number of corners. At least one has three or more.

    Returns:
        Each triangle's corners as places in `indices`, (triangles, 3), and each triangle's polygon.
    """
    if (lengths == 3).all():
        corners = np.arange(len(indices), dtype=np.int32).reshape(-1, 3)
        return corners, np.arange(len(corners), dtype=np.int32)
    starts, triangles, polygons = np.cumsum(lengths) - lengths, [], []
    for sides in np.flatnonzero(np.bincount(lengths[lengths > 2])).tolist():
        rows = np.flatnonzero(lengths == sides)
        chosen = _cover(positions[indices[starts[rows, None] + np.arange(sides)]])
        triangles.append((starts[rows, None, None] + chosen).reshape(-1, 3))
        polygons.append(rows.repeat(sides - 2))
    return np.concatenate(triangles), np.concatenate(polygons)


def _cover(polygons: Floats) -> Ints:
    """Triangulates `polygons`, (n, sides, 3), as corner numbers, (n, sides - 2, 3)."""
    count, sides, _ = polygons.shape
    fan = [(0, corner, corner + 1) for corner in range(1, sides - 1)]
    triangles = np.tile(fan, (count, 1, 1))
    if sides > 3:
        spokes = polygons - polygons[:, :1]
        areas = np.cross(spokes[:, 1:-1], spokes[:, 2:])
        normals = areas.sum(axis=1)
        # A fan leaves the outline only if one of its triangles faces backwards.
        for index in np.flatnonzero((np.vecdot(areas, normals[:, None]) < 0).any(axis=1)):
            triangles[index] = _clip_ears(spokes[index], normals[index])
    return triangles


def _clip_ears(points: Floats, normal: Floats) -> list[list[int]]:
    """Triangulates one polygon by cutting off convex corners that contain no other corner."""
    ring, triangles = list(range(len(points))), []
    passed_over = 0
    while len(ring) > 3:
        # An outline that crosses itself may have no such corner.
        if passed_over >= len(ring) or _is_ear(points[ring[:3]], points[ring[3:]], normal):
            triangles.append(ring[:3])
            del ring[1]
            passed_over = 0
        else:
            passed_over += 1
        ring.append(ring.pop(0))
    return [*triangles, ring]


def _is_ear(corners: Floats, others: Floats, normal: Floats) -> bool:
    inwards = np.cross(normal, np.roll(corners, -1, axis=0) - corners)
    if inwards[0] @ (corners[2] - corners[0]) <= 0:
        return False
    offsets = others[:, None] - corners
    inside = (np.vecdot(offsets, inwards) >= 0).all(axis=1)
    # An outline that runs out to a hole and back has two corners in one place.
    apart = (np.vecdot(offsets, offsets) > 0).all(axis=1)
    return not (inside & apart).any()
