"""Chooses each next view: the best of many random ones, by what it is likely to add."""

from collections.abc import Iterator

import numpy as np

from scout_env.agents.navigation import FreeSpace, View, survey
from scout_env.agents.sweep.tracks import Track
from scout_env.arrays import Bools, Floats
from scout_env.task.camera import FIELD_OF_VIEW_RAD, camera_pose, heading_deg

PANORAMA_STEP_DEG = 360 / 7

_CANDIDATES = 120
_PROBES = 900
_STEEPEST_DEG = 80.0
_HALF_WIDTH = np.tan(FIELD_OF_VIEW_RAD / 2)
_SEARCH_RANGE_M = 3.0
_FINDING_WORTH = 3.0
_LEAST_GAIN = 0.04
_CUT_OFF_WORTH = 0.2
_LEAST_CHANCE = 0.05  # Below this, a line of sight is not worth tracing.


class Planner:
    """Two things are worth an image: a new angle on a known target, and a place not yet searched.

    With no depth it knows no walls, unless a solid camera has felt them. It also learns of what is
    in the way when a target that should show does not.
    `zoom` is the focal length over the benchmark's.
    """

    def __init__(self, tracks: list[Track], radius_m: float, zoom: float) -> None:
        self._tracks, self._radius_m, self._zoom = tracks, radius_m, zoom
        self._rng = np.random.default_rng(0)
        self._opening = self._opening_views()
        # A probe is a spot where a target may hide, with the side from which it would show.
        angle, reach = self._rng.uniform(0, 2 * np.pi, _PROBES), np.sqrt(self._rng.random(_PROBES))
        across = radius_m * reach * np.stack([np.cos(angle), np.sin(angle)])
        self._probes = np.column_stack([*across, self._rng.triangular(-1.45, -0.8, 0.8, _PROBES)])
        self._probe_sides = _unit(self._rng.normal(size=(_PROBES, 3)) * (1, 1, 0.3) + (0, 0, 0.3))
        self._unsearched = np.ones(_PROBES)
        self._space: FreeSpace | None = None
        self._frames: list[Floats] = []

    def keep_to(self, space: FreeSpace) -> None:
        """For a solid camera. From now on its views, and the spots that it searches, lie there."""
        self._space, self._opening = space, survey(space, _HALF_WIDTH / self._zoom, self._rng)
        self._probes[:, :2] = space.sample(_PROBES, self._rng, by_walls=0.5)[:, :2]
        self._unsearched = np.prod(1 - 0.8 * self._searches(np.array(self._frames)), axis=0)

    def next_view(self) -> View | None:
        """None when no view is worth its image."""
        if (view := next(self._opening, None)) is not None:
            return view
        seen = [track for track in self._tracks if track.sightings]
        unsettled = [track for track in seen if not track.settled]
        unseen_count = len(self._tracks) - len(seen)
        hiding = self._hiding_chances(seen) * unseen_count
        aims, positions, directions = np.concatenate(
            [self._towards_tracks(unsettled), self._towards_probes(hiding)], axis=1
        )
        if not len(positions):
            return None
        if self._space:
            positions = self._space.vantage(positions, aims)
            directions = aims - positions
        yaw_deg, pitch_deg = heading_deg(directions)
        pitch_deg = np.clip(pitch_deg, -_STEEPEST_DEG, _STEEPEST_DEG)
        poses = camera_pose(positions, yaw_deg, pitch_deg)
        worths = (
            _improves(track, poses, self._zoom) * shows
            for track, shows in zip(unsettled, self._shows(unsettled, poses).T, strict=True)
        )
        gains = sum(worths, np.zeros(len(poses)))
        if unseen_count:
            gains += _FINDING_WORTH * self._searches(poses) @ hiding
        best = np.argmax(gains)
        if gains[best] < _LEAST_GAIN and not unseen_count:
            return None
        return View(positions[best], float(yaw_deg[best]), float(pitch_deg[best]))

    def note_frame(self, camera_to_level: Floats, shown: Bools) -> None:
        """Remembers what a frame has ruled out."""
        self._frames.append(camera_to_level)
        self._unsearched *= 1 - 0.8 * self._searches(camera_to_level[None])[0]
        points = np.array([track.point for track in self._tracks])
        for target in np.flatnonzero(
            _in_view(camera_to_level[None], points, self._zoom)[0] & ~shown
        ):
            if self._tracks[target].sightings:
                self._tracks[target].hidden_from.append(camera_to_level[:3, 3])

    def _opening_views(self) -> Iterator[View]:
        """The rest of a panorama, then a ring from above: many ceilings are open from there."""
        for step in range(2, 7):
            yield View(np.zeros(3), step * PANORAMA_STEP_DEG, -18.0)
        for yaw_deg in (0.0, 90.0, 180.0, 270.0):
            pose = camera_pose(np.zeros(3), yaw_deg, -65.0)
            yield View(-pose[:3, 0] * min(1.5 * self._radius_m, 12.0), yaw_deg, -65.0)

    def _hiding_chances(self, seen: list[Track]) -> Floats:
        """For each probe, the chance that a given unseen target is there. Things stand together."""
        company = np.full(_PROBES, 0.03)
        for track in seen:
            apart_m = np.linalg.norm(self._probes - track.point, axis=-1)
            company = np.maximum(company, np.exp(-apart_m / 0.8))
        chances: Floats = self._unsearched * company
        chances /= chances.sum()
        return chances

    def _shows(self, tracks: list[Track], poses: Floats) -> Floats:
        """(poses, tracks): 1 if the target would be framed whole, and 0 if it would not show."""
        points = np.reshape([track.point for track in tracks], (-1, 3))
        margins_m = 0.7 * np.array([track.width_m for track in tracks])
        shows = _in_view(poses, points, self._zoom, margins_m).astype(float)
        if self._space:  # A room may be too small for a whole view.
            shows = np.maximum(shows, _CUT_OFF_WORTH * _in_view(poses, points, self._zoom))
            views, targets = np.nonzero(shows)
            shows[views, targets] *= self._space.in_sight(poses[views, :3, 3], points[targets])
        return shows

    def _searches(self, poses: Floats) -> Floats:
        """(poses, probes): the chance that a target at the probe would show."""
        to_camera = poses[:, None, :3, 3] - self._probes
        distance_m = np.linalg.norm(to_camera, axis=-1)
        facing = np.einsum("pqi,qi->pq", to_camera, self._probe_sides) / distance_m
        unblocked = np.exp(-((distance_m / _SEARCH_RANGE_M) ** 2))
        in_view = _in_view(poses, self._probes, self._zoom)
        chances: Floats = in_view * np.clip(facing + 0.3, 0, 1) * unblocked
        if self._space:
            chances[chances < _LEAST_CHANCE] = 0
            views, probes = np.nonzero(chances)
            chances[views, probes] *= self._space.in_sight(
                poses[views, :3, 3], self._probes[probes]
            )
        return chances

    def _towards_probes(self, hiding: Floats) -> Floats:
        """(3, candidates, 3): the points aimed at, positions and directions."""
        if not hiding.any():
            return np.zeros((3, 0, 3))
        probes = self._rng.choice(_PROBES, _CANDIDATES, p=hiding / hiding.sum())
        sides = self._probe_sides[probes]
        distance_m = self._rng.uniform(1.0, 2.5, (_CANDIDATES, 1))
        return np.stack([self._probes[probes], self._probes[probes] + sides * distance_m, -sides])

    def _towards_tracks(self, seen: list[Track]) -> Floats:
        """Likewise, from a side near to one from which the target has shown."""
        if not seen:
            return np.zeros((3, 0, 3))
        needs = np.array([track.need for track in seen])
        picked = [seen[i] for i in self._rng.choice(len(seen), _CANDIDATES, p=needs / needs.sum())]
        known = [each.sightings[self._rng.integers(len(each.sightings))] for each in picked]
        swerve = self._rng.normal(size=(_CANDIDATES, 3)) * 0.5
        directions = np.array([sighting.direction for sighting in known]) + swerve
        directions[:, 2] = -np.abs(directions[:, 2])
        directions = _unit(directions)
        distance_m = np.array([_framing_distance_m(track, self._zoom) for track in picked])
        distance_m *= self._rng.uniform(1, 2, _CANDIDATES)
        points = np.array([track.point for track in picked])
        return np.stack([points, points - directions * distance_m[:, None], directions])


def _improves(track: Track, poses: Floats, zoom: float) -> Floats:
    """(poses,): the worth of each view to one target, if that shows."""
    from_camera = track.point - poses[:, :3, 3]
    distance_m, directions = np.linalg.norm(from_camera, axis=-1), _unit(from_camera)
    shown = np.array([seen.direction for seen in track.sightings])
    swerve_deg = np.degrees(np.arccos(np.clip(directions @ shown.T, -1, 1))).min(axis=-1)
    # A new angle adds depth, but the wider it is, the likelier something is in the way.
    worth = np.minimum(swerve_deg / 30 + 0.15, 1) * np.exp(-((swerve_deg / 65) ** 2))
    worth *= np.exp(-np.abs(np.log(distance_m / _framing_distance_m(track, zoom) / 1.3)))
    for position in track.hidden_from:
        likeness = np.exp((directions @ _unit(track.point - position) - 1) / 0.06)
        farther = distance_m > 0.7 * np.linalg.norm(track.point - position)
        worth *= 1 - likeness * np.where(farther, 0.9, 0.3)
    gain: Floats = track.need * worth
    return gain


def _framing_distance_m(track: Track, zoom: float) -> float:
    """Near enough to pass most things in the way, and far enough to hold the whole target."""
    return max(1.8 * zoom * track.width_m, 0.9 if track.chosen else 1.8)


def _in_view(poses: Floats, points: Floats, zoom: float, margin_m: Floats | float = 0.0) -> Bools:
    """(poses, points)"""
    local = (points - poses[:, None, :3, 3]) @ poses[:, :3, :3]
    widest = np.maximum(np.abs(local[..., 1]), np.abs(local[..., 2]))
    inside: Bools = widest + margin_m < 0.95 * _HALF_WIDTH / zoom * local[..., 0]
    return inside


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units
