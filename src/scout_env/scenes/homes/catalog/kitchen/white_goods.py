"""Fridges and dishwashers."""

from scout_env.scenes.homes.catalog.fittings import bar_handle, front
from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.kitchen.joinery import STYLES, base, hung, worktop
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    box,
    cylinder,
    dial,
    palette,
    panel,
    plain,
    shadowed,
)


def _cabinet(width: float, height: float, look: Look, radius: float = 0) -> Part:
    """A fridge without doors, from its dark seal at y = 0 backwards."""
    seal = box(width - 0.03 - radius, 0.02, height - 0.08 - radius, palette.RUBBER).at(z=0.06)
    vent = panel(width - 0.08, 0.055, looks.grille()).at(y=0.009, z=0.003)
    return box(width, 0.56, height, look, radius).at(y=0.29) + seal + vent


def _door(width: float, height: float, look: Look, radius: float = 0.015) -> Part:
    return box(width, 0.07, height, look, radius).at(y=-0.045)


def _grip(length: float, look: Look) -> Part:
    return bar_handle(length, look, 0.012).scaled(y=0.6).at(y=-0.08)


@shape_of("fridge")
def fridge_freezer(finish: Finish) -> Parts:
    shell = finish.pick((palette.WHITE_PLASTIC, palette.STEEL))
    yield _cabinet(0.66, 1.76, shell)
    yield _door(0.66, 1.16, shell).at(z=0.07) + _door(0.66, 0.515, shell).at(z=1.245)
    for length, z in ((0.48, 0.94), (0.28, 1.43)):
        yield _grip(length, palette.IRON).turned(y=90).at(x=-0.26, z=z)
    yield panel(0.1, 0.04, looks.readout("4°C")).at(0.05, -0.081, 1.56)


@shape_of("fridge")
def french_door_fridge(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, looks.DARK_STEEL))
    yield _cabinet(0.9, 1.8, shell)
    yield _door(0.9, 0.58, shell).at(z=0.07) + _grip(0.7, palette.IRON).at(z=0.57)
    yield _door(0.444, 1.135, shell).at(0.228, z=0.665).mirrored()
    yield _grip(0.72, palette.IRON).turned(y=90).at(x=0.05, z=1.18).mirrored()
    dispenser = panel(0.2, 0.35, looks.BLACK_GLASS)
    dispenser += panel(0.16, 0.2, palette.GREY_PLASTIC).at(y=-0.001, z=0.03)
    dispenser += box(0.04, 0.02, 0.11, palette.BLACK_PLASTIC).row(2, x=0.07).at(z=0.12)
    dispenser += panel(0.11, 0.045, looks.readout("4°C")).at(y=-0.001, z=0.27)
    yield dispenser.at(-0.26, -0.081, 1.02)


@shape_of("fridge")
def retro_fridge(finish: Finish) -> Parts:
    shell = finish.pick(looks.ENAMELS)
    yield _cabinet(0.6, 1.55, shell, 0.05)
    yield _door(0.6, 1.03, shell, 0.034).at(z=0.07) + _door(0.6, 0.43, shell, 0.034).at(z=1.115)
    yield _grip(0.2, palette.CHROME).at(x=-0.14, z=1.01).row(2, z=0.19)
    yield box(0.16, 0.006, 0.022, palette.CHROME).at(y=-0.081, z=1.42)


def _programme_panel(width: float, look: Look) -> Part:
    """The strip over a dishwasher's door: a timer, buttons, and the lamp of the running cycle."""
    timer = panel(0.09, 0.036, looks.readout("1:25")).at(width / 2 - 0.08, z=0.03)
    buttons = dial(0.01, palette.CHROME, 8).row(5, x=0.036).at(x=0.13 - width / 2, z=0.047)
    lamp = dial(0.006, plain("#58e06c", glow=1.0), 8).at(width / 2 - 0.145, z=0.047)
    return front(width, 0.13, look) + (timer + buttons + lamp).at(y=-0.017)


def _housing(width: float, shell: Look, finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(width, style.fronts) + worktop(width, style)
    yield hung(front(width - 0.02, 0.63, shell))
    yield panel(width - 0.06, 0.07, looks.grille()).at(y=-0.211, z=0.015)


@shape_of("dishwasher")
def steel_dishwasher(finish: Finish) -> Parts:
    yield from _housing(0.62, palette.STEEL, finish)
    yield hung(_programme_panel(0.6, looks.BLACK_GLASS), 0.73)
    yield hung(bar_handle(0.5, palette.CHROME, 0.011).scaled(y=0.42).at(y=-0.016), 0.67)


@shape_of("dishwasher")
def slimline_dishwasher(finish: Finish) -> Parts:
    shell = finish.pick((palette.WHITE_PLASTIC, palette.STEEL))
    yield from _housing(0.47, shell, finish)
    yield hung(_programme_panel(0.45, palette.GREY_PLASTIC), 0.73)
    yield hung(panel(0.22, 0.045, shadowed(shell, 0.15)).at(y=-0.017), 0.66)
    yield hung(box(0.24, 0.03, 0.016, shell).at(y=-0.02), 0.7)


@shape_of("dishwasher")
def white_dishwasher(finish: Finish) -> Parts:
    shell = palette.WHITE_PLASTIC
    yield from _housing(0.64, shell, finish)
    yield hung(_programme_panel(0.62, palette.STEEL), 0.73)
    yield hung(cylinder(0.028, 0.04, shell, 0.024, 12).turned(x=90).at(x=0.04), 0.78)
    yield hung(panel(0.4, 0.04, shadowed(shell, 0.15)).at(y=-0.017), 0.67)
    yield hung(box(0.42, 0.03, 0.016, palette.CHROME).at(y=-0.02), 0.705)
