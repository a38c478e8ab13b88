"""Collision checks for one room: a thing is added only where it is indoors and overlaps nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

from scout_env.scenes.homes import layout
from scout_env.scenes.homes.layout import CEILING_M, Placement, Room, Spot, direction_of
from scout_env.scenes.homes.stock import Footprint
from scout_env.scenes.lights import Vector

# Things may touch: one rests on another, and units stand flush.
_TOUCH_M = 1e-4

SKIRTING_M = 0.018
_ABOVE_RUGS_M = 0.03


class Block:
    """An upright box at any yaw. It uses plain floats, which are faster than NumPy at this size.

    `west`, `east`, `south` and `north` are its bounds along the world's axes.

    Args:
        spot: The x and y of its centre in metres, and its yaw in degrees.
        size: Its width, depth and height in metres.
        z: The height of its underside.
    """

    def __init__(self, spot: Vector, size: Vector, z: float = 0) -> None:
        x, y, yaw_deg = spot
        width, depth, height = size
        self.x, self.y = x, y
        self.bottom, self.top = z, z + height
        self.cos, self.sin = cos, sin = direction_of(yaw_deg)
        self.half_w, self.half_d = half_w, half_d = width / 2, depth / 2
        reach_x = half_w * abs(cos) + half_d * abs(sin)
        reach_y = half_w * abs(sin) + half_d * abs(cos)
        self.west, self.east = x - reach_x, x + reach_x
        self.south, self.north = y - reach_y, y + reach_y

    def is_inside(self, room: Room, margin: float) -> bool:
        """Returns whether the block is in the room, at least `margin` from every wall."""
        return (
            room.west + margin <= self.west
            and self.east <= room.east - margin
            and room.south + margin <= self.south
            and self.north <= room.north - margin
        )

    def overlaps_any(self, others: Iterable["Block"], ignored: "Block | None" = None) -> bool:
        """Returns whether it overlaps any of `others` but `ignored`. Touching does not count."""
        west, east, south, north = self.west, self.east, self.south, self.north
        bottom, top = self.bottom, self.top
        # A home takes thousands of these tests, and comparing the bounds inline settles most.
        for other in others:
            if (
                other.west < east
                and west < other.east
                and other.south < north
                and south < other.north
                and top - other.bottom >= _TOUCH_M
                and other.top - bottom >= _TOUCH_M
                and other is not ignored
                and self._overlaps_from_above(other)
            ):
                return True
        return False

    def _overlaps_from_above(self, other: "Block") -> bool:
        """Applies the separating axis test to the two blocks' footprints."""
        dx, dy = other.x - self.x, other.y - self.y
        along = abs(self.cos * other.cos + self.sin * other.sin)
        across = abs(self.cos * other.sin - self.sin * other.cos)
        for one, two in (self, other), (other, self):
            reach_w = one.half_w + two.half_w * along + two.half_d * across
            reach_d = one.half_d + two.half_w * across + two.half_d * along
            if (
                abs(dx * one.cos + dy * one.sin) >= reach_w - _TOUCH_M
                or abs(dy * one.cos - dx * one.sin) >= reach_d - _TOUCH_M
            ):
                return False
        return True


@dataclass(eq=False)
class Piece:
    """An object that has been placed in a room, with its bounding box as a `Block`."""

    placement: Placement
    model: Footprint
    block: Block
    approach: Block | None
    """The space in front of it, which other furniture leaves clear."""

    @property
    def category(self) -> str:
        """The object's category."""
        return self.placement.category

    @property
    def spot(self) -> Spot:
        """The object's position and yaw."""
        return self.placement.spot


class Space:
    """The pieces in one room, and the space that its doors and windows keep free."""

    def __init__(self, room: Room) -> None:
        self.room = room
        self.pieces: list[Piece] = []
        self._blocks: list[Block] = []
        self._approaches: list[Block] = []
        self._fixtures = []
        walls = room.walls
        for kind, side, offset, width in room.openings:
            if kind == "window":
                depth, z, height = 0.1, layout.SILL_M - 0.06, layout.WINDOW_HEIGHT_M + 0.12
            else:
                depth, z, height = 0.8, 0.0, layout.DOOR_HEIGHT_M + 0.1
            spot = walls[side].middle.shifted(offset, -depth / 2)
            self._fixtures.append(Block(spot, (width + 0.18, depth, height), z))

    def add(
        self,
        made: Footprint,
        shape: int,
        finish: int,
        spot: Spot,
        z: float,
        clear: float = 0,
        host: Piece | None = None,
    ) -> Piece | None:
        """Adds a model to the room if its bounding box fits.

        Args:
            made: The model, in any finish.
            shape: The model's shape number, for the placement.
            finish: The finish number, for the placement.
            spot: Where its centre is, and which way it faces.
            z: The height of its underside, in metres.
            clear: How many metres must be free in front of it. Later furniture keeps out of them.
            host: The piece that it rests on or belongs with. It may stand in the host's approach
                and, if it is off the floor, within the host's bounding box.

        Returns:
            The new piece, or None if it does not fit.
        """
        # Rounded before it is checked, so that what is stored is what was found to fit.
        x, y, yaw_deg = spot
        rounded, z = (round(x, 4), round(y, 4), round(yaw_deg) % 360), round(z, 6)
        block = Block(rounded, made.size, z)
        if not block.is_inside(self.room, SKIRTING_M if z < 0.1 else 0) or block.top > CEILING_M:
            return None
        if not self.is_free(block, host.block if host and z > 0 else None):
            return None
        on_floor = z < _ABOVE_RUGS_M
        if on_floor and block.overlaps_any(self._approaches, host.approach if host else None):
            return None
        spot, approach = Spot(*rounded), None
        if clear:
            width, depth, height = made.size
            before = spot.shifted(back=-(depth + clear) / 2)
            approach = Block(before, (0.9 * width, clear, height), z + _ABOVE_RUGS_M)
            if not approach.is_inside(self.room, 0) or approach.overlaps_any(self._blocks):
                return None
            self._approaches.append(approach)
        self._blocks.append(block)
        placement = Placement(made.category, shape, finish, spot, z)
        self.pieces.append(Piece(placement, made, block, approach))
        return self.pieces[-1]

    def remove_last(self) -> None:
        """Removes the piece that was added last."""
        self._blocks.pop()
        if self.pieces.pop().approach:
            self._approaches.pop()

    def is_free(self, block: Block, ignored: Block | None = None) -> bool:
        """Returns whether `block` is clear of doors, windows and all pieces but `ignored`."""
        # A small thing most often collides with another small thing, and those were added last.
        latest_first = reversed(self._blocks)
        return not (block.overlaps_any(latest_first, ignored) or block.overlaps_any(self._fixtures))
