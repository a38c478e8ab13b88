"""Electric fans."""

import numpy as np

from scout_env.scenes.homes.catalog.fittings import bar_handle
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study.pieces import disc
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    box,
    cylinder,
    frame,
    join,
    lathe,
    palette,
    plain,
    prism,
    tube,
)


def _hoop(radius: float, wire: float, look: Look) -> Part:
    section = [(radius - wire, -wire), (radius + wire, 0), (radius - wire, wire)]
    return lathe([*section, section[0]], look, 16)


def _rotor(radius: float, count: int, blades: Look, hub: Look) -> Part:
    """It blows up the z axis."""
    paddle = np.array(
        [(0.1, -0.05), (0.5, -0.27), (0.82, -0.27), (0.95, 0), (0.8, 0.3), (0.45, 0.24)]
    )
    blade = prism(paddle * radius, 0.002, blades).turned(x=16)
    return blade.around(count) + cylinder(0.2 * radius, 0.05, hub, sides=10).at(z=-0.02)


def _caged_head(radius: float, count: int, body: Look, blades: Look, wire: Look) -> Part:
    """Facing the front, with the rotor at the origin and the motor behind."""
    bow = [(0.02, 0.055), (0.75 * radius, 0.045), (radius, 0), (0.55 * radius, -0.055)]
    cage = tube([(x, 0, z) for x, z in bow], 0.0018, wire, 3).around(14)
    cage += _hoop(radius, 0.005, wire) + disc(0.2 * radius, body).at(z=0.058)
    motor = lathe([(0, -0.15), (0.045, -0.14), (0.058, -0.04), (0, -0.03)], body, 8)
    return (cage + motor + _rotor(0.95 * radius, count, blades, body)).turned(x=90)


@shape_of("electric_fan")
def table_fan(finish: Finish) -> Parts:
    body, blades, wire = finish.pick(
        (
            (palette.WHITE_PLASTIC, plain("#4f8fcf", 0.3), palette.WHITE_PLASTIC),
            (palette.IRON, palette.BRASS, palette.IRON),
            (plain("#7fae9f", 0.3), palette.IRON, palette.CHROME),
        )
    )
    yield lathe([(0, 0), (0.11, 0), (0.1, 0.025), (0.03, 0.045), (0.022, 0.25)], body, 12).at(
        y=0.07
    )
    yield box(0.014, 0.02, 0.014, palette.GREY_PLASTIC).row(3, x=0.022).at(y=-0.01, z=0.025)
    yield _caged_head(0.16, 4, body, blades, wire).at(z=0.28)


@shape_of("electric_fan")
def pedestal_fan(finish: Finish) -> Parts:
    body = finish.pick(palette.PLASTICS[:2])
    blades = finish.pick((palette.GREY_PLASTIC, plain("#4f8fcf", 0.3)))
    stand = lathe(
        [(0, 0), (0.2, 0), (0.19, 0.025), (0.026, 0.06), (0.022, 0.6), (0, 0.6)], body, 12
    )
    stand += lathe([(0.013, 0.6), (0.013, 0.85)], palette.CHROME, 6)
    yield (stand + box(0.06, 0.06, 0.18, body).at(z=0.82)).at(y=0.09)
    yield _caged_head(0.21, 3, body, blades, body).at(z=1.03)


@shape_of("electric_fan")
def box_fan(finish: Finish) -> Parts:
    body = finish.pick((palette.WHITE_PLASTIC, plain("#d6cfb9", 0.5), palette.GREY_PLASTIC))
    yield box(0.04, 0.2, 0.015, body).row(2, x=0.34)
    yield frame(0.48, 0.11, 0.48, body, 0.022).at(z=0.015)
    yield box(0.44, 0.008, 0.44, palette.IRON).at(y=0.045, z=0.035)
    grille = tube([(0.03, 0, 0), (0.218, 0, 0)], 0.002, body, 3).around(16)
    grille += join(_hoop(radius, 0.003, body) for radius in (0.13, 0.215))
    works = _rotor(0.21, 5, plain("#b9c4cf", 0.35), body) + (grille + disc(0.045, body)).at(z=0.05)
    yield works.turned(x=90).at(z=0.255)
    yield bar_handle(0.14, body, 0.006).turned(x=-90).at(z=0.495)
