"""Parts with no thickness: printed panels, cloth and leaves."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit.curves import Points
from scout_env.scenes.homes.kit.part import Part, Patch
from scout_env.scenes.homes.kit.patches import grid, pairs
from scout_env.scenes.homes.kit.swatch import Swatch
from scout_env.scenes.homes.kit.sweeps import lathe


def panel(width: float, height: float, swatch: Swatch) -> Part:
    """An upright rectangle on z = 0, seen only from the front. Set it 1 mm off what it covers.

    `.turned(x=-90)` lays it face up, reaching from y = 0 to the back.
    """
    uvs = pairs(np.array([-width / 2, width / 2]), np.array([0, height]))
    return grid(np.insert(uvs, 1, 0, axis=-1), swatch, uvs_m=uvs)


def dial(radius: float, swatch: Swatch, sides: int = 24) -> Part:
    """A round `panel`, centred on the origin: a clock's face, a porthole."""
    return disc(radius, swatch, sides).turned(x=90)


def decal(width: float, depth: float, swatch: Swatch) -> Part:
    """A `panel` that lies face up, centred on the origin."""
    return panel(width, depth, swatch).turned(x=-90).at(y=-depth / 2)


def disc(radius: float, swatch: Swatch, sides: int = 10) -> Part:
    """A `dial` that lies face up: a button."""
    return lathe([(radius, 0), (0, 0)], swatch, sides)


def sheet(rows: Sequence[Points] | Floats, swatch: Swatch) -> Part:
    """A smooth surface through equally long rows of 3D points, seen from both sides."""
    front = grid(np.array(rows, float), swatch)
    vertices, normals, uvs, triangles, _ = front.patches[0]
    return front + Part((Patch(vertices, -normals, uvs, triangles[:, ::-1], swatch),))


def leaf(length: float, width: float, swatch: Swatch, droop_deg: float = 40) -> Part:
    """A pointed blade that leaves the origin along +x, and curls down. 40 triangles."""
    half_widths = np.array([0, 0.36, 0.5, 0.5, 0.41, 0.25, 0]) * width
    slopes = np.radians(np.linspace(0, -droop_deg, 6))
    steps = np.stack([np.cos(slopes), 0 * slopes, np.sin(slopes)], axis=1) * length / 6
    rib = np.concatenate([np.zeros((1, 3)), steps.cumsum(axis=0)])
    edge = half_widths[:, None] * np.array([0, 1, 0.3])
    return sheet([rib + edge * [1, -1, 1], rib, rib + edge], swatch)
