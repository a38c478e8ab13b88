"""Lamps for the floor, a table or a desk, all lit."""

from itertools import pairwise

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.curves import Points

DESK_LAMP_PAINTS = (palette.IRON, palette.WHITE_PLASTIC, *palette.BRIGHTS[:3])


def _floor_shade(bottom: float, top: float, height: float, swatch: Swatch) -> Part:
    """Open at both ends, with a bulb inside."""
    wall = [(bottom, 0), (top, height), (top - 0.004, height), (bottom - 0.004, 0), (bottom, 0)]
    bulb = kit.ellipsoid(0.06, 0.06, 0.09, palette.BULB, 8).at(z=0.3 * height)
    return kit.lathe(wall, swatch, 24) + bulb


@shape_of("floor_lamp")
def standard_lamp(finish: Finish) -> Parts:
    foot = [(0, 0), (0.15, 0), (0.15, 0.015), (0.05, 0.035), (0.014, 0.08)]
    collar = [(0.012, 0.72), (0.026, 0.76), (0.012, 0.8)]
    yield kit.lathe([*foot, *collar, (0.011, 1.42), (0, 1.42)], finish.pick(palette.METALS))
    yield _floor_shade(0.23, 0.13, 0.3, finish.pick(palette.LAMPSHADES)).at(z=1.32)


@shape_of("floor_lamp")
def tripod_lamp(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.METALS)
    yield kit.tube([(0.3, 0, 0), (0.025, 0, 1.14)], (0.011, 0.017), wood).around(3)
    yield kit.cylinder(0.045, 0.05, metal).at(z=1.11)
    yield kit.cylinder(0.014, 0.14, metal, sides=8).at(z=1.16)
    yield _floor_shade(0.23, 0.22, 0.28, finish.pick(palette.LAMPSHADES)).at(z=1.21)


@shape_of("floor_lamp")
def reading_lamp(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.cylinder(0.15, 0.035, finish.pick(palette.STONES), sides=24)
    crook = [(0, y, z) for y, z in kit.arc(0.22, 0, 180, (-0.22, 1.5), 10)]
    yield kit.tube([(0, 0, 0.03), *crook], 0.011, metal)
    yield kit.lathe(kit.arc(0.16, 0, 90, steps=5), metal, 20).at(y=-0.44, z=1.35)
    yield kit.lathe(kit.arc(0.158, 90, 0, steps=5), palette.LAMPSHADES[0], 20).at(y=-0.44, z=1.35)
    yield kit.ellipsoid(0.08, 0.08, 0.11, palette.BULB).at(y=-0.44, z=1.32)


def _table_shade(bottom: float, top: float, height: float, finish: Finish) -> Part:
    wall = [(bottom, 0), (top, height), (top - 0.003, height), (bottom - 0.003, 0), (bottom, 0)]
    bulb = kit.ellipsoid(0.05, 0.05, 0.07, palette.BULB, 6).at(z=0.25 * height)
    return kit.lathe(wall, finish.pick(palette.LAMPSHADES), 20) + bulb


@shape_of("table_lamp")
def ceramic_lamp(finish: Finish) -> Parts:
    jar = kit.spline([(0.05, 0), (0.088, 0.08), (0.07, 0.17), (0.025, 0.23)], 2)
    yield kit.lathe([(0, 0), *jar, (0, 0.23)], finish.pick(palette.CERAMICS[1:]))
    yield kit.cylinder(0.012, 0.1, palette.BRASS, sides=8).at(z=0.23)
    yield _table_shade(0.15, 0.095, 0.19, finish).at(z=0.28)


@shape_of("table_lamp")
def candlestick_lamp(finish: Finish) -> Parts:
    foot = [(0, 0), (0.065, 0), (0.065, 0.012), (0.02, 0.03), (0.01, 0.06)]
    stem = [(0.024, 0.11), (0.01, 0.17), (0.018, 0.19), (0.008, 0.21), (0.008, 0.32)]
    yield kit.lathe([*foot, *stem], finish.pick((palette.BRASS, palette.WALNUT, palette.IRON)), 12)
    yield _table_shade(0.125, 0.055, 0.15, finish).at(z=0.27)
    yield kit.tube([(0.03, -0.02, 0.3), (0.03, -0.02, 0.2)], (0.001, 0.003), palette.BRASS, 3)


@shape_of("table_lamp")
def tripod_table_lamp(finish: Finish) -> Parts:
    path = [(0.09, 0, 0), (0.012, 0, 0.23)]
    yield kit.tube(path, (0.007, 0.01), finish.pick(palette.WOODS)).around(3)
    yield kit.cylinder(0.024, 0.07, palette.IRON, sides=10).at(z=0.21)
    yield _table_shade(0.125, 0.12, 0.16, finish).at(z=0.25)


def _lamp_head(profile: Points, swatch: Swatch) -> Part:
    """A shade that opens downwards, from its rim up to its top at the origin, and its bulb."""
    radius, z = profile[0]
    lining = kit.lathe([(0, z + 0.03), (radius, z)], palette.LAMPSHADES[0], 14)
    bulb = kit.ellipsoid(0.05, 0.05, 0.05, palette.BULB, 8).at(z=z - 0.012)
    return kit.lathe(profile, swatch, 14) + lining + bulb


@shape_of("desk_lamp")
def balanced_arm_lamp(finish: Finish) -> Parts:
    enamel = finish.pick(DESK_LAMP_PAINTS)
    yield kit.lathe([(0, 0), (0.085, 0), (0.085, 0.016), (0.02, 0.03), (0, 0.06)], enamel, 14)
    joints = [(0, 0, 0.04), (0.1, 0, 0.3), (-0.13, 0, 0.47)]
    for start, end in pairwise(joints):
        rod = kit.tube([start, end], 0.004, enamel, 4)
        yield rod.at(-0.009, 0, -0.006) + rod.at(0.009, 0, 0.006)
        yield kit.cylinder(0.018, 0.02, palette.CHROME, sides=8).turned(x=90).at(*end).at(y=0.01)
    yield kit.tube([(0.03, 0, 0.04), (0.07, 0, 0.17)], 0.006, palette.CHROME, 6)
    shade = [(0.078, -0.15), (0.06, -0.09), (0.03, -0.055), (0.028, 0), (0, 0.006)]
    yield _lamp_head(shade, enamel).turned(y=30, z=20).at(-0.135, 0, 0.49)


@shape_of("desk_lamp")
def gooseneck_lamp(finish: Finish) -> Parts:
    enamel = finish.pick(DESK_LAMP_PAINTS)
    yield kit.lathe([(0, 0), (0.075, 0), (0.07, 0.02), (0.04, 0.034), (0, 0.038)], enamel, 14)
    yield kit.cylinder(0.007, 0.014, palette.CHROME, sides=6).at(y=-0.045, z=0.026)
    knots = [(0, 0, 0.03), (0.02, 0, 0.2), (0, 0, 0.35), (-0.07, 0, 0.4), (-0.13, 0, 0.37)]
    neck = kit.spline(knots)
    yield kit.tube(neck, 0.007, palette.CHROME, 6)
    dome = [(0.07, -0.11), (0.064, -0.07), (0.04, -0.035), (0.02, -0.025), (0.018, 0), (0, 0)]
    yield _lamp_head(dome, enamel).turned(y=38, z=20).at(-0.125, 0, 0.378)


@shape_of("desk_lamp")
def bankers_lamp(finish: Finish) -> Parts:
    metal = palette.BRASS
    glass = plain(finish.pick(("#1f7a4a", "#1c6b45", "#c98a2e")), 0.2, glow=0.25)
    foot = [(0, 0), (0.085, 0), (0.08, 0.015), (0.025, 0.035), (0.01, 0.06), (0.01, 0.23)]
    yield kit.lathe(foot, metal, 12)
    corners = [(0, 0, 0.23), (0.14, 0, 0.23), (0.14, -0.02, 0.325), (0.11, -0.02, 0.325)]
    yoke = kit.bent(corners, 0.025, 2)
    yield kit.tube(yoke, 0.005, metal, 6).mirrored()
    shade = kit.cutout(kit.arc(0.068, 0, 180), 0.25, glass).turned(z=90)
    shade += kit.decal(0.23, 0.12, palette.BULB).turned(x=180).at(z=-0.001)
    yield shade.turned(x=-14).at(y=-0.02, z=0.3)
    yield kit.tube([(0.06, -0.05, 0.31), (0.06, -0.05, 0.18)], 0.0018, metal, 4)
    yield kit.ellipsoid(0.014, 0.014, 0.02, metal, 6).at(0.06, -0.05, 0.165)
