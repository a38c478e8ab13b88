"""Marks that go wrong on purpose. A student errs too, and must have seen what to do then."""

import numpy as np

from scout_env.agents.teacher.sighted import Mark
from scout_env.arrays import Floats
from scout_env.task.faults import Fault
from scout_env.task.triangulation import pixel_rays, triangulate

_DRAWS = 32


class Slips:
    """For one episode. `ticks` are the numbers that a mark may have."""

    def __init__(
        self, chance: float, rng: np.random.Generator, intrinsics: Floats, ticks: Floats
    ) -> None:
        self._chance, self._intrinsics, self._ticks = chance, intrinsics, ticks
        self._rng = rng
        self._poses: dict[str, Floats] = {}

    def note_frame(self, frame: str, pose: Floats) -> None:
        self._poses[frame] = pose

    def stray_from(self, mark: Mark) -> Mark | None:
        """By chance, a mark in another frame that the tool will refuse to meet with this one.

        One that it accepted would give a wrong point, perhaps with no sign that a student can read.
        """
        if self._rng.random() >= self._chance:
            return None
        others = [frame for frame in self._poses if frame != mark.frame]
        for frame in map(str, self._rng.choice(others, _DRAWS)):
            poses = np.array([[self._poses[mark.frame], self._poses[frame]]])
            pixel = self._rng.choice(self._ticks, 2)
            rays = pixel_rays(poses, self._intrinsics, np.array([[mark.pixel, pixel]]))
            if triangulate(rays, np.ones((1, 2), bool)).faults[0] != Fault.NONE:
                return Mark(frame, pixel, self._poses[frame][:3, 3])
        return None
