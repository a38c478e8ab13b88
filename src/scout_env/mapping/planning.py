"""The default planner: it takes the random views with the greatest expected gain in IoU."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.mapping.free_space import FreeSpace
from scout_env.mapping.growing import Estimate, frames_showing
from scout_env.mapping.search import HALF_WIDTH, Search, in_view, panorama, ring_from_above, unit
from scout_env.mapping.sightings import Sightings, size_m
from scout_env.mapping.view import View
from scout_env.task.camera import camera_pose

_CLOSE_UPS, _SEARCHES = 300, 80
_DOUBT_WORTH = 0.5
_SIZE_SHARE, _ANGLE_RAD = 0.09, 0.006
"""The assumed error of a detected centre: a share of the object's size, and an angle."""
_SAME_SIDE = 0.05
"""1 - cos(angle) within which two views share their occlusions and their errors."""


class _DetectorModel(NamedTuple):
    """What the planner assumes about the detector's abilities."""

    smallest_rad: float
    """The angular size below which an object is seldom detected or classified correctly."""
    settling_views: float
    """The number of clear views that halves the value of one more look at an uncertain name."""
    finding_worth: float
    """The value of finding a missing target, relative to a gain of 1 in a known target's IoU."""


_OF_CENTRES = _DetectorModel(0.035, np.inf, 1.5)
_OF_BOXES = _DetectorModel(0.09, 3, 3.0)
"""A detector that returns boxes is assumed to be weaker, as it was trained on other images."""


class Progress(NamedTuple):
    """What the mapper knows so far, which it gives to its planner. All is in the level frame."""

    estimates: list[Estimate | None]
    """The joiner's result for each target of the inventory, or None if it is not found."""
    sightings: Sightings
    """All detections of the episode so far."""
    poses: Floats
    """The camera-to-level poses, (frames, 4, 4). A camera's axes are forward, left and up."""
    radius_m: float
    """The search radius. Every target lies within this distance of the origin."""
    zoom: float
    """The camera's focal length divided by the benchmark's."""
    space: FreeSpace | None
    """Where a solid camera can go. It is None for a free camera, and before exploring."""
    seed: int = 0
    """The episode's seed, for a planner that draws random numbers."""


Planner: TypeAlias = Callable[[Progress, int], list[View]]
"""`plan(progress, count)` returns up to `count` views. With none, the mapper submits."""


class GainPlanner:
    """Plans one episode: wide views first, then close-ups and searches, by their expected gain.

    A close-up is of a target whose position or category is uncertain. A search is of a place where
    a missing target may be.
    """

    def __init__(self) -> None:
        self._search: Search | None = None
        self._panorama = panorama()

    def __call__(self, progress: Progress, count: int) -> list[View]:
        """Chooses the next turn's views.

        Args:
            progress: What the mapper knows so far.
            count: The most views to return.

        Returns:
            The views, in the order in which to take them.
        """
        if not (search := self._search):
            search = self._search = _begin_search(progress)
        for pose in progress.poses[len(search.poses) :]:
            search.note_frame(pose)
        search.keep_to(progress.space)
        views = list(islice(search.opening, count))
        # Where a roof hides the rooms from above, most targets are still missing by now.
        mostly_missing = 2 * sum(e is None for e in progress.estimates) > len(progress.estimates)
        if not views and not progress.space and mostly_missing:
            views = list(islice(self._panorama, count))
        return views or _choose(search, progress, count)


def next_view(progress: Progress) -> View:
    """Returns the view that a `GainPlanner` would take next, whoever chose the views so far."""
    search = _begin_search(progress._replace(seed=progress.seed + len(progress.poses)))
    for view in islice(search.opening, len(progress.poses) - 1, None):
        return view
    for pose in progress.poses:
        search.note_frame(pose)
    return _choose(search, progress, 1)[0]


def _choose(search: Search, progress: Progress, count: int) -> list[View]:
    targets = _Targets(progress)
    missing = len(progress.estimates) - targets.existence.sum()
    close_ups = targets.candidates(search.rng)
    views, poses, hiding = search.propose(close_ups, targets.points, missing, _SEARCHES)
    searched, prospects = search.shows(poses), targets.prospects(poses)
    chosen, finding_worth = [], _detector_model(progress).finding_worth
    for _ in range(count):
        gains = np.bincount(prospects.views, targets.gains(prospects), len(views))
        best = int(np.argmax(gains + finding_worth * searched @ hiding))
        chosen.append(views[best])
        hiding *= 1 - 0.8 * searched[best]
        targets.expect(prospects, best)
    return chosen


def _detector_model(progress: Progress) -> _DetectorModel:
    seen = progress.sightings
    return _OF_BOXES if len(seen.frames) and seen.have_boxes else _OF_CENTRES


def _begin_search(progress: Progress) -> Search:
    radius_m, rng = progress.radius_m, np.random.default_rng(progress.seed)
    usual = radius_m, progress.zoom, rng, ring_from_above(radius_m)
    if _detector_model(progress) is _OF_CENTRES:
        return Search(*usual)
    # A weaker detector needs close views, as far as the home's size allows. In a large home it
    # misses whole rooms in the overviews, so the search must stray further from what is known.
    range_m = min(max(radius_m / 2, 2), 4)
    return Search(*usual, range_m=range_m, spread_m=0.4 * range_m)


class _Prospects(NamedTuple):
    """What candidate views would add, with a row for each target in each view that frames it."""

    views: Ints
    targets: Ints
    sides: Floats
    """Unit vectors from the target to the camera."""
    visibility: Floats
    """The probability that the view shows the target and adds information."""
    precisions: Floats
    """The precision that the view would then add to the target's position, (rows, 3, 3)."""


class _Targets:
    """The estimates as arrays, updated with the expected effect of each view that is chosen."""

    def __init__(self, progress: Progress) -> None:
        self._progress, known = progress, [each for each in progress.estimates if each]
        self.points = np.reshape([each.point for each in known], (-1, 3))
        self.existence = np.array([each.chance for each in known])
        self._detector = _detector_model(progress)
        self._extents_m = np.reshape([each.extents_m for each in known], (-1, 3))
        self._sizes_m = size_m(self._extents_m)
        self._precisions = np.linalg.inv(np.reshape([e.covariance for e in known], (-1, 3, 3)))
        # A box's yaw is unknown, so either horizontal axis may be the short one.
        self._weights = self._extents_m**-2.0 @ [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]

        self._shown = frames_showing(known, progress.sightings, len(progress.poses))
        to_cameras = progress.poses[:, :3, 3] - self.points[:, None]
        self._sides, self._ranges_m = unit(to_cameras), np.linalg.norm(to_cameras, axis=-1)
        self._clear = self._large_enough(self._sizes_m[:, None], self._ranges_m)
        framed = in_view(progress.poses, self.points, progress.zoom).T
        self._hidden = framed * (1 - self._shown) * self._clear
        clear_views = (self._shown * self._clear**2).sum(axis=1)
        self._name_doubts = (1 - self.existence) / (
            1 + (clear_views / self._detector.settling_views) ** 2
        )

    def candidates(self, rng: np.random.Generator) -> Floats:
        """Draws close-ups: points to look at and positions to look from, (2, n, 3)."""
        if not len(self.points):
            return np.zeros((2, 0, 3))
        everyone = np.arange(len(self.points))
        needs = self._name_doubts + self._losses(everyone, self._precisions)
        chosen = rng.choice(everyone, _CLOSE_UPS, p=needs / needs.sum())
        yaws_deg, pitches_deg = rng.uniform((0, -80), (360, 25), (_CLOSE_UPS, 2)).T
        sides = -camera_pose(np.zeros(3), yaws_deg, pitches_deg.clip(max=5))[:, :3, 0]
        ranges_m = 0.15 + self._sizes_m[chosen] * np.exp(rng.uniform(0.6, 2.0, _CLOSE_UPS))
        ranges_m = (ranges_m * self._progress.zoom).clip(max=5)[:, None]
        # Aiming slightly off the target may bring its neighbours into the frame.
        aims = self.points[chosen] + rng.normal(0, 0.08, (_CLOSE_UPS, 3)) * ranges_m
        return np.stack([aims, self.points[chosen] + sides * ranges_m])

    def prospects(self, poses: Floats) -> _Prospects:
        """Predicts what a view from each of `poses` would add to each target that it frames."""
        zoom, space = self._progress.zoom, self._progress.space
        views, targets = np.nonzero(in_view(poses, self.points, zoom))
        whole = in_view(poses, self.points, zoom, 0.6 * self._sizes_m)[views, targets]
        positions, sizes_m = poses[views, :3, 3], self._sizes_m[targets]
        to_cameras = positions - self.points[targets]
        sides, ranges_m = unit(to_cameras), np.linalg.norm(to_cameras, axis=-1)

        apart = 1 - np.einsum("ri,rfi->rf", sides, self._sides[targets])
        nearness = np.exp(-apart / (2 * _SAME_SIDE))
        shown = (nearness * self._shown[targets]).sum(axis=1)
        # A nearer camera may be in front of what occluded the target from afar.
        passed = (ranges_m[:, None] / self._ranges_m[targets]).clip(max=1)
        hidden = (nearness * self._hidden[targets] * passed).sum(axis=1)
        usual = (0.55 + 0.5 * sides[:, 2]).clip(0.2, 0.8) * np.exp(-ranges_m / 6)
        visibility = (shown + 0.5 * usual) / (shown + hidden + 0.5)
        repeats = np.exp(-apart / _SAME_SIDE) * (self._shown * self._clear**2)[targets]
        visibility *= self._large_enough(sizes_m, ranges_m) / (1 + repeats.sum(axis=1))
        visibility *= ~self._inside_a_target(poses[:, :3, 3])[views]
        if space:
            visibility *= 0.15 + 0.85 * space.in_sight(positions, self.points[targets])

        errors_m = np.hypot(_SIZE_SHARE * sizes_m, _ANGLE_RAD * ranges_m / zoom)
        errors_m *= np.where(whole, 1, 2.5) * np.maximum(1, sizes_m / ranges_m / HALF_WIDTH) ** 2
        across = np.eye(3) - sides[:, :, None] * sides[:, None]
        return _Prospects(views, targets, sides, visibility, across / errors_m[:, None, None] ** 2)

    def gains(self, prospects: _Prospects) -> Floats:
        """Returns the expected gain in IoU of each row of `prospects`."""
        targets = prospects.targets
        before = self._losses(np.arange(len(self.points)), self._precisions)[targets]
        after = self._losses(targets, self._precisions[targets] + prospects.precisions)
        settling = _DOUBT_WORTH * self._name_doubts[targets]
        gains: Floats = prospects.visibility * (
            (before - after) * self.existence[targets] + settling
        )
        return gains

    def expect(self, prospects: _Prospects, view: int) -> None:
        """Applies a chosen view's expected effect, so that the turn's next view differs."""
        for row in np.flatnonzero(prospects.views == view):
            target, visible = prospects.targets[row], prospects.visibility[row]
            self._precisions[target] += visible * prospects.precisions[row]
            self._name_doubts[target] *= 1 - 0.7 * visible
            others = np.flatnonzero(prospects.targets == target)
            apart = 1 - prospects.sides[others] @ prospects.sides[row]
            prospects.visibility[others] *= 1 - 0.7 * np.exp(-apart / _SAME_SIDE)

    def _losses(self, targets: Ints, precisions: Floats) -> Floats:
        """Approximates the IoU that each target loses to position errors of that precision."""
        (xx, xy, xz), (_, yy, yz), (_, _, zz) = precisions.transpose(1, 2, 0)
        minors = np.column_stack([yy * zz - yz**2, xx * zz - xz**2, xx * yy - xy**2])
        determinants = xx * minors[:, 0] - yy * xz**2 - zz * xy**2 + 2 * xy * xz * yz
        shares = np.sqrt(np.abs(minors / determinants[:, None]) * self._weights[targets])
        losses: Floats = 1 - np.exp(-1.6 * shares.sum(axis=1))
        return losses

    def _large_enough(self, sizes_m: Floats, ranges_m: Floats) -> Floats:
        angles_rad = sizes_m * self._progress.zoom / ranges_m
        shares: Floats = 1 / (1 + (self._detector.smallest_rad / angles_rad) ** 2)
        return shares

    def _inside_a_target(self, positions: Floats) -> Bools:
        offsets = positions[:, None] - self.points
        level = np.hypot(offsets[..., 0], offsets[..., 1]) < self._extents_m[:, :2].mean(axis=1) / 2
        inside: Bools = (level & (abs(offsets[..., 2]) < self._extents_m[:, 2] / 2)).any(axis=1)
        return inside
