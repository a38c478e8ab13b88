"""Solids that are neither round nor square: a skin stretched over level rings."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    oval,
    rounded_rectangle,
    shadowed,
)
from scout_env.scenes.homes.kit.patches import grid


def ring(
    width: float, depth: float, z: float, corner: float | None = None, *, y: float = 0
) -> Floats:
    """Twenty points around an oval, or around a rectangle if it has a `corner` radius."""
    outline = oval(width, depth, 20) if corner is None else rounded_rectangle(width, depth, corner)
    points: Floats = np.insert(outline + np.array([0, y]), 2, z, axis=1)
    return points


def loft(look: Look, *rings: Floats) -> Part:
    """One smooth skin. As on a `lathe`, go up the outside, in over the top and down the inside."""
    points = np.array(rings)
    # Starting a quarter turn on hides the seam at the back.
    points = np.roll(points, -5, axis=1)
    return grid(np.concatenate([points, points[:, :1]], axis=1), look)


def cap(look: Look, edge: Floats) -> Part:
    """Closes a ring, facing up."""
    return loft(look, edge, np.broadcast_to(edge.mean(axis=0), edge.shape))


def solid(look: Look, *rings: Floats) -> Part:
    """A `loft` that is closed on top."""
    return loft(look, *rings) + cap(look, rings[-1])


def hollow(look: Look, rim: Floats, *inside: Floats) -> Part:
    """A basin sunk into `rim`. It darkens as it deepens, since no light casts shadows."""
    walls = loft(shadowed(look, 0.78), *inside)
    return loft(look, rim, inside[0]) + walls + cap(shadowed(look, 0.6), inside[-1])
