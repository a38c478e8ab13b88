"""Measures meshes from their triangles alone."""

import numpy as np
from scipy import ndimage


def corners_of(meshes):
    """(triangles, 3, 3)."""
    return np.concatenate([mesh.vertices[mesh.triangles] for mesh in meshes]).astype(float)


def face_normals(corners):
    """Each twice as long as its triangle's area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def volume(meshes):
    corners = corners_of(meshes)
    return (corners[:, 0] * face_normals(corners)).sum() / 6


def heights_over(corners, points):
    """(points, triangles): where an upward-facing triangle is over each (x, y), else -inf."""
    corners = corners[face_normals(corners)[:, 2] > 1e-12]
    flat = np.concatenate([corners[..., :2], np.ones((len(corners), 3, 1))], axis=2)
    # Each corner's weight is the area that the point spans with the other two.
    edges = np.cross(flat[:, [1, 2, 0]], flat[:, [2, 0, 1]])
    spans = np.column_stack([points, np.ones(len(points))]) @ edges.transpose(1, 2, 0)
    weights = spans / face_normals(corners)[:, 2]
    heights = (weights * corners[..., 2].T[:, None]).sum(axis=0)
    return np.where((weights > -1e-9).all(axis=0), heights, -np.inf)


def share_seen_from_behind(meshes, view):
    """Of lines of sight down the z axis of `view` (3, 3), how many first meet a back face."""
    corners = corners_of(meshes) @ view
    centres = corners.mean(axis=1)[:, :2]
    areas = np.abs(face_normals(corners)[:, 2])
    points = np.random.default_rng(0).choice(centres, 40, p=areas / areas.sum())
    front, back = (
        heights_over(side, points).max(axis=1, initial=-np.inf)
        for side in (corners, corners[:, ::-1])
    )
    return np.mean(back > front + 1e-4)


def reachable_floor(corners, start, radius_m, cell_m=0.04):
    """(cells, 2): where a ball can get to from `start` at its height, among upright triangles."""
    heights = corners[..., 2] - start[2]
    rows, sides = np.nonzero((heights > 0) != np.roll(heights > 0, -1, axis=1))
    here, there = (rows, sides), (rows, (sides + 1) % 3)
    share = (heights[here] / (heights[here] - heights[there]))[:, None]
    cuts = (corners[here] + share * (corners[there] - corners[here]))[:, :2].reshape(-1, 2, 2)
    low, high = cuts.min(axis=(0, 1)) - 0.5, cuts.max(axis=(0, 1)) + 0.5
    on_walls = cuts[:, 0] + np.linspace(0, 1, 300)[:, None, None] * (cuts[:, 1] - cuts[:, 0])
    free = np.ones(np.ceil((high - low) / cell_m).astype(int), bool)
    free[tuple(np.rint((on_walls - low) / cell_m).astype(int).reshape(-1, 2).T)] = False
    parts, _ = ndimage.label(ndimage.distance_transform_edt(free) * cell_m > radius_m)
    own = parts[tuple(np.rint((start[:2] - low) / cell_m).astype(int))]
    return low + cell_m * np.argwhere((parts == own) & (parts > 0))
