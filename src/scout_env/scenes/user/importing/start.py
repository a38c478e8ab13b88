"""Chooses the camera's start, and checks by casting rays that a given start is in free space."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from scout_env.arrays import Bools, Floats
from scout_env.scenes.mesh import unit
from scout_env.scenes.scene import DEFAULT_START, SceneObject
from scout_env.scenes.user.targets import is_visible
from scout_env.task.camera import FIELD_OF_VIEW_RAD, CameraStart

_SAMPLES, _MOST_TRIANGLES = 200_000, 60_000
_CELL_M, _MOST_CELLS = 0.1, 300
_ELBOW_ROOM_M, _USUAL_RANGE_M = 0.6, 4.0
_PLACES, _MOST_TARGETS, _STEPS = 200, 100, 150
_YAWS_DEG = np.arange(0, 360, 15)
_LINES = unit(np.random.default_rng(0).normal(size=(100, 3)))
_TRIANGLES_AT_ONCE, _MOST_SIGHT_LINES = 10_000, 100
_ENCLOSED_SHARE = 0.9
_BACK_FACE_SHARE = 0.6
"""A scanned wardrobe has no back and no bottom, so some rays leave it."""
_CRAMPED_M = 1.5
"""In a wall, three quarters of all lines are shorter than this. In a narrow hall they are not."""


def pick_start(
    targets: Sequence[SceneObject], stage: Sequence[SceneObject], within: Floats | None = None
) -> CameraStart:
    """Chooses a start at eye height over the floor, clear of everything, facing many targets.

    Args:
        targets: The objects to have in sight.
        stage: The building.
        within: A box (2, 3) that the start must be in, as seen from above.
    """
    rng = np.random.default_rng(0)
    boxes = np.array([each.box for each in targets])
    centres = boxes.mean(axis=1)
    points, is_level = _surface_points(stage, rng)
    floor_m = _floor_height(points[is_level, 2], boxes)
    eye_m = floor_m + DEFAULT_START.position[2]

    low, high = boxes[:, 0, :2].min(axis=0) - 1.5, boxes[:, 1, :2].max(axis=0) + 1.5
    cell_m = max(_CELL_M, (high - low).max() / _MOST_CELLS)
    edges = [np.arange(a, b + cell_m, cell_m) for a, b in zip(low, high, strict=True)]

    def cells_with(chosen: Bools) -> Bools:
        counts: Floats = np.histogram2d(points[chosen, 0], points[chosen, 1], edges)[0]
        return counts > 0

    walls = cells_with(abs(points[:, 2] - eye_m) < 0.35)
    floor = ndimage.binary_closing(cells_with(is_level & (abs(points[:, 2] - floor_m) < 0.15)))
    blocked = walls.copy()
    for box in boxes[(boxes[:, 1, 2] > floor_m + 0.3) & (boxes[:, 0, 2] < eye_m + 0.3)]:
        (west, south), (east, north) = ((box[:, :2] - low) / cell_m).astype(int)
        blocked[west : east + 1, south : north + 1] = True
    # Where there is a floor, its edge counts as a wall: a scan's walls have holes.
    clear = ~blocked & (floor | ~(floor & ~blocked).any())
    if within is not None:
        x_in, y_in = ((within[0, i] < e[1:]) & (e[:-1] < within[1, i]) for i, e in enumerate(edges))
        clear &= x_in[:, None] & y_in
    room_m = np.asarray(ndimage.distance_transform_edt(np.pad(clear, 1)))[1:-1, 1:-1] * cell_m
    cells = rng.permutation(np.argwhere(room_m >= min(_ELBOW_ROOM_M, room_m.max())))[:_PLACES]
    places = low + (cells + 0.5) * cell_m

    offsets = rng.permutation(centres)[:_MOST_TARGETS, :2] - places[:, None]
    shares = np.linspace(0, 0.9, _STEPS)[:, None, None, None]
    along = ((places[:, None] + shares * offsets - low) / cell_m).astype(int)
    in_sight = ~walls[along[..., 0], along[..., 1]].any(axis=0)
    off_axis = np.arctan2(offsets[..., 1], offsets[..., 0]) - np.radians(_YAWS_DEG)[:, None, None]
    distances_m = np.linalg.norm(offsets, axis=-1)
    framed = (np.cos(off_axis) > np.cos(0.45 * FIELD_OF_VIEW_RAD)) & (distances_m > 1)
    # A target in sight counts for more the nearer it is, and double if it is in the first frame.
    worths = np.where(in_sight, np.exp(-distances_m / _USUAL_RANGE_M), 0)
    counts = np.where(framed, 2 * worths, worths).sum(axis=2)
    yaw, place = np.unravel_index(counts.argmax(), counts.shape)
    x, y, z = (round(float(each), 2) for each in (*places[place], eye_m))
    return CameraStart((x, y, z), int(_YAWS_DEG[yaw]), DEFAULT_START.pitch_deg)


def faces_inwards(stage: Sequence[SceneObject], point: Sequence[float]) -> bool:
    """Returns whether most of the stage faces `point`, as it does in a scan taken from there."""
    triangles, area_vectors = some_triangles(stage)
    facing = np.vecdot(area_vectors, np.subtract(point, triangles[:, 0]))
    return bool(facing.sum() > 0.1 * abs(facing).sum())


def some_triangles(stage: Sequence[SceneObject]) -> tuple[Floats, Floats]:
    """Samples triangles (n, 3, 3), with normals (n, 3) as long as the area that each stands for."""
    placed = [(each.model_to_world, mesh) for each in stage for mesh in each.meshes]
    step = 1 + sum(len(mesh.triangles) for _, mesh in placed) // _MOST_TRIANGLES
    corners, weights = [np.zeros((0, 3, 3))], [np.zeros((0, 1))]
    for pose, mesh in placed:
        # A wall of two triangles needs both.
        some = mesh.triangles[:: step if len(mesh.triangles) > 100 * step else 1]
        corners.append(mesh.vertices[some] @ pose[:3, :3].T + pose[:3, 3])
        weights.append(np.full((len(some), 1), len(mesh.triangles) / len(some)))
    triangles = np.concatenate(corners)
    a, b, c = triangles.swapaxes(0, 1)
    return triangles, np.cross(b - a, c - a) * np.concatenate(weights)


def _surface_points(stage: Sequence[SceneObject], rng: np.random.Generator) -> tuple[Floats, Bools]:
    """Samples points (n, 3) evenly by area, and says for each whether its surface is level."""
    triangles, normals = some_triangles(stage)
    sides = triangles[:, 1:] - triangles[:, :1]
    areas = np.linalg.norm(normals, axis=1)
    if not areas.any():
        return np.zeros((0, 3)), np.zeros(0, bool)
    chosen = np.arange(len(areas)).repeat(rng.multinomial(_SAMPLES, areas / areas.sum()))
    along = rng.random((_SAMPLES, 2))
    along = np.where(along.sum(axis=1, keepdims=True) > 1, 1 - along, along)
    points = triangles[chosen, 0] + np.einsum("ns,nsi->ni", along, sides[chosen])
    return points, (abs(normals[:, 2]) > 0.9 * areas)[chosen]


def _floor_height(level_m: Floats, boxes: Floats) -> float:
    """Finds the highest wide, level surface under most targets. A slab has an underside too."""
    below_m = level_m[level_m < np.median(boxes[:, 0, 2]) + 0.1]
    if not len(below_m):
        return float(boxes[:, 0, 2].min())
    steps, counts = np.unique((below_m / 0.05).round(), return_counts=True)
    highest = steps[counts > 0.5 * counts.max()].max()
    return float(np.median(below_m[abs(below_m / 0.05 - highest) <= 0.5]))


def is_inside_object(point: Sequence[float], obj: SceneObject) -> bool:
    """Returns whether an object, solid or hollow, encloses a point in the world."""
    if not ((obj.box[0] <= point) & (point <= obj.box[1])).all():
        return False
    distances_m, is_back = _first_hits(point, [obj], _LINES)
    is_enclosed = np.isfinite(distances_m).mean() > _ENCLOSED_SHARE
    return bool(is_enclosed or is_back.mean() > _BACK_FACE_SHARE)


def is_inside_building(
    point: Sequence[float], stage: Sequence[SceneObject], targets: Sequence[SceneObject]
) -> bool:
    """Returns whether a point is in a wall, a slab or another solid of the stage."""
    distances_m, is_back = _first_hits(point, stage, _LINES)
    if (distances_m.sum(axis=0) < _CRAMPED_M).mean() > 0.75:
        return True
    if is_back.mean() <= _BACK_FACE_SHARE:
        return False
    # A room may be modelled as a box that faces outwards. Then there are targets in sight.
    ways = np.array([obj.box.mean(axis=0) for obj in targets]) - point
    ways = ways[np.linalg.norm(ways, axis=1).argsort()[:_MOST_SIGHT_LINES]]
    forwards_m = _first_hits(point, stage, unit(ways))[0][0]
    return bool((forwards_m < np.linalg.norm(ways, axis=1)).all())


def _first_hits(
    point: Sequence[float], things: Sequence[SceneObject], lines: Floats
) -> tuple[Floats, Bools]:
    """The distance to the first surface along each line, and whether that is a back face.

    Both are (2, lines): forwards, then backwards. The distance is infinite where nothing is hit.
    """
    nearest_m, is_back = np.full((2, len(lines)), np.inf), np.zeros((2, len(lines)), bool)
    for corners in _triangles_around(point, things):
        # A line crosses a triangle if it passes all three edges on the same side.
        edge_normals = np.cross(corners, np.roll(corners, -1, axis=1)).swapaxes(0, 1)
        sides = edge_normals @ lines.T
        crosses = (sides >= 0).all(axis=0) != (sides <= 0).all(axis=0)
        for triangle, line in np.argwhere(crosses):
            volume = corners[triangle, 2] @ edge_normals[0, triangle]
            along_m = volume / sides[:, triangle, line].sum()
            ray = int(along_m < 0), line
            if abs(along_m) < nearest_m[ray]:
                nearest_m[ray], is_back[ray] = abs(along_m), volume > 0
    return nearest_m, is_back


def _triangles_around(point: Sequence[float], things: Sequence[SceneObject]) -> Iterator[Floats]:
    """Yields the visible triangles in batches, (triangles, 3, 3), relative to `point`."""
    for thing in things:
        turn, shift = thing.model_to_world[:3, :3], thing.model_to_world[:3, 3] - point
        for mesh in filter(is_visible, thing.meshes):
            for first in range(0, len(mesh.triangles), _TRIANGLES_AT_ONCE):
                batch = mesh.triangles[first : first + _TRIANGLES_AT_ONCE]
                yield mesh.vertices[batch] @ turn.T + shift
