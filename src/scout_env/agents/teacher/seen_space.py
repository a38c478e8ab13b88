"""What the teacher's depth images show of the building: free space, and surfaces."""

import numpy as np
from scipy.ndimage import minimum_filter

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.camera import intrinsic_matrix, project, transform

_SIDE_PX = 96
_CLEARANCE_M, _ELBOW_ROOM_M = 0.35, 0.1
_CELL_M, _MOST_CELLS = 0.1, 200
_STEPS = 48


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
