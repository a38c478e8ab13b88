"""Draws a home's layout at random: its rooms, what is in them, and where the camera starts."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import chain, repeat
from random import Random

from scout_env.scenes.homes.clutter import add_clutter
from scout_env.scenes.homes.furnisher import Furnisher
from scout_env.scenes.homes.furniture import RECIPES, Steps
from scout_env.scenes.homes.kinds import HomeKind
from scout_env.scenes.homes.layout import Layout, Room, Spot, direction_of
from scout_env.scenes.homes.library.prepared import Library
from scout_env.scenes.homes.rooms import lay_out_rooms
from scout_env.scenes.homes.space import Block
from scout_env.scenes.homes.stock import Stock, stock_of
from scout_env.scenes.scene import OFFICIAL_CAMERA_BOUNDS

# The farthest that a target may be from the start with up to four rooms, and what each more adds.
_MAX_REACH_M, _REACH_PER_ROOM_M = 9.0, 1.25
_MAX_EXTENT_M = OFFICIAL_CAMERA_BOUNDS[1][0]
_CAMERA_ROOM_M = 0.7
_PATIENCE = 60


def generate_layout(kind: HomeKind, rng: Random, library: Library | None = None) -> Layout:
    """Draws layouts until one has exactly the targets asked for and a place to start.

    Args:
        kind: The rooms, the number of targets, and which shapes may be used. The call never returns
            if the targets cannot fit, so check them against `room_for` first.
        rng: The only source of randomness. Any change to the draws changes a seed's home.
        library: Real furniture to use in place of our shapes.

    Returns:
        The layout, with its placements in random order.
    """
    # A library may have only a sofa that fits no room, or a desk with no level top.
    stocks = chain(
        repeat(stock_of(kind.shapes, library), _PATIENCE),
        repeat(stock_of(kind.shapes, library, keeps_ours=True), _PATIENCE),
        repeat(stock_of(kind.shapes)),
    )
    return next(filter(None, (_attempt(kind, stock, rng) for stock in stocks)))


def _attempt(kind: HomeKind, stock: Stock, rng: Random) -> Layout | None:
    """Lays out rooms, adds furniture, fills up with clutter and finds a start, or returns None."""
    bare = lay_out_rooms(kind.rooms, rng)
    attempts = [_begin_room(room, stock, rng) for room in bare]
    begun = [attempt for attempt in attempts if attempt]
    if len(begun) < len(bare):
        return None
    rooms = [furnisher for furnisher, _ in begun]
    furniture_share = rng.uniform(0.38, 0.45) + 0.05 * (min(len(rooms), 4) - 1)
    _add_furniture(rooms, [steps for _, steps in begun], furniture_share * kind.target_count)
    _thin_out(rooms, kind.target_count, rng)
    if not add_clutter(rooms, kind.target_count, rng.uniform(0.42, 0.54), rng):
        return None
    start = _find_start(rooms, rng)
    extent_m = max(max(-room.west, -room.south, room.east, room.north) for room in bare)
    if not start or extent_m >= _MAX_EXTENT_M:
        return None
    # Shuffled, so that neither the inventory's order nor an id's number tells where a thing is.
    placements = [piece.placement for room in rooms for piece in room.space.pieces]
    rng.shuffle(placements)
    return Layout(bare, tuple(placements), start, kind.shapes)


def _begin_room(room: Room, stock: Stock, rng: Random) -> tuple[Furnisher, Steps] | None:
    """Places a room's essential furniture, and returns its furnisher and the rest of its recipe."""
    for _ in range(8):
        furnisher = Furnisher(room, stock, rng)
        steps = RECIPES[room.kind](furnisher)
        if next(steps):
            return furnisher, steps
    return None


def _add_furniture(rooms: Sequence[Furnisher], recipes: list[Steps], enough: float) -> None:
    """Lets the rooms take turns at their recipes until the home has `enough` pieces."""
    while recipes and sum(len(room.space.pieces) for room in rooms) < enough:
        recipe = recipes.pop(0)
        if next(recipe, "ended") != "ended":
            recipes.append(recipe)


def _thin_out(rooms: Sequence[Furnisher], count: int, rng: Random) -> None:
    """Removes pieces from the fullest rooms until `count` are left.

    A room loses its last piece first, since nothing rests on that.
    """
    spaces = [room.space for room in rooms]
    while sum(len(space.pieces) for space in spaces) > count:
        rng.shuffle(spaces)
        max(spaces, key=lambda space: len(space.pieces)).remove_last()


def _find_start(rooms: Sequence[Furnisher], rng: Random) -> tuple[float, float, float] | None:
    """Tries places to stand in a random room, and returns the one that sees most targets."""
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
    """Counts the spots that are over 1.2 m ahead and within about 27 degrees of the yaw."""
    cos, sin = direction_of(yaw_deg)
    count = 0
    for spot_x, spot_y, _ in spots:
        dx, dy = spot_x - x, spot_y - y
        forward, left = dx * cos + dy * sin, dy * cos - dx * sin
        count += forward > 1.2 and forward > 2 * abs(left)
    return count
