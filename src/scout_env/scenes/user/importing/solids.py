"""Tells whether a point lies inside a wall or a piece of furniture, by casting rays from it."""

from collections.abc import Iterator, Sequence

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.scenes.mesh import unit
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.targets import is_visible

_LINES = unit(np.random.default_rng(0).normal(size=(100, 3)))
_TRIANGLES_AT_ONCE, _MOST_SIGHT_LINES = 10_000, 100
_ENCLOSED_SHARE = 0.9
_BACK_FACE_SHARE = 0.6
"""A scanned wardrobe has no back and no bottom, so some rays leave it."""
_CRAMPED_M = 1.5
"""In a wall, three quarters of all lines are shorter than this. In a narrow hall they are not."""


def is_inside_object(point: Sequence[float], obj: SceneObject) -> bool:
    """Whether the object encloses the point, be it solid or hollow."""
    if not ((obj.box[0] <= point) & (point <= obj.box[1])).all():
        return False
    distances_m, is_back = _first_hits(point, [obj], _LINES)
    return bool(
        np.isfinite(distances_m).mean() > _ENCLOSED_SHARE or is_back.mean() > _BACK_FACE_SHARE
    )


def is_inside_building(
    point: Sequence[float], stage: Sequence[SceneObject], targets: Sequence[SceneObject]
) -> bool:
    """Whether the point is in a wall, a slab or another solid of the stage, and not in a room."""
    distances_m, is_back = _first_hits(point, stage, _LINES)
    if (distances_m.sum(axis=0) < _CRAMPED_M).mean() > 0.75:
        return True
    if is_back.mean() <= _BACK_FACE_SHARE:
        return False
    # A room may be modelled as a box that faces outwards. Then there are targets in sight.
    ways = np.array([obj.box.mean(axis=0) for obj in targets]) - point
    ways = ways[np.linalg.norm(ways, axis=1).argsort()[:_MOST_SIGHT_LINES]]
    forwards_m = _first_hits(point, stage, unit(ways))[0][0]
    return bool((forwards_m < np.linalg.norm(ways, axis=1)).all())


def _first_hits(
    point: Sequence[float], things: Sequence[SceneObject], lines: Floats
) -> tuple[Floats, Bools]:
    """The distance to the first surface along each line, and whether that is a back face.

    Both are (2, lines): forwards, then backwards. The distance is infinite where nothing is hit.
    """
    nearest_m, is_back = np.full((2, len(lines)), np.inf), np.zeros((2, len(lines)), bool)
    for corners in _triangles_around(point, things):
        # A line crosses a triangle if it passes all three edges on the same side.
        edge_normals = np.cross(corners, np.roll(corners, -1, axis=1)).swapaxes(0, 1)
        sides = edge_normals @ lines.T
        crosses = (sides >= 0).all(axis=0) != (sides <= 0).all(axis=0)
        for triangle, line in np.argwhere(crosses):
            volume = corners[triangle, 2] @ edge_normals[0, triangle]
            along_m = volume / sides[:, triangle, line].sum()
            ray = int(along_m < 0), line
            if abs(along_m) < nearest_m[ray]:
                nearest_m[ray], is_back[ray] = abs(along_m), volume > 0
    return nearest_m, is_back


def _triangles_around(point: Sequence[float], things: Sequence[SceneObject]) -> Iterator[Floats]:
    """Batches of the visible triangles, (triangles, 3, 3), with `point` as their origin."""
    for thing in things:
        turn, shift = thing.model_to_world[:3, :3], thing.model_to_world[:3, 3] - point
        for mesh in filter(is_visible, thing.meshes):
            for first in range(0, len(mesh.triangles), _TRIANGLES_AT_ONCE):
                batch = mesh.triangles[first : first + _TRIANGLES_AT_ONCE]
                yield mesh.vertices[batch] @ turn.T + shift
