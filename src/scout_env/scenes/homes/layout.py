"""A home as a few numbers: all that the generator decides, and all that is needed to build it.

Lengths are in metres, in the world frame: x runs east, y north and z up, and the floor is z = 0.
"""

import math
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

Shapes: TypeAlias = Literal["all", "seen", "unseen"]
RoomKind: TypeAlias = Literal["living_room", "kitchen", "bedroom", "bathroom", "office"]

CEILING_M = 2.65
WALL_THICKNESS_M = 0.12
DOOR_HEIGHT_M = 2.05
SILL_M, WINDOW_HEIGHT_M = 1.0, 1.2


@lru_cache(maxsize=1024)
def direction_of(yaw_deg: float) -> tuple[float, float]:
    """Returns the cosine and sine of a yaw. It is cached, since most yaws are whole degrees."""
    return math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))


class Spot(NamedTuple):
    """A position and a yaw on the floor plan. Like a model, it faces its own -y."""

    x: float
    y: float
    yaw_deg: float

    def shifted(self, right: float = 0, back: float = 0, turn_deg: float = 0) -> "Spot":
        """Returns the spot moved along its own x (`right`) and y (`back`), and then turned."""
        x, y, yaw_deg = self
        cos, sin = direction_of(yaw_deg)
        return Spot(x + right * cos - back * sin, y + right * sin + back * cos, yaw_deg + turn_deg)


class Wall(NamedTuple):
    """One side of a room."""

    middle: Spot
    """The middle of its inner face, facing into the room."""
    length: float


class Opening(NamedTuple):
    """A doorway, a door or a window in a wall."""

    kind: Literal["doorway", "door", "window"]
    """A doorway leads to the next room, and is listed in both. A door is shut."""
    wall: int
    """An index into `Room.walls`."""
    offset: float
    """The distance from the wall's middle to the opening's, to the right as seen from inside."""
    width: float


class Room(NamedTuple):
    """A rectangular room, given by the coordinates of its walls' inner faces."""

    kind: RoomKind
    west: float
    south: float
    east: float
    north: float
    style: int
    """A random number that chooses the paint, the floor, the door and the view from the windows."""
    openings: tuple[Opening, ...] = ()

    @property
    def middle(self) -> Spot:
        """The centre of the floor, with a yaw of 0."""
        return Spot((self.west + self.east) / 2, (self.south + self.north) / 2, 0)

    @property
    def size(self) -> tuple[float, float]:
        """The room's extent along x and along y."""
        return self.east - self.west, self.north - self.south

    @property
    def walls(self) -> tuple[Wall, Wall, Wall, Wall]:
        """The north, west, south and east walls, in that order."""
        (x, y, _), (width, depth) = self.middle, self.size
        return (
            Wall(Spot(x, self.north, 0), width),
            Wall(Spot(self.west, y, 90), depth),
            Wall(Spot(x, self.south, 180), width),
            Wall(Spot(self.east, y, 270), depth),
        )


class Placement(NamedTuple):
    """One object of a home: which of the catalog's models it is, and where it is.

    `spot` is the centre of its bounding box as seen from above, and `z` is the height of its
    underside.
    """

    category: str
    shape: int
    finish: int
    spot: Spot
    z: float


class Layout(NamedTuple):
    """A whole home, from which `build_home` makes a scene with no further randomness."""

    rooms: tuple[Room, ...]
    placements: tuple[Placement, ...]
    """The objects, in inventory order."""
    start: tuple[float, float, float]
    """The camera's x and y in metres, and its yaw in degrees."""
    shapes: Shapes = "all"
    """The split that its shapes were drawn from."""
