"""Draws a floor plan: rooms, each built onto an earlier one, with doorways, doors and windows."""

from collections.abc import Sequence
from random import Random
from typing import Literal

from scout_env.scenes.homes.layout import WALL_THICKNESS_M, Opening, Room, RoomKind
from scout_env.scenes.homes.space import Block

# The ranges of a room's longer and shorter side.
SIZES_M: dict[RoomKind, tuple[tuple[float, float], tuple[float, float]]] = {
    "living_room": ((4.6, 5.8), (3.8, 4.6)),
    "kitchen": ((4.2, 5.2), (3.6, 4.3)),
    "bedroom": ((4.0, 5.0), (3.5, 4.2)),
    "bathroom": ((2.8, 3.7), (2.4, 2.9)),
    "office": ((3.6, 4.8), (3.0, 3.8)),
}
_DOOR_WIDTH_M = 0.86
_CORNER_M = 0.25
# After this many tries a bathroom may lead to another room, since no other wall may be free.
_PATIENCE = 200


def lay_out_rooms(kinds: Sequence[RoomKind], rng: Random) -> tuple[Room, ...]:
    """Draws connected rooms of these kinds, in this order.

    The first room is centred on the origin and has the front door. Each later room has one doorway
    to an earlier one. A door or a window is left out if no outer wall is free.
    """
    width, depth = _pick_size(kinds[0], rng)
    rooms = [Room(kinds[0], -width / 2, -depth / 2, width / 2, depth / 2, rng.randrange(120))]
    tries = 0
    while len(rooms) < len(kinds):
        _try_to_add_room(rooms, kinds[len(rooms)], rng, via_bathroom=tries > _PATIENCE)
        tries += 1
    _add_outer_opening(rooms, 0, "door", _DOOR_WIDTH_M, rng)
    for index, kind in enumerate(kinds):
        for _ in range(rng.choice((1, 2)) if kind == "living_room" else 1):
            width = 0.7 if kind == "bathroom" else rng.choice((1.0, 1.4, 1.8))
            _add_outer_opening(rooms, index, "window", width, rng)
    return tuple(rooms)


def _pick_size(kind: RoomKind, rng: Random) -> tuple[float, float]:
    longer, shorter = (round(rng.uniform(*extent), 1) for extent in SIZES_M[kind])
    return (longer, shorter) if rng.random() < 0.5 else (shorter, longer)


def _try_to_add_room(rooms: list[Room], kind: RoomKind, rng: Random, via_bathroom: bool) -> None:
    """Appends a room behind a random wall, flush with one of its ends, if there is space."""
    index, side = rng.choice([0, rng.randrange(len(rooms))]), rng.randrange(4)
    host, wall = rooms[index], rooms[index].walls[side]
    along, away = _pick_size(kind, rng)
    shift = rng.choice((-1, 1)) * (wall.length - along) / 2
    x, y, _ = wall.middle.shifted(shift, WALL_THICKNESS_M + away / 2)
    half_w, half_d = (away / 2, along / 2) if side % 2 else (along / 2, away / 2)
    bounds = x - half_w, y - half_d, x + half_w, y + half_d
    west, south, east, north = (round(bound, 3) for bound in bounds)
    room = Room(kind, west, south, east, north, rng.randrange(120))
    if host.kind == "bathroom" and not via_bathroom:
        return
    if _outline(room).overlaps_any(map(_outline, rooms)):
        return
    width = 1.4 if {host.kind, kind} == {"living_room", "kitchen"} else _DOOR_WIDTH_M
    # Near a corner, a doorway leaves the most wall for furniture.
    slack = (min(along, wall.length) - width) / 2 - _CORNER_M
    from_shared_middle = rng.choice((-1, 1)) * rng.uniform(0.5, 1) * slack
    offset = round(from_shared_middle + (shift if along < wall.length else 0), 2)
    rooms[index] = _with(host, Opening("doorway", side, offset, width))
    rooms.append(_with(room, Opening("doorway", (side + 2) % 4, round(shift - offset, 3), width)))


def _add_outer_opening(
    rooms: list[Room], index: int, kind: Literal["door", "window"], width: float, rng: Random
) -> None:
    """Adds a door or a window to a wall that has no opening and no room behind it."""
    room = rooms[index]
    for side in rng.sample(range(4), 4):
        wall = room.walls[side]
        slack = (wall.length - width) / 2 - _CORNER_M
        if kind == "door":
            share = rng.choice((-1, 1)) * rng.uniform(0.7, 1)
        else:
            share = rng.uniform(-0.7, 0.7)
        offset = round(share * slack, 2)
        outside = Block(wall.middle.shifted(offset, 0.6), (width, 0.8, 1))
        taken = any(opening.wall == side for opening in room.openings)
        if not taken and not outside.overlaps_any(map(_outline, rooms)):
            rooms[index] = _with(room, Opening(kind, side, offset, width))
            return


def _outline(room: Room) -> Block:
    """Returns the room's footprint, out to the middle of its walls."""
    width, depth = room.size
    return Block(room.middle, (width + WALL_THICKNESS_M, depth + WALL_THICKNESS_M, 1))


def _with(room: Room, opening: Opening) -> Room:
    return room._replace(openings=(*room.openings, opening))
