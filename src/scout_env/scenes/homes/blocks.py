"""Upright boxes at any yaw, for keeping things apart. Plain floats beat NumPy at this size."""

import math

from scout_env.scenes.homes.layout import Room, Spot

# Things may touch: one rests on another, and units stand flush.
_TOUCH_M = 1e-4


class Block:
    __slots__ = ("bottom", "cos", "half_d", "half_w", "reach_x", "reach_y", "sin", "top", "x", "y")

    def __init__(self, spot: Spot, size: tuple[float, float, float], z: float = 0) -> None:
        self.x, self.y = spot.x, spot.y
        self.cos = math.cos(math.radians(spot.yaw_deg))
        self.sin = math.sin(math.radians(spot.yaw_deg))
        self.half_w, self.half_d = size[0] / 2, size[1] / 2
        self.bottom, self.top = z, z + size[2]
        self.reach_x, self.reach_y = self._reach_along(1, 0), self._reach_along(0, 1)

    def is_inside(self, room: Room, margin: float) -> bool:
        return (
            room.west + margin <= self.x - self.reach_x
            and self.x + self.reach_x <= room.east - margin
            and room.south + margin <= self.y - self.reach_y
            and self.y + self.reach_y <= room.north - margin
        )

    def overlaps(self, other: "Block") -> bool:
        dx, dy = other.x - self.x, other.y - self.y
        if (
            abs(dx) >= self.reach_x + other.reach_x
            or abs(dy) >= self.reach_y + other.reach_y
            or min(self.top - other.bottom, other.top - self.bottom) < _TOUCH_M
        ):
            return False
        # Two rectangles are apart exactly if the axis of one of their sides parts them.
        return all(
            abs(dx * x + dy * y) < self._reach_along(x, y) + other._reach_along(x, y) - _TOUCH_M
            for block in (self, other)
            for x, y in ((block.cos, block.sin), (-block.sin, block.cos))
        )

    def _reach_along(self, x: float, y: float) -> float:
        along_width, along_depth = x * self.cos + y * self.sin, y * self.cos - x * self.sin
        return self.half_w * abs(along_width) + self.half_d * abs(along_depth)
