"""What an extra tool may know of its episode."""

from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from scout_env.arrays import Floats, Pixels, to_numpy
from scout_env.task import messages
from scout_env.task.camera import camera_pose
from scout_env.task.episodes import Episodes
from scout_env.task.parsing import ToolError
from scout_env.task.tools import frame_index, frame_name


class ToolContext:
    """The episode as the agent could know it. It has none of the truth.

    A tool gets one by having a parameter of this type, which the model does not see. It is valid
    only during that call, and shows the effects of the turn's earlier calls. Positions are in
    metres, in the task frame.

    Attributes:
        frames: The names of the frames so far, in order.
        intrinsics: The pinhole matrix, (3, 3).
        inventory: The `id`, `category` and `group` of each target.
        radius_m: The distance from the start within which all targets' centres lie.
        map: The points submitted so far, by id.
        task_to_level: The rotation, as a transform (4, 4), that makes z point straight up.
    """

    def __init__(
        self, episodes: Episodes, row: int, draw: Callable[[int], Any], state: dict[str, Any]
    ) -> None:
        self._episodes, self._row, self._draw, self._state = episodes, row, draw, state
        briefing = episodes.briefings[row]
        self.frames = list(map(frame_name, range(episodes.frame_count[row])))
        self.intrinsics = episodes.rules.intrinsics.copy()
        self.inventory, self.radius_m = briefing.inventory(), briefing.radius_m
        self.map: dict[str, Floats] = {
            self.inventory[target]["id"]: episodes.submitted[row, target].copy()
            for target in np.flatnonzero(episodes.submitted_mask[row])
        }
        self.task_to_level = camera_pose(np.zeros(3), 0, briefing.start.pitch_deg)

    @cached_property
    def state(self) -> dict[str, Any]:
        """A dict in which the episode's tools keep what they like. It is empty at a reset.

        It is copied for each call, so a call that fails changes nothing.
        """
        return deepcopy(self._state)

    def image(self, frame: str) -> Pixels:
        """Returns a frame as uint8 RGB, at the size that `intrinsics` and marks refer to.

        Raises:
            ToolError: If there is no such frame.
        """
        image = Image.fromarray(to_numpy(self._draw(self._number(frame))))
        # A frame transform may have widened the frame. Marks refer to the square at its top left.
        side, size = min(image.size), self._episodes.rules.pixel_grid
        return np.array(image.resize((size, size), box=(0, 0, side, side)))

    def pose(self, frame: str | None = None) -> Floats:
        """Returns a frame's camera-to-task transform, (4, 4), or by default the camera's own.

        Raises:
            ToolError: If there is no such frame.
        """
        if frame is None:
            return np.array(self._episodes.pose(np.array([self._row]))[0])
        return np.array(self._episodes.frame_poses[self._row, self._number(frame)])

    def _number(self, frame: str) -> int:
        number = frame_index(frame)
        if number is None or number >= len(self.frames):
            raise ToolError(messages.unknown_frame(frame, len(self.frames), self._episodes.rules))
        return number
