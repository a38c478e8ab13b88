"""Which rooms go together in a home, and how many targets they hold."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

from scout_env.scenes.homes.layout import RoomKind, Shapes

MAX_ROOMS = 8
MOST_TARGETS: dict[RoomKind, int] = {
    "living_room": 40,
    "kitchen": 40,
    "bedroom": 30,
    "office": 35,
    "bathroom": 25,
}
"""How many targets a room easily holds, with any shapes. Rooms are built in this order."""
# A home is drawn again until all its targets fit, so it can hold this many more than that.
_LUCKY_TARGETS = 10


class HomeKind(NamedTuple):
    """What the generator is asked for: the kinds of rooms, how many targets, and which shapes."""

    rooms: tuple[RoomKind, ...]
    target_count: int
    shapes: Shapes = "all"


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

_EXTRA_ROOMS: tuple[RoomKind, ...] = ("bedroom", "office", "bathroom")


@cache
def usual_homes(room_count: int) -> tuple[HomeKind, ...]:
    """Returns the kinds of home that have this many rooms.

    Up to four rooms they come from `HOME_KINDS`. Larger homes add rooms to its largest.
    """
    largest = HOME_KINDS[-1].rooms
    if room_count <= len(largest):
        return tuple(kind for kind in HOME_KINDS if len(kind.rooms) == room_count)
    extras = combinations_with_replacement(_EXTRA_ROOMS, room_count - len(largest))
    modest = (rooms for rooms in extras if max(map(rooms.count, rooms)) <= 2)
    return tuple(home_of((*largest, *rooms)) for rooms in modest)


def home_of(rooms: Sequence[RoomKind]) -> HomeKind:
    """Returns the kind of home with these rooms, sorted into the order in which they are built.

    It has as many targets as a fixed home with those rooms, or else 10 a room and at least 40.
    """
    in_order = tuple(sorted(rooms, key=list(MOST_TARGETS).index))
    counts = {kind.rooms: kind.target_count for kind in HOME_KINDS}
    return HomeKind(in_order, counts.get(in_order, max(40, 10 * len(rooms))))


def room_for(rooms: Sequence[RoomKind]) -> int:
    """Returns the most targets that may be ordered for these rooms."""
    return sum(MOST_TARGETS[kind] for kind in rooms) + _LUCKY_TARGETS
