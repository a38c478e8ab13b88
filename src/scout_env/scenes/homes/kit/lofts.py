"""Solids that are neither round nor square: a skin stretched over level rings."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit.curves import oval, rounded_rectangle
from scout_env.scenes.homes.kit.part import Part
from scout_env.scenes.homes.kit.patches import grid
from scout_env.scenes.homes.kit.swatch import Swatch, shadowed


def ring(
    width: float, depth: float, z: float, corner: float | None = None, *, y: float = 0
) -> Floats:
    """Twenty points around an oval, or around a rectangle if it has a `corner` radius."""
    outline = oval(width, depth, 20) if corner is None else rounded_rectangle(width, depth, corner)
    points: Floats = np.insert(outline + np.array([0, y]), 2, z, axis=1)
    return points


def loft(swatch: Swatch, *rings: Floats) -> Part:
    """One smooth skin. As on a `lathe`, go up the outside, in over the top and down the inside."""
    points = np.array(rings)
    # Starting a quarter turn on hides the seam at the back.
    points = np.roll(points, -5, axis=1)
    return grid(np.concatenate([points, points[:, :1]], axis=1), swatch)


def cap(swatch: Swatch, edge: Floats) -> Part:
    """Closes a ring, facing up."""
    return loft(swatch, edge, np.broadcast_to(edge.mean(axis=0), edge.shape))


def solid(swatch: Swatch, *rings: Floats) -> Part:
    """A `loft` that is closed on top."""
    return loft(swatch, *rings) + cap(swatch, rings[-1])


def hollow(swatch: Swatch, rim: Floats, *inside: Floats) -> Part:
    """A basin sunk into `rim`. It darkens as it deepens, since no light casts shadows."""
    walls = loft(shadowed(swatch, 0.78), *inside)
    return loft(swatch, rim, inside[0]) + walls + cap(shadowed(swatch, 0.6), inside[-1])
