"""The search for targets that have not been seen yet, and the geometry that planners share."""

import math
from collections.abc import Iterator

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.kernel_cache import compiled
from scout_env.mapping.free_space import FreeSpace
from scout_env.mapping.survey import survey
from scout_env.mapping.view import View
from scout_env.task.camera import FIELD_OF_VIEW_RAD, camera_pose, heading_deg

PANORAMA_STEP_DEG = 360 / 7
HALF_WIDTH = float(np.tan(FIELD_OF_VIEW_RAD / 2))  # Half the view's width, at a depth of 1.

_PROBES = 900
_STEEPEST_DEG = 80.0
_LEAST_PROBABILITY = 0.05  # Below this, a line of sight is not worth tracing.


class Search:
    """Tracks where unseen targets may still be, and proposes views of those places.

    A *probe* is a random place where a target may be, with the side from which it would be visible.
    Each frame lowers the weight of the probes that it shows. All is in the level frame.

    Args:
        radius_m: The search radius.
        zoom: The camera's focal length divided by the benchmark's.
        rng: The source of all random draws.
        opening: The wide views with which a free camera begins.
        range_m: The distance within which a frame is likely to reveal a target.
        spread_m: How far from the known targets the missing ones are expected.
    """

    def __init__(
        self,
        radius_m: float,
        zoom: float,
        rng: np.random.Generator,
        opening: Iterator[View],
        range_m: float = 3.0,
        spread_m: float = 0.8,
    ) -> None:
        self.zoom, self.rng = zoom, rng
        self._range_m, self._spread_m = range_m, spread_m
        self.opening = opening
        """The wide views to take before a planner chooses any."""
        self.space: FreeSpace | None = None
        angle, reach = rng.uniform(0, 2 * np.pi, _PROBES), np.sqrt(rng.random(_PROBES))
        across = radius_m * reach * np.stack([np.cos(angle), np.sin(angle)])
        self._probes = np.column_stack([*across, rng.triangular(-1.45, -0.8, 0.8, _PROBES)])
        self._sides = unit(rng.normal(size=(_PROBES, 3)) * (1, 1, 0.3) + (0, 0, 0.3))
        self._unsearched = np.ones(_PROBES)
        self.poses: list[Floats] = []

    def keep_to(self, space: FreeSpace | None) -> None:
        """Confines the views and the probes to a solid camera's space, once there is one."""
        if space is None or self.space:
            return
        self.space, self.opening = space, survey(space, HALF_WIDTH / self.zoom, self.rng)
        self._probes[:, :2] = space.sample(_PROBES, self.rng, by_walls=0.5)[:, :2]
        self._unsearched = np.prod(1 - 0.8 * self.shows(np.array(self.poses)), axis=0)

    def note_frame(self, camera_to_level: Floats) -> None:
        """Records a frame's pose, and lowers the weight of the probes that it shows."""
        self.poses.append(camera_to_level)
        self._unsearched *= 1 - 0.8 * self.shows(camera_to_level[None])[0]

    def shows(self, poses: Floats) -> Floats:
        """Returns the probability that each pose shows a target at each probe, (poses, probes)."""
        shows = _shows(poses, self._probes, self._sides, _edge(self.zoom), float(self._range_m))
        if self.space:
            shows[shows < _LEAST_PROBABILITY] = 0
            views, probes = np.nonzero(shows)
            shows[views, probes] *= self.space.in_sight(poses[views, :3, 3], self._probes[probes])
        return shows

    def propose(
        self, close_ups: Floats, known_points: Floats, missing: float, count: int
    ) -> tuple[list[View], Floats, Floats]:
        """Adds random searching views to a planner's own candidates, and aims them all.

        Args:
            close_ups: The planner's points to look at and positions to look from, (2, n, 3).
            known_points: The targets found so far, (targets, 3). Others are likelier near them.
            missing: The expected number of targets that have not been found.
            count: How many searching views to add, if any target is missing.

        Returns:
            The views, their poses (views, 4, 4), and the expected number of missing targets at
            each probe.
        """
        apart_m = np.linalg.norm(self._probes - known_points[:, None], axis=-1)
        weights = self._unsearched * np.exp(-apart_m / self._spread_m).max(axis=0, initial=0.03)
        hiding = weights / weights.sum() * missing
        aims, positions = close_ups
        if hiding.any():
            chosen = self.rng.choice(_PROBES, count, p=hiding / hiding.sum())
            ranges_m = self.rng.uniform(self._range_m / 3, self._range_m / 1.2, (count, 1))
            offsets = self._sides[chosen] * ranges_m
            aims = np.vstack([aims, self._probes[chosen]])
            positions = np.vstack([positions, self._probes[chosen] + offsets])
        return *self.aim(aims, positions, _STEEPEST_DEG), hiding

    def aim(
        self, aims: Floats, positions: Floats, steepest_deg: float
    ) -> tuple[list[View], Floats]:
        """Returns the views from `positions` towards `aims`, and their poses (n, 4, 4).

        For a solid camera, each position is first moved to where it is reachable and sees its aim.
        """
        if self.space:
            positions = self.space.vantage(positions, aims)
        yaws_deg, pitches_deg = heading_deg(aims - positions)
        pitches_deg = np.clip(pitches_deg, -steepest_deg, steepest_deg)
        views = list(map(View, positions, yaws_deg.tolist(), pitches_deg.tolist()))
        return views, camera_pose(positions, yaws_deg, pitches_deg)


def panorama() -> Iterator[View]:
    """Yields the views that complete a turn on the spot, after the first two frames."""
    for step in range(2, 7):
        yield View(np.zeros(3), step * PANORAMA_STEP_DEG, -18.0)


def ring_from_above(radius_m: float) -> Iterator[View]:
    """Yields four views from above the scene, since many homes have no ceiling."""
    for yaw_deg in (0.0, 90.0, 180.0, 270.0):
        pose = camera_pose(np.zeros(3), yaw_deg, -65.0)
        yield View(-pose[:3, 0] * min(1.5 * radius_m, 12.0), yaw_deg, -65.0)


def in_view(poses: Floats, points: Floats, zoom: float, margin_m: Floats | float = 0.0) -> Bools:
    """Tests which points lie inside each camera's field of view, ignoring occlusion.

    Args:
        poses: Camera poses, (poses, 4, 4).
        points: Points in the same frame, (points, 3).
        zoom: The camera's focal length divided by the benchmark's.
        margin_m: How far inside the view's edges each point must be.

    Returns:
        Flags, (poses, points).
    """
    local = (points - poses[:, None, :3, 3]) @ poses[:, :3, :3]
    widest = np.maximum(np.abs(local[..., 1]), np.abs(local[..., 2]))
    inside: Bools = widest + margin_m < _edge(zoom) * local[..., 0]
    return inside


def _edge(zoom: float) -> float:
    """Returns how far from the axis a point at a depth of 1 still counts as in view."""
    return float(0.95 * HALF_WIDTH / zoom)


@compiled
def _shows(poses: Floats, probes: Floats, sides: Floats, edge: float, range_m: float) -> Floats:
    """Returns what `Search.shows` does where there are no walls. It is most of a planner's work."""
    shows = np.zeros((len(poses), len(probes)))
    for row, pose in enumerate(poses):
        for column in range(len(probes)):
            ahead = left = up = facing = 0.0
            for axis in range(3):
                offset = probes[column, axis] - pose[axis, 3]
                ahead += offset * pose[axis, 0]
                left += offset * pose[axis, 1]
                up += offset * pose[axis, 2]
                facing -= offset * sides[column, axis]
            if max(abs(left), abs(up)) < edge * ahead:
                distance_m = math.sqrt(ahead**2 + left**2 + up**2)
                unblocked = math.exp(-((distance_m / range_m) ** 2))
                shows[row, column] = min(max(facing / distance_m + 0.3, 0.0), 1.0) * unblocked
    return shows


def unit(vectors: Floats) -> Floats:
    """Scales vectors (..., 3) to a length of 1."""
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units
