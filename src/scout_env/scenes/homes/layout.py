"""A home as a few numbers: what the generator decides, and all that building it takes."""

import math
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

RoomKind: TypeAlias = Literal["living_room", "kitchen", "bedroom", "bathroom", "office"]

CEILING_M = 2.65
WALL_THICKNESS_M = 0.12
DOOR_HEIGHT_M = 2.05
SILL_M, WINDOW_HEIGHT_M = 1.0, 1.2


@lru_cache(maxsize=1024)
def direction_of(yaw_deg: float) -> tuple[float, float]:
    """The cosine and the sine. Nearly all yaws in a home are whole degrees."""
    return math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))


class Spot(NamedTuple):
    """A place on the floor, with a facing. As for a model, its front is its own -y."""

    x: float
    y: float
    yaw_deg: float

    def shifted(self, right: float = 0, back: float = 0, turn_deg: float = 0) -> "Spot":
        """Moved along its own x and y, then turned."""
        x, y, yaw_deg = self
        cos, sin = direction_of(yaw_deg)
        return Spot(x + right * cos - back * sin, y + right * sin + back * cos, yaw_deg + turn_deg)


class Wall(NamedTuple):
    middle: Spot
    """On its inner face, facing into the room."""
    length: float


class Opening(NamedTuple):
    kind: Literal["doorway", "door", "window"]
    """A doorway leads to the next room, and is listed in both. A door is shut."""
    wall: int
    offset: float
    """From the wall's middle to its own, along the wall's x."""
    width: float


class Room(NamedTuple):
    kind: RoomKind
    west: float
    south: float
    east: float
    north: float
    style: int
    """Chooses the paint, the floor and the view."""
    openings: tuple[Opening, ...] = ()

    @property
    def middle(self) -> Spot:
        return Spot((self.west + self.east) / 2, (self.south + self.north) / 2, 0)

    @property
    def size(self) -> tuple[float, float]:
        return self.east - self.west, self.north - self.south

    @property
    def walls(self) -> tuple[Wall, Wall, Wall, Wall]:
        """North, west, south, east."""
        (x, y, _), (width, depth) = self.middle, self.size
        return (
            Wall(Spot(x, self.north, 0), width),
            Wall(Spot(self.west, y, 90), depth),
            Wall(Spot(x, self.south, 180), width),
            Wall(Spot(self.east, y, 270), depth),
        )


class Placement(NamedTuple):
    category: str
    shape: int
    finish: int
    spot: Spot
    z: float


class Layout(NamedTuple):
    rooms: tuple[Room, ...]
    placements: tuple[Placement, ...]
    """In inventory order."""
    start: tuple[float, float, float]
    """The camera's x, y and yaw."""
