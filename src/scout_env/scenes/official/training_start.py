"""Draws a start like the benchmark's for a house of `official-train`."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import DEFAULT_START, Scene, SceneObject
from scout_env.scenes.user.importing.start import is_inside_building, pick_start
from scout_env.task.camera import CameraStart

_HEIGHT_M = DEFAULT_START.position[2]
_YAW_STEP_DEG = 45
_NEIGHBOURS, _IN_FOCUS = 12, 4
_ATTEMPTS = 10
_JITTER_M, _CLEARANCE_M = 0.05, 0.15
_LEAST_ROOM_SIDE_M = 1.5
_CANOPY_HEIGHT_M, _CANOPY_WIDTH_M = _HEIGHT_M + 0.25, 2.0


def draw_start(scene: Scene, rng: np.random.Generator) -> CameraStart:
    """Draws a start among a house's objects, with the benchmark's height, pitch and steps of yaw.

    Args:
        scene: A house with all its objects, and its floor at z = 0.
        rng: The source of every random choice.

    Raises:
        InputError: No place was found that is clear of the walls and the objects.
    """
    boxes = np.array([obj.box for obj in scene.objects])
    stage = [SceneObject("stage", "stage", scene.stage)]
    obstacles = [*stage, *_canopy_around(boxes)]
    # Under a ceiling lamp, `pick_start` could take the ceiling for the floor.
    low = [obj for obj in scene.objects if obj.box[0, 2] < _HEIGHT_M] or list(scene.objects)
    for _ in range(_ATTEMPTS):
        # `pick_start` keeps clear of every object that it gets, and goes where it sees the most.
        # Repeating a few neighbours makes them outweigh the rest of the house.
        picked = pick_start([*scene.objects, *_draw_neighbours(low, rng) * len(boxes)], obstacles)
        # It chooses from a grid, so without the jitter many seeds would share a start.
        x, y = (picked.position[:2] + rng.uniform(-_JITTER_M, _JITTER_M, 2)).round(3).tolist()
        position = x, y, _HEIGHT_M
        is_near = (boxes[:, 0] - _CLEARANCE_M < position) & (position < boxes[:, 1] + _CLEARANCE_M)
        if not is_near.all(axis=1).any() and not is_inside_building(position, stage, scene.objects):
            yaw_deg = round(picked.yaw_deg / _YAW_STEP_DEG) * _YAW_STEP_DEG % 360
            return CameraStart(position, yaw_deg, DEFAULT_START.pitch_deg)
    raise InputError(f"{scene.name} cannot be played: no clear start was found in it.")


def _draw_neighbours(objects: list[SceneObject], rng: np.random.Generator) -> list[SceneObject]:
    """Draws a few of the objects that are nearest to a random one."""
    places = np.array([obj.box.mean(axis=0)[:2] for obj in objects])
    distances_m = np.linalg.norm(places - rng.choice(places), axis=1)
    nearest = distances_m.argsort(kind="stable")[:_NEIGHBOURS]
    return [objects[index] for index in rng.choice(nearest, _IN_FOCUS)]


def _canopy_around(boxes: Floats) -> list[SceneObject]:
    """Returns an obstacle at head height all around the objects, if they span a room.

    Without it, `pick_start` would prefer the open ground outside a small room to the room.
    """
    (west, south), (east, north) = boxes[:, 0, :2].min(axis=0), boxes[:, 1, :2].max(axis=0)
    if min(east - west, north - south) < _LEAST_ROOM_SIDE_M:
        return []
    inner = np.array([[west, south], [east, south], [east, north], [west, north]])
    outer = inner + _CANOPY_WIDTH_M * np.sign(inner - inner.mean(axis=0))
    vertices = np.column_stack([np.vstack([inner, outer]), np.full(8, _CANOPY_HEIGHT_M)])
    sides = [(corner, (corner + 1) % 4) for corner in range(4)]
    triangles = [each for a, b in sides for each in ((a, a + 4, b + 4), (a, b + 4, b))]
    return [SceneObject("canopy", "canopy", (Mesh(vertices, triangles=np.array(triangles)),))]
