"""The teacher's marks: the two that triangulate a target best, and deliberately wrong ones.

A student makes mistakes too, and the wrong marks show it how to recover.
"""

from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.mapping.search import unit
from scout_env.task.faults import Fault
from scout_env.task.triangulation import pixel_rays, triangulate

_LEAST_SINE = np.sin(np.radians(10))
_WORST_LOSS = 0.7

_DRAWS = 32


class Mark(NamedTuple):
    """A pixel in a named frame, with the level-frame position of that frame's camera."""

    frame: str
    pixel: Floats
    camera: Floats


@dataclass
class Sighted:
    """A target that a frame has shown: its true box, in the level frame, and its marks."""

    centre: Floats
    extents_m: Floats
    error_rad: float
    """The angular error of a mark, which comes from rounding it."""
    marks: list[Mark] = field(default_factory=list)
    hidden_from: list[Floats] = field(default_factory=list)
    """The camera positions whose frames held the centre, but occluded."""

    def best_pair(self) -> tuple[float, tuple[Mark, ...]]:
        """Returns the least expected IoU loss and its two marks. The loss is 1 if none will do."""
        pairs = list(combinations(self.marks, 2))
        losses = [float(self._loss(a.camera, b.camera)) for a, b in pairs]
        return (min(losses), pairs[int(np.argmin(losses))]) if pairs else (1.0, ())

    def losses_with(self, cameras: Floats) -> Floats:
        """Returns the expected loss with a mark from each of `cameras`, or 0.5 for a first mark."""
        losses = [self._loss(mark.camera, cameras) for mark in self.marks]
        return np.asarray(np.min(losses or [np.full(len(cameras), 0.5)], axis=0))

    def may_show_to(self, cameras: Floats) -> Floats:
        """Returns the probability that the centre is visible from each of `cameras` (n, 3)."""
        probabilities = np.ones(len(cameras))
        for camera in self.hidden_from:
            apart = 1 - unit(cameras - self.centre) @ unit(camera - self.centre)
            probabilities *= 1 - 0.9 * np.exp(-apart / 0.1)
        return probabilities

    def _loss(self, a: Floats, b: Floats) -> Floats:
        a, b = a - self.centre, b - self.centre
        sine = np.linalg.norm(np.cross(unit(a), unit(b)), axis=-1)
        ranges_m = np.hypot(np.linalg.norm(a, axis=-1), np.linalg.norm(b, axis=-1))
        error_m = self.error_rad * ranges_m / sine.clip(1e-3)
        loss = _WORST_LOSS * (1 - np.exp(-error_m * (1 / self.extents_m.clip(1e-3)).sum()))
        return np.where(sine > _LEAST_SINE, loss, 1.0)


def shows_centre(mask: Bools, depth_m: Floats, pixel: Floats, centre_depth_m: float) -> bool:
    """Returns whether the centre's pixel is on the target, or in a gap such as under a table."""
    across, down = pixel.astype(int)
    if mask[down, across]:
        return True
    halves = mask[:down], mask[down:], mask[:, :across], mask[:, across:]
    return all(half.any() for half in halves) and not 0 < depth_m[down, across] < centre_depth_m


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
