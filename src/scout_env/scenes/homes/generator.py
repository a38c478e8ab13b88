"""A whole home: its rooms, what is in them, and where the camera starts."""

import math
from collections.abc import Sequence
from functools import partial
from random import Random

from scout_env.scenes.homes.blocks import Block
from scout_env.scenes.homes.clutter import add_clutter
from scout_env.scenes.homes.furnisher import Furnisher
from scout_env.scenes.homes.furniture import RECIPES, Steps
from scout_env.scenes.homes.kinds import HomeKind, Shapes
from scout_env.scenes.homes.layout import Layout, Room, Spot, direction_of
from scout_env.scenes.homes.rooms import lay_out_rooms
from scout_env.scenes.scene import OFFICIAL_CAMERA_BOUNDS

_MAX_REACH_M, _REACH_PER_ROOM_M = 9.0, 1.25
"""From the start to any target: in up to four rooms, and for each room more."""
_MAX_EXTENT_M = OFFICIAL_CAMERA_BOUNDS[1][0]
_CAMERA_ROOM_M = 0.7


def generate_layout(kind: HomeKind, rng: Random) -> Layout:
    while not (layout := _attempt(kind, rng)):
        pass
    return layout


def _attempt(kind: HomeKind, rng: Random) -> Layout | None:
    bare = lay_out_rooms(kind.rooms, rng)
    begun = [each for room in bare if (each := _begin_room(room, kind.shapes, rng))]
    if len(begun) < len(bare):
        return None
    rooms = [furnisher for furnisher, _ in begun]
    furniture_share = rng.uniform(0.38, 0.45) + 0.05 * (min(len(rooms), 4) - 1)
    _add_furniture(rooms, [steps for _, steps in begun], furniture_share * kind.target_count)
    _thin_out(rooms, kind.target_count, rng)
    if not add_clutter(rooms, kind.target_count, rng.uniform(0.42, 0.54), rng):
        return None
    if not (start := _find_start(rooms, rng)) or not all(map(_is_in_bounds, bare)):
        return None
    # Shuffled, so that neither the inventory's order nor an id's number tells where a thing is.
    placements = [piece.placement for room in rooms for piece in room.space.pieces]
    rng.shuffle(placements)
    return Layout(bare, tuple(placements), start)


def _begin_room(room: Room, shapes: Shapes, rng: Random) -> tuple[Furnisher, Steps] | None:
    """The room with what it cannot do without, and the rest of its recipe."""
    for _ in range(8):
        furnisher = Furnisher(room, shapes, rng)
        steps = RECIPES[room.kind](furnisher)
        if next(steps):
            return furnisher, steps
    return None


def _add_furniture(rooms: Sequence[Furnisher], recipes: list[Steps], enough: float) -> None:
    while recipes and sum(len(room.space.pieces) for room in rooms) < enough:
        recipe = recipes.pop(0)
        if next(recipe, "ended") != "ended":
            recipes.append(recipe)


def _thin_out(rooms: Sequence[Furnisher], count: int, rng: Random) -> None:
    """A room loses its last piece first, since nothing rests on that."""
    spaces = [room.space for room in rooms]
    while sum(len(space.pieces) for space in spaces) > count:
        rng.shuffle(spaces)
        max(spaces, key=lambda space: len(space.pieces)).remove_last()


def _is_in_bounds(room: Room) -> bool:
    return max(-room.west, -room.south, room.east, room.north) < _MAX_EXTENT_M


def _find_start(rooms: Sequence[Furnisher], rng: Random) -> tuple[float, float, float] | None:
    """Where a person could stand in one of the rooms: of several, that with most in view."""
    everything = [piece.spot[:2] for room in rooms for piece in room.space.pieces]
    space = rng.choice(rooms).space
    room, middle, starts = space.room, space.room.middle, []
    reach_m = _MAX_REACH_M + _REACH_PER_ROOM_M * max(len(rooms) - 4, 0)
    for _ in range(30):
        x = round(rng.uniform(room.west, room.east), 3)
        y = round(rng.uniform(room.south, room.north), 3)
        person = Block((x, y, 0), (_CAMERA_ROOM_M, _CAMERA_ROOM_M, 2), z=0.1)
        if not (person.is_inside(room, 0) and space.is_free(person)):
            continue
        if max(map(partial(math.dist, (x, y)), everything), default=0) < reach_m:
            inwards_deg = math.degrees(math.atan2(middle.y - y, middle.x - x))
            starts.append((x, y, round(inwards_deg / 45) * 45 % 360))
    in_room = [piece.spot for piece in space.pieces]
    return max(starts, key=lambda start: _count_in_view(in_room, *start), default=None)


def _count_in_view(spots: Sequence[Spot], x: float, y: float, yaw_deg: float) -> int:
    cos, sin = direction_of(yaw_deg)
    count = 0
    for spot_x, spot_y, _ in spots:
        dx, dy = spot_x - x, spot_y - y
        forward, left = dx * cos + dy * sin, dy * cos - dx * sin
        count += forward > 1.2 and forward > 2 * abs(left)
    return count
