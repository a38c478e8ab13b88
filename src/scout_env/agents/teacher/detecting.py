"""The teacher's lesson where `detect_objects` is a tool. It is for a model that cannot see well."""

from typing import Any

import numpy as np

from scout_env.agents import calls
from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.task.camera import heading_deg, invert, transform
from scout_env.task.rules import MAX_PITCH_DEG, Rules
from scout_env.task.tools import Call

DETECT = "detect_objects"
_LEAST_HEIGHT_M, _MOST_HEIGHT_M = 3, 8


class DetectingLesson:
    """Plays one episode in three turns, with no number that the conversation does not give.

    It takes two views from above the start, which a ceiling does not hide, and detects in both. It
    pairs the detections of each category in order, triangulates them, and submits the points.

    Args:
        rules: The episode's rules.
        inventory: Its targets.
        task_to_level: The rotation that makes z point straight up, (4, 4).
        step_px: The unit to which marks are rounded, as the student will be shown them.

    Raises:
        InputError: If the camera is solid.
    """

    def __init__(
        self, rules: Rules, inventory: list[dict[str, str]], task_to_level: Floats, step_px: float
    ) -> None:
        if rules.camera == "solid":
            raise InputError(f"With {DETECT}, the teacher flies above the home: free the camera.")
        self._inventory, self._task_to_level, self._step_px = inventory, task_to_level, step_px

    def turn(self, radius_m: float, results: list[dict[str, Any]]) -> tuple[str, list[Call]]:
        """Returns a sentence and the calls of the turn that follows these results."""
        if not results:
            return "I look from above.", self._views(radius_m)
        if pairs := self._triangulations([each["output"] for each in results if "output" in each]):
            return "I pair them.", pairs
        if points := {each["id"]: each["xyz_m"] for each in results if "ray_rms_m" in each}:
            return "I submit them.", calls.submit_and_finish(points)
        return "I have none.", [calls.call("finish_mapping")]

    def _views(self, radius_m: float) -> list[Call]:
        height_m = np.clip(int(round(radius_m, 2)) + 2, _LEAST_HEIGHT_M, _MOST_HEIGHT_M)
        pitch_deg = float(heading_deg(self._task_to_level[:3, 0])[1])
        turn = [calls.call("rotate_camera", yaw_deg=0, pitch_deg=round(-MAX_PITCH_DEG - pitch_deg))]
        for left in 0.2, -0.2:
            place = transform(invert(self._task_to_level), height_m * np.array([-0.1, left, 1]))
            turn += [calls.jump(place.round(1)), calls.call("capture_image"), calls.call(DETECT)]
        return turn

    def _triangulations(self, frames: list[dict[str, Any]]) -> list[Call]:
        turn: list[Call] = []
        for category in dict.fromkeys(entity["category"] for entity in self._inventory):
            ids = [entity["id"] for entity in self._inventory if entity["category"] == category]
            marks = [self._marks(frame, category) for frame in frames]
            if marks:
                turn += map(calls.triangulate, ids, zip(*marks, strict=False))
        return turn

    def _marks(self, detected: Any, category: str) -> list[tuple[str, Floats]]:
        try:
            frame, objects = detected["frame"], detected["objects"]
            pixels = [each["pixel_xy"] for each in objects if each["category"] == category]
        except (KeyError, TypeError):
            raise InputError(f"The teacher needs a {DETECT} with the shipped one's keys.") from None
        shown = (np.divide(pixels, self._step_px).round() * self._step_px).round(4)
        return [(frame, pixel) for pixel in shown]
