"""Cheap parts that many gadgets share."""

from scout_env.scenes.homes.kit import Look, Part, lathe, panel, prism, rounded_rectangle


def slab(width: float, depth: float, height: float, look: Look, radius: float) -> Part:
    """A box with rounded upright edges, at half the triangles of a rounded `box`."""
    return prism(rounded_rectangle(width, depth, radius, 3), height, look)


def decal(width: float, depth: float, look: Look) -> Part:
    """A `panel` that lies face up, centred on the origin."""
    return panel(width, depth, look).turned(x=-90).at(y=-depth / 2)


def disc(radius: float, look: Look, sides: int = 10) -> Part:
    """A `dial` that lies face up: a button."""
    return lathe([(radius, 0), (0, 0)], look, sides)
