"""Finds the level rectangles of any mesh on which smaller things can stand, and be seen.

Points are scattered over the surface and sorted into a grid seen from above. At each height that
has much level surface, the largest rectangle is taken whose cells have surface there and none just
above.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from scout_env.arrays import Bools, Floats, Ints
from scout_env.scenes.homes.catalog import Support
from scout_env.scenes.homes.catalog.models import SUPPORT_TOLERANCE_M, measure_support
from scout_env.scenes.mesh import Mesh

_CELL_M = 0.025
_POINTS_A_CELL, _MOST_POINTS = 12, 1_500_000
_LEAST_SIDE_M, _LEAST_HEADROOM_M = 0.1, 0.12
_MOST_LEVELS, _MOST_AT_A_LEVEL = 12, 4


def find_supports(meshes: Sequence[Mesh]) -> tuple[Support, ...]:
    """Returns the supports of a model that rests on z = 0 with its front facing -y."""
    triangles = np.concatenate([mesh.vertices[mesh.triangles] for mesh in meshes]).astype(float)
    points, is_level = _surface_points(triangles)
    origin = points[:, :2].min(axis=0)
    cells = ((points[:, :2] - origin) / _CELL_M).astype(int)
    heights = points[:, 2]

    def cells_with(chosen: Bools) -> Bools:
        grid = np.zeros(cells.max(axis=0) + 1, bool)
        grid[*cells[chosen].T] = True
        return grid

    supports = []
    for top in _levels(heights[is_level]):
        is_on_it = is_level & (heights <= top) & (heights > top - SUPPORT_TOLERANCE_M)
        is_in_the_way = (heights > top) & (heights < top + _LEAST_HEADROOM_M)
        # A cell at the surface's edge is only partly on it.
        free = ndimage.binary_erosion(cells_with(is_on_it), np.ones((3, 3), bool))
        for low, high in _rectangles(free & ~cells_with(is_in_the_way)):
            z = heights[is_on_it & ((cells >= low) & (cells < high)).all(axis=1)].max()
            (west, south), (east, north) = origin + _CELL_M * np.array([low, high])
            corners = np.array([(x, y, z) for x in (west, east) for y in (south, north)])
            support = measure_support(corners, triangles)
            if support.headroom >= _LEAST_HEADROOM_M and _is_open(support, points):
                supports.append(support)
    return tuple(supports)


def _surface_points(triangles: Floats) -> tuple[Floats, Bools]:
    """Returns points spread evenly over the triangles, and whether the surface is level at each."""
    rng, sides = np.random.default_rng(0), triangles[:, 1:] - triangles[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1])
    areas = np.linalg.norm(normals, axis=1) / 2
    count = min(math.ceil(_POINTS_A_CELL * areas.sum() / _CELL_M**2), _MOST_POINTS)
    chosen = np.searchsorted(np.cumsum(areas), (np.arange(count) + 0.5) / count * areas.sum())
    along = rng.random((count, 2))
    along = np.where(along.sum(axis=1, keepdims=True) > 1, 1 - along, along)
    points = triangles[chosen, 0] + np.einsum("ns,nsi->ni", along, sides[chosen])
    # Many meshes are wound carelessly, so a face that looks down counts too.
    return points, (abs(normals[:, 2]) > 0.95 * 2 * areas)[chosen]


def _levels(heights: Floats) -> Iterator[float]:
    """Yields the top of each thin band of heights that holds much level surface, fullest first."""
    heights = np.sort(heights)
    least_count = _POINTS_A_CELL * (_LEAST_SIDE_M / _CELL_M) ** 2
    for _ in range(_MOST_LEVELS):
        counts = np.arange(len(heights)) - np.searchsorted(heights, heights - SUPPORT_TOLERANCE_M)
        if counts.max(initial=0) < least_count:
            return
        top = float(heights[counts.argmax()]) + 1e-5
        yield top
        heights = heights[(heights > top) | (heights <= top - SUPPORT_TOLERANCE_M)]


def _rectangles(free: Bools) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yields the largest disjoint free rectangles, each by its first and past-the-last cell."""
    least = round(_LEAST_SIDE_M / _CELL_M)
    for _ in range(_MOST_AT_A_LEVEL):
        best_area, best = 0, ((0, 0), (0, 0))
        # `runs` has the length along y of the free run that ends at each cell.
        counted = np.cumsum(free, axis=1)
        runs: Ints = counted - np.maximum.accumulate(np.where(free, 0, counted), axis=1)
        depths = runs
        for width in range(1, len(free) + 1):
            x, y = np.unravel_index(depths.argmax(), depths.shape)
            depth = int(depths[x, y])
            if min(width, depth) >= least and width * depth > best_area:
                best_area = width * depth
                best = (int(x), int(y) + 1 - depth), (int(x) + width, int(y) + 1)
            depths = np.minimum(depths[:-1], runs[width:])
        if not best_area:
            return
        yield best
        (west, south), (east, north) = best
        free[west:east, south:north] = False


def _is_open(support: Support, points: Floats) -> bool:
    """Returns whether it is open above or to the front, unlike a shelf behind a door."""
    if support.headroom == math.inf:
        return True
    x, y, z = (points - (support.x, support.y, support.z)).T
    in_front = (abs(x) < 0.4 * support.width) & (y < 0)
    return not (in_front & (z > 0.02) & (z < 0.7 * support.headroom)).any()
