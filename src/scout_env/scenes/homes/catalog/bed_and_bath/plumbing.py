"""Taps and drains, which baths, showers and sinks share."""

from scout_env.scenes.homes.kit import Look, Part, arc, box, cylinder, dial, palette, tube


def gooseneck_tap(metal: Look, height: float = 0.2) -> Part:
    """A spout that arches to the front from the origin, between two cross handles."""
    neck = [(0, y, z) for y, z in arc(0.06, 0, 180, (-0.06, height - 0.06), 5)]
    spout = tube([(0, 0, 0), *neck, (0, -0.12, height - 0.085)], 0.012, metal, 6)
    cross = box(0.06, 0.012, 0.012, metal).at(z=0.045).turned(z=30)
    handle = cylinder(0.02, 0.05, metal, 0.011, 6) + cross + cross.turned(z=90)
    return spout + handle.at(x=0.09).mirrored()


def lever_tap(metal: Look, height: float = 0.13) -> Part:
    """A mixer that stands on the origin and pours to the front."""
    spout = box(0.034, 0.14, 0.022, metal).at(y=-0.07).turned(x=-8).at(z=height - 0.05)
    lever = box(0.022, 0.1, 0.01, metal).at(y=-0.035).turned(x=-20).at(z=height + 0.005)
    return cylinder(0.023, height, metal, sides=10) + spout + lever


def drain(radius: float = 0.025) -> Part:
    """It lies on z = 0."""
    flange = dial(radius, palette.GREY_PLASTIC, 10) + dial(0.6 * radius, palette.RECESS, 8).at(
        y=-0.001
    )
    return flange.turned(x=-90).at(z=0.001)
