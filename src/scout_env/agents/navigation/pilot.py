"""Turns chosen views into the calls that move a free camera there."""

from typing import NamedTuple

import numpy as np

from scout_env.agents.calls import call, jump
from scout_env.arrays import Floats
from scout_env.task.camera import heading_deg, transform
from scout_env.task.tools import Call


class View(NamedTuple):
    """A camera pose from which to capture a frame, in the level frame."""

    position: Floats
    """The camera's position, (3,), in metres from where it started."""
    yaw_deg: float
    """The heading: 0 looks along x, as at the start, and 90 looks left, along y."""
    pitch_deg: float
    """The tilt: 0 is horizontal, and -90 looks straight down."""


class Pilot:
    """Writes the calls that take a free camera to each view. It must make all the rotations.

    Args:
        turned_left: The camera-to-task pose, (4, 4), after a left turn of under 180 degrees from
            the start. A camera's left axis is always horizontal, so the two poses give the
            vertical.

    Attributes:
        task_to_level: The rotation from the task frame to the level frame, (4, 4).
    """

    def __init__(self, turned_left: Floats) -> None:
        left = np.array([0.0, 1.0, 0.0])
        up = np.cross(left, turned_left[:3, 1])
        up /= np.linalg.norm(up)
        self.task_to_level = np.eye(4)
        self.task_to_level[:3, :3] = np.cross(left, up), left, up
        self._yaw_deg, self._pitch_deg = self._heading_deg(turned_left)

    @property
    def most_calls(self) -> int:
        """The most calls that one `photograph` can return."""
        return 3

    def photograph(self, view: View) -> list[Call]:
        """Returns the calls that move to the view and capture it. Play all of them, in order."""
        yaw_deg = (view.yaw_deg - self._yaw_deg + 180) % 360 - 180
        pitch_deg = view.pitch_deg - self._pitch_deg
        self._yaw_deg, self._pitch_deg = view.yaw_deg, view.pitch_deg
        return [
            *self.route(view.position),
            call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=pitch_deg),
            call("capture_image"),
        ]

    def route(self, position: Floats) -> list[Call]:
        """Returns the calls that move the camera to a position in the level frame."""
        return [self._jump(position)]

    def _heading_deg(self, camera_to_task: Floats) -> tuple[float, float]:
        yaw_deg, pitch_deg = heading_deg(self.task_to_level[:3, :3] @ camera_to_task[:3, 0])
        return float(yaw_deg), float(pitch_deg)

    def _jump(self, position: Floats) -> Call:
        return jump(transform(self.task_to_level.T, position))
