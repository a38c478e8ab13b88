"""A map of where a solid camera can go: a floor plan at the height of its start."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.rules import CLEARANCE_M, SOLID_ABOVE_M, SOLID_BELOW_M

RAYS = 40
_AZIMUTHS = np.arange(RAYS) * 2 * np.pi / RAYS
DIRECTIONS = np.column_stack([np.cos(_AZIMUTHS), np.sin(_AZIMUTHS), np.zeros(RAYS)])

_CELL_M, _MOST_CELLS = 0.08, 400  # A wall with no thickness still stops the camera over 0.1 m.
_NARROWEST_DOORWAY_M = 0.55
_WALL_MARGIN_M = 0.25
_HEIGHTS_M = 2 * CLEARANCE_M - SOLID_BELOW_M, SOLID_ABOVE_M - 2 * CLEARANCE_M


class Scan(NamedTuple):
    """The distance that the camera could move from one station, along each of `DIRECTIONS`."""

    station: Floats
    ranges_m: Floats
    blocked: Bools


class FreeSpace:
    """An occupancy grid of the places that a solid camera can reach.

    Points are (..., 3) in the level frame, and leading axes broadcast. Walls are assumed to be
    vertical. Objects are not mapped, since they never stop the camera.

    Args:
        reach_m: The greatest distance from the start that is mapped.
    """

    def __init__(self, reach_m: float) -> None:
        self.reach_m, self._cell_m = reach_m, max(_CELL_M, 2 * reach_m / _MOST_CELLS)
        self._middle = int(reach_m / self._cell_m) + 2
        size = 2 * self._middle + 1
        self._centres = (np.moveaxis(np.indices((size, size)), 0, -1) - self._middle) * self._cell_m
        self._free, self._walls = np.zeros((2, size, size), bool)
        self._free[self._middle, self._middle] = True
        self._scans = np.zeros((size, size), np.int64)
        self._station_distances_m = np.full((size, size), np.inf)
        self._nearest_free: Ints | None = None

    def add(self, scan: Scan, number: int) -> None:
        """Adds the scan of station `number` to the map.

        The wedges between its rays become free. Blocked ends become wall, and so does the gap
        between two of them if it is too narrow for a doorway.
        """
        ends = scan.station + scan.ranges_m[:, None] * DIRECTIONS
        chords, next_m = np.roll(ends, -1, axis=0) - ends, np.roll(scan.ranges_m, -1)
        narrow = np.linalg.norm(chords, axis=1) < _NARROWEST_DOORWAY_M
        closed = narrow & scan.blocked & np.roll(scan.blocked, -1)
        shares = np.linspace(0, 1, 5)[:, None, None]
        self._walls[self._cells(ends[closed] + shares * chords[closed])] = True
        self._walls[self._cells(ends[scan.blocked])] = True

        x, y = np.moveaxis(self._centres - scan.station[:2], -1, 0)
        distances_m, turns = np.hypot(x, y), np.arctan2(y, x) * RAYS / (2 * np.pi)
        wedges, share = np.floor(turns).astype(int), turns % 1
        one_m, other_m = scan.ranges_m[wedges], next_m[wedges]
        to_chord_m = one_m * other_m / (share * one_m + (1 - share) * other_m + 1e-9)
        inside = distances_m <= np.where(narrow[wedges], to_chord_m, np.minimum(one_m, other_m))
        nearer = inside & (distances_m < self._station_distances_m)
        self._scans[nearer], self._station_distances_m[nearer] = number, distances_m[nearer]
        self._free |= inside
        self._nearest_free = None

    def frontier(self) -> Floats:
        """Returns the points (n, 3) on the edge of the free space that are near no known wall."""
        edge = ndimage.binary_dilation(self._free) & ~self._free
        walls = ndimage.maximum_filter(self._walls, 2 * int(_WALL_MARGIN_M / self._cell_m) + 1)
        spots = self._places(edge & ~walls)
        in_reach: Floats = spots[np.linalg.norm(spots, axis=1) < self.reach_m - _WALL_MARGIN_M]
        return in_reach

    def scan_of(self, position: Floats) -> int:
        """Returns the number of the nearest station whose scan found this position free."""
        return int(self._scans[self._cells(position)])

    @property
    def area_m2(self) -> float:
        """The floor area that is known to be free."""
        return float(self._free.sum() * self._cell_m**2)

    def sample(self, count: int, rng: np.random.Generator, by_walls: float = 0.0) -> Floats:
        """Draws free points (count, 3) at the start's height, a share `by_walls` near the edge."""
        edge = self._free & ~ndimage.binary_erosion(self._free, iterations=4)
        shares = (1 - by_walls) * self._free / self._free.sum() + by_walls * edge / edge.sum()
        places: Floats = rng.choice(self._places(self._free), count, p=shares[self._free])
        places[:, :2] += rng.uniform(-0.4, 0.4, (count, 2)) * self._cell_m
        return places

    def nearest(self, points: Floats) -> Floats:
        """Returns the nearest reachable place to each point, which may be the point itself."""
        if self._nearest_free is None:
            _, self._nearest_free = ndimage.distance_transform_edt(~self._free, return_indices=True)
        cells = self._cells(points)
        moved = self._centres[*self._nearest_free[:, *cells]]
        level = np.where(self._free[cells][..., None], points[..., :2], moved)
        return np.concatenate([level, points[..., 2:].clip(*_HEIGHTS_M)], axis=-1)

    def in_sight(self, positions: Floats, points: Floats) -> Bools:
        """Returns whether no wall lies between each position and its point.

        A point in or on a wall is visible from the side to which it is nearer.
        """
        clear: Bools = self._free_shares(self.nearest(points), positions) == 1
        return clear

    def vantage(self, positions: Floats, points: Floats) -> Floats:
        """Moves each position towards its point, until it is reachable and has that in sight."""
        origins = self.nearest(points)
        shares = self._free_shares(origins, positions)[..., None].clip(0.05)  # Not onto the point.
        level = (origins + shares * (positions - origins))[..., :2]
        heights = (points + shares * (positions - points))[..., 2:]
        return self.nearest(np.concatenate([level, heights], axis=-1))

    def _free_shares(self, starts: Floats, ends: Floats) -> Floats:
        """Returns the share of each line, from its start, that lies in free cells."""
        starts, ends = np.broadcast_arrays(starts, ends)
        origins, paths = starts.reshape(-1, 3)[:, :2], (ends - starts).reshape(-1, 3)[:, :2]
        steps = np.ceil(np.hypot(*paths.T) / self._cell_m + 1e-9)
        shares, going, step = np.ones(len(paths)), np.arange(len(paths)), 0
        while len(going):  # Eight steps at a time, since most lines end early.
            along = np.minimum((step + np.arange(1, 9)[:, None]) / steps[going], 1)
            free = self._free[self._cells(origins[going] + along[..., None] * paths[going])]
            stopped = ~free.all(axis=0)
            shares[going[stopped]] = (step + free.argmin(axis=0)[stopped]) / steps[going[stopped]]
            step += 8
            going = going[~stopped & (steps[going] > step)]
        return shares.reshape(starts.shape[:-1])

    def _cells(self, points: Floats) -> tuple[Ints, Ints]:
        cells = (points[..., :2] / self._cell_m + (self._middle + 0.5)).clip(0, 2 * self._middle)
        return cells[..., 0].astype(int), cells[..., 1].astype(int)

    def _places(self, cells: Bools) -> Floats:
        return np.pad(self._centres[cells], ((0, 0), (0, 1)))
