"""Triangles that cover a polygon, convex or not."""

import numpy as np

from scout_env.arrays import Floats, Ints


def triangulate(polygons: Floats) -> Ints:
    """(polygons, sides - 2, 3) corner numbers, for `polygons` (polygons, sides, 3)."""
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
    """Takes off, one at a time, corners that point outwards and cover no other corner."""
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
