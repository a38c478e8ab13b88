"""Small assemblies that many shapes share: legs, handles, drawers and taps."""

from collections.abc import Sequence

from scout_env.scenes.homes.kit import palette
from scout_env.scenes.homes.kit.boxes import box
from scout_env.scenes.homes.kit.curves import arc, bent, sideways, spline, upright
from scout_env.scenes.homes.kit.part import Part
from scout_env.scenes.homes.kit.surfaces import dial, panel
from scout_env.scenes.homes.kit.swatch import Swatch
from scout_env.scenes.homes.kit.sweeps import cylinder, lathe, tube


def splayed_legs(x: float, y: float, height: float, swatch: Swatch) -> Part:
    """Makes four tapered legs, with their tops at (±x, ±y) and their feet a little farther out."""
    lean = 0.14 * height
    leg = tube([(x + lean, y + lean, 0), (x, y, height + 0.005)], (0.011, 0.021), swatch)
    return leg.mirrored("xy")


def knob(swatch: Swatch, radius: float = 0.014) -> Part:
    """Makes a knob that stands out to the front from the origin."""
    profile = [(0.4, 0), (0.4, 0.8), (1, 1.2), (0.8, 1.7), (0, 1.9)]
    return lathe([(r * radius, z * radius) for r, z in profile], swatch, 8).turned(x=90)


def bar_handle(length: float, swatch: Swatch, radius: float = 0.005) -> Part:
    """Makes a level handle that stands out to the front. `.turned(y=90)` sets it upright."""
    end, reach = length / 2, -6 * radius
    path = [(-end, 0, 0), (-end, reach, 0), (end, reach, 0), (end, 0, 0)]
    return tube(bent(path, 3 * radius, 2), radius, swatch, 6)


def front(width: float, height: float, swatch: Swatch) -> Part:
    """Makes a door or a drawer's face, 16 mm proud of y = 0, with a dark gap drawn around it."""
    gap = panel(width, height, palette.RECESS).at(y=-0.001)
    return gap + box(width - 0.012, 0.016, height - 0.012, swatch).at(y=-0.008, z=0.006)


def drawer(width: float, height: float, swatch: Swatch, metal: Swatch) -> Part:
    """Makes a `front` with a knob, or with a handle if it is wide."""
    pull = knob(metal) if width < 0.4 else bar_handle(0.14, metal)
    return front(width, height, swatch) + pull.at(y=-0.016, z=height / 2)


def pipe(
    points: Sequence[tuple[float, float]], radius: float | Sequence[float], swatch: Swatch
) -> Part:
    """Makes a smooth tube through `points` of (x, z)."""
    return tube(upright(spline(points)), radius, swatch, 6)


def ear(x: float, low: float, high: float, reach: float, radius: float, swatch: Swatch) -> Part:
    """Makes a mug's handle, which leaves a wall at `x` and stands `reach` out to its right."""
    rise = high - low
    loop = [(0, 0.95), (0.6, 1), (1, 0.65), (0.7, 0.2), (0, 0)]
    return pipe([(x + out * reach, low + up * rise) for out, up in loop], radius, swatch)


def gooseneck_tap(metal: Swatch, height: float = 0.2) -> Part:
    """Makes a spout that arches to the front from the origin, between two cross handles."""
    neck = sideways(arc(0.06, 0, 180, (-0.06, height - 0.06), 5))
    spout = tube([(0, 0, 0), *neck, (0, -0.12, height - 0.085)], 0.012, metal, 6)
    cross = box(0.06, 0.012, 0.012, metal).at(z=0.045).turned(z=30)
    handle = cylinder(0.02, 0.05, metal, 0.011, 6) + cross + cross.turned(z=90)
    return spout + handle.at(x=0.09).mirrored()


def lever_tap(metal: Swatch, height: float) -> Part:
    """Makes a mixer tap that stands on the origin and pours to the front."""
    spout = box(0.034, 0.14, 0.022, metal).at(y=-0.07).turned(x=-8).at(z=height - 0.05)
    lever = box(0.022, 0.1, 0.01, metal).at(y=-0.035).turned(x=-20).at(z=height + 0.005)
    return cylinder(0.023, height, metal, sides=10) + spout + lever


def drain(radius: float = 0.025) -> Part:
    """Makes a plughole that lies on z = 0."""
    hole = dial(0.6 * radius, palette.RECESS, 8).at(y=-0.001)
    return (dial(radius, palette.GREY_PLASTIC, 10) + hole).turned(x=-90).at(z=0.001)
