"""Deliberately wrong marks, which let a student see how to recover from its own mistakes."""

import numpy as np

from scout_env.agents.teacher.sighted import Mark
from scout_env.arrays import Floats
from scout_env.task.faults import Fault
from scout_env.task.triangulation import pixel_rays, triangulate

_DRAWS = 32


class Slips:
    """Draws the wrong marks of one episode.

    Args:
        probability: The probability that a triangulation gets a wrong mark.
        rng: The source of all random draws.
        intrinsics: The pinhole matrix, (3, 3).
        ticks: The values that a mark's coordinates may take.
    """

    def __init__(
        self, probability: float, rng: np.random.Generator, intrinsics: Floats, ticks: Floats
    ) -> None:
        self._probability, self._intrinsics, self._ticks = probability, intrinsics, ticks
        self._rng = rng
        self._poses: dict[str, Floats] = {}

    def note_frame(self, frame: str, pose: Floats) -> None:
        """Records a frame's camera-to-level pose."""
        self._poses[frame] = pose

    def stray_from(self, mark: Mark) -> Mark | None:
        """With the slip probability, returns a mark that fails to triangulate with `mark`.

        The tool must refuse the pair. If it accepted it, nothing might show that the point is
        wrong.
        """
        if self._rng.random() >= self._probability:
            return None
        others = [frame for frame in self._poses if frame != mark.frame]
        for frame in map(str, self._rng.choice(others, _DRAWS)):
            poses = np.array([[self._poses[mark.frame], self._poses[frame]]])
            pixel = self._rng.choice(self._ticks, 2)
            rays = pixel_rays(poses, self._intrinsics, np.array([[mark.pixel, pixel]]))
            if triangulate(rays, np.ones((1, 2), bool)).faults[0] != Fault.NONE:
                return Mark(frame, pixel, self._poses[frame][:3, 3])
        return None
