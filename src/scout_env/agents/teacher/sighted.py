"""A target that has shown in a frame: its marks, and which two of them place it best."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from scout_env.agents.search import unit
from scout_env.arrays import Bools, Floats

_LEAST_SINE = np.sin(np.radians(10))
_WORST_LOSS = 0.7


class Mark(NamedTuple):
    frame: str
    pixel: Floats
    camera: Floats


@dataclass
class Sighted:
    centre: Floats
    extents_m: Floats
    error_rad: float
    """Of a mark, which is rounded."""
    marks: list[Mark] = field(default_factory=list)
    hidden_from: list[Floats] = field(default_factory=list)
    """The cameras that had its centre in the frame, and behind something."""

    def best_pair(self) -> tuple[float, tuple[Mark, ...]]:
        """The IoU that it is likely to lose: 1 if no two marks give a depth."""
        pairs = list(combinations(self.marks, 2))
        losses = [float(self._loss(a.camera, b.camera)) for a, b in pairs]
        return (min(losses), pairs[int(np.argmin(losses))]) if pairs else (1.0, ())

    def losses_with(self, cameras: Floats) -> Floats:
        """The same, after one more mark from each of `cameras`. A first mark is half the work."""
        losses = [self._loss(mark.camera, cameras) for mark in self.marks]
        return np.asarray(np.min(losses or [np.full(len(cameras), 0.5)], axis=0))

    def may_show_to(self, cameras: Floats) -> Floats:
        chances = np.ones(len(cameras))
        for camera in self.hidden_from:
            apart = 1 - unit(cameras - self.centre) @ unit(camera - self.centre)
            chances *= 1 - 0.9 * np.exp(-apart / 0.1)
        return chances

    def _loss(self, a: Floats, b: Floats) -> Floats:
        a, b = a - self.centre, b - self.centre
        sine = np.linalg.norm(np.cross(unit(a), unit(b)), axis=-1)
        ranges_m = np.hypot(np.linalg.norm(a, axis=-1), np.linalg.norm(b, axis=-1))
        error_m = self.error_rad * ranges_m / sine.clip(1e-3)
        loss = _WORST_LOSS * (1 - np.exp(-error_m * (1 / self.extents_m.clip(1e-3)).sum()))
        return np.where(sine > _LEAST_SINE, loss, 1.0)


def shows_centre(mask: Bools, depth_m: Floats, pixel: Floats, centre_depth_m: float) -> bool:
    """Whether it falls on the target, or in a gap in it, as a table's does between the legs."""
    across, down = pixel.astype(int)
    if mask[down, across]:
        return True
    halves = mask[:down], mask[down:], mask[:, :across], mask[:, across:]
    return all(half.any() for half in halves) and not 0 < depth_m[down, across] < centre_depth_m
