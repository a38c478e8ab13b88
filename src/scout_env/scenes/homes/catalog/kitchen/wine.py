"""Wine bottles and glasses. Glass is opaque here, so wine is painted on its outside."""

from scout_env.scenes.homes.catalog.kitchen.labels import wine_label
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Parts,
    cylinder,
    lathe,
    palette,
    plain,
    shadowed,
    spline,
)
from scout_env.scenes.homes.kit.curves import Points

CRYSTAL = plain("#d5dfe0", 0.1)
REDS = tuple(plain(color, 0.12) for color in ("#5e1424", "#8a2236", "#74182a"))
WHITES = tuple(plain(color, 0.12) for color in ("#e0cb78", "#e6a996"))
BOTTLE_GLASS = tuple(plain(color, 0.15) for color in ("#1d3320", "#2c161a", "#4a5a22"))
FOILS = (plain("#7d1b2a", 0.3, 0.2), palette.BRASS, palette.IRON)
PAPERS = (("#f1ebdd", "#4a1c24"), ("#e2cf9f", "#25262b"))


def _glass(foot: float, filled: Points, empty: Points, wine: Look) -> Parts:
    """The bowl's wall is `filled` up to the wine's level, and `empty` from there to the rim."""
    level = filled[-1]
    stem = [(0, 0), (foot, 0), (foot, 0.002), (0.01, 0.007), (0.004, 0.018), (0.004, filled[0][1])]
    yield lathe(stem, CRYSTAL, 12) + lathe(filled, wine, 14)
    yield lathe([level, *empty], CRYSTAL, 14)
    yield lathe([*empty[::-1], level], shadowed(CRYSTAL, 0.75), 14)
    yield lathe([level, (0, level[1])], wine, 14)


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


def _bottle(radius: float, shoulder: Points, height: float, grape: str, finish: Finish) -> Parts:
    heel = [(0, 0), (radius - 0.004, 0), (radius, 0.006)]
    body = [*heel, *spline(shoulder, 2), (0.014, height - 0.05)]
    yield lathe(body, finish.pick(BOTTLE_GLASS), 14)
    foil = finish.pick(FOILS)
    yield cylinder(0.015, 0.055, foil, sides=10).at(z=height - 0.055)
    yield cylinder(0.0165, 0.01, foil, sides=10).at(z=height - 0.016)
    band = [(radius + 0.0012, 0.03), (radius + 0.0012, shoulder[0][1] - 0.01)]
    label = lathe(band, wine_label(*finish.pick(PAPERS), grape), 7, 160)
    yield label + label.turned(z=180)


@shape_of("wine_bottle")
def high_shouldered_bottle(finish: Finish) -> Parts:
    shoulder = [(0.037, 0.16), (0.036, 0.19), (0.025, 0.21), (0.015, 0.228)]
    return _bottle(0.037, shoulder, 0.3, "MERLOT", finish)


@shape_of("wine_bottle")
def sloping_bottle(finish: Finish) -> Parts:
    shoulder = [(0.041, 0.12), (0.036, 0.16), (0.021, 0.2), (0.015, 0.23)]
    return _bottle(0.041, shoulder, 0.295, "PINOT", finish)


@shape_of("wine_bottle")
def slender_bottle(finish: Finish) -> Parts:
    shoulder = [(0.035, 0.13), (0.03, 0.18), (0.019, 0.24), (0.015, 0.27)]
    return _bottle(0.035, shoulder, 0.34, "RIESLING", finish)
