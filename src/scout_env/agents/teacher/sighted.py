"""The teacher's marks of a target, and the choice of the two that triangulate it best."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from scout_env.agents.search import unit
from scout_env.arrays import Bools, Floats

_LEAST_SINE = np.sin(np.radians(10))
_WORST_LOSS = 0.7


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
