"""Televisions, on and off."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Part,
    Parts,
    bent,
    box,
    cutout,
    cylinder,
    ellipsoid,
    palette,
    panel,
    prints,
    prism,
    rounded_rectangle,
    tube,
)

PROGRAMMES = (prints.dark_glass(), prints.broadcast(0), prints.broadcast(1))


def _flat_screen(width: float, finish: Finish) -> Part:
    height = width * 9 / 16
    case = box(width + 0.024, 0.025, height + 0.034, palette.BLACK_PLASTIC, 0.005)
    works = box(0.7 * width, 0.04, 0.55 * height, palette.BLACK_PLASTIC, 0.018).at(y=0.02, z=0.04)
    picture = panel(width, height, finish.pick(PROGRAMMES)).at(y=-0.0135, z=0.022)
    badge = panel(0.05, 0.007, palette.CHROME).at(y=-0.0135, z=0.008)
    return case + works + picture + badge


@shape_of("television")
def television_on_feet(finish: Finish) -> Parts:
    yield _flat_screen(1.2, finish).at(z=0.06)
    foot = bent([(0.47, -0.12, 0), (0.43, 0, 0.065), (0.47, 0.12, 0)], 0.02)
    yield tube(foot, 0.008, finish.pick((palette.IRON, palette.CHROME))).mirrored()


@shape_of("television")
def television_on_pedestal(finish: Finish) -> Parts:
    stand = finish.pick((palette.BLACK_PLASTIC, palette.STEEL))
    yield _flat_screen(0.92, finish).at(z=0.09)
    yield box(0.1, 0.03, 0.16, stand).at(y=0.03, z=0.01)
    yield prism(rounded_rectangle(0.44, 0.22, 0.05), 0.014, stand)


@shape_of("television")
def tube_television(finish: Finish) -> Parts:
    case = finish.pick((palette.WALNUT, palette.GREY_PLASTIC, palette.TEAK))
    yield box(0.04, 0.26, 0.02, palette.RUBBER).at(x=0.24).mirrored()
    yield box(0.62, 0.36, 0.44, case, 0.025).at(z=0.015)
    yield cutout(rounded_rectangle(0.58, 0.4, 0.02), 0.01, palette.BLACK_PLASTIC).at(
        0, -0.18, 0.235
    )
    glass = cutout(rounded_rectangle(0.44, 0.34, 0.05), 0.01, finish.pick(PROGRAMMES))
    yield glass.at(-0.05, -0.186, 0.235)
    yield cylinder(0.026, 0.02, palette.CHROME).turned(x=90).at(0.23, -0.185, 0.29).row(2, z=0.08)
    yield box(0.08, 0.004, 0.008, palette.GREY_PLASTIC).at(0.23, -0.186, 0.07).row(8, z=0.02)
    yield ellipsoid(0.09, 0.09, 0.05, palette.BLACK_PLASTIC).at(z=0.44)
    yield tube([(0, 0, 0.47), (0.15, 0.03, 0.7)], 0.003, palette.CHROME, 6).mirrored()
