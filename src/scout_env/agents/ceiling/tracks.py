"""Collects the sightings of one target, and estimates its position from them."""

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
    """A target's mask in one frame, with the level-frame ray through its centroid."""

    frame: str
    pixel: Floats
    origin: Floats
    direction: Floats
    solid_angle: float
    cut_off: bool


@dataclass
class Track:
    """The sightings of one target, and the level-frame position and width that they suggest."""

    sightings: list[Sighting] = field(default_factory=list)
    hidden_from: list[Floats] = field(default_factory=list)
    """The camera positions whose frames held `point` but did not show the target."""
    chosen: list[Sighting] = field(default_factory=list)
    """The sightings to triangulate. It is empty until some of their rays intersect."""
    point: Floats = field(default_factory=lambda: np.zeros(3))
    width_m: float = 0.0
    need: float = 1.0
    """How much another sighting would help, from 0 to 1."""

    @property
    def settled(self) -> bool:
        """Whether the position is good enough that further sightings are ignored."""
        return self.need < _SETTLED_NEED

    def add(self, sighting: Sighting, radius_m: float) -> None:
        """Adds a sighting and updates the estimates. `radius_m` is the search radius."""
        if self.settled:
            return
        self.sightings.append(sighting)
        if not self.chosen:
            self.point = _guess_along(sighting, radius_m)
        self._locate(radius_m)
        self.width_m = float(np.sqrt(max(map(self._area_m2, self.sightings))))

    def _locate(self, radius_m: float) -> None:
        """Triangulates the least occluded set of sightings that has enough parallax."""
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
            fit = triangulate(Rays(origins[None], directions[None]), np.ones((1, len(best)), bool))
            valid = fit.faults[0] == Fault.NONE and np.linalg.norm(fit.points[0]) < radius_m + 0.4
            if valid and fit.parallax_deg[0] >= least_parallax_deg:
                self.chosen, self.point, self.need = best, fit.points[0], need
                return

    def _area_m2(self, seen: Sighting) -> float:
        return seen.solid_angle * math.dist(self.point, seen.origin) ** 2


def _guess_along(seen: Sighting, radius_m: float) -> Floats:
    """Guesses a position from one ray: near table height, and within the search radius."""
    depths = np.linspace(0.8, 2 * radius_m + 2, 40)
    points = seen.origin + depths[:, None] * seen.direction
    outside_m = np.maximum(np.linalg.norm(points, axis=-1) - 0.8 * radius_m, 0)
    guess: Floats = points[np.argmin(np.abs(points[:, 2] + 0.7) + 3 * outside_m + 0.1 * depths)]
    return guess
