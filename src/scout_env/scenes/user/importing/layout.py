"""Reads a room's layout from its shapes: where it ends, how it is turned, and if it is in tiles.

Everything here has z up.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from scout_env.arrays import Bools, Floats, Ints
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.importing.pieces import Piece, box_around
from scout_env.scenes.user.importing.start import some_triangles
from scout_env.scenes.user.importing.words import is_building
from scout_env.scenes.user.targets import ROOM_HEIGHTS_M

MOST_OF_THE_ROOM = 0.7
_LOWEST_WALL_M, _NARROWEST_ROOM_M, _WIDEST_DOORWAY_M = 1.8, 2.0, 1.5
_LARGEST_FURNITURE_M = 2.5, 2.5, 2.2
_PORCH_M, _FAR_M, _LONGEST_THING_M = 2.0, 15.0, 5.0
_MOST_COMPARED = 1_000
"""Boxes are compared in pairs, so this bounds the time and the memory."""
_WALL_SPREAD_DEG, _LEAST_SQUARE_SHARE, _LEAST_TURN_DEG = 12, 0.4, 1.0


def clusters(boxes: Floats, gap: float) -> Ints:
    """Numbers boxes (n, 2, axes) so that those linked by gaps of at most `gap` share a number."""
    return _components(_are_near(boxes, gap))


def is_larger_than_furniture(box_m: Floats) -> bool:
    """Returns whether a box (2, 3) is room-sized in all three directions."""
    return bool((np.ptp(box_m, axis=0) >= _LARGEST_FURNITURE_M).all())


def find_room(boxes_m: Floats, may_be_wall: Bools) -> Floats | None:
    """Finds the room: the smallest shell or set of walls that is nearly as full as the fullest.

    Args:
        boxes_m: The box of each mesh in a file, (n, 2, 3).
        may_be_wall: False for the meshes that their names show to be furniture.

    Returns:
        The box (2, 3) of the room with its contents, or None if there is no such room.
    """
    sizes = np.ptp(boxes_m, axis=1)
    lengths, heights = sizes[:, :2].max(axis=1), sizes[:, 2]
    is_wall = may_be_wall & (heights >= _LOWEST_WALL_M) & (heights <= ROOM_HEIGHTS_M[1])
    walls = boxes_m[is_wall][np.argsort(-lengths[is_wall])[:_MOST_COMPARED]]
    is_thing = ~is_wall & (sizes.max(axis=1) <= _LONGEST_THING_M)
    centres = boxes_m[is_thing].mean(axis=1)[:, :2]
    if not len(walls) or not len(centres):
        return None
    # A backdrop that goes all around the room does not touch it, though their boxes overlap.
    lows, highs = walls[:, 0, :2], walls[:, 1, :2]
    around = ((lows[:, None] + _PORCH_M < lows) & (highs + _PORCH_M < highs[:, None])).all(axis=2)
    numbers = _components(_are_near(walls, _WIDEST_DOORWAY_M) & ~around & ~around.T)
    joined = [box_around(walls[numbers == number]) for number in np.unique(numbers)]
    rooms = [box for box in [*walls, *joined] if np.ptp(box, axis=0)[:2].min() >= _NARROWEST_ROOM_M]
    counts = [
        ((box[0, :2] <= centres) & (centres <= box[1, :2])).all(axis=1).sum() for box in rooms
    ]
    if not any(counts):
        return None
    fullest = (box for box, count in zip(rooms, counts, strict=True) if count >= 0.7 * max(counts))
    room = min(fullest, key=lambda box: np.ptp(box, axis=0).prod())
    # If centimetres are read as metres, a keyboard is as large as a room. But then most large
    # things are far above or below it.
    outdoors = boxes_m[is_outdoors(boxes_m, room)]
    if 2 * (_gaps(outdoors, room)[:, 2] > ROOM_HEIGHTS_M[1]).sum() > len(outdoors):
        return None
    belongs = (_gaps(boxes_m, room).max(axis=1) <= 0.1) & ~_sticks_out(boxes_m, room)
    return box_around([room, *boxes_m[belongs]])


def is_outdoors(boxes_m: Floats, room_m: Floats) -> Bools:
    """Returns which boxes (..., 2, 3) are a room's surroundings, such as a backdrop or a ground."""
    sizes = np.ptp(boxes_m, axis=-2)
    length, thickness = sizes[..., :2].max(axis=-1), sizes[..., :2].min(axis=-1)
    is_screen = (length >= 3) & (thickness < 0.1 * length) & (sizes[..., 2] >= _LOWEST_WALL_M)
    is_large = is_screen | (sizes.max(axis=-1) > _LONGEST_THING_M)
    is_far = _gaps(boxes_m, room_m).max(axis=-1) > _FAR_M
    found: Bools = is_far | (is_large & _sticks_out(boxes_m, room_m))
    return found


def squaring_turn_deg(walls: Sequence[SceneObject]) -> float:
    """Returns the smallest turn about z that lays most of the upright area along the axes.

    It is 0 if the walls are within a degree of the axes, or have no main direction.
    """
    _, normals = some_triangles(walls)
    areas = np.linalg.norm(normals[:, :2], axis=1)
    is_upright = areas > 3 * abs(normals[:, 2])
    # With each angle times four, all four sides of a rectangle point the same way.
    ways = np.exp(4j * np.arctan2(normals[is_upright, 1], normals[is_upright, 0]))
    areas, least_cosine = areas[is_upright], math.cos(math.radians(4 * _WALL_SPREAD_DEG))

    def sum_near(way: complex) -> complex:
        near = (ways * way.conjugate()).real > least_cosine * abs(way)
        return complex(areas[near] @ ways[near])

    # The mode is used, since a slanted wall would pull the mean aside.
    main = max(map(sum_near, np.exp(2j * np.pi * np.arange(18) / 18)), key=abs)
    for _ in range(20):
        main = sum_near(main)
    turn_deg = -math.degrees(np.angle(main)) / 4
    is_clear = abs(main) > _LEAST_SQUARE_SHARE * areas.sum()
    return round(turn_deg, 3) if is_clear and abs(turn_deg) >= _LEAST_TURN_DEG else 0.0


def scan_tiles(pieces: Sequence[Piece], things: Sequence[SceneObject]) -> set[int]:
    """Returns the indices of the pieces that are only tiles of one unlabelled surface.

    Tiles are named alike, adjoin from one end of the room to the other, and hold its floor.
    """
    kinds = Counter(piece.category for piece in pieces if not piece.is_building)
    if not kinds or any(is_building(piece.name) for piece in pieces):
        return set()
    kind = max(kinds, key=kinds.__getitem__)
    alike = [at for at, each in enumerate(pieces) if each.category == kind and not each.is_building]
    indoors = [thing for piece, thing in zip(pieces, things, strict=True) if not piece.is_outdoors]
    room = box_around(thing.box for thing in indoors)
    size = np.ptp(room, axis=0)
    if not 1 < len(alike) <= 3 * _MOST_COMPARED:
        return set()
    boxes = np.array([things[at].box for at in alike])
    numbers = clusters(boxes, 0.02 * size.min())
    adjoining = boxes[numbers == np.bincount(numbers).argmax()]
    spans = (np.ptp(box_around(adjoining), axis=0) > MOST_OF_THE_ROOM * size).all()
    if not spans or len(adjoining) < 0.7 * len(boxes):
        return set()

    def low_level_area(some: Sequence[SceneObject]) -> float:
        triangles, normals = some_triangles(some)
        is_low = triangles[..., 2].max(axis=1) < room[0, 2] + size[2] / 3
        return float(abs(normals[is_low, 2]).sum())

    has_floor = low_level_area([things[at] for at in alike]) > 0.4 * low_level_area(indoors)
    return set(alike) if has_floor else set()


def _are_near(boxes: Floats, gap: float) -> Bools:
    reaches = np.all([low[:, None] - gap <= high for low, high in boxes.transpose(2, 1, 0)], axis=0)
    near: Bools = reaches & reaches.T
    return near


def _components(linked: Bools) -> Ints:
    numbers: Ints = connected_components(linked, directed=False)[1]
    return numbers


def _gaps(boxes: Floats, room: Floats) -> Floats:
    """Returns the gap along each axis, which is negative where a box overlaps the room."""
    gaps: Floats = np.maximum(boxes[..., 0, :] - room[1], room[0] - boxes[..., 1, :])
    return gaps


def _sticks_out(boxes_m: Floats, room_m: Floats) -> Bools:
    beyond = np.maximum(room_m[0] - boxes_m[..., 0, :], boxes_m[..., 1, :] - room_m[1])
    found: Bools = beyond.max(axis=-1) > _PORCH_M
    return found
