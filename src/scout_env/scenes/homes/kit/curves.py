"""Points along curves, for the profiles, paths and outlines of solids. Splice them with `*`."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit.part import unit

Point: TypeAlias = Sequence[float] | Floats
Points: TypeAlias = Sequence[Point] | Floats


def arc(
    radius: float, start_deg: float, end_deg: float, centre: Point = (0, 0), steps: int = 8
) -> Floats:
    """Returns (steps + 1, 2) points on a circle, with angles anticlockwise from the first axis."""
    angles = np.radians(np.linspace(start_deg, end_deg, steps + 1))
    points: Floats = np.stack([np.cos(angles), np.sin(angles)], axis=1) * radius + centre
    return points


def oval(width: float, depth: float, sides: int = 24) -> Floats:
    """Returns the outline of an ellipse about the origin, (sides, 2)."""
    outline: Floats = arc(0.5, 0, 360, steps=sides)[:-1] * [width, depth]
    return outline


def rounded_rectangle(width: float, depth: float, radius: float, steps: int = 4) -> Floats:
    """Returns the outline of a rectangle about the origin, with `steps` segments a corner."""
    x, y = width / 2 - radius, depth / 2 - radius
    centres = [(x, y), (-x, y), (-x, -y), (x, -y)]
    return np.concatenate(
        [arc(radius, 90 * i, 90 * i + 90, centre, steps) for i, centre in enumerate(centres)]
    )


def spline(points: Points, steps: int = 3) -> Floats:
    """Returns a smooth curve through 2D or 3D `points`, with `steps` segments between each two."""
    knots = np.asarray(points, float)
    slopes = np.gradient(knots, axis=0)
    t = np.arange(steps)[:, None, None] / steps
    ease = t * t * (3 - 2 * t)
    curve = knots[:-1] * (1 - ease) + knots[1:] * ease
    curve += t * (1 - t) * (slopes[:-1] * (1 - t) - slopes[1:] * t)
    return np.concatenate([curve.swapaxes(0, 1).reshape(-1, knots.shape[1]), knots[-1:]])


def bent(points: Points, radius: float, steps: int = 3) -> Floats:
    """Returns straight runs through 2D or 3D `points`, with each corner rounded over `radius`."""
    knots = np.asarray(points, float)
    t = np.linspace(0, 1, steps + 1)[:, None]
    bends = []
    for before, corner, after in zip(knots, knots[1:], knots[2:], strict=False):
        reach = min(radius, 0.49 * math.dist(before, corner), 0.49 * math.dist(corner, after))
        back, on = unit(before - corner), unit(after - corner)
        bends.append(corner + reach * (back * (1 - t) ** 2 + on * t**2))
    return np.concatenate([knots[:1], *bends, knots[-1:]])


def upright(points: Points, y: float = 0) -> Floats:
    """Turns points of (x, z), as seen from the front, into 3D points at `y`."""
    return np.insert(np.asarray(points, float), 1, y, axis=1)


def sideways(points: Points, x: float = 0) -> Floats:
    """Turns points of (y, z), as seen from the side, into 3D points at `x`."""
    return np.insert(np.asarray(points, float), 0, x, axis=1)


def level(points: Points, z: float = 0) -> Floats:
    """Turns points of (x, y), as seen from above, into 3D points at `z`."""
    return np.insert(np.asarray(points, float), 2, z, axis=1)


def vary(index: int, low: float, high: float, salt: int = 0) -> float:
    """Hashes `index` and `salt` to a number from `low` to `high`.

    The result never changes, so this is the only randomness that geometry may use.
    """
    bits = (index * 0x9E3779B1 + salt * 0x7F4A7C15 + 0x165667B1) % 2**32
    for multiplier in (0x85EBCA6B, 0xC2B2AE35):
        bits = (bits ^ bits >> 15) * multiplier % 2**32
    return low + (high - low) * bits / 2**32
