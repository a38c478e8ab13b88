"""The action: it moves each camera about a focus point, so a constant action makes a circle."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.envs.base import BaseEnv
from scout_env.task.camera import camera_pose, transform
from scout_env.task.rules import MAX_PITCH_DEG, MAX_ROTATION_DEG

ACTION_SIZE = 6  # The focus's forward, left and height; the camera's turn, pitch and distance.
TABLE_HEIGHT_M = -0.7  # Relative to the camera's start, which is at eye level.

_CLEARANCE_M = 1e-6


class Orbit:
    """Keeps each slot's focus, in metres from the camera's start, along the world's axes."""

    def __init__(self, base: BaseEnv) -> None:
        self._episodes = base.episodes
        self.focus = base.slot_array("ViewPlanning.focus", [0, 0, TABLE_HEIGHT_M])

    def fly(self, actions: Floats) -> tuple[Floats, Floats]:
        """Moves each focus, and returns the camera moves that the actions ask for.

        Args:
            actions: (slots, `ACTION_SIZE`), from -1 to 1. NaN counts as 0.

        Returns:
            The task-frame positions (slots, 3), and the changes of yaw and pitch (slots, 2) in
                degrees.
        """
        episodes, radius_m = self._episodes, self._episodes.radius_m
        actions = np.nan_to_num(actions.astype(np.float64)).clip(-1, 1)
        forward, left, height, turn, pitch, distance = actions.T

        shift = np.stack([forward, left], axis=-1) * radius_m[:, None] / 2
        place = self.focus[:, :2] + turned(shift, episodes.yaw_deg)
        overshoot = np.linalg.norm(place, axis=-1) / np.maximum(radius_m, _CLEARANCE_M)
        self.focus[:, :2] = place / np.maximum(overshoot, 1)[:, None]
        self.focus[:, 2] = TABLE_HEIGHT_M + height

        turn_deg, pitch_deg = turn * MAX_ROTATION_DEG, pitch * MAX_PITCH_DEG
        ahead = camera_pose(0, episodes.yaw_deg + turn_deg, pitch_deg)[:, :3, 0]
        distance_m = radius_m / 2 * 4**distance
        position = episodes.task_to_world[:, :3, 3] + self.focus - ahead * distance_m[:, None]
        least, most = np.moveaxis(episodes.camera_bounds, 1, 0)
        position = position.clip(least + _CLEARANCE_M, most - _CLEARANCE_M)
        angles_deg = np.stack([turn_deg, pitch_deg - episodes.pitch_deg], axis=-1)
        return transform(episodes.world_to_task, position), angles_deg


def turned(vectors: Floats, yaw_deg: Floats) -> Floats:
    """Rotates horizontal `vectors` (..., 2) to the left by `yaw_deg`."""
    x, y = np.moveaxis(vectors, -1, 0)
    cos, sin = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)
