"""One room's free space: it takes a thing only where that stays indoors and touches nothing."""

from dataclasses import dataclass
from functools import cache

from scout_env.scenes.homes.blocks import Block
from scout_env.scenes.homes.catalog import Model, model
from scout_env.scenes.homes.layout import (
    CEILING_M,
    DOOR_HEIGHT_M,
    SILL_M,
    WINDOW_HEIGHT_M,
    Placement,
    Room,
    Spot,
)

SKIRTING_M = 0.018
_ABOVE_RUGS_M = 0.03


@cache
def any_finish(category: str, shape: int) -> Model:
    """Finishes share their geometry, so trying a shape need not build every one of them."""
    return model(category, shape, 0)


@dataclass(eq=False)
class Piece:
    placement: Placement
    model: Model
    block: Block
    approach: Block | None
    """The space before it, which other furniture leaves clear."""

    @property
    def category(self) -> str:
        return self.placement.category

    @property
    def spot(self) -> Spot:
        return self.placement.spot


class Space:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.pieces: list[Piece] = []
        self._blocks: list[Block] = []
        self._approaches: list[Block] = []
        self._fixtures = []
        walls = room.walls
        for kind, side, offset, width in room.openings:
            depth, z, height = (
                (0.1, SILL_M - 0.06, WINDOW_HEIGHT_M + 0.12)
                if kind == "window"
                else (0.8, 0.0, DOOR_HEIGHT_M + 0.1)
            )
            spot = walls[side].middle.shifted(offset, -depth / 2)
            self._fixtures.append(Block(spot, (width + 0.18, depth, height), z))

    def add(
        self,
        made: Model,
        shape: int,
        finish: int,
        spot: Spot,
        z: float,
        clear: float = 0,
        host: Piece | None = None,
    ) -> Piece | None:
        """Adds it if it fits, with `clear` metres free before it.

        `host` is the piece that it rests on or belongs with, and whose approach it may use.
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
        self._blocks.pop()
        if self.pieces.pop().approach:
            self._approaches.pop()

    def is_free(self, block: Block, but_for: Block | None = None) -> bool:
        # What is in a small thing's way is most often another, and those came last.
        latest_first = reversed(self._blocks)
        return not (block.overlaps_any(latest_first, but_for) or block.overlaps_any(self._fixtures))
