"""One room's free space: it takes a thing only where that stays indoors and touches nothing."""

from dataclasses import dataclass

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


def any_finish(category: str, shape: int) -> Model:
    """Finishes share their geometry, so trying a shape need not build every one of them."""
    return model(category, shape, 0)


@dataclass(frozen=True, eq=False)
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
        self._fixtures = []
        for kind, side, offset, width in room.openings:
            depth, z, height = (
                (0.1, SILL_M - 0.06, WINDOW_HEIGHT_M + 0.12)
                if kind == "window"
                else (0.8, 0.0, DOOR_HEIGHT_M + 0.1)
            )
            spot = room.walls[side].middle.shifted(offset, -depth / 2)
            self._fixtures.append(Block(spot, (width + 0.18, depth, height), z))

    def add(
        self, placement: Placement, *, clear: float = 0, host: Piece | None = None
    ) -> Piece | None:
        """Adds it if it fits, with `clear` metres free before it.

        `host` is the piece that it rests on or belongs with, and whose approach it may use.
        """
        # Rounded before it is checked, so that what is stored is what was found to fit.
        x, y, yaw_deg = placement.spot
        spot, z = Spot(round(x, 4), round(y, 4), round(yaw_deg) % 360), round(placement.z, 6)
        made = any_finish(placement.category, placement.shape)
        block, on_floor = Block(spot, made.size, z), z < _ABOVE_RUGS_M
        if not block.is_inside(self.room, SKIRTING_M if z < 0.1 else 0) or block.top > CEILING_M:
            return None
        if not self.is_free(block, but_for=host if z > 0 else None):
            return None
        others = (piece.approach for piece in self.pieces if piece is not host)
        if on_floor and any(approach and block.overlaps(approach) for approach in others):
            return None
        approach = None
        if clear:
            width, depth, height = made.size
            before = spot.shifted(back=-(depth + clear) / 2)
            approach = Block(before, (0.9 * width, clear, height), z + _ABOVE_RUGS_M)
            if not approach.is_inside(self.room, 0) or self._meets_a_piece(approach):
                return None
        self.pieces.append(Piece(placement._replace(spot=spot, z=z), made, block, approach))
        return self.pieces[-1]

    def is_free(self, block: Block, but_for: Piece | None = None) -> bool:
        return not (self._meets_a_piece(block, but_for) or any(map(block.overlaps, self._fixtures)))

    def _meets_a_piece(self, block: Block, but_for: Piece | None = None) -> bool:
        return any(piece is not but_for and block.overlaps(piece.block) for piece in self.pieces)
