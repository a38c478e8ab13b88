"""Triangulates each target from its masks' centroids, and chooses the views for that."""

import math
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.mapping.search import Search, in_view, panorama, ring_from_above, unit
from scout_env.mapping.view import View
from scout_env.task.faults import Fault
from scout_env.task.triangulation import Rays, triangulate

_MOST_MARKS = 8
_SETTLED_NEED = 0.05
_USEFUL_PARALLAX_DEG = 20.0
_AMPLE_PARALLAX_DEG = 45.0

_CANDIDATES = 120
_FINDING_WORTH = 3.0
_LEAST_GAIN = 0.04
_CUT_OFF_WORTH = 0.2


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


class TrackPlanner:
    """Picks the best of many random views, for a new angle on a target or an unsearched place.

    It has no depth, so it knows walls only if a solid camera has mapped them. It also infers an
    occluder wherever a frame should have shown a target and did not.

    Args:
        tracks: One track for each target. The caller keeps them up to date.
        radius_m: The search radius.
        zoom: The camera's focal length divided by the benchmark's.
        rng: The source of all random draws.
    """

    def __init__(
        self, tracks: list[Track], radius_m: float, zoom: float, rng: np.random.Generator
    ) -> None:
        self._tracks, self._zoom, self._rng = tracks, zoom, rng
        self.search = Search(radius_m, zoom, rng, chain(panorama(), ring_from_above(radius_m)))

    def next_view(self) -> View | None:
        """Returns the next view, or None if no view is worth an image."""
        if (view := next(self.search.opening, None)) is not None:
            return view
        seen = [track for track in self._tracks if track.sightings]
        unsettled = [track for track in seen if not track.settled]
        missing = len(self._tracks) - len(seen)
        close_ups = self._towards_tracks(unsettled)
        views, poses, hiding = self.search.propose(close_ups, _points(seen), missing, _CANDIDATES)
        if not views:
            return None
        gains = np.zeros(len(poses))
        for track, shows in zip(unsettled, self._shows(unsettled, poses).T, strict=True):
            gains += _improves(track, poses, self._zoom) * shows
        if missing:
            gains += _FINDING_WORTH * self.search.shows(poses) @ hiding
        best = np.argmax(gains)
        if gains[best] < _LEAST_GAIN and not missing:
            return None
        return views[best]

    def note_frame(self, camera_to_level: Floats, shown: Bools) -> None:
        """Records what a frame has ruled out. `shown` flags the targets that it shows."""
        self.search.note_frame(camera_to_level)
        framed = in_view(camera_to_level[None], _points(self._tracks), self._zoom)[0]
        for target in np.flatnonzero(framed & ~shown):
            if self._tracks[target].sightings:
                self._tracks[target].hidden_from.append(camera_to_level[:3, 3])

    def _shows(self, tracks: list[Track], poses: Floats) -> Floats:
        """Returns (poses, tracks): 1 if the whole target would be in view, and 0 if hidden."""
        points = _points(tracks)
        margins_m = 0.7 * np.array([track.width_m for track in tracks])
        shows = in_view(poses, points, self._zoom, margins_m).astype(float)
        if space := self.search.space:  # A room may be too small for a whole view.
            shows = np.maximum(shows, _CUT_OFF_WORTH * in_view(poses, points, self._zoom))
            views, targets = np.nonzero(shows)
            shows[views, targets] *= space.in_sight(poses[views, :3, 3], points[targets])
        return shows

    def _towards_tracks(self, seen: list[Track]) -> Floats:
        """Draws aims and positions (2, n, 3) near the directions from which targets were seen."""
        if not seen:
            return np.zeros((2, 0, 3))
        needs = np.array([track.need for track in seen])
        picked = [seen[i] for i in self._rng.choice(len(seen), _CANDIDATES, p=needs / needs.sum())]
        known = [each.sightings[self._rng.integers(len(each.sightings))] for each in picked]
        swerve = self._rng.normal(size=(_CANDIDATES, 3)) * 0.5
        directions = np.array([sighting.direction for sighting in known]) + swerve
        directions[:, 2] = -np.abs(directions[:, 2])
        directions = unit(directions)
        distance_m = np.array([_framing_distance_m(track, self._zoom) for track in picked])
        distance_m *= self._rng.uniform(1, 2, _CANDIDATES)
        points = _points(picked)
        return np.stack([points, points - directions * distance_m[:, None]])


def _improves(track: Track, poses: Floats, zoom: float) -> Floats:
    """Returns the value of each pose to one target, assuming that it shows the target."""
    from_camera = track.point - poses[:, :3, 3]
    distance_m, directions = np.linalg.norm(from_camera, axis=-1), unit(from_camera)
    shown = np.array([seen.direction for seen in track.sightings])
    swerve_deg = np.degrees(np.arccos(np.clip(directions @ shown.T, -1, 1))).min(axis=-1)
    # A wider angle measures depth better, but is more likely to be occluded.
    worth = np.minimum(swerve_deg / 30 + 0.15, 1) * np.exp(-((swerve_deg / 65) ** 2))
    worth *= np.exp(-np.abs(np.log(distance_m / _framing_distance_m(track, zoom) / 1.3)))
    for position in track.hidden_from:
        likeness = np.exp((directions @ unit(track.point - position) - 1) / 0.06)
        farther = distance_m > 0.7 * np.linalg.norm(track.point - position)
        worth *= 1 - likeness * np.where(farther, 0.9, 0.3)
    gain: Floats = track.need * worth
    return gain


def _framing_distance_m(track: Track, zoom: float) -> float:
    """Returns a distance that passes most occluders, and keeps the whole target in view."""
    return max(1.8 * zoom * track.width_m, 0.9 if track.chosen else 1.8)


def _points(tracks: list[Track]) -> Floats:
    return np.reshape([track.point for track in tracks], (-1, 3))
