"""The ways to place a thing in a room: against a wall, beside or on another thing, and so on."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias, TypeVar

from scout_env.scenes.homes.catalog import FINISH_COUNT
from scout_env.scenes.homes.layout import Placement, Room, Spot, direction_of
from scout_env.scenes.homes.space import SKIRTING_M, Piece, Space
from scout_env.scenes.homes.stock import Footprint, Stock

_TRIES = 14
_FINISHES = tuple(range(FINISH_COUNT))
_WALL_GAP_M = SKIRTING_M + 0.004
_HANGING_GAP_M = 0.001
# All things of one of these categories in a room have the shape and the finish of the first.
_IN_SETS = {"chair", "stool", "nightstand", "plate", "wine_glass", "office_chair", "table_lamp"}
# All things of these categories in a room share one finish.
_MATCHING = {"kitchen_counter", "kitchen_sink", "kitchen_cupboard", "stove", "dishwasher"}

Option = TypeVar("Option")
Proposal: TypeAlias = Callable[[Footprint], tuple[Spot, float] | None]
"""Draws a spot and a height for a model, or returns None if this draw cannot fit."""


class Furnisher:
    """Places things in one room by rejection sampling.

    Each public method draws a shape, a finish and a place for a category a few times. It returns
    the first `Piece` that fits, or None. An `anchor` or a `host` may be None because it did not fit
    itself, and then nothing is placed. Lengths are in metres.

    Args:
        room: The empty room.
        stock: The shapes that may be drawn.
        rng: The home's random stream.
    """

    def __init__(self, room: Room, stock: Stock, rng: Random) -> None:
        self.space, self.room, self.rng = Space(room), room, rng
        self._walls, self.stock = room.walls, stock
        self._finish = rng.randrange(FINISH_COUNT)

    def against_wall(
        self, category: str, clear: float = 0.55, *, at_end: bool = False, margin: float = 0
    ) -> Piece | None:
        """Stands a thing with its back to a random wall.

        Args:
            category: What to place.
            clear: How much floor stays free in front of it.
            at_end: Whether it goes into a corner.
            margin: How much wall stays free between it and each corner.
        """

        def propose(made: Footprint) -> tuple[Spot, float]:
            width, depth, _ = made.size
            wall = self._choice(self._walls)
            share = self._choice((-1, 1)) if at_end else self.rng.uniform(-1, 1)
            slack = max((wall.length - width) / 2 - _WALL_GAP_M - margin, 0)
            return wall.middle.shifted(share * slack, -depth / 2 - _WALL_GAP_M), 0

        return self._place(category, propose, clear=clear, tries=2 * _TRIES)

    def beside(
        self, anchor: Piece | None, category: str, gap: float = 0.05, clear: float = 0
    ) -> Piece | None:
        """Stands a thing `gap` to the left or right of `anchor`, with their backs in line."""
        if not anchor:
            return None

        def propose(made: Footprint) -> tuple[Spot, float]:
            (width, depth, _), (anchor_width, anchor_depth, _) = made.size, anchor.model.size
            right = self._choice((-1, 1)) * ((anchor_width + width) / 2 + gap)
            return anchor.spot.shifted(right, (anchor_depth - depth) / 2), 0

        return self._place(category, propose, clear=clear)

    def facing(
        self,
        anchor: Piece | None,
        category: str,
        side_deg: float = 0,
        along: float = 0,
        gap: float = 0.1,
        askew_deg: float = 0,
    ) -> Piece | None:
        """Stands a thing so that it faces one side of `anchor`, as a chair faces a table.

        Args:
            anchor: What it faces.
            category: What to place.
            side_deg: The anchor's side, in degrees anticlockwise from its front as seen from above.
            along: The place along that side, from -1 to 1.
            gap: The least distance between the two. The most is 1.8 times that.
            askew_deg: The most that it is turned either way, at random.
        """
        if not anchor:
            return None

        def propose(made: Footprint) -> tuple[Spot, float]:
            side, across, _ = anchor.model.size
            if side_deg % 180:
                side, across = across, side
            away = (across + made.size[1]) / 2 + gap * self.rng.uniform(1, 1.8)
            turn_deg = 180 + self.rng.uniform(-askew_deg, askew_deg)
            turned = anchor.spot.shifted(turn_deg=side_deg)
            return turned.shifted(along * side / 2, -away, turn_deg), 0

        return self._place(category, propose, host=anchor)

    def opposite(self, anchor: Piece | None, category: str) -> Piece | None:
        """Stands a thing against the wall that `anchor` faces, roughly in line with it."""
        if not anchor:
            return None
        wall = self._walls[(round(anchor.spot.yaw_deg / 90) + 2) % 4].middle
        along_x, along_y, _ = Spot(0, 0, wall.yaw_deg).shifted(right=1)
        in_line = (anchor.spot.x - wall.x) * along_x + (anchor.spot.y - wall.y) * along_y

        def propose(made: Footprint) -> tuple[Spot, float]:
            offset = in_line + self.rng.uniform(-0.8, 0.8)
            return wall.shifted(offset, -made.size[1] / 2 - _WALL_GAP_M), 0

        return self._place(category, propose, clear=0.3)

    def in_the_open(self, category: str, margin: float = 0.7) -> Piece | None:
        """Stands a thing at least `margin` from the walls, and square to them."""

        def propose(made: Footprint) -> tuple[Spot, float] | None:
            yaw_deg = self._choice((0, 90))
            width, depth = made.size[1::-1] if yaw_deg else made.size[:2]
            x = (self.room.size[0] - width) / 2 - margin
            y = (self.room.size[1] - depth) / 2 - margin
            shift = self.rng.uniform(-x, x), self.rng.uniform(-y, y)
            return (self.room.middle.shifted(*shift, yaw_deg), 0) if min(x, y) > 0 else None

        return self._place(category, propose, tries=3 * _TRIES)

    def near_wall(self, category: str, *, in_corner: bool = False) -> Piece | None:
        """Stands a thing near a wall, at a random angle but with its front to the room."""

        def propose(made: Footprint) -> tuple[Spot, float]:
            wall, reach = self._choice(self._walls), math.hypot(*made.size[:2]) / 2 + _WALL_GAP_M
            share = self._choice((-1, 1)) if in_corner else self.rng.uniform(-1, 1)
            turn_deg = -35 * share + self.rng.uniform(-20, 20)
            return wall.middle.shifted(share * (wall.length / 2 - reach), -reach, turn_deg), 0

        return self._place(category, propose)

    def on_wall(self, category: str, middle_z: float = 1.55) -> Piece | None:
        """Hangs a thing on a random wall, with its middle at the height `middle_z`."""

        def propose(made: Footprint) -> tuple[Spot, float]:
            (width, depth, height), wall = made.size, self._choice(self._walls)
            offset = self.rng.uniform(-1, 1) * ((wall.length - width) / 2 - 0.15)
            z = middle_z - height / 2
            return wall.middle.shifted(offset, -depth / 2 - _HANGING_GAP_M), z

        return self._place(category, propose, clear=0.6)

    def above(self, anchor: Piece | None, category: str, z: float) -> Piece | None:
        """Hangs a thing on the wall behind `anchor`, with its lower edge at `z` or higher."""
        if not anchor:
            return None

        def propose(made: Footprint) -> tuple[Spot, float]:
            to_wall = anchor.model.size[1] / 2 + _WALL_GAP_M - _HANGING_GAP_M
            lowest = max(z, anchor.block.top + 0.04)
            return anchor.spot.shifted(0, to_wall - made.size[1] / 2), lowest

        return self._place(category, propose, tries=4)

    def on(
        self,
        host: Piece | None,
        category: str,
        askew_deg: float = 180,
        place: tuple[float | None, float | None] = (None, None),
        turn_deg: float = 0,
    ) -> Piece | None:
        """Stands a thing on one of the supports of `host`.

        Args:
            host: What it stands on.
            category: What to place.
            askew_deg: The most that it is turned either way, at random.
            place: Its place from left to right and from front to back, each from -1 to 1, or None
                for a random one. If the first is given, the support is the largest of those with
                most headroom. Otherwise it is a random one.
            turn_deg: How far it is turned from the way that `host` faces, before `askew_deg`.
        """
        if not host or not host.model.supports:
            return None
        supports, host_spot, host_z = host.model.supports, host.spot, host.placement.z
        if place[0] is not None:
            supports = (max(supports, key=lambda each: (each.headroom, each.width * each.depth)),)

        def propose(made: Footprint) -> tuple[Spot, float] | None:
            x, y, z, support_width, support_depth, headroom = self._choice(supports)
            yaw_deg = round(turn_deg + self.rng.uniform(-askew_deg, askew_deg))
            (width, depth, height), z = made.size, host_z + z
            # What stands above eye level is hard to see from below, and no one puts much there.
            if height + 0.04 > headroom or z > 1.75:
                return None
            cos, sin = direction_of(yaw_deg)
            slack_x = (support_width - width * abs(cos) - depth * abs(sin)) / 2
            slack_y = (support_depth - width * abs(sin) - depth * abs(cos)) / 2
            if slack_x < 0 or slack_y < 0:
                return None
            u = self.rng.uniform(-1, 1) if place[0] is None else place[0]
            v = self.rng.uniform(-1, 1) if place[1] is None else place[1]
            return host_spot.shifted(x + u * slack_x, y + v * slack_y, yaw_deg), z

        return self._place(category, propose, host=host)

    def _place(
        self,
        category: str,
        propose: Proposal,
        *,
        clear: float = 0,
        host: Piece | None = None,
        tries: int = _TRIES,
    ) -> Piece | None:
        shapes, twin = self.stock.shapes_of(category), self._twin(category)
        is_matching, choice, footprint = category in _MATCHING, self._choice, self.stock.footprint
        for _ in range(tries):
            if twin:
                shape, finish = twin.shape, twin.finish
            else:
                finish = self._finish if is_matching else choice(_FINISHES)
                shape = choice(shapes)
            made = footprint(category, shape)
            if proposal := propose(made):
                spot, z = proposal
                if piece := self.space.add(made, shape, finish, spot, z, clear, host):
                    return piece
        return None

    def _choice(self, options: Sequence[Option]) -> Option:
        """Draws exactly as `Random.choice` does, in half the time. A home takes 1,000 draws."""
        count = len(options)
        index = count
        while index >= count:
            index = self.rng.getrandbits(count.bit_length())
        return options[index]

    def _twin(self, category: str) -> Placement | None:
        """Returns the room's first thing of this category, if the category comes in sets."""
        if category not in _IN_SETS:
            return None
        placed = (piece.placement for piece in self.space.pieces)
        return next((each for each in placed if each.category == category), None)
