"""Draws a random start near the targets that a solid camera can reach from the scene's own."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.envs.obstacles.stages import free_shares_in
from scout_env.scenes.scene import Scene

_STEPS, _STEPS_TO_FORGET = 200, 150
_BEYOND_TARGETS_M = 1.5
_ELBOW_ROOM_M = 0.3


def draw_start(scene: Scene, rng: np.random.Generator) -> tuple[float, float, float]:
    """Draws a start for `scene`. One that has no room anywhere keeps its own position.

    Returns:
        The world x and y in metres, and the yaw in degrees.
    """
    latest_first = _walk(scene, rng)[:_STEPS_TO_FORGET:-1]
    roomy = (place for place in latest_first if _has_room(scene, place))
    x, y, _ = map(float, next(roomy, scene.start.position))
    return x, y, rng.uniform(0, 360)


def _walk(scene: Scene, rng: np.random.Generator) -> Floats:
    """Samples places by hit-and-run: each step goes to a random point of a random level chord."""
    here = np.array(scene.start.position, float)
    west, south, east, north = _area(scene)
    angles, choices = rng.uniform(0, np.pi, _STEPS), rng.random(_STEPS)
    ahead = _level(angles)
    chords = np.stack([ahead, -ahead], axis=1) * np.hypot(east - west, north - south)

    places = np.empty((_STEPS, 3))
    for step, chord in enumerate(chords):
        forth, back = free_shares_in(scene, here, chord)
        there = here + chord[0] * (choices[step] * (forth + back) - back)
        if west <= there[0] <= east and south <= there[1] <= north:
            here = there
        places[step] = here
    return places


def _area(scene: Scene) -> list[float]:
    """Returns the walk's west, south, east and north limits, since a stage may have no walls."""
    spots, (low, high) = np.vstack([scene.truth.centres, scene.start.position]), scene.camera_bounds
    least = np.maximum(spots.min(axis=0) - _BEYOND_TARGETS_M, low)
    most = np.minimum(spots.max(axis=0) + _BEYOND_TARGETS_M, high)
    return list(map(float, (*least[:2], *most[:2])))


def _has_room(scene: Scene, place: Floats) -> bool:
    boxes = np.stack([each.box for each in (*scene.objects, *scene.scenery)])
    near = (boxes[:, 0] - _ELBOW_ROOM_M < place) & (place < boxes[:, 1] + _ELBOW_ROOM_M)
    around = _ELBOW_ROOM_M * _level(np.arange(8) * np.pi / 4)
    in_the_open = free_shares_in(scene, place, around).min() == 1
    return bool(in_the_open and not near.all(axis=1).any())


def _level(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)])
