"""A scene seen from above, as lines and outlines that any picture can draw."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from scout_env.arrays import Floats
from scout_env.scenes.scene import Scene, SceneObject

_MOST_POINTS = 30_000
"""A mesh with more vertices is subsampled, which does not visibly change its outline."""
_WIDEST_GAP_M = 5.0


class FloorPlan(NamedTuple):
    """A scene's walls and targets as seen from above, in the world's x and y, in metres."""

    walls: Floats
    """The segments, (n, 2, 2), where the stage crosses the camera's starting height."""
    outlines: list[Floats]
    """Each target's convex outline, (points, 2), in inventory order."""


def floor_plan(scene: Scene) -> FloorPlan:
    """Computes a scene's floor plan.

    Args:
        scene: Any scene. Its stage is cut level at the camera's starting height, and a far
            backdrop is left out.

    Returns:
        The walls as segments, which may be none, and a convex outline for each target.
    """
    z, triangles = scene.start.position[2], [np.zeros((0, 3, 3))]
    for mesh in scene.stage:
        a, b, c = (mesh.vertices[:, 2] > z)[mesh.triangles.T]
        triangles.append(mesh.vertices[mesh.triangles[(a != b) | (a != c)]])
    walls = _section(np.concatenate(triangles), z)
    outlines = [_outline(obj) for obj in scene.objects]
    used = np.concatenate([*outlines, [scene.start.position[:2]]])
    return FloorPlan(_without_backdrop(walls, used.min(axis=0), used.max(axis=0)), outlines)


def _without_backdrop(walls: Floats, low: Floats, high: Floats) -> Floats:
    """Keeps the walls around the box from `low` to `high`, up to the first wide empty gap."""
    if not len(walls):
        return walls
    lows, highs = walls.min(axis=1), walls.max(axis=1)
    nearest_m = np.linalg.norm(np.maximum(lows - high, low - highs).clip(0), axis=1)
    farthest_m = np.linalg.norm(np.maximum(highs - high, low - lows).clip(0), axis=1)
    order = nearest_m.argsort()
    reached_m = np.maximum.accumulate(farthest_m[order])[:-1]
    is_gap = nearest_m[order][1:] - reached_m > np.maximum(_WIDEST_GAP_M, (high - low).max())
    return walls[nearest_m <= reached_m[is_gap.argmax()]] if is_gap.any() else walls


def _section(triangles: Floats, z: float) -> Floats:
    """Cuts `triangles` (n, 3, 3) that cross the height `z`, and returns segments (n, 2, 2)."""
    above = triangles[..., 2] > z
    # A triangle that passes through the plane does so on exactly two of its edges.
    crossing = above != np.roll(above, -1, axis=1)
    starts, ends = triangles[crossing], np.roll(triangles, -1, axis=1)[crossing]
    share = (z - starts[:, 2:]) / (ends[:, 2:] - starts[:, 2:])
    points: Floats = starts + share * (ends - starts)
    return points[:, :2].reshape(-1, 2, 2)


def _outline(obj: SceneObject) -> Floats:
    vertices = np.concatenate([mesh.vertices for mesh in obj.meshes])
    vertices = vertices[:: 1 + len(vertices) // _MOST_POINTS * 3]
    points: Floats = vertices @ obj.model_to_world[:2, :3].T + obj.model_to_world[:2, 3]
    # Joggling gives a hull also to an upright sheet, which is a line from above.
    return points[ConvexHull(points, qhull_options="QJ").vertices]
