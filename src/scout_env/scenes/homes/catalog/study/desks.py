"""Desks and filing cabinets."""

from scout_env.scenes.homes.catalog.fittings import bar_handle, drawer, front, splayed_legs
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study.pieces import disc
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    board,
    box,
    cutout,
    cylinder,
    dial,
    frame,
    palette,
    panel,
    plain,
    shadowed,
    support,
)

OFFICE_STEEL = tuple(plain(c, 0.4, 0.1) for c in ("#9a9ea1", "#cfc8b4", "#4a4e54", "#66786c"))


@shape_of("desk")
def pedestal_desk(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS[:4]), finish.pick(palette.METALS)
    yield board(1.6, 0.74, 0.035, wood, 0.006).at(z=0.725)
    plinth = box(0.39, 0.62, 0.06, shadowed(wood))
    drawers = drawer(0.39, 0.21, wood, metal).row(3, z=0.213).at(y=-0.33, z=0.075)
    yield (plinth + box(0.42, 0.66, 0.665, wood).at(z=0.06) + drawers).at(x=0.56).mirrored()
    yield box(0.7, 0.64, 0.09, wood).at(z=0.635)
    yield drawer(0.68, 0.08, wood, metal).at(y=-0.32, z=0.64)
    yield box(0.7, 0.02, 0.36, shadowed(wood)).at(y=0.3, z=0.275)


@shape_of("desk")
def steel_framed_desk(finish: Finish) -> Parts:
    steel = finish.pick((palette.IRON, palette.WHITE_PAINT))
    case, metal = finish.pick(palette.PAINTS), palette.CHROME
    yield board(1.4, 0.7, 0.028, finish.pick(palette.WOODS), 0.004).at(z=0.712)
    yield frame(0.64, 0.04, 0.712, steel, 0.035).turned(z=90).row(2, x=1.3)
    yield box(1.26, 0.015, 0.26, steel).at(y=0.29, z=0.45)
    yield box(0.42, 0.56, 0.32, case).at(0.41, -0.01, 0.392)
    yield drawer(0.41, 0.15, case, metal).row(2, z=0.152).at(0.41, -0.29, 0.4)
    yield disc(0.03, palette.BLACK_PLASTIC).at(-0.58, 0.27, 0.741)


@shape_of("desk")
def writing_desk(finish: Finish) -> Parts:
    """A low gallery runs round the back, so that it can't pass for a dining table."""
    wood, paint = finish.pick(palette.WOODS), finish.pick(palette.CABINETS)
    yield splayed_legs(0.5, 0.2, 0.62, wood)
    yield box(1.18, 0.57, 0.115, wood).at(z=0.615)
    yield drawer(0.38, 0.1, paint, palette.BRASS).row(3, x=0.382).at(y=-0.285, z=0.622)
    yield box(1.22, 0.62, 0.022, wood, 0.004).at(z=0.73)
    yield support(1.16, 0.57).at(y=-0.012, z=0.752)
    yield box(1.18, 0.016, 0.09, wood).at(y=0.298, z=0.75)
    wing = cutout([(-0.1, 0), (0.306, 0), (0.306, 0.09), (0.16, 0.09)], 0.016, wood)
    yield wing.turned(z=90).at(x=0.598, z=0.75).mirrored()


def _file_drawer(width: float, height: float, look: Look, metal: Look) -> Part:
    """The card in its holder is what tells a filing cabinet from a chest of drawers."""
    holder = box(0.11, 0.008, 0.06, metal)
    card = panel(0.094, 0.044, palette.PAPER).at(y=-0.005, z=0.008)
    writing = panel(0.06, 0.008, palette.IRON).at(y=-0.006, z=0.026)
    label = (holder + card + writing).at(y=-0.018, z=0.66 * height)
    pull = bar_handle(0.35 * width, metal, 0.007).at(y=-0.012, z=0.48 * height)
    return front(width, height, look) + label + pull


def _lock() -> Part:
    return dial(0.011, palette.CHROME, 8) + panel(0.003, 0.012, palette.IRON).at(y=-0.001, z=-0.006)


@shape_of("filing_cabinet")
def four_drawer_cabinet(finish: Finish) -> Parts:
    steel = finish.pick(OFFICE_STEEL)
    yield board(0.42, 0.6, 1.32, steel, 0.006)
    yield _file_drawer(0.385, 0.305, steel, palette.CHROME).row(4, z=0.307).at(y=-0.3, z=0.05)
    yield _lock().at(0.15, -0.301, 1.297)


@shape_of("filing_cabinet")
def rolling_cabinet(finish: Finish) -> Parts:
    steel = finish.pick(OFFICE_STEEL)
    castor = cylinder(0.025, 0.03, palette.RUBBER, sides=10).turned(y=90).at(0.14, 0.2, 0.025)
    yield castor.mirrored("xy")
    yield board(0.4, 0.5, 0.65, steel, 0.008).at(z=0.045)
    yield _file_drawer(0.37, 0.295, steel, palette.CHROME).row(2, z=0.297).at(y=-0.25, z=0.06)
    yield _lock().at(0.14, -0.251, 0.672)


@shape_of("filing_cabinet")
def oak_filing_cabinet(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS[:4])
    yield box(0.5, 0.57, 0.07, wood)
    yield box(0.47, 0.54, 0.95, wood).at(z=0.07)
    yield frame(0.54, 0.012, 0.95, wood, 0.06).turned(z=90).at(x=0.24, z=0.07).mirrored()
    yield board(0.52, 0.59, 0.03, wood, 0.006).at(z=1.02)
    yield _file_drawer(0.42, 0.3, wood, palette.BRASS).row(3, z=0.31).at(y=-0.27, z=0.085)
