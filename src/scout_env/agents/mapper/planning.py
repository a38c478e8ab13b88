"""Chooses the next views: the best of many random ones, by the IoU that they are likely to add."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from scout_env.agents.mapper.growing import Estimate
from scout_env.agents.mapper.sightings import Sightings, size_m
from scout_env.agents.navigation import FreeSpace, View
from scout_env.agents.search import HALF_WIDTH, Search, in_view, panorama, ring_from_above, unit
from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.camera import camera_pose

_CLOSE_UPS, _SEARCHES = 300, 80
_FINDING_WORTH, _DOUBT_WORTH = 1.5, 0.5
_SIZE_SHARE, _ANGLE_RAD = 0.09, 0.006
"""A centre is taken to be off by this share of its object's size, and by this angle."""
_SAME_SIDE = 0.05
"""1 - cosine. Views that are this close hide the same things, and make the same errors."""


class _Eyesight(NamedTuple):
    smallest_rad: float
    """An object that looks smaller is seldom found, or named rightly."""
    settling_views: float
    """A doubt that so many clear views have left is halved: more of them would not end it."""


_OF_CENTRES, _OF_BOXES = _Eyesight(0.035, np.inf), _Eyesight(0.07, 10)
"""A detector of boxes is taken to have been trained on other pictures than these."""


class Progress(NamedTuple):
    """All that the mapper knows, in the level frame."""

    estimates: list[Estimate | None]
    """The joiner's: one for each target of the inventory."""
    sightings: Sightings
    poses: Floats
    """(frames, 4, 4), camera to level. A camera's axes are forward, left and up."""
    radius_m: float
    """Every target lies this near to the origin."""
    zoom: float
    """The focal length over the benchmark's."""
    space: FreeSpace | None
    """Where a solid camera can go, once it has explored."""
    seed: int = 0
    """The episode's. A planner that draws at random seeds its generator with it."""


Planner: TypeAlias = Callable[[Progress, int], list[View]]
"""Gives up to so many views. With none, the mapper submits."""


class GainPlanner:
    """It goes close to what is uncertain, and searches for what is missing. For one episode."""

    def __init__(self) -> None:
        self._search: Search | None = None
        self._panorama = panorama()

    def __call__(self, progress: Progress, count: int) -> list[View]:
        if not (search := self._search):
            self._rng = np.random.default_rng(progress.seed)
            opening = ring_from_above(progress.radius_m)
            search = self._search = Search(progress.radius_m, progress.zoom, self._rng, opening)
        for pose in progress.poses[len(search.poses) :]:
            search.note_frame(pose)
        search.keep_to(progress.space)
        views = list(islice(search.opening, count))
        if not views and not progress.space and _mostly_missing(progress):
            views = list(islice(self._panorama, count))
        return views or self._choose(search, progress, count)

    def _choose(self, search: Search, progress: Progress, count: int) -> list[View]:
        targets = _Targets(progress)
        missing = len(progress.estimates) - targets.chances.sum()
        hiding = search.hiding_chances(targets.points) * missing
        candidates = targets.candidates(self._rng), search.candidates(hiding, _SEARCHES)
        views, poses = search.aimed(*np.concatenate(candidates, axis=1))
        searched, prospects = search.shows(poses), targets.prospects(poses)
        chosen = []
        for _ in range(count):
            gains = np.bincount(prospects.views, targets.gains(prospects), len(views))
            best = int(np.argmax(gains + _FINDING_WORTH * searched @ hiding))
            chosen.append(views[best])
            hiding *= 1 - 0.8 * searched[best]
            targets.expect(prospects, best)
        return chosen


def _mostly_missing(progress: Progress) -> bool:
    """As it is where a roof hides the rooms from above."""
    return 2 * sum(each is None for each in progress.estimates) > len(progress.estimates)


class _Prospects(NamedTuple):
    """A row for each target in each view that frames it."""

    views: Ints
    targets: Ints
    sides: Floats
    """Unit vectors from the target to the camera."""
    chances: Floats
    """That it shows, and tells something new."""
    precisions: Floats
    """(rows, 3, 3), which it would then add."""


class _Targets:
    """The estimates as arrays, with what the views that are chosen will likely make of them."""

    def __init__(self, progress: Progress) -> None:
        self._progress, known = progress, [each for each in progress.estimates if each]
        self.points = np.reshape([each.point for each in known], (-1, 3))
        self.chances = np.array([each.chance for each in known])
        self._eyesight = _OF_BOXES if progress.sightings.have_boxes else _OF_CENTRES
        self._extents_m = np.reshape([each.extents_m for each in known], (-1, 3))
        self._sizes_m = size_m(self._extents_m)
        self._precisions = np.linalg.inv(np.reshape([e.covariance for e in known], (-1, 3, 3)))
        # Which way a box is turned is not known, so either level axis may be the short one.
        self._weights = self._extents_m**-2.0 @ [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]

        self._shown = np.zeros((len(known), len(progress.poses)))
        for row, each in zip(self._shown, known, strict=True):
            row[progress.sightings.frames[each.rows]] = 1
        to_cameras = progress.poses[:, :3, 3] - self.points[:, None]
        self._sides, self._ranges_m = unit(to_cameras), np.linalg.norm(to_cameras, axis=-1)
        self._clear = self._large_enough(self._sizes_m[:, None], self._ranges_m)
        framed = in_view(progress.poses, self.points, progress.zoom).T
        self._hidden = framed * (1 - self._shown) * self._clear
        clear_views = (self._shown * self._clear**2).sum(axis=1)
        self._doubts = (1 - self.chances) / (1 + (clear_views / self._eyesight.settling_views) ** 2)

    def candidates(self, rng: np.random.Generator) -> Floats:
        """(2, candidates, 3): points to look at, and positions to look from."""
        if not len(self.points):
            return np.zeros((2, 0, 3))
        everyone = np.arange(len(self.points))
        needs = self._doubts + self._losses(everyone, self._precisions)
        chosen = rng.choice(everyone, _CLOSE_UPS, p=needs / needs.sum())
        yaws_deg, pitches_deg = rng.uniform((0, -80), (360, 25), (_CLOSE_UPS, 2)).T
        sides = -camera_pose(np.zeros(3), yaws_deg, pitches_deg.clip(max=5))[:, :3, 0]
        ranges_m = 0.15 + self._sizes_m[chosen] * np.exp(rng.uniform(0.6, 2.0, _CLOSE_UPS))
        ranges_m = (ranges_m * self._progress.zoom).clip(max=5)[:, None]
        # Looking a little past it may bring its neighbours in.
        aims = self.points[chosen] + rng.normal(0, 0.08, (_CLOSE_UPS, 3)) * ranges_m
        return np.stack([aims, self.points[chosen] + sides * ranges_m])

    def prospects(self, poses: Floats) -> _Prospects:
        zoom, space = self._progress.zoom, self._progress.space
        views, targets = np.nonzero(in_view(poses, self.points, zoom))
        whole = in_view(poses, self.points, zoom, 0.6 * self._sizes_m)[views, targets]
        positions, sizes_m = poses[views, :3, 3], self._sizes_m[targets]
        to_cameras = positions - self.points[targets]
        sides, ranges_m = unit(to_cameras), np.linalg.norm(to_cameras, axis=-1)

        apart = 1 - np.einsum("ri,rfi->rf", sides, self._sides[targets])
        nearness = np.exp(-apart / (2 * _SAME_SIDE))
        shown = (nearness * self._shown[targets]).sum(axis=1)
        # What hid it from afar may be behind a nearer camera.
        passed = (ranges_m[:, None] / self._ranges_m[targets]).clip(max=1)
        hidden = (nearness * self._hidden[targets] * passed).sum(axis=1)
        usual = (0.55 + 0.5 * sides[:, 2]).clip(0.2, 0.8) * np.exp(-ranges_m / 6)
        chances = (shown + 0.5 * usual) / (shown + hidden + 0.5)
        repeats = np.exp(-apart / _SAME_SIDE) * (self._shown * self._clear**2)[targets]
        chances *= self._large_enough(sizes_m, ranges_m) / (1 + repeats.sum(axis=1))
        chances *= ~self._inside_a_target(poses[:, :3, 3])[views]
        if space:
            chances *= 0.15 + 0.85 * space.in_sight(positions, self.points[targets])

        errors_m = np.hypot(_SIZE_SHARE * sizes_m, _ANGLE_RAD * ranges_m / zoom)
        errors_m *= np.where(whole, 1, 2.5) * np.maximum(1, sizes_m / ranges_m / HALF_WIDTH) ** 2
        across = np.eye(3) - sides[:, :, None] * sides[:, None]
        return _Prospects(views, targets, sides, chances, across / errors_m[:, None, None] ** 2)

    def gains(self, prospects: _Prospects) -> Floats:
        targets = prospects.targets
        before = self._losses(np.arange(len(self.points)), self._precisions)[targets]
        after = self._losses(targets, self._precisions[targets] + prospects.precisions)
        settling = _DOUBT_WORTH * self._doubts[targets]
        gains: Floats = prospects.chances * ((before - after) * self.chances[targets] + settling)
        return gains

    def expect(self, prospects: _Prospects, view: int) -> None:
        """Counts on a view that is chosen, so that the next one in its turn is another."""
        for row in np.flatnonzero(prospects.views == view):
            target, chance = prospects.targets[row], prospects.chances[row]
            self._precisions[target] += chance * prospects.precisions[row]
            self._doubts[target] *= 1 - 0.7 * chance
            others = np.flatnonzero(prospects.targets == target)
            apart = 1 - prospects.sides[others] @ prospects.sides[row]
            prospects.chances[others] *= 1 - 0.7 * np.exp(-apart / _SAME_SIDE)

    def _losses(self, targets: Ints, precisions: Floats) -> Floats:
        """The IoU that is lost, roughly, to errors of that precision."""
        (xx, xy, xz), (_, yy, yz), (_, _, zz) = precisions.transpose(1, 2, 0)
        minors = np.column_stack([yy * zz - yz**2, xx * zz - xz**2, xx * yy - xy**2])
        determinants = xx * minors[:, 0] - yy * xz**2 - zz * xy**2 + 2 * xy * xz * yz
        shares = np.sqrt(np.abs(minors / determinants[:, None]) * self._weights[targets])
        losses: Floats = 1 - np.exp(-1.6 * shares.sum(axis=1))
        return losses

    def _large_enough(self, sizes_m: Floats, ranges_m: Floats) -> Floats:
        angles_rad = sizes_m * self._progress.zoom / ranges_m
        shares: Floats = 1 / (1 + (self._eyesight.smallest_rad / angles_rad) ** 2)
        return shares

    def _inside_a_target(self, positions: Floats) -> Bools:
        offsets = positions[:, None] - self.points
        level = np.hypot(offsets[..., 0], offsets[..., 1]) < self._extents_m[:, :2].mean(axis=1) / 2
        inside: Bools = (level & (abs(offsets[..., 2]) < self._extents_m[:, 2] / 2)).any(axis=1)
        return inside
