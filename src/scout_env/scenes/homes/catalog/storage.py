"""Cabinets, kitchen units, TV stands, shelves and coat racks.

They are empty, since a book or a coat that was part of one would look like a target.
"""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.fittings import bar_handle, drawer, front, knob, splayed_legs
from scout_env.scenes.homes.kit.joinery import STYLES, hung

OFFICE_STEEL = tuple(plain(c, 0.4, 0.1) for c in ("#9a9ea1", "#cfc8b4", "#4a4e54", "#66786c"))


def _case(width: float, depth: float, height: float, wood: Swatch) -> Part:
    """Makes a closed body under an overhanging top, which is a support."""
    top = kit.board(width + 0.03, depth + 0.025, 0.025, wood).at(y=-0.0125, z=height)
    return kit.box(width, depth, height, wood) + top


def two_drawer_nightstand(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(0.04, 0.04, 0.09, wood).at(0.19, 0.16).mirrored("xy")
    yield _case(0.43, 0.38, 0.43, wood).at(z=0.09)
    yield drawer(0.39, 0.195, wood, metal).row(2, z=0.195).at(y=-0.19, z=0.11)


def nightstand_with_niche(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield splayed_legs(0.19, 0.13, 0.22, wood)
    yield kit.carcass(0.5, 0.38, 0.34, wood).at(z=0.22) + kit.support(0.48, 0.36).at(z=0.56)
    yield kit.box(0.46, 0.35, 0.15, kit.shadowed(wood)).at(y=-0.005, z=0.24)
    face = drawer(0.46, 0.15, finish.pick(palette.PAINTS), palette.BRASS)
    yield face.at(y=-0.18, z=0.24)


def nightstand_with_shelf(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.036, 0.036, 0.44, wood).at(0.182, 0.152).mirrored("xy")
    yield kit.board(0.33, 0.32, 0.02, wood).at(z=0.12)
    yield _case(0.4, 0.34, 0.16, wood).at(z=0.44)
    yield drawer(0.34, 0.13, wood, finish.pick(palette.METALS)).at(y=-0.17, z=0.455)


register("nightstand", two_drawer_nightstand, nightstand_with_niche, nightstand_with_shelf)


def tallboy(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(0.76, 0.47, 0.08, wood) + _case(0.73, 0.45, 1.06, wood).at(z=0.08)
    pulls = knob(metal, 0.018).at(0.2, -0.016, 0.1).mirrored()
    yield (front(0.68, 0.204, wood) + pulls).row(5, z=0.204).at(y=-0.225, z=0.1)


def double_dresser(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.METALS)
    yield splayed_legs(0.56, 0.16, 0.16, wood) + _case(1.3, 0.46, 0.66, wood).at(z=0.16)
    drawers = drawer(0.63, 0.21, wood, metal).row(2, x=0.63).row(3, z=0.21)
    yield drawers.at(y=-0.23, z=0.175)


def country_chest(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    bun = kit.lathe([(0, 0), (0.025, 0), (0.045, 0.045), (0.03, 0.09)], wood, 8)
    yield bun.at(0.4, 0.18).mirrored("xy") + _case(0.92, 0.48, 0.82, wood).at(z=0.09)
    pulls = bar_handle(0.1, metal, 0.006).at(0.215, -0.016, 0.11).mirrored()
    yield (front(0.86, 0.21, wood) + pulls).row(3, z=0.21).at(y=-0.24, z=0.11)
    yield drawer(0.286, 0.15, wood, metal).row(3, x=0.287).at(y=-0.24, z=0.74)


register("chest_of_drawers", tallboy, double_dresser, country_chest)


def _panelled_door(width: float, height: float, wood: Swatch) -> Part:
    """Makes a wardrobe's door that reaches from x = 0 to its hinges on the right."""
    moulding = kit.frame(width - 0.012, 0.012, height - 0.012, wood, 0.07).at(y=-0.022, z=0.006)
    rail = kit.box(width - 0.15, 0.012, 0.08, wood).at(y=-0.022, z=0.36 * height)
    return (front(width, height, kit.shadowed(wood, 0.78)) + moulding + rail).at(x=width / 2)


def armoire(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(0.08, 0.08, 0.08, wood).at(0.47, 0.23).mirrored("xy")
    yield kit.box(1.04, 0.56, 1.84, wood).at(z=0.08)
    yield kit.box(1.08, 0.58, 0.04, wood).at(y=-0.01, z=1.9)
    yield kit.box(1.13, 0.61, 0.035, wood).at(0, -0.025, 1.94)
    door = _panelled_door(0.49, 1.52, wood) + knob(metal, 0.018).at(0.04, -0.028, 0.7)
    yield door.mirrored().at(y=-0.28, z=0.36)
    yield drawer(0.98, 0.24, wood, metal).at(y=-0.28, z=0.11)


def three_door_wardrobe(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(1.5, 0.58, 2.05, wood)
    yield _panelled_door(0.49, 1.55, wood).row(3, x=0.49).at(-0.245, -0.29, 0.48)
    pull = bar_handle(0.3, metal, 0.007).turned(y=90).at(y=-0.318, z=1.15)
    yield kit.join(pull.at(x=x) for x in (-0.29, -0.2, 0.29))
    yield drawer(0.735, 0.2, wood, metal).row(2, x=0.735).row(2, z=0.2).at(y=-0.29, z=0.08)


def wardrobe_on_legs(finish: Finish) -> Parts:
    wood, doors = finish.pick(palette.WOODS), finish.pick(palette.CABINETS)
    yield splayed_legs(0.36, 0.19, 0.18, wood) + kit.box(0.9, 0.52, 1.68, wood).at(z=0.18)
    pull = bar_handle(0.24, finish.pick(palette.METALS), 0.007).turned(y=90).at(0.045, -0.028, 0.85)
    yield (_panelled_door(0.425, 1.62, doors) + pull).mirrored().at(y=-0.26, z=0.21)


register("wardrobe", armoire, three_door_wardrobe, wardrobe_on_legs)


def _file_drawer(width: float, height: float, swatch: Swatch, metal: Swatch) -> Part:
    """Makes a drawer with a label, which tells a filing cabinet from a chest of drawers."""
    holder = kit.box(0.11, 0.008, 0.06, metal)
    card = kit.panel(0.094, 0.044, palette.PAPER).at(y=-0.005, z=0.008)
    writing = kit.panel(0.06, 0.008, palette.IRON).at(y=-0.006, z=0.026)
    label = (holder + card + writing).at(y=-0.018, z=0.66 * height)
    pull = bar_handle(0.35 * width, metal, 0.007).at(y=-0.012, z=0.48 * height)
    return front(width, height, swatch) + label + pull


def _lock() -> Part:
    keyhole = kit.panel(0.003, 0.012, palette.IRON).at(y=-0.001, z=-0.006)
    return kit.dial(0.011, palette.CHROME, 8) + keyhole


def four_drawer_cabinet(finish: Finish) -> Parts:
    steel = finish.pick(OFFICE_STEEL)
    yield kit.board(0.42, 0.6, 1.32, steel, 0.006)
    yield _file_drawer(0.385, 0.305, steel, palette.CHROME).row(4, z=0.307).at(y=-0.3, z=0.05)
    yield _lock().at(0.15, -0.301, 1.297)


def rolling_cabinet(finish: Finish) -> Parts:
    steel = finish.pick(OFFICE_STEEL)
    castor = kit.cylinder(0.025, 0.03, palette.RUBBER, sides=10).turned(y=90).at(0.14, 0.2, 0.025)
    yield castor.mirrored("xy")
    yield kit.board(0.4, 0.5, 0.65, steel, 0.008).at(z=0.045)
    yield _file_drawer(0.37, 0.295, steel, palette.CHROME).row(2, z=0.297).at(y=-0.25, z=0.06)
    yield _lock().at(0.14, -0.251, 0.672)


def oak_filing_cabinet(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS[:4])
    yield kit.box(0.5, 0.57, 0.07, wood)
    yield kit.box(0.47, 0.54, 0.95, wood).at(z=0.07)
    yield kit.frame(0.54, 0.012, 0.95, wood, 0.06).turned(z=90).at(x=0.24, z=0.07).mirrored()
    yield kit.board(0.52, 0.59, 0.03, wood, 0.006).at(z=1.02)
    yield _file_drawer(0.42, 0.3, wood, palette.BRASS).row(3, z=0.31).at(y=-0.27, z=0.085)


register("filing_cabinet", four_drawer_cabinet, rolling_cabinet, oak_filing_cabinet)


def drawer_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield style.counter(0.6)
    yield hung(style.drawer_stack(0.6))


def two_door_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield style.counter(0.9)
    yield hung(style.door_pair(0.9, 0.6) + style.drawer(0.45, 0.16).row(2, x=0.45).at(z=0.6))


def door_and_pan_drawers(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield style.counter(1.2)
    yield hung(style.drawer_stack(0.75).at(x=-0.225) + style.door(0.45, 0.76).at(x=0.375))


def long_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield style.counter(1.6)
    wing = style.door(0.48, 0.6) + style.drawer(0.48, 0.16).at(z=0.6)
    yield hung(style.drawer_stack(0.64) + wing.at(x=0.56).mirrored())


register("kitchen_counter", drawer_unit, two_door_unit, door_and_pan_drawers, long_unit)


def two_door_cupboard(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield kit.box(0.6, 0.3, 0.7, style.fronts)
    yield style.door_pair(0.6, 0.7, 0.13).at(y=-0.15)


def glazed_cupboard(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield kit.box(0.86, 0.3, 0.67, style.fronts)
    yield kit.box(0.9, 0.34, 0.03, style.fronts).at(y=-0.02, z=0.67)
    yield style.door_pair(0.86, 0.67, 0.13).at(y=-0.15)
    panes = kit.panel(0.142, 0.167, palette.GLASS).row(2, x=0.156).row(3, z=0.1845)
    yield panes.at(0.215, -0.161, 0.067).mirrored()


def cupboard_with_open_end(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    closed = kit.box(0.84, 0.3, 0.7, style.fronts) + style.door_pair(0.84, 0.7, 0.13).at(y=-0.15)
    yield closed.at(x=-0.6)
    yield kit.carcass(0.36, 0.3, 0.7, style.fronts) + kit.support(0.3, 0.26).at(y=-0.01, z=0.02)
    yield kit.board(0.32, 0.28, 0.02, style.fronts).at(y=-0.01, z=0.34)


register("kitchen_cupboard", two_door_cupboard, glazed_cupboard, cupboard_with_open_end)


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


def media_chest(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(1.32, 0.36, 0.05, palette.RECESS)
    yield kit.box(1.4, 0.42, 0.24, wood).at(z=0.05)
    yield drawer(0.68, 0.21, wood, metal).row(2, x=0.68).at(y=-0.21, z=0.065)
    yield kit.box(0.02, 0.42, 0.17, wood).row(3, x=0.69).at(z=0.29)
    yield kit.box(1.36, 0.01, 0.17, palette.EBONY).at(y=0.2, z=0.29)
    yield kit.support(0.62, 0.36).row(2, x=0.69).at(z=0.29)
    yield kit.board(1.44, 0.45, 0.03, finish.pick(palette.WOODS), 0.005).at(z=0.46)


def open_console(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield kit.frame(0.4, 0.025, 0.5, palette.IRON, 0.025).turned(z=90).row(2, x=1.275)
    yield kit.board(1.25, 0.38, 0.025, wood).at(z=0.07).row(2, z=0.21)
    yield kit.board(1.34, 0.42, 0.035, wood, 0.004).at(z=0.5)
    yield kit.tube([(-0.63, 0.2, 0.09), (0.63, 0.2, 0.48)], 0.005, palette.IRON).mirrored()


register("tv_stand", lowboard, media_chest, open_console)


def tall_bookcase(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.82, 0.28, 0.06, wood).at(y=0.01)
    yield kit.carcass(0.84, 0.3, 1.8, wood).at(z=0.06)
    yield kit.board(0.88, 0.33, 0.025, wood).at(y=-0.015, z=1.86)
    yield kit.support(0.79, 0.26).at(y=-0.01, z=0.08)
    yield kit.board(0.8, 0.27, 0.02, wood).at(y=-0.01, z=0.415).row(4, z=0.355)


def iron_shelving(finish: Finish) -> Parts:
    yield kit.frame(0.34, 0.025, 1.69, palette.IRON, 0.025).turned(z=90).row(2, x=0.985)
    yield kit.board(0.96, 0.32, 0.03, finish.pick(palette.WOODS)).at(z=0.1).row(5, z=0.39)
    yield kit.tube([(-0.48, 0.166, 0.5), (0.48, 0.166, 1.28)], 0.005, palette.IRON).mirrored()


def cube_shelving(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.carcass(1.12, 0.34, 1.12, wood, 0.03) + kit.support(1.08, 0.32).at(z=1.12)
    yield kit.box(0.02, 0.3, 1.06, wood).row(2, x=0.36).at(y=-0.015, z=0.03)
    yield kit.box(1.06, 0.304, 0.02, wood).at(y=-0.015, z=0.37).row(2, z=0.36)
    yield kit.support(0.33, 0.28).at(y=-0.02, z=0.03).row(3, x=0.36).row(3, z=0.36)


register("bookshelf", tall_bookcase, iron_shelving, cube_shelving)


def bracketed_shelf(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.board(0.9, 0.24, 0.028, finish.pick(palette.WOODS)).at(z=0.2)
    upright = kit.box(0.03, 0.008, 0.2, metal).at(y=0.116)
    arm = kit.box(0.03, 0.21, 0.008, metal).at(y=0.01, z=0.192)
    strut = kit.tube([(0, 0.108, 0.03), (0, -0.07, 0.19)], 0.007, metal, 4)
    yield (upright + arm + strut).row(2, x=0.64)


def corbelled_shelf(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.board(1.1, 0.26, 0.03, wood, 0.006).at(z=0.2)
    yield kit.box(1.0, 0.016, 0.09, wood).at(y=0.122, z=0.11)
    ogee = kit.spline([(-0.09, 0.17), (-0.05, 0.12), (0.03, 0.1), (0.07, 0.04), (0.1, 0)], 2)
    corbel = kit.cutout([(0.13, 0), (0.13, 0.2), (-0.09, 0.2), *ogee], 0.035, wood)
    yield corbel.turned(z=90).row(2, x=0.84)


def two_tier_shelf(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.board(0.74, 0.22, 0.022, finish.pick(palette.WOODS)).at(z=0.04).row(2, z=0.36)
    ladder = kit.frame(0.22, 0.012, 0.54, metal, 0.012)
    ladder += kit.box(0.2, 0.012, 0.012, metal).at(z=0.045).row(2, z=0.36)
    yield ladder.turned(z=90).row(2, x=0.752)


register("wall_shelf", bracketed_shelf, corbelled_shelf, two_tier_shelf)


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


def steel_rack(finish: Finish) -> Parts:
    metal, ends = finish.pick(palette.METALS), finish.pick(palette.WOODS)
    yield kit.lathe([(0, 0), (0.19, 0), (0.19, 0.02), (0.04, 0.045), (0, 0.045)], metal, 20)
    yield kit.cylinder(0.018, 1.68, metal, sides=8).at(z=0.04)
    ball = kit.ellipsoid(0.042, 0.042, 0.042, ends, 6)
    hook = kit.tube(kit.bent([(0, 0, 0), (0.13, 0, 0), (0.19, 0, 0.12)], 0.07), 0.009, metal, 6)
    hooks = (hook + ball.at(x=0.193, z=0.11)).around(4)
    yield hooks.at(z=1.6) + hooks.scaled(0.8, 0.8, 0.8).turned(z=45).at(z=1.32)
    yield ball.at(z=1.71)


def peg_tree(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.05, 0.05, 1.66, wood).at(z=0.1)
    yield kit.cutout([(0.02, 0.12), (0.21, 0), (0.27, 0), (0.02, 0.28)], 0.03, wood).around(4)
    peg = kit.tube([(0, 0, 0), (0.16, 0, 0.13)], 0.012, wood, 6)
    peg += kit.ellipsoid(0.036, 0.036, 0.036, wood, 6).at(x=0.16, z=0.112)
    for tier, height in enumerate((1.6, 1.48, 1.28, 1.16)):
        yield peg.around(2).turned(z=90 * tier).at(z=height)


register("coat_rack", bentwood_rack, steel_rack, peg_tree)
