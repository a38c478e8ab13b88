"""TV stands, shelves and coat racks. They come bare: a book or a coat would pass for a target."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Parts, palette
from scout_env.scenes.homes.kit.fittings import drawer, front, knob, splayed_legs


@shape_of("tv_stand")
def lowboard(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.METALS)
    yield splayed_legs(0.66, 0.13, 0.17, wood)
    yield kit.carcass(1.6, 0.4, 0.36, wood).at(z=0.17)
    yield kit.support(1.56, 0.38).at(z=0.53)
    yield kit.box(0.02, 0.38, 0.32, wood).at(0.29, -0.01, 0.19).mirrored()
    yield kit.board(0.56, 0.36, 0.016, wood).at(z=0.34)
    yield kit.panel(0.56, 0.32, palette.RECESS).at(y=0.179, z=0.19)
    door = front(0.5, 0.33, finish.pick(palette.CABINETS)) + knob(metal).at(-0.2, -0.016, 0.22)
    yield door.at(0.535, -0.2, 0.185).mirrored()


@shape_of("tv_stand")
def media_chest(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(1.32, 0.36, 0.05, palette.RECESS)
    yield kit.box(1.4, 0.42, 0.24, wood).at(z=0.05)
    yield drawer(0.68, 0.21, wood, metal).row(2, x=0.68).at(y=-0.21, z=0.065)
    yield kit.box(0.02, 0.42, 0.17, wood).row(3, x=0.69).at(z=0.29)
    yield kit.box(1.36, 0.01, 0.17, palette.EBONY).at(y=0.2, z=0.29)
    yield kit.support(0.62, 0.36).row(2, x=0.69).at(z=0.29)
    yield kit.board(1.44, 0.45, 0.03, finish.pick(palette.WOODS), 0.005).at(z=0.46)


@shape_of("tv_stand")
def open_console(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield kit.frame(0.4, 0.025, 0.5, palette.IRON, 0.025).turned(z=90).row(2, x=1.275)
    yield kit.board(1.25, 0.38, 0.025, wood).at(z=0.07).row(2, z=0.21)
    yield kit.board(1.34, 0.42, 0.035, wood, 0.004).at(z=0.5)
    yield kit.tube([(-0.63, 0.2, 0.09), (0.63, 0.2, 0.48)], 0.005, palette.IRON).mirrored()


@shape_of("bookshelf")
def tall_bookcase(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.82, 0.28, 0.06, wood).at(y=0.01)
    yield kit.carcass(0.84, 0.3, 1.8, wood).at(z=0.06)
    yield kit.board(0.88, 0.33, 0.025, wood).at(y=-0.015, z=1.86)
    yield kit.support(0.79, 0.26).at(y=-0.01, z=0.08)
    yield kit.board(0.8, 0.27, 0.02, wood).at(y=-0.01, z=0.415).row(4, z=0.355)


@shape_of("bookshelf")
def iron_shelving(finish: Finish) -> Parts:
    yield kit.frame(0.34, 0.025, 1.69, palette.IRON, 0.025).turned(z=90).row(2, x=0.985)
    yield kit.board(0.96, 0.32, 0.03, finish.pick(palette.WOODS)).at(z=0.1).row(5, z=0.39)
    yield kit.tube([(-0.48, 0.166, 0.5), (0.48, 0.166, 1.28)], 0.005, palette.IRON).mirrored()


@shape_of("bookshelf")
def cube_shelving(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.carcass(1.12, 0.34, 1.12, wood, 0.03) + kit.support(1.08, 0.32).at(z=1.12)
    yield kit.box(0.02, 0.3, 1.06, wood).row(2, x=0.36).at(y=-0.015, z=0.03)
    yield kit.box(1.06, 0.304, 0.02, wood).at(y=-0.015, z=0.37).row(2, z=0.36)
    yield kit.support(0.33, 0.28).at(y=-0.02, z=0.03).row(3, x=0.36).row(3, z=0.36)


@shape_of("wall_shelf")
def bracketed_shelf(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.board(0.9, 0.24, 0.028, finish.pick(palette.WOODS)).at(z=0.2)
    upright = kit.box(0.03, 0.008, 0.2, metal).at(y=0.116)
    arm = kit.box(0.03, 0.21, 0.008, metal).at(y=0.01, z=0.192)
    strut = kit.tube([(0, 0.108, 0.03), (0, -0.07, 0.19)], 0.007, metal, 4)
    yield (upright + arm + strut).row(2, x=0.64)


@shape_of("wall_shelf")
def corbelled_shelf(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.board(1.1, 0.26, 0.03, wood, 0.006).at(z=0.2)
    yield kit.box(1.0, 0.016, 0.09, wood).at(y=0.122, z=0.11)
    ogee = kit.spline([(-0.09, 0.17), (-0.05, 0.12), (0.03, 0.1), (0.07, 0.04), (0.1, 0)], 2)
    corbel = kit.cutout([(0.13, 0), (0.13, 0.2), (-0.09, 0.2), *ogee], 0.035, wood)
    yield corbel.turned(z=90).row(2, x=0.84)


@shape_of("wall_shelf")
def two_tier_shelf(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.board(0.74, 0.22, 0.022, finish.pick(palette.WOODS)).at(z=0.04).row(2, z=0.36)
    ladder = kit.frame(0.22, 0.012, 0.54, metal, 0.012)
    ladder += kit.box(0.2, 0.012, 0.012, metal).at(z=0.045).row(2, z=0.36)
    yield ladder.turned(z=90).row(2, x=0.752)


@shape_of("coat_rack")
def bentwood_rack(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    post = [(0, 0.2), (0.028, 0.22), (0.022, 1.72), (0.012, 1.75), (0.032, 1.79), (0, 1.83)]
    yield kit.lathe(post, wood, 8)
    leg = kit.spline([(0.02, 0, 0.6), (0.07, 0, 0.32), (0.19, 0, 0.15), (0.27, 0, 0.01)], 2)
    yield kit.tube(leg, 0.015, wood, 6).around(4)
    yield kit.torus(0.1, 0.02, wood, 10).at(z=0.3)
    scroll = [(0.17, 1.52), (0.14, 1.44), (0.05, 1.46), (0.04, 1.62), (0.14, 1.76), (0.23, 1.78)]
    hook = kit.spline(kit.upright([*scroll, (0.25, 1.7)]), 2)
    yield kit.tube(hook, 0.011, wood, 5).around(6)


@shape_of("coat_rack")
def steel_rack(finish: Finish) -> Parts:
    metal, ends = finish.pick(palette.METALS), finish.pick(palette.WOODS)
    yield kit.lathe([(0, 0), (0.19, 0), (0.19, 0.02), (0.04, 0.045), (0, 0.045)], metal, 20)
    yield kit.cylinder(0.018, 1.68, metal, sides=8).at(z=0.04)
    ball = kit.ellipsoid(0.042, 0.042, 0.042, ends, 6)
    hook = kit.tube(kit.bent([(0, 0, 0), (0.13, 0, 0), (0.19, 0, 0.12)], 0.07), 0.009, metal, 6)
    hooks = (hook + ball.at(x=0.193, z=0.11)).around(4)
    yield hooks.at(z=1.6) + hooks.scaled(0.8, 0.8, 0.8).turned(z=45).at(z=1.32)
    yield ball.at(z=1.71)


@shape_of("coat_rack")
def peg_tree(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.05, 0.05, 1.66, wood).at(z=0.1)
    yield kit.cutout([(0.02, 0.12), (0.21, 0), (0.27, 0), (0.02, 0.28)], 0.03, wood).around(4)
    peg = kit.tube([(0, 0, 0), (0.16, 0, 0.13)], 0.012, wood, 6)
    peg += kit.ellipsoid(0.036, 0.036, 0.036, wood, 6).at(x=0.16, z=0.112)
    for tier, height in enumerate((1.6, 1.48, 1.28, 1.16)):
        yield peg.around(2).turned(z=90 * tier).at(z=height)
