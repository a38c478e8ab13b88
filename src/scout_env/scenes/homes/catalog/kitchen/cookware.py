"""Pots and frying pans."""

from scout_env.scenes.homes.catalog.fittings import bar_handle, knob
from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    box,
    lathe,
    palette,
    plain,
    shadowed,
    torus,
    tube,
    vessel,
)

NON_STICK = plain("#3a3b3e", 0.4)


def _side_handles(radius: float, z: float, look: Look) -> Part:
    return bar_handle(0.075, look, 0.007).turned(z=90).at(x=radius - 0.008, z=z).mirrored()


def _long_handle(radius: float, z: float, length: float, look: Look) -> Part:
    """A steel shank and a grip, rising to the right from a wall at `radius`."""
    shank = tube([(-0.004, 0, 0), (0.05, 0, 0)], 0.009, palette.CHROME, 6)
    grip = tube([(0.04, 0, 0), (length - 0.02, 0, 0), (length, 0, 0)], (0.011, 0.015, 0.009), look)
    return (shank + grip).scaled(z=0.7).turned(y=-12).at(x=radius, z=z)


def _pan(foot: float, rim: float, height: float, outside: Look, inside: Look) -> Part:
    wall = [(foot, 0), (0.3 * foot + 0.7 * rim, 0.4 * height), (rim, height)]
    lining = [(radius - 0.005, max(z, 0.005)) for radius, z in wall[::-1]]
    shell = lathe([(0, 0), *wall, lining[0]], outside, 24)
    floor = lathe([lining[-1], (0, 0.005)], shadowed(inside, 0.6), 24)
    return shell + lathe(lining, inside, 24) + floor


@shape_of("pot")
def stockpot(finish: Finish) -> Parts:
    metal = finish.pick((palette.STEEL, palette.COPPER, palette.STEEL, looks.DARK_STEEL))
    yield vessel([(0.112, 0), (0.118, 0.01), (0.118, 0.175), (0.125, 0.18)], 0.004, metal, 20)
    yield _side_handles(0.118, 0.15, palette.BLACK_PLASTIC)


@shape_of("pot")
def casserole(finish: Finish) -> Parts:
    enamel = finish.pick((plain("#d8662c", 0.25), *looks.ENAMELS))
    yield lathe([(0, 0), (0.105, 0), (0.122, 0.02), (0.128, 0.11)], enamel, 20)
    yield lathe([(0.128, 0.11), (0.128, 0.114)], palette.IRON, 20)
    lid = [(0, 0), (0.133, 0), (0.133, 0.008), (0.1, 0.022), (0, 0.032)]
    yield lathe(lid, enamel, 20).at(z=0.114) + _side_handles(0.126, 0.095, enamel)
    yield knob(palette.IRON, 0.02).turned(x=-90).at(z=0.14)


@shape_of("pot")
def lidded_saucepan(finish: Finish) -> Parts:
    metal = finish.pick((palette.STEEL, palette.COPPER))
    yield lathe([(0, 0), (0.083, 0), (0.09, 0.01), (0.09, 0.105)], metal, 20)
    yield lathe([(0, 0), (0.095, 0), (0.094, 0.005), (0, 0.022)], palette.CHROME, 20).at(z=0.105)
    yield knob(palette.BLACK_PLASTIC, 0.017).turned(x=-90).at(z=0.122)
    yield _long_handle(0.09, 0.085, 0.16, palette.BLACK_PLASTIC)


@shape_of("frying_pan")
def non_stick_pan(finish: Finish) -> Parts:
    yield _pan(0.1, 0.135, 0.045, finish.pick((looks.RED, palette.IRON, looks.MINT)), NON_STICK)
    yield _long_handle(0.133, 0.036, 0.19, palette.BLACK_PLASTIC)


@shape_of("frying_pan")
def iron_skillet(finish: Finish) -> Parts:
    iron = finish.pick((palette.IRON, looks.ENAMELS[3], looks.RED))
    yield _pan(0.105, 0.12, 0.048, iron, NON_STICK)
    handle = box(0.105, 0.026, 0.01, iron).at(x=0.05, z=-0.005)
    handle += torus(0.013, 0.011, iron, 8).at(x=0.112)
    yield handle.turned(y=-8).at(x=0.118, z=0.04)
    yield bar_handle(0.06, iron, 0.005).turned(z=-90).at(x=-0.114, z=0.041)


@shape_of("frying_pan")
def wooden_handled_pan(finish: Finish) -> Parts:
    yield _pan(0.075, 0.115, 0.05, finish.pick((palette.COPPER, palette.CHROME)), looks.DARK_STEEL)
    yield _long_handle(0.113, 0.04, 0.2, finish.pick(palette.WOODS[:4]))
