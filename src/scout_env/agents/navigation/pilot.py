"""Flies a free camera to chosen views."""

from typing import NamedTuple

import numpy as np

from scout_env.agents.calls import call
from scout_env.arrays import Floats
from scout_env.task.camera import heading_deg, transform
from scout_env.task.tools import Call


class View(NamedTuple):
    """Where to take a frame from, in the level frame."""

    position: Floats
    """(3,), in metres from where the camera started."""
    yaw_deg: float
    """0 looks along x, as the camera did at the start, and 90 along y, to its left."""
    pitch_deg: float
    """0 is level, and -90 straight down."""


class Pilot:
    def __init__(self, turned_left: Floats) -> None:
        """`turned_left` is the pose, camera to task, after turning left by less than 180 degrees.

        A camera's left axis is always level, so two of them give away the vertical.
        """
        left = np.array([0.0, 1.0, 0.0])
        up = np.cross(left, turned_left[:3, 1])
        up /= np.linalg.norm(up)
        self.task_to_level = np.eye(4)
        self.task_to_level[:3, :3] = np.cross(left, up), left, up
        self._yaw_deg, self._pitch_deg = self._heading_deg(turned_left)

    @property
    def most_calls(self) -> int:
        """That one `photograph` takes."""
        return 3

    def photograph(self, view: View) -> list[Call]:
        """The calls that go to the view, and capture it. They must all be played, in order."""
        yaw_deg = (view.yaw_deg - self._yaw_deg + 180) % 360 - 180
        pitch_deg = view.pitch_deg - self._pitch_deg
        self._yaw_deg, self._pitch_deg = view.yaw_deg, view.pitch_deg
        return [
            *self.route(view.position),
            call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=pitch_deg),
            call("capture_image"),
        ]

    def route(self, position: Floats) -> list[Call]:
        """The calls that take the camera there."""
        return [self._jump(position)]

    def _heading_deg(self, camera_to_task: Floats) -> tuple[float, float]:
        yaw_deg, pitch_deg = heading_deg(self.task_to_level[:3, :3] @ camera_to_task[:3, 0])
        return float(yaw_deg), float(pitch_deg)

    def _jump(self, position: Floats) -> Call:
        x, y, z = transform(self.task_to_level.T, position).tolist()
        return call("set_camera_position", x=x, y=y, z=z)
