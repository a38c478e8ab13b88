"""A scene seen from above, as lines and outlines that any picture can draw."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from scout_env.arrays import Floats
from scout_env.scenes.scene import Scene, SceneObject

_MOST_POINTS = 30_000
"""A mesh with more vertices is subsampled, which does not visibly change its outline."""


class FloorPlan(NamedTuple):
    """A scene's walls and targets as seen from above, in the world's x and y, in metres."""

    walls: Floats
    """The segments, (n, 2, 2), where the stage crosses the camera's starting height."""
    outlines: list[Floats]
    """Each target's convex outline, (points, 2), in inventory order."""


def floor_plan(scene: Scene) -> FloorPlan:
    """Computes a scene's floor plan.

    Args:
        scene: Any scene. Its stage is cut level at the camera's starting height.

    Returns:
        The walls as segments, which may be none, and a convex outline for each target.
    """
    z, triangles = scene.start.position[2], [np.zeros((0, 3, 3))]
    for mesh in scene.stage:
        a, b, c = (mesh.vertices[:, 2] > z)[mesh.triangles.T]
        triangles.append(mesh.vertices[mesh.triangles[(a != b) | (a != c)]])
    walls = _section(np.concatenate(triangles), z)
    return FloorPlan(walls, [_outline(obj) for obj in scene.objects])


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
