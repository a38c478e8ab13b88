"""Upright boxes at any yaw, for keeping things apart. Plain floats beat NumPy at this size."""

from collections.abc import Iterable
from typing import TypeAlias

from scout_env.scenes.homes.layout import Room, direction_of

# Things may touch: one rests on another, and units stand flush.
_TOUCH_M = 1e-4

Triple: TypeAlias = tuple[float, float, float]


class Block:
    """`west`, `east`, `south` and `north` are its bounds along the world's axes."""

    def __init__(self, spot: Triple, size: Triple, z: float = 0) -> None:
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
        return (
            room.west + margin <= self.west
            and self.east <= room.east - margin
            and room.south + margin <= self.south
            and self.north <= room.north - margin
        )

    def overlaps_any(self, others: Iterable["Block"], but_for: "Block | None" = None) -> bool:
        west, east, south, north = self.west, self.east, self.south, self.north
        bottom, top = self.bottom, self.top
        # A home makes thousands of these tests, and the bounds settle most without a call.
        for other in others:
            if (
                other.west < east
                and west < other.east
                and other.south < north
                and south < other.north
                and top - other.bottom >= _TOUCH_M
                and other.top - bottom >= _TOUCH_M
                and other is not but_for
                and self._overlaps_from_above(other)
            ):
                return True
        return False

    def _overlaps_from_above(self, other: "Block") -> bool:
        """Two rectangles are apart exactly if the axis of one of their sides parts them."""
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
