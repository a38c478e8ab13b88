"""Plates, bowls, mugs and wine glasses. Glass is opaque here, so wine is painted on its outside."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.curves import Points
from scout_env.scenes.homes.kit.fittings import ear

GLAZES = palette.CERAMICS[1:]
CRYSTAL = plain("#d5dfe0", 0.1)
REDS = tuple(plain(color, 0.12) for color in ("#5e1424", "#8a2236", "#74182a"))
WHITES = tuple(plain(color, 0.12) for color in ("#e0cb78", "#e6a996"))


def _plate(
    radius: float, well: float, height: float, rim: Swatch, middle: Swatch, sides: int
) -> Part:
    """The step down to the `well` is darkened, or a plate would read as a flat disc."""
    step, floor = (well + 0.012, 0.7 * height), (well, 0.005)
    profile = [(0, 0), (well, 0), (radius, height - 0.004), (radius, height)]
    under = kit.lathe(profile, middle, sides)
    border = kit.lathe([(radius, height), step], rim, sides)
    slope = kit.lathe([step, floor], kit.shadowed(middle, 0.7), sides)
    return under + border + slope + kit.lathe([floor, (0, 0.005)], middle, sides)


@shape_of("plate")
def banded_dinner_plate(finish: Finish) -> Parts:
    yield _plate(0.135, 0.085, 0.024, palette.PORCELAIN, palette.PORCELAIN, 28)
    profile = [(0.131, 0.0238), (0.117, 0.0212)]
    yield kit.lathe(profile, finish.pick((*GLAZES[::3], palette.BRASS)), 28)


@shape_of("plate")
def stoneware_plate(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield _plate(0.115, 0.09, 0.02, palette.PORCELAIN, glaze, 28)


@shape_of("plate")
def twelve_sided_plate(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield _plate(0.125, 0.072, 0.026, glaze, palette.PORCELAIN, 12)
    dot = kit.lathe([(0.007, 0), (0, 0)], palette.PORCELAIN, 6).turned(y=-11)
    yield dot.at(x=0.104, z=0.023).around(12)


@shape_of("bowl")
def cereal_bowl(finish: Finish) -> Parts:
    wall = kit.arc(0.08, -65, -5, (0, 0.078), 4)
    lining = (wall - (0.004, -0.002))[::-1]
    yield kit.lathe([(0, 0), (0.034, 0), *wall], finish.pick(GLAZES), 20)
    yield kit.lathe([wall[-1], *lining, (0, 0.007)], kit.shadowed(palette.PORCELAIN, 0.85), 20)


@shape_of("bowl")
def salad_bowl(finish: Finish) -> Parts:
    wall = [(0.06, 0), (0.1, 0.022), (0.128, 0.06), (0.138, 0.105)]
    yield kit.vessel(wall, 0.009, finish.pick(palette.WOODS[:4]), 24)


@shape_of("bowl")
def footed_bowl(finish: Finish) -> Parts:
    glaze = finish.pick(palette.CERAMICS)
    yield kit.cylinder(0.038, 0.014, palette.TERRACOTTA)
    wall = [(0.04, 0.012), (0.07, 0.035), (0.09, 0.065), (0.104, 0.088)]
    yield kit.vessel(wall, 0.005, glaze, 20)


@shape_of("mug")
def straight_mug(finish: Finish) -> Parts:
    glaze = finish.pick((palette.PORCELAIN, *palette.BRIGHTS[:3]))
    yield kit.vessel([(0.038, 0), (0.041, 0.005), (0.041, 0.096)], 0.004, glaze)
    yield ear(0.039, 0.022, 0.08, 0.034, 0.006, glaze)


@shape_of("mug")
def bellied_mug(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield kit.vessel([(0.032, 0), (0.047, 0.018), (0.05, 0.045), (0.045, 0.086)], 0.004, glaze)
    yield kit.lathe([(0.043, 0.072), (0, 0.072)], palette.COFFEE)
    yield ear(0.045, 0.02, 0.073, 0.036, 0.006, glaze)


@shape_of("mug")
def tall_striped_mug(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield kit.vessel([(0.031, 0), (0.045, 0.12)], 0.004, palette.PORCELAIN)
    for z in (0.02, 0.05, 0.08):
        yield kit.lathe([(0.0316 + 0.1167 * h, h) for h in (z, z + 0.016)], glaze)
    yield ear(0, 0, 0.065, 0.034, 0.0055, glaze).turned(y=6.7).at(x=0.034, z=0.035)


def _glass(foot: float, filled: Points, empty: Points, wine: Swatch) -> Parts:
    """The bowl's wall is `filled` up to the wine's level, and `empty` from there to the rim."""
    level = filled[-1]
    stem = [(0, 0), (foot, 0), (foot, 0.002), (0.01, 0.007), (0.004, 0.018), (0.004, filled[0][1])]
    yield kit.lathe(stem, CRYSTAL, 12) + kit.lathe(filled, wine, 14)
    yield kit.lathe([level, *empty], CRYSTAL, 14)
    yield kit.lathe([*empty[::-1], level], kit.shadowed(CRYSTAL, 0.75), 14)
    yield kit.lathe([level, (0, level[1])], wine, 14)


@shape_of("wine_glass")
def red_wine_glass(finish: Finish) -> Parts:
    filled = [(0.004, 0.09), (0.026, 0.1), (0.042, 0.118), (0.046, 0.142)]
    return _glass(0.038, filled, [(0.043, 0.172), (0.034, 0.205)], finish.pick(REDS))


@shape_of("wine_glass")
def tulip_glass(finish: Finish) -> Parts:
    filled = [(0.004, 0.1), (0.02, 0.112), (0.032, 0.135), (0.034, 0.17)]
    return _glass(0.034, filled, [(0.031, 0.195), (0.027, 0.22)], finish.pick(WHITES + REDS[:1]))


@shape_of("wine_glass")
def goblet(finish: Finish) -> Parts:
    filled = [(0.004, 0.07), (0.024, 0.08), (0.036, 0.1), (0.039, 0.125)]
    return _glass(0.036, filled, [(0.039, 0.145), (0.041, 0.165)], finish.pick(REDS + WHITES[:1]))
