"""Lamps that stand on the floor."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    cylinder,
    ellipsoid,
    lathe,
    palette,
    tube,
)


def _shade(bottom: float, top: float, height: float, look: Look) -> Part:
    """Open at both ends, with a bulb inside."""
    wall = [(bottom, 0), (top, height), (top - 0.004, height), (bottom - 0.004, 0), (bottom, 0)]
    return lathe(wall, look, 24) + ellipsoid(0.06, 0.06, 0.09, palette.BULB, 8).at(z=0.3 * height)


@shape_of("floor_lamp")
def standard_lamp(finish: Finish) -> Parts:
    foot = [(0, 0), (0.15, 0), (0.15, 0.015), (0.05, 0.035), (0.014, 0.08)]
    collar = [(0.012, 0.72), (0.026, 0.76), (0.012, 0.8)]
    yield lathe([*foot, *collar, (0.011, 1.42), (0, 1.42)], finish.pick(palette.METALS))
    yield _shade(0.23, 0.13, 0.3, finish.pick(palette.LAMPSHADES)).at(z=1.32)


@shape_of("floor_lamp")
def tripod_lamp(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.METALS)
    yield tube([(0.3, 0, 0), (0.025, 0, 1.14)], (0.011, 0.017), wood).around(3)
    yield cylinder(0.045, 0.05, metal).at(z=1.11) + cylinder(0.014, 0.14, metal, sides=8).at(z=1.16)
    yield _shade(0.23, 0.22, 0.28, finish.pick(palette.LAMPSHADES)).at(z=1.21)


@shape_of("floor_lamp")
def reading_lamp(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield cylinder(0.15, 0.035, finish.pick(palette.STONES), sides=24)
    crook = [(0, y, z) for y, z in arc(0.22, 0, 180, (-0.22, 1.5), 10)]
    yield tube([(0, 0, 0.03), *crook], 0.011, metal)
    yield lathe(arc(0.16, 0, 90, steps=5), metal, 20).at(y=-0.44, z=1.35)
    yield lathe(arc(0.158, 90, 0, steps=5), palette.LAMPSHADES[0], 20).at(y=-0.44, z=1.35)
    yield ellipsoid(0.08, 0.08, 0.11, palette.BULB).at(y=-0.44, z=1.32)
