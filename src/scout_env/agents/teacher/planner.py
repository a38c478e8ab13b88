"""Chooses the teacher's views, from positions that its frames have shown to be free."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter

from scout_env.agents.teacher.marks import Sighted
from scout_env.arrays import Bools, Floats, Ints
from scout_env.mapping.search import in_view
from scout_env.task.camera import (
    FIELD_OF_VIEW_RAD,
    camera_pose,
    intrinsic_matrix,
    project,
    transform,
)

_SIDE_PX = 96
_CLEARANCE_M, _ELBOW_ROOM_M = 0.35, 0.1
_CELL_M, _MOST_CELLS = 0.1, 200
_STEPS = 48

_BEYOND_M = 1.5
_PROBES, _PROBE_HEIGHTS_M = 2000, (-1.35, -0.9, 0.5)
_PROBES_TRIED, _PLACES, _PLACES_DRAWN = 150, 70, 1500
_HEIGHTS_M = -0.7, 0.4
_YAWS_DEG, _PITCHES_DEG = np.arange(-180, 180, 15), np.array([-60, -40, -20, 0])
_FINDING_WORTH, _LEAST_GAIN = 1.5, 0.05


class SeenSpace:
    """The depth images so far, and a voxel grid of their surfaces, in the level frame.

    Args:
        reach_m: The greatest distance from the start that is mapped.
        fov_deg: The camera's field of view.
    """

    def __init__(self, reach_m: float, fov_deg: float) -> None:
        self._intrinsics = intrinsic_matrix(_SIDE_PX, fov_deg)
        self._cell_m = max(_CELL_M, 2 * reach_m / _MOST_CELLS)
        self._middle = int(reach_m / self._cell_m) + 2
        self._surfaces = np.zeros((2 * self._middle + 1,) * 3, bool)
        self.poses: list[Floats] = []
        self._depths_m: list[Floats] = []
        self._points: list[Floats] = []

    def add(self, camera_to_level: Floats, depth_m: Floats) -> None:
        """Adds a frame, from its pose and its square depth image."""
        samples = ((np.arange(_SIDE_PX) + 0.5) * len(depth_m) / _SIDE_PX).astype(int)
        depth_m = depth_m[np.ix_(samples, samples)]
        self.poses.append(camera_to_level)
        self._depths_m.append(depth_m)
        down, across = np.nonzero(depth_m)
        slopes = (_SIDE_PX / 2 - 0.5 - np.column_stack([across, down])) / self._intrinsics[0, 0]
        rays = np.column_stack([np.ones(len(slopes)), slopes])
        self._points.append(transform(camera_to_level, rays * depth_m[down, across, None]))
        self._surfaces[self._cells(self._points[-1])] = True
        # Points outside the grid are clipped to its border, so the border holds no real surface.
        self._surfaces[[0, -1]] = self._surfaces[:, [0, -1]] = False

    def shows(self, frame: int, points: Floats) -> Bools:
        """Returns whether the frame would have shown an object at each of `points` (n, 3)."""
        return self._room_behind_m(frame, points, self._depths_m[frame]) > -_CELL_M

    def has_room(self, frame: int, points: Floats) -> Bools:
        """Returns whether a camera can move straight from the frame's position to each point.

        The void has a depth of 0, so no point beyond a window counts as free.
        """
        nearest_m = minimum_filter(self._depths_m[frame], 5)
        return self._room_behind_m(frame, points, nearest_m) > _CLEARANCE_M

    def grazes(self, frame: int, point: Floats) -> bool:
        """Returns whether that straight move passes so near a surface that a solid camera stops."""
        start = self.poses[frame][:3, 3]
        offsets, path = np.concatenate(self._points) - start, point - start
        shares = (offsets @ path / (path @ path + 1e-9)).clip(0, 1)
        apart_m = np.linalg.norm(offsets - shares[:, None] * path, axis=1)
        return bool((apart_m[shares > 0] < _ELBOW_ROOM_M).any())

    def in_sight(self, positions: Floats, points: Floats, sizes_m: Floats) -> Bools:
        """Returns (positions, points): whether no known surface lies between the two.

        Surfaces within an object's own size of its point do not count.
        """
        paths = (positions[:, None] - points).astype(np.float32)
        own = (sizes_m / 2 + 1.5 * self._cell_m) / np.linalg.norm(paths, axis=-1)
        clear = np.ones(own.shape, bool)
        for share in np.linspace(0, 0.95, _STEPS, dtype=np.float32):
            clear &= (share < own) | ~self._surfaces[self._cells(points + share * paths)]
        return clear

    def _room_behind_m(self, frame: int, points: Floats, depth_m: Floats) -> Floats:
        with np.errstate(all="ignore"):
            pixels, depths_m = project(self.poses[frame], self._intrinsics, points)
        framed = (depths_m > 0) & ((pixels >= 0) & (pixels < _SIDE_PX)).all(axis=1)
        across, down = np.where(framed[:, None], pixels, 0).astype(int).T
        return np.where(framed, depth_m[down, across] - depths_m, -np.inf)

    def _cells(self, points: Floats) -> tuple[Ints, ...]:
        cells = (points / self._cell_m + (self._middle + 0.5)).clip(0, 2 * self._middle)
        return tuple(np.moveaxis(cells.astype(np.intp), -1, 0))


class Shot(NamedTuple):
    """A view for the teacher to take, with round numbers that a model could write."""

    position: Floats
    """The camera's position in the task frame, in metres, rounded to one decimal."""
    yaw_deg: int
    pitch_deg: int
    seen_in: int
    """The index of a frame from whose position the straight line to this one is free."""
    searches: bool
    """Whether its main purpose is to find unseen targets."""


class Planner:
    """Plans views that improve the marks of seen targets, and search the space that is unseen.

    Args:
        radius_m: The search radius.
        fov_deg: The camera's field of view.
        task_to_level: The rotation from the task frame to the level frame, (4, 4).
        rng: The source of all random draws.
    """

    def __init__(
        self, radius_m: float, fov_deg: float, task_to_level: Floats, rng: np.random.Generator
    ) -> None:
        self._rng, self._task_to_level = rng, task_to_level
        self._zoom = np.tan(FIELD_OF_VIEW_RAD / 2) / np.tan(np.radians(fov_deg) / 2)
        self._reach_m = radius_m + _BEYOND_M
        self._space = SeenSpace(self._reach_m, fov_deg)
        probes = self._in_disc(radius_m, self._rng.triangular(*_PROBE_HEIGHTS_M, _PROBES))
        self._unseen = probes[np.linalg.norm(probes, axis=1) < radius_m]

    def note_frame(self, camera_to_level: Floats, depth_m: Floats) -> None:
        """Records the space that a frame's depth image shows."""
        self._space.add(camera_to_level, depth_m)
        self._unseen = self._unseen[~self._space.shows(-1, self._unseen)]

    def note_misses(self, sighted: Collection[Sighted], frame: str) -> None:
        """Records the targets that were occluded in the latest frame. Call it after marking."""
        pose = self._space.poses[-1]
        for each in sighted:
            marked = any(mark.frame == frame for mark in each.marks)
            if not marked and in_view(pose[None], each.centre[None], self._zoom).item():
                each.hidden_from.append(pose[:3, 3])

    def shots(self, sighted: Collection[Sighted], missing: int, count: int) -> list[Shot]:
        """Returns up to `count` useful shots, best first. `missing` counts the unseen targets."""
        in_task, places, seen_in = self._places()
        yaws, pitches = (each.ravel() for each in np.meshgrid(_YAWS_DEG, _PITCHES_DEG))
        turns = camera_pose(np.zeros(3), yaws, pitches)
        probes = self._rng.permutation(self._unseen)[: _PROBES_TRIED if missing else 0]
        points = np.vstack([*(each.centre for each in sighted), probes])
        sizes_m = np.array([*(each.extents_m.max() for each in sighted), *np.zeros(len(probes))])
        if not len(places) or not len(points):
            return []

        worths = self._space.in_sight(places, points, sizes_m) * 0.9 + 0.02
        for column, each in enumerate(sighted):
            gains = (each.best_pair()[0] - each.losses_with(places)).clip(0)
            worths[:, column] *= gains * each.may_show_to(places)
        hiding = worths[:, len(sighted) :]
        # A probe that no position can see is probably outside the building or inside furniture.
        hiding *= _FINDING_WORTH * missing / (hiding.max(axis=0).sum() + 1)
        framed = np.array([in_view(turns, points - at, self._zoom * 1.1) for at in places])

        shots: list[Shot] = []
        while len(shots) < count:
            gains = np.einsum("ptq,pq->pt", framed, worths)
            place, turn = np.unravel_index(gains.argmax(), gains.shape)
            if gains[place, turn] < _LEAST_GAIN * (0.1 if missing else 1):
                break
            if self._space.grazes(int(seen_in[place]), places[place]):
                worths[place] = 0
                continue
            covered = framed[place, turn] * worths[place]
            searches = covered[len(sighted) :].sum() > covered[: len(sighted)].sum()
            angles = int(yaws[turn]), int(pitches[turn])
            shots.append(Shot(in_task[place], *angles, int(seen_in[place]), searches))
            worths = (worths - covered).clip(0)
        return shots

    def _places(self) -> tuple[Floats, Floats, Ints]:
        """Picks free positions far apart, so that even a glimpse of another room gets one.

        Returns:
            The positions in the task frame, the same in the level frame, and the frame that shows
                each.
        """
        drawn = self._in_disc(self._reach_m, self._rng.uniform(*_HEIGHTS_M, _PLACES_DRAWN))
        in_task = transform(self._task_to_level.T, drawn).round(1) + 0.0  # No -0.0 in a call.
        places = transform(self._task_to_level, in_task)
        room = np.array([self._space.has_room(n, places) for n in range(len(self._space.poses))])
        apart_m, chosen = np.where(room.any(axis=0), np.inf, 0), list[int]()
        while len(chosen) < _PLACES and apart_m.any():
            chosen.append(int(apart_m.argmax()))
            apart_m = np.minimum(apart_m, np.linalg.norm(places - places[chosen[-1]], axis=1))
        return in_task[chosen], places[chosen], room.argmax(axis=0)[chosen]

    def _in_disc(self, radius_m: float, heights_m: Floats) -> Floats:
        angles, shares = self._rng.uniform(0, (2 * np.pi, 1), (len(heights_m), 2)).T
        level = radius_m * np.sqrt(shares) * np.stack([np.cos(angles), np.sin(angles)])
        return np.column_stack([*level, heights_m])
