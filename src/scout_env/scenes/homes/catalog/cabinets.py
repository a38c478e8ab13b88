"""Closed storage: nightstands, chests, wardrobes, filing cabinets, counters and cupboards."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.fittings import bar_handle, drawer, front, knob, splayed_legs
from scout_env.scenes.homes.kit.joinery import (
    STYLES,
    base,
    door,
    door_pair,
    drawer_stack,
    fitted_drawer,
    hung,
    worktop,
)

OFFICE_STEEL = tuple(plain(c, 0.4, 0.1) for c in ("#9a9ea1", "#cfc8b4", "#4a4e54", "#66786c"))


def _case(width: float, depth: float, height: float, wood: Swatch) -> Part:
    """A closed body under an overhanging top, which is a support."""
    top = kit.board(width + 0.03, depth + 0.025, 0.025, wood).at(y=-0.0125, z=height)
    return kit.box(width, depth, height, wood) + top


@shape_of("nightstand")
def two_drawer_nightstand(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(0.04, 0.04, 0.09, wood).at(0.19, 0.16).mirrored("xy")
    yield _case(0.43, 0.38, 0.43, wood).at(z=0.09)
    yield drawer(0.39, 0.195, wood, metal).row(2, z=0.195).at(y=-0.19, z=0.11)


@shape_of("nightstand")
def nightstand_with_niche(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield splayed_legs(0.19, 0.13, 0.22, wood)
    yield kit.carcass(0.5, 0.38, 0.34, wood).at(z=0.22) + kit.support(0.48, 0.36).at(z=0.56)
    yield kit.box(0.46, 0.35, 0.15, kit.shadowed(wood)).at(y=-0.005, z=0.24)
    face = drawer(0.46, 0.15, finish.pick(palette.PAINTS), palette.BRASS)
    yield face.at(y=-0.18, z=0.24)


@shape_of("nightstand")
def nightstand_with_shelf(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.036, 0.036, 0.44, wood).at(0.182, 0.152).mirrored("xy")
    yield kit.board(0.33, 0.32, 0.02, wood).at(z=0.12)
    yield _case(0.4, 0.34, 0.16, wood).at(z=0.44)
    yield drawer(0.34, 0.13, wood, finish.pick(palette.METALS)).at(y=-0.17, z=0.455)


@shape_of("chest_of_drawers")
def tallboy(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(0.76, 0.47, 0.08, wood) + _case(0.73, 0.45, 1.06, wood).at(z=0.08)
    pulls = knob(metal, 0.018).at(0.2, -0.016, 0.1).mirrored()
    yield (front(0.68, 0.204, wood) + pulls).row(5, z=0.204).at(y=-0.225, z=0.1)


@shape_of("chest_of_drawers")
def double_dresser(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.METALS)
    yield splayed_legs(0.56, 0.16, 0.16, wood) + _case(1.3, 0.46, 0.66, wood).at(z=0.16)
    drawers = drawer(0.63, 0.21, wood, metal).row(2, x=0.63).row(3, z=0.21)
    yield drawers.at(y=-0.23, z=0.175)


@shape_of("chest_of_drawers")
def country_chest(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    bun = kit.lathe([(0, 0), (0.025, 0), (0.045, 0.045), (0.03, 0.09)], wood, 8)
    yield bun.at(0.4, 0.18).mirrored("xy") + _case(0.92, 0.48, 0.82, wood).at(z=0.09)
    pulls = bar_handle(0.1, metal, 0.006).at(0.215, -0.016, 0.11).mirrored()
    yield (front(0.86, 0.21, wood) + pulls).row(3, z=0.21).at(y=-0.24, z=0.11)
    yield drawer(0.286, 0.15, wood, metal).row(3, x=0.287).at(y=-0.24, z=0.74)


def _panelled_door(width: float, height: float, wood: Swatch) -> Part:
    """Hinged on the right, from x = 0."""
    moulding = kit.frame(width - 0.012, 0.012, height - 0.012, wood, 0.07).at(y=-0.022, z=0.006)
    rail = kit.box(width - 0.15, 0.012, 0.08, wood).at(y=-0.022, z=0.36 * height)
    return (front(width, height, kit.shadowed(wood, 0.78)) + moulding + rail).at(x=width / 2)


@shape_of("wardrobe")
def armoire(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(0.08, 0.08, 0.08, wood).at(0.47, 0.23).mirrored("xy")
    yield kit.box(1.04, 0.56, 1.84, wood).at(z=0.08)
    yield kit.box(1.08, 0.58, 0.04, wood).at(y=-0.01, z=1.9)
    yield kit.box(1.13, 0.61, 0.035, wood).at(0, -0.025, 1.94)
    door = _panelled_door(0.49, 1.52, wood) + knob(metal, 0.018).at(0.04, -0.028, 0.7)
    yield door.mirrored().at(y=-0.28, z=0.36)
    yield drawer(0.98, 0.24, wood, metal).at(y=-0.28, z=0.11)


@shape_of("wardrobe")
def three_door_wardrobe(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield kit.box(1.5, 0.58, 2.05, wood)
    yield _panelled_door(0.49, 1.55, wood).row(3, x=0.49).at(-0.245, -0.29, 0.48)
    pull = bar_handle(0.3, metal, 0.007).turned(y=90).at(y=-0.318, z=1.15)
    yield kit.join(pull.at(x=x) for x in (-0.29, -0.2, 0.29))
    yield drawer(0.735, 0.2, wood, metal).row(2, x=0.735).row(2, z=0.2).at(y=-0.29, z=0.08)


@shape_of("wardrobe")
def wardrobe_on_legs(finish: Finish) -> Parts:
    wood, doors = finish.pick(palette.WOODS), finish.pick(palette.CABINETS)
    yield splayed_legs(0.36, 0.19, 0.18, wood) + kit.box(0.9, 0.52, 1.68, wood).at(z=0.18)
    pull = bar_handle(0.24, finish.pick(palette.METALS), 0.007).turned(y=90).at(0.045, -0.028, 0.85)
    yield (_panelled_door(0.425, 1.62, doors) + pull).mirrored().at(y=-0.26, z=0.21)


def _file_drawer(width: float, height: float, swatch: Swatch, metal: Swatch) -> Part:
    """The card in its holder is what tells a filing cabinet from a chest of drawers."""
    holder = kit.box(0.11, 0.008, 0.06, metal)
    card = kit.panel(0.094, 0.044, palette.PAPER).at(y=-0.005, z=0.008)
    writing = kit.panel(0.06, 0.008, palette.IRON).at(y=-0.006, z=0.026)
    label = (holder + card + writing).at(y=-0.018, z=0.66 * height)
    pull = bar_handle(0.35 * width, metal, 0.007).at(y=-0.012, z=0.48 * height)
    return front(width, height, swatch) + label + pull


def _lock() -> Part:
    keyhole = kit.panel(0.003, 0.012, palette.IRON).at(y=-0.001, z=-0.006)
    return kit.dial(0.011, palette.CHROME, 8) + keyhole


@shape_of("filing_cabinet")
def four_drawer_cabinet(finish: Finish) -> Parts:
    steel = finish.pick(OFFICE_STEEL)
    yield kit.board(0.42, 0.6, 1.32, steel, 0.006)
    yield _file_drawer(0.385, 0.305, steel, palette.CHROME).row(4, z=0.307).at(y=-0.3, z=0.05)
    yield _lock().at(0.15, -0.301, 1.297)


@shape_of("filing_cabinet")
def rolling_cabinet(finish: Finish) -> Parts:
    steel = finish.pick(OFFICE_STEEL)
    castor = kit.cylinder(0.025, 0.03, palette.RUBBER, sides=10).turned(y=90).at(0.14, 0.2, 0.025)
    yield castor.mirrored("xy")
    yield kit.board(0.4, 0.5, 0.65, steel, 0.008).at(z=0.045)
    yield _file_drawer(0.37, 0.295, steel, palette.CHROME).row(2, z=0.297).at(y=-0.25, z=0.06)
    yield _lock().at(0.14, -0.251, 0.672)


@shape_of("filing_cabinet")
def oak_filing_cabinet(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS[:4])
    yield kit.box(0.5, 0.57, 0.07, wood)
    yield kit.box(0.47, 0.54, 0.95, wood).at(z=0.07)
    yield kit.frame(0.54, 0.012, 0.95, wood, 0.06).turned(z=90).at(x=0.24, z=0.07).mirrored()
    yield kit.board(0.52, 0.59, 0.03, wood, 0.006).at(z=1.02)
    yield _file_drawer(0.42, 0.3, wood, palette.BRASS).row(3, z=0.31).at(y=-0.27, z=0.085)


@shape_of("kitchen_counter")
def drawer_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(0.6, style.fronts) + worktop(0.6, style)
    yield hung(drawer_stack(0.6, style))


@shape_of("kitchen_counter")
def two_door_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(0.9, style.fronts) + worktop(0.9, style)
    yield hung(
        door_pair(0.9, 0.6, style) + fitted_drawer(0.45, 0.16, style).row(2, x=0.45).at(z=0.6)
    )


@shape_of("kitchen_counter")
def door_and_pan_drawers(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(1.2, style.fronts) + worktop(1.2, style)
    yield hung(drawer_stack(0.75, style).at(x=-0.225) + door(0.45, 0.76, style).at(x=0.375))


@shape_of("kitchen_counter")
def long_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(1.6, style.fronts) + worktop(1.6, style)
    wing = door(0.48, 0.6, style) + fitted_drawer(0.48, 0.16, style).at(z=0.6)
    yield hung(drawer_stack(0.64, style) + wing.at(x=0.56).mirrored())


@shape_of("kitchen_cupboard")
def two_door_cupboard(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield kit.box(0.6, 0.3, 0.7, style.fronts)
    yield door_pair(0.6, 0.7, style, 0.13).at(y=-0.15)


@shape_of("kitchen_cupboard")
def glazed_cupboard(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield kit.box(0.86, 0.3, 0.67, style.fronts)
    yield kit.box(0.9, 0.34, 0.03, style.fronts).at(y=-0.02, z=0.67)
    yield door_pair(0.86, 0.67, style, 0.13).at(y=-0.15)
    panes = kit.panel(0.142, 0.167, palette.GLASS).row(2, x=0.156).row(3, z=0.1845)
    yield panes.at(0.215, -0.161, 0.067).mirrored()


@shape_of("kitchen_cupboard")
def cupboard_with_open_end(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    closed = kit.box(0.84, 0.3, 0.7, style.fronts) + door_pair(0.84, 0.7, style, 0.13).at(y=-0.15)
    yield closed.at(x=-0.6)
    yield kit.carcass(0.36, 0.3, 0.7, style.fronts) + kit.support(0.3, 0.26).at(y=-0.01, z=0.02)
    yield kit.board(0.32, 0.28, 0.02, style.fronts).at(y=-0.01, z=0.34)
