"""Tables, desks, and lamps, which are all switched on."""

from itertools import pairwise

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.curves import Points
from scout_env.scenes.homes.kit.fittings import drawer, splayed_legs

DESK_LAMP_PAINTS = (palette.IRON, palette.WHITE_PLASTIC, *palette.BRIGHTS[:3])


def shelved_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield kit.board(1.1, 0.6, 0.035, wood, 0.006).at(z=0.405)
    yield kit.box(0.05, 0.05, 0.405, wood).at(0.49, 0.24).mirrored("xy")
    yield kit.box(0.98, 0.48, 0.05, wood).at(z=0.355)
    yield kit.board(0.93, 0.48, 0.02, wood).at(z=0.11)


def surfboard_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield kit.slab(1.2, 0.58, 0.026, wood, 0.26, 6).at(z=0.39)
    yield kit.support(0.9, 0.44).at(z=0.416)
    yield splayed_legs(0.38, 0.16, 0.39, wood)
    yield kit.box(0.76, 0.32, 0.035, wood).at(z=0.355)


def round_stone_table(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.cylinder(0.43, 0.025, finish.pick(palette.STONES), sides=32).at(z=0.395)
    yield kit.support(0.58, 0.58).at(z=0.42)
    yield kit.cylinder(0.415, 0.02, metal, sides=24).at(z=0.375)
    corners = [(0.39, 0, 0.38), (0.39, 0, 0.012), (0, 0, 0.012)]
    yield kit.tube(kit.bent(corners, 0.05), 0.012, metal).around(4)


register("coffee_table", shelved_table, surfboard_table, round_stone_table)


def pedestal_table(finish: Finish) -> Parts:
    stem = kit.spline([(0.17, 0.008), (0.06, 0.035), (0.022, 0.14), (0.02, 0.42), (0.07, 0.52)])
    yield kit.lathe([(0, 0), (0.17, 0), *stem], finish.pick((palette.WHITE_PAINT, *palette.METALS)))
    top = finish.pick((palette.WHITE_MARBLE, *palette.WOODS))
    yield kit.cylinder(0.24, 0.022, top, 0.25, 28).at(z=0.52)
    yield kit.support(0.34, 0.34).at(z=0.542)


def drawer_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.board(0.48, 0.44, 0.022, wood, 0.005).at(z=0.56)
    yield kit.cylinder(0.012, 0.56, wood, 0.021, 4).at(0.2, 0.18).mirrored("xy")
    yield kit.box(0.4, 0.36, 0.13, wood).at(z=0.43)
    yield drawer(0.33, 0.1, wood, finish.pick(palette.METALS)).at(y=-0.18, z=0.445)
    yield kit.board(0.36, 0.36, 0.016, wood).at(z=0.15)


def tripod_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    wall = [(0.21, 0), (0.225, 0.035)]
    yield kit.vessel(wall, 0.012, finish.pick(palette.CABINETS), 28).at(z=0.48)
    yield kit.support(0.27, 0.27).at(z=0.492)
    yield kit.tube([(0.21, 0, 0), (0.12, 0, 0.483)], (0.011, 0.018), wood).around(3)
    yield kit.tube([(0, 0, 0.24), (0.165, 0, 0.24)], 0.008, wood).around(3)


register("side_table", pedestal_table, drawer_table, tripod_table)


def farmhouse_table(finish: Finish) -> Parts:
    base = finish.pick((palette.WHITE_PAINT, palette.OAK, palette.WALNUT))
    turning = [(0.02, 0), (0.04, 0.44), (0.024, 0.5), (0.04, 0.54), (0.026, 0.6)]
    leg = kit.lathe(turning, base, 10) + kit.box(0.075, 0.075, 0.12, base).at(z=0.595)
    yield leg.at(0.61, 0.34).mirrored("xy") + kit.box(1.24, 0.7, 0.09, base).at(z=0.625)
    yield kit.board(1.4, 0.85, 0.035, finish.pick(palette.WOODS[:4]), 0.006).at(z=0.715)


def round_pedestal_table(finish: Finish) -> Parts:
    stem = kit.spline([(0.3, 0.012), (0.11, 0.06), (0.05, 0.25), (0.05, 0.58), (0.15, 0.72)])
    yield kit.lathe([(0, 0), (0.3, 0), *stem], finish.pick((palette.WHITE_PAINT, palette.IRON)), 20)
    top = finish.pick((palette.WHITE_MARBLE, *palette.WOODS[:3]))
    yield kit.cylinder(0.53, 0.03, top, 0.55, 36).at(z=0.72) + kit.support(0.76, 0.76).at(z=0.75)


def slab_table(finish: Finish) -> Parts:
    yield kit.frame(0.72, 0.07, 0.705, palette.IRON, 0.035).turned(z=90).row(2, x=1.36)
    yield kit.box(1.3, 0.05, 0.04, palette.IRON).at(z=0.665)
    yield kit.board(1.7, 0.9, 0.045, finish.pick(palette.WOODS), 0.005).at(z=0.705)


register("dining_table", farmhouse_table, round_pedestal_table, slab_table)


def pedestal_desk(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS[:4]), finish.pick(palette.METALS)
    yield kit.board(1.6, 0.74, 0.035, wood, 0.006).at(z=0.725)
    plinth = kit.box(0.39, 0.62, 0.06, kit.shadowed(wood))
    drawers = drawer(0.39, 0.21, wood, metal).row(3, z=0.213).at(y=-0.33, z=0.075)
    yield (plinth + kit.box(0.42, 0.66, 0.665, wood).at(z=0.06) + drawers).at(x=0.56).mirrored()
    yield kit.box(0.7, 0.64, 0.09, wood).at(z=0.635)
    yield drawer(0.68, 0.08, wood, metal).at(y=-0.32, z=0.64)
    yield kit.box(0.7, 0.02, 0.36, kit.shadowed(wood)).at(y=0.3, z=0.275)


def steel_framed_desk(finish: Finish) -> Parts:
    steel = finish.pick((palette.IRON, palette.WHITE_PAINT))
    case, metal = finish.pick(palette.PAINTS), palette.CHROME
    yield kit.board(1.4, 0.7, 0.028, finish.pick(palette.WOODS), 0.004).at(z=0.712)
    yield kit.frame(0.64, 0.04, 0.712, steel, 0.035).turned(z=90).row(2, x=1.3)
    yield kit.box(1.26, 0.015, 0.26, steel).at(y=0.29, z=0.45)
    yield kit.box(0.42, 0.56, 0.32, case).at(0.41, -0.01, 0.392)
    yield drawer(0.41, 0.15, case, metal).row(2, z=0.152).at(0.41, -0.29, 0.4)
    yield kit.disc(0.03, palette.BLACK_PLASTIC).at(-0.58, 0.27, 0.741)


def writing_desk(finish: Finish) -> Parts:
    """Makes a desk with a low rim at the back, so that it differs from a dining table."""
    wood, paint = finish.pick(palette.WOODS), finish.pick(palette.CABINETS)
    yield splayed_legs(0.5, 0.2, 0.62, wood)
    yield kit.box(1.18, 0.57, 0.115, wood).at(z=0.615)
    yield drawer(0.38, 0.1, paint, palette.BRASS).row(3, x=0.382).at(y=-0.285, z=0.622)
    yield kit.box(1.22, 0.62, 0.022, wood, 0.004).at(z=0.73)
    yield kit.support(1.16, 0.57).at(y=-0.012, z=0.752)
    yield kit.box(1.18, 0.016, 0.09, wood).at(y=0.298, z=0.75)
    wing = kit.cutout([(-0.1, 0), (0.306, 0), (0.306, 0.09), (0.16, 0.09)], 0.016, wood)
    yield wing.turned(z=90).at(x=0.598, z=0.75).mirrored()


register("desk", pedestal_desk, steel_framed_desk, writing_desk)


def _floor_shade(bottom: float, top: float, height: float, finish: Finish) -> Part:
    """Makes a lampshade that is open at both ends, with a bulb inside."""
    wall = [(bottom, 0), (top, height), (top - 0.004, height), (bottom - 0.004, 0), (bottom, 0)]
    bulb = kit.ellipsoid(0.06, 0.06, 0.09, palette.BULB, 8).at(z=0.3 * height)
    return kit.lathe(wall, finish.pick(palette.LAMPSHADES), 24) + bulb


def standard_lamp(finish: Finish) -> Parts:
    foot = [(0, 0), (0.15, 0), (0.15, 0.015), (0.05, 0.035), (0.014, 0.08)]
    collar = [(0.012, 0.72), (0.026, 0.76), (0.012, 0.8)]
    yield kit.lathe([*foot, *collar, (0.011, 1.42), (0, 1.42)], finish.pick(palette.METALS))
    yield _floor_shade(0.23, 0.13, 0.3, finish).at(z=1.32)


def tripod_lamp(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.METALS)
    yield kit.tube([(0.3, 0, 0), (0.025, 0, 1.14)], (0.011, 0.017), wood).around(3)
    yield kit.cylinder(0.045, 0.05, metal).at(z=1.11)
    yield kit.cylinder(0.014, 0.14, metal, sides=8).at(z=1.16)
    yield _floor_shade(0.23, 0.22, 0.28, finish).at(z=1.21)


def reading_lamp(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.cylinder(0.15, 0.035, finish.pick(palette.STONES), sides=24)
    crook = kit.sideways(kit.arc(0.22, 0, 180, (-0.22, 1.5), 10))
    yield kit.tube([(0, 0, 0.03), *crook], 0.011, metal)
    yield kit.lathe(kit.arc(0.16, 0, 90, steps=5), metal, 20).at(y=-0.44, z=1.35)
    yield kit.lathe(kit.arc(0.158, 90, 0, steps=5), palette.LAMPSHADES[0], 20).at(y=-0.44, z=1.35)
    yield kit.ellipsoid(0.08, 0.08, 0.11, palette.BULB).at(y=-0.44, z=1.32)


register("floor_lamp", standard_lamp, tripod_lamp, reading_lamp)


def _table_shade(bottom: float, top: float, height: float, finish: Finish) -> Part:
    wall = [(bottom, 0), (top, height), (top - 0.003, height), (bottom - 0.003, 0), (bottom, 0)]
    bulb = kit.ellipsoid(0.05, 0.05, 0.07, palette.BULB, 6).at(z=0.25 * height)
    return kit.lathe(wall, finish.pick(palette.LAMPSHADES), 20) + bulb


def ceramic_lamp(finish: Finish) -> Parts:
    jar = kit.spline([(0.05, 0), (0.088, 0.08), (0.07, 0.17), (0.025, 0.23)], 2)
    yield kit.lathe([(0, 0), *jar, (0, 0.23)], finish.pick(palette.CERAMICS[1:]))
    yield kit.cylinder(0.012, 0.1, palette.BRASS, sides=8).at(z=0.23)
    yield _table_shade(0.15, 0.095, 0.19, finish).at(z=0.28)


def candlestick_lamp(finish: Finish) -> Parts:
    foot = [(0, 0), (0.065, 0), (0.065, 0.012), (0.02, 0.03), (0.01, 0.06)]
    stem = [(0.024, 0.11), (0.01, 0.17), (0.018, 0.19), (0.008, 0.21), (0.008, 0.32)]
    yield kit.lathe([*foot, *stem], finish.pick((palette.BRASS, palette.WALNUT, palette.IRON)), 12)
    yield _table_shade(0.125, 0.055, 0.15, finish).at(z=0.27)
    yield kit.tube([(0.03, -0.02, 0.3), (0.03, -0.02, 0.2)], (0.001, 0.003), palette.BRASS, 3)


def tripod_table_lamp(finish: Finish) -> Parts:
    path = [(0.09, 0, 0), (0.012, 0, 0.23)]
    yield kit.tube(path, (0.007, 0.01), finish.pick(palette.WOODS)).around(3)
    yield kit.cylinder(0.024, 0.07, palette.IRON, sides=10).at(z=0.21)
    yield _table_shade(0.125, 0.12, 0.16, finish).at(z=0.25)


register("table_lamp", ceramic_lamp, candlestick_lamp, tripod_table_lamp)


def _lamp_head(profile: Points, swatch: Swatch) -> Part:
    """Makes a shade that opens downwards, with its bulb. `profile` rises to the origin."""
    radius, z = profile[0]
    lining = kit.lathe([(0, z + 0.03), (radius, z)], palette.LAMPSHADES[0], 14)
    bulb = kit.ellipsoid(0.05, 0.05, 0.05, palette.BULB, 8).at(z=z - 0.012)
    return kit.lathe(profile, swatch, 14) + lining + bulb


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


def gooseneck_lamp(finish: Finish) -> Parts:
    enamel = finish.pick(DESK_LAMP_PAINTS)
    yield kit.lathe([(0, 0), (0.075, 0), (0.07, 0.02), (0.04, 0.034), (0, 0.038)], enamel, 14)
    yield kit.cylinder(0.007, 0.014, palette.CHROME, sides=6).at(y=-0.045, z=0.026)
    neck = [(0, 0, 0.03), (0.02, 0, 0.2), (0, 0, 0.35), (-0.07, 0, 0.4), (-0.13, 0, 0.37)]
    yield kit.tube(kit.spline(neck), 0.007, palette.CHROME, 6)
    dome = [(0.07, -0.11), (0.064, -0.07), (0.04, -0.035), (0.02, -0.025), (0.018, 0), (0, 0)]
    yield _lamp_head(dome, enamel).turned(y=38, z=20).at(-0.125, 0, 0.378)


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


register("desk_lamp", balanced_arm_lamp, gooseneck_lamp, bankers_lamp)
