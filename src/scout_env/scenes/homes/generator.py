"""A whole home: its rooms, what is in them, and where the camera starts."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from scout_env.scenes.homes.blocks import Block
from scout_env.scenes.homes.clutter import add_clutter
from scout_env.scenes.homes.furnisher import Furnisher
from scout_env.scenes.homes.furniture import RECIPES, Steps
from scout_env.scenes.homes.layout import Layout, Room, RoomKind, Spot
from scout_env.scenes.homes.rooms import lay_out_rooms
from scout_env.scenes.homes.space import Space


class HomeKind(NamedTuple):
    rooms: tuple[RoomKind, ...]
    target_count: int


def _times(count: int, *rooms: RoomKind, target_count: int = 40) -> list[HomeKind]:
    return [HomeKind(rooms, target_count)] * count


HOME_KINDS = (
    *_times(10, "kitchen"),
    *_times(10, "living_room"),
    *_times(6, "bedroom", target_count=35),
    *_times(6, "bathroom", target_count=35),
    *_times(8, "office"),
    *_times(6, "living_room", "kitchen"),
    *_times(5, "bedroom", "bathroom"),
    *_times(4, "living_room", "office"),
    *_times(7, "living_room", "kitchen", "bedroom"),
    *_times(5, "living_room", "bedroom", "bathroom"),
    *_times(4, "kitchen", "office", "bathroom"),
    *_times(9, "living_room", "kitchen", "bedroom", "bathroom"),
)
"""The mix of the 80 fixed homes, which training homes are drawn from too."""

_MAX_REACH_M = 9.0
_CAMERA_ROOM_M = 0.7


def generate_layout(kind: HomeKind, rng: Random) -> Layout:
    while not (layout := _attempt(kind, rng)):
        pass
    return layout


def _attempt(kind: HomeKind, rng: Random) -> Layout | None:
    bare = lay_out_rooms(kind.rooms, rng)
    begun = [each for room in bare if (each := _begin_room(room, rng))]
    if len(begun) < len(bare):
        return None
    rooms = [furnisher for furnisher, _ in begun]
    furniture_share = rng.uniform(0.38, 0.45) + 0.05 * (len(rooms) - 1)
    _add_furniture(rooms, [steps for _, steps in begun], furniture_share * kind.target_count)
    if not add_clutter(rooms, kind.target_count, rng.uniform(0.42, 0.54), rng):
        return None
    if not (start := _find_start(rooms, rng)):
        return None
    # Shuffled, so that neither the inventory's order nor an id's number tells where a thing is.
    placements = [piece.placement for room in rooms for piece in room.space.pieces]
    rng.shuffle(placements)
    return Layout(bare, tuple(placements), start)


def _begin_room(room: Room, rng: Random) -> tuple[Furnisher, Steps] | None:
    """The room with what it cannot do without, and the rest of its recipe."""
    for _ in range(8):
        furnisher = Furnisher(room, rng)
        steps = RECIPES[room.kind](furnisher)
        if next(steps):
            return furnisher, steps
    return None


def _add_furniture(rooms: Sequence[Furnisher], recipes: list[Steps], enough: float) -> None:
    while recipes and sum(len(room.space.pieces) for room in rooms) < enough:
        recipe = recipes.pop(0)
        if next(recipe, "ended") != "ended":
            recipes.append(recipe)


def _find_start(rooms: Sequence[Furnisher], rng: Random) -> tuple[float, float, float] | None:
    """Where a person could stand in one of the rooms: of several, that with most in view."""
    everything = [piece.spot for room in rooms for piece in room.space.pieces]
    space = rng.choice(rooms).space
    room, starts = space.room, []
    for _ in range(30):
        x = round(rng.uniform(room.west, room.east), 3)
        y = round(rng.uniform(room.south, room.north), 3)
        person = Block(Spot(x, y, 0), (_CAMERA_ROOM_M, _CAMERA_ROOM_M, 2), z=0.1)
        if not (person.is_inside(room, 0) and space.is_free(person)):
            continue
        if all(math.hypot(spot.x - x, spot.y - y) < _MAX_REACH_M for spot in everything):
            inwards_deg = math.degrees(math.atan2(room.middle.y - y, room.middle.x - x))
            starts.append((x, y, round(inwards_deg / 45) * 45 % 360))
    return max(starts, key=lambda start: _count_in_view(space, *start), default=None)


def _count_in_view(space: Space, x: float, y: float, yaw_deg: float) -> int:
    cos, sin = math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))
    offsets = ((piece.spot.x - x, piece.spot.y - y) for piece in space.pieces)
    in_camera = ((dx * cos + dy * sin, dy * cos - dx * sin) for dx, dy in offsets)
    return sum(forward > max(1.2, 2 * abs(left)) for forward, left in in_camera)
