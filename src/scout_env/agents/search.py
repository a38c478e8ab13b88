"""Where to look for targets that have not shown yet."""

from collections.abc import Iterator

import numpy as np

from scout_env.agents.navigation import FreeSpace, View, survey
from scout_env.arrays import Bools, Floats
from scout_env.task.camera import FIELD_OF_VIEW_RAD, camera_pose, heading_deg

PANORAMA_STEP_DEG = 360 / 7
HALF_WIDTH = float(np.tan(FIELD_OF_VIEW_RAD / 2))

_PROBES = 900
_STEEPEST_DEG = 80.0
_RANGE_M = 3.0
_LEAST_CHANCE = 0.05  # Below this, a line of sight is not worth tracing.


class Search:
    """A *probe* is a spot where a target may hide, with the side from which it would show.

    `zoom` is the focal length over the benchmark's.
    """

    def __init__(
        self, radius_m: float, zoom: float, rng: np.random.Generator, opening: Iterator[View]
    ) -> None:
        self._zoom, self._rng = zoom, rng
        self.opening = opening
        """Wide views to take before any is chosen."""
        self.space: FreeSpace | None = None
        angle, reach = rng.uniform(0, 2 * np.pi, _PROBES), np.sqrt(rng.random(_PROBES))
        across = radius_m * reach * np.stack([np.cos(angle), np.sin(angle)])
        self._probes = np.column_stack([*across, rng.triangular(-1.45, -0.8, 0.8, _PROBES)])
        self._sides = unit(rng.normal(size=(_PROBES, 3)) * (1, 1, 0.3) + (0, 0, 0.3))
        self._unsearched = np.ones(_PROBES)
        self.poses: list[Floats] = []

    def keep_to(self, space: FreeSpace | None) -> None:
        """Once a solid camera has its space, its views and the spots that it searches lie there."""
        if space is None or self.space:
            return
        self.space, self.opening = space, survey(space, HALF_WIDTH / self._zoom, self._rng)
        self._probes[:, :2] = space.sample(_PROBES, self._rng, by_walls=0.5)[:, :2]
        self._unsearched = np.prod(1 - 0.8 * self.shows(np.array(self.poses)), axis=0)

    def note_frame(self, camera_to_level: Floats) -> None:
        self.poses.append(camera_to_level)
        self._unsearched *= 1 - 0.8 * self.shows(camera_to_level[None])[0]

    def hiding_chances(self, known_points: Floats) -> Floats:
        """For each probe, the chance that a given unseen target is there. Things stand together."""
        apart_m = np.linalg.norm(self._probes - known_points[:, None], axis=-1)
        chances: Floats = self._unsearched * np.exp(-apart_m / 0.8).max(axis=0, initial=0.03)
        chances /= chances.sum()
        return chances

    def shows(self, poses: Floats) -> Floats:
        """(poses, probes): the chance that a target at the probe would show."""
        to_camera = poses[:, None, :3, 3] - self._probes
        distance_m = np.linalg.norm(to_camera, axis=-1)
        facing = np.einsum("pqi,qi->pq", to_camera, self._sides) / distance_m
        unblocked = np.exp(-((distance_m / _RANGE_M) ** 2))
        framed = in_view(poses, self._probes, self._zoom)
        chances: Floats = framed * np.clip(facing + 0.3, 0, 1) * unblocked
        if self.space:
            chances[chances < _LEAST_CHANCE] = 0
            views, probes = np.nonzero(chances)
            chances[views, probes] *= self.space.in_sight(poses[views, :3, 3], self._probes[probes])
        return chances

    def candidates(self, hiding: Floats, count: int) -> Floats:
        """(2, count, 3): points to look at, and positions to look from."""
        if not hiding.any():
            return np.zeros((2, 0, 3))
        chosen = self._rng.choice(_PROBES, count, p=hiding / hiding.sum())
        probes, distance_m = self._probes[chosen], self._rng.uniform(1.0, 2.5, (count, 1))
        return np.stack([probes, probes + self._sides[chosen] * distance_m])

    def aimed(self, aims: Floats, positions: Floats) -> tuple[list[View], Floats]:
        """The views that the camera can take of those, and their poses."""
        if self.space:
            positions = self.space.vantage(positions, aims)
        yaws_deg, pitches_deg = heading_deg(aims - positions)
        pitches_deg = np.clip(pitches_deg, -_STEEPEST_DEG, _STEEPEST_DEG)
        views = list(map(View, positions, yaws_deg.tolist(), pitches_deg.tolist()))
        return views, camera_pose(positions, yaws_deg, pitches_deg)


def panorama() -> Iterator[View]:
    """The rest of it, after the first two frames."""
    for step in range(2, 7):
        yield View(np.zeros(3), step * PANORAMA_STEP_DEG, -18.0)


def ring_from_above(radius_m: float) -> Iterator[View]:
    """Many ceilings are open from there."""
    for yaw_deg in (0.0, 90.0, 180.0, 270.0):
        pose = camera_pose(np.zeros(3), yaw_deg, -65.0)
        yield View(-pose[:3, 0] * min(1.5 * radius_m, 12.0), yaw_deg, -65.0)


def in_view(poses: Floats, points: Floats, zoom: float, margin_m: Floats | float = 0.0) -> Bools:
    """(poses, points)"""
    local = (points - poses[:, None, :3, 3]) @ poses[:, :3, :3]
    widest = np.maximum(np.abs(local[..., 1]), np.abs(local[..., 2]))
    inside: Bools = widest + margin_m < 0.95 * HALF_WIDTH / zoom * local[..., 0]
    return inside


def unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units
