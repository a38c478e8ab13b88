"""Panels, cloth and leaves, which have no thickness, and skins stretched over level rings."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit.curves import Points, level, oval, rounded_rectangle
from scout_env.scenes.homes.kit.part import Part, Patch, grid, pairs
from scout_env.scenes.homes.kit.swatch import Swatch, shadowed
from scout_env.scenes.homes.kit.sweeps import lathe


def panel(width: float, height: float, swatch: Swatch) -> Part:
    """Makes an upright rectangle on z = 0, seen only from the front. Set it 1 mm off what it
    covers.

    `.turned(x=-90)` lays it face up, reaching from y = 0 to the back.
    """
    uvs = pairs(np.array([-width / 2, width / 2]), np.array([0, height]))
    return grid(np.insert(uvs, 1, 0, axis=-1), swatch, uvs_m=uvs)


def dial(radius: float, swatch: Swatch, sides: int = 24) -> Part:
    """Makes a round `panel` centred on the origin, such as a clock's face."""
    return disc(radius, swatch, sides).turned(x=90)


def decal(width: float, depth: float, swatch: Swatch) -> Part:
    """Makes a `panel` that lies face up, centred on the origin."""
    return panel(width, depth, swatch).turned(x=-90).at(y=-depth / 2)


def disc(radius: float, swatch: Swatch, sides: int = 10) -> Part:
    """Makes a `dial` that lies face up, such as a button."""
    return lathe([(radius, 0), (0, 0)], swatch, sides)


def sheet(rows: Sequence[Points] | Floats, swatch: Swatch) -> Part:
    """Makes a smooth surface through equally long rows of 3D points, seen from both sides."""
    front = grid(np.array(rows, float), swatch)
    vertices, normals, uvs, triangles, _ = front.patches[0]
    return front + Part((Patch(vertices, -normals, uvs, triangles[:, ::-1], swatch),))


def leaf(length: float, width: float, swatch: Swatch, droop_deg: float = 40) -> Part:
    """Makes a pointed blade of 40 triangles, which leaves the origin along +x and curls down."""
    half_widths = np.array([0, 0.36, 0.5, 0.5, 0.41, 0.25, 0]) * width
    slopes = np.radians(np.linspace(0, -droop_deg, 6))
    steps = np.stack([np.cos(slopes), 0 * slopes, np.sin(slopes)], axis=1) * length / 6
    rib = np.concatenate([np.zeros((1, 3)), steps.cumsum(axis=0)])
    edge = half_widths[:, None] * np.array([0, 1, 0.3])
    return sheet([rib + edge * [1, -1, 1], rib, rib + edge], swatch)


def ring(
    width: float, depth: float, z: float, corner: float | None = None, *, y: float = 0
) -> Floats:
    """Returns (20, 3) points around a level oval, or a rectangle if it has a `corner` radius."""
    outline = oval(width, depth, 20) if corner is None else rounded_rectangle(width, depth, corner)
    return level(outline + np.array([0, y]), z)


def loft(swatch: Swatch, *rings: Floats) -> Part:
    """Stretches one smooth skin over rings.

    As for a `lathe`, list them up the outside, in over the top and down the inside.
    """
    points = np.array(rings)
    # Starting a quarter turn on hides the seam at the back.
    points = np.roll(points, -5, axis=1)
    return grid(np.concatenate([points, points[:, :1]], axis=1), swatch)


def cap(swatch: Swatch, edge: Floats) -> Part:
    """Closes a ring with a surface that faces up."""
    return loft(swatch, edge, np.broadcast_to(edge.mean(axis=0), edge.shape))


def solid(swatch: Swatch, *rings: Floats) -> Part:
    """Makes a `loft` that is closed on top."""
    return loft(swatch, *rings) + cap(swatch, rings[-1])


def hollow(swatch: Swatch, rim: Floats, *inside: Floats) -> Part:
    """Makes a basin inside `rim`. It is painted darker with depth, since no light casts shadows."""
    walls = loft(shadowed(swatch, 0.78), *inside)
    return loft(swatch, rim, inside[0]) + walls + cap(shadowed(swatch, 0.6), inside[-1])
