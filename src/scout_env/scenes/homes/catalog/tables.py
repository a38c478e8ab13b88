"""Coffee tables, side tables, dining tables and desks."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Parts, palette
from scout_env.scenes.homes.kit.fittings import drawer, splayed_legs


@shape_of("coffee_table")
def shelved_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield kit.board(1.1, 0.6, 0.035, wood, 0.006).at(z=0.405)
    yield kit.box(0.05, 0.05, 0.405, wood).at(0.49, 0.24).mirrored("xy")
    yield kit.box(0.98, 0.48, 0.05, wood).at(z=0.355)
    yield kit.board(0.93, 0.48, 0.02, wood).at(z=0.11)


@shape_of("coffee_table")
def surfboard_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield kit.slab(1.2, 0.58, 0.026, wood, 0.26, 6).at(z=0.39)
    yield kit.support(0.9, 0.44).at(z=0.416)
    yield splayed_legs(0.38, 0.16, 0.39, wood)
    yield kit.box(0.76, 0.32, 0.035, wood).at(z=0.355)


@shape_of("coffee_table")
def round_stone_table(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.cylinder(0.43, 0.025, finish.pick(palette.STONES), sides=32).at(z=0.395)
    yield kit.support(0.58, 0.58).at(z=0.42)
    yield kit.cylinder(0.415, 0.02, metal, sides=24).at(z=0.375)
    corners = [(0.39, 0, 0.38), (0.39, 0, 0.012), (0, 0, 0.012)]
    yield kit.tube(kit.bent(corners, 0.05), 0.012, metal).around(4)


@shape_of("side_table")
def pedestal_table(finish: Finish) -> Parts:
    stem = kit.spline([(0.17, 0.008), (0.06, 0.035), (0.022, 0.14), (0.02, 0.42), (0.07, 0.52)])
    yield kit.lathe([(0, 0), (0.17, 0), *stem], finish.pick((palette.WHITE_PAINT, *palette.METALS)))
    top = finish.pick((palette.WHITE_MARBLE, *palette.WOODS))
    yield kit.cylinder(0.24, 0.022, top, 0.25, 28).at(z=0.52)
    yield kit.support(0.34, 0.34).at(z=0.542)


@shape_of("side_table")
def drawer_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.board(0.48, 0.44, 0.022, wood, 0.005).at(z=0.56)
    yield kit.cylinder(0.012, 0.56, wood, 0.021, 4).at(0.2, 0.18).mirrored("xy")
    yield kit.box(0.4, 0.36, 0.13, wood).at(z=0.43)
    yield drawer(0.33, 0.1, wood, finish.pick(palette.METALS)).at(y=-0.18, z=0.445)
    yield kit.board(0.36, 0.36, 0.016, wood).at(z=0.15)


@shape_of("side_table")
def tripod_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    wall = [(0.21, 0), (0.225, 0.035)]
    yield kit.vessel(wall, 0.012, finish.pick(palette.CABINETS), 28).at(z=0.48)
    yield kit.support(0.27, 0.27).at(z=0.492)
    yield kit.tube([(0.21, 0, 0), (0.12, 0, 0.483)], (0.011, 0.018), wood).around(3)
    yield kit.tube([(0, 0, 0.24), (0.165, 0, 0.24)], 0.008, wood).around(3)


@shape_of("dining_table")
def farmhouse_table(finish: Finish) -> Parts:
    base = finish.pick((palette.WHITE_PAINT, palette.OAK, palette.WALNUT))
    turning = [(0.02, 0), (0.04, 0.44), (0.024, 0.5), (0.04, 0.54), (0.026, 0.6)]
    leg = kit.lathe(turning, base, 10) + kit.box(0.075, 0.075, 0.12, base).at(z=0.595)
    yield leg.at(0.61, 0.34).mirrored("xy") + kit.box(1.24, 0.7, 0.09, base).at(z=0.625)
    yield kit.board(1.4, 0.85, 0.035, finish.pick(palette.WOODS[:4]), 0.006).at(z=0.715)


@shape_of("dining_table")
def round_pedestal_table(finish: Finish) -> Parts:
    stem = kit.spline([(0.3, 0.012), (0.11, 0.06), (0.05, 0.25), (0.05, 0.58), (0.15, 0.72)])
    yield kit.lathe([(0, 0), (0.3, 0), *stem], finish.pick((palette.WHITE_PAINT, palette.IRON)), 20)
    top = finish.pick((palette.WHITE_MARBLE, *palette.WOODS[:3]))
    yield kit.cylinder(0.53, 0.03, top, 0.55, 36).at(z=0.72) + kit.support(0.76, 0.76).at(z=0.75)


@shape_of("dining_table")
def slab_table(finish: Finish) -> Parts:
    yield kit.frame(0.72, 0.07, 0.705, palette.IRON, 0.035).turned(z=90).row(2, x=1.36)
    yield kit.box(1.3, 0.05, 0.04, palette.IRON).at(z=0.665)
    yield kit.board(1.7, 0.9, 0.045, finish.pick(palette.WOODS), 0.005).at(z=0.705)


@shape_of("desk")
def pedestal_desk(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS[:4]), finish.pick(palette.METALS)
    yield kit.board(1.6, 0.74, 0.035, wood, 0.006).at(z=0.725)
    plinth = kit.box(0.39, 0.62, 0.06, kit.shadowed(wood))
    drawers = drawer(0.39, 0.21, wood, metal).row(3, z=0.213).at(y=-0.33, z=0.075)
    yield (plinth + kit.box(0.42, 0.66, 0.665, wood).at(z=0.06) + drawers).at(x=0.56).mirrored()
    yield kit.box(0.7, 0.64, 0.09, wood).at(z=0.635)
    yield drawer(0.68, 0.08, wood, metal).at(y=-0.32, z=0.64)
    yield kit.box(0.7, 0.02, 0.36, kit.shadowed(wood)).at(y=0.3, z=0.275)


@shape_of("desk")
def steel_framed_desk(finish: Finish) -> Parts:
    steel = finish.pick((palette.IRON, palette.WHITE_PAINT))
    case, metal = finish.pick(palette.PAINTS), palette.CHROME
    yield kit.board(1.4, 0.7, 0.028, finish.pick(palette.WOODS), 0.004).at(z=0.712)
    yield kit.frame(0.64, 0.04, 0.712, steel, 0.035).turned(z=90).row(2, x=1.3)
    yield kit.box(1.26, 0.015, 0.26, steel).at(y=0.29, z=0.45)
    yield kit.box(0.42, 0.56, 0.32, case).at(0.41, -0.01, 0.392)
    yield drawer(0.41, 0.15, case, metal).row(2, z=0.152).at(0.41, -0.29, 0.4)
    yield kit.disc(0.03, palette.BLACK_PLASTIC).at(-0.58, 0.27, 0.741)


@shape_of("desk")
def writing_desk(finish: Finish) -> Parts:
    """A low gallery runs round the back, so that it can't pass for a dining table."""
    wood, paint = finish.pick(palette.WOODS), finish.pick(palette.CABINETS)
    yield splayed_legs(0.5, 0.2, 0.62, wood)
    yield kit.box(1.18, 0.57, 0.115, wood).at(z=0.615)
    yield drawer(0.38, 0.1, paint, palette.BRASS).row(3, x=0.382).at(y=-0.285, z=0.622)
    yield kit.box(1.22, 0.62, 0.022, wood, 0.004).at(z=0.73)
    yield kit.support(1.16, 0.57).at(y=-0.012, z=0.752)
    yield kit.box(1.18, 0.016, 0.09, wood).at(y=0.298, z=0.75)
    wing = kit.cutout([(-0.1, 0), (0.306, 0), (0.306, 0.09), (0.16, 0.09)], 0.016, wood)
    yield wing.turned(z=90).at(x=0.598, z=0.75).mirrored()
