"""Everything seen of one target, and the best guess that follows from it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.task.faults import Fault
from scout_env.task.triangulation import Rays, triangulate

_MOST_MARKS = 8
_SETTLED_NEED = 0.05
_USEFUL_PARALLAX_DEG = 20.0
_AMPLE_PARALLAX_DEG = 45.0


class Sighting(NamedTuple):
    frame: str
    pixel: Floats
    origin: Floats
    direction: Floats
    solid_angle: float
    cut_off: bool


@dataclass
class Track:
    sightings: list[Sighting] = field(default_factory=list)
    hidden_from: list[Floats] = field(default_factory=list)
    """Positions from which `point` was in view and the target was not."""
    chosen: list[Sighting] = field(default_factory=list)
    """The sightings to triangulate; none until some of them meet."""
    point: Floats = field(default_factory=lambda: np.zeros(3))
    width_m: float = 0.0
    need: float = 1.0
    """From 1 down to 0: how much another sighting would help."""

    @property
    def settled(self) -> bool:
        return self.need < _SETTLED_NEED

    def add(self, sighting: Sighting, radius_m: float) -> None:
        if self.settled:
            return
        self.sightings.append(sighting)
        if not self.chosen:
            self.point = _guess_along(sighting, radius_m)
        self._locate(radius_m)
        self.width_m = float(np.sqrt(max(map(self._area_m2, self.sightings))))

    def _locate(self, radius_m: float) -> None:
        """Takes the cleanest set of sightings that is spread widely enough."""
        whole = [seen for seen in self.sightings if not seen.cut_off]
        # A mask that is small for its distance is mostly hidden, and its centroid is off.
        most = max(map(self._area_m2, whole), default=0.0)
        exposed = [seen for seen in whole if self._area_m2(seen) > 0.4 * most]
        for sightings, least_parallax_deg, need in (
            (exposed, _AMPLE_PARALLAX_DEG, 0.6 ** len(exposed) / 2),
            (exposed, _USEFUL_PARALLAX_DEG, 0.35),
            (whole, _USEFUL_PARALLAX_DEG, 0.5),
            (self.sightings, 1.0, 0.8),
        ):
            best = sorted(sightings, key=self._area_m2, reverse=True)[:_MOST_MARKS]
            if len(best) < 2:
                continue
            origins, directions = np.array([(s.origin, s.direction) for s in best]).swapaxes(0, 1)
            met = triangulate(Rays(origins[None], directions[None]), np.ones((1, len(best)), bool))
            sound = met.faults[0] == Fault.NONE and np.linalg.norm(met.points[0]) < radius_m + 0.4
            if sound and met.parallax_deg[0] >= least_parallax_deg:
                self.chosen, self.point, self.need = best, met.points[0], need
                return

    def _area_m2(self, seen: Sighting) -> float:
        return seen.solid_angle * math.dist(self.point, seen.origin) ** 2


def _guess_along(seen: Sighting, radius_m: float) -> Floats:
    """Where a lone ray passes table height, if it does so within the radius."""
    depths = np.linspace(0.8, 2 * radius_m + 2, 40)
    points = seen.origin + depths[:, None] * seen.direction
    outside_m = np.maximum(np.linalg.norm(points, axis=-1) - 0.8 * radius_m, 0)
    guess: Floats = points[np.argmin(np.abs(points[:, 2] + 0.7) + 3 * outside_m + 0.1 * depths)]
    return guess
