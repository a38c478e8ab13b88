"""Apples and bananas."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    join,
    lathe,
    leaf,
    palette,
    plain,
    spline,
    textured,
    tube,
)
from scout_env.scenes.homes.kit.textures import U, V, blend, noise

STALK = plain("#4a3620", 0.8)
APPLE_COLORS = (("#a81f22", "#cf6a34"), ("#7fae35", "#b5c850"), ("#b8282a", "#e0b548"))
PEELS = tuple(plain(color, 0.55) for color in ("#ebc73c", "#e2b634", "#e8cd48"))


@textured(repeat_m=None, roughness=0.3)
def _apple_skin(color: str, blush: str) -> Floats:
    streaks = 0.1 * noise(2, 25) + 0.25 * np.sin(2 * np.pi * U) + 1.5 * (V - 0.55) ** 2
    return blend(color, blush, 0.1 + streaks)[::2, ::2]


def _apple(width: float, height: float, taper: float, finish: Finish) -> Part:
    """`taper` is how wide it is low down, as a share of its shoulders."""
    half = [
        (0, 0.07),
        (0.45 * taper, 0.01),
        (0.92 * taper, 0.28),
        (0.98, 0.68),
        (0.55, 0.98),
        (0, 0.87),
    ]
    profile = spline(half, 3) * (width / 2, height)
    stalk = [(0, 0, 0.85 * height), (0.001, 0, height + 0.005), (0.006, 0, height + 0.016)]
    skin = _apple_skin(*finish.pick(APPLE_COLORS))
    return lathe(profile, skin, 14) + tube(stalk, 0.002, STALK, 5)


@shape_of("apple")
def round_apple(finish: Finish) -> Parts:
    yield _apple(0.082, 0.075, 0.95, finish)


@shape_of("apple")
def tall_apple(finish: Finish) -> Parts:
    yield _apple(0.078, 0.083, 0.9, finish).turned(y=10)


@shape_of("apple")
def picked_apple(finish: Finish) -> Parts:
    yield _apple(0.09, 0.074, 1, finish)
    yield leaf(0.045, 0.024, palette.LEAVES[0]).turned(x=-35, y=-35, z=170).at(z=0.078)


def _banana(radius: float, sweep_deg: float, peel: Look) -> Part:
    """Lying flat, with its stalk on the origin."""
    path = np.insert(arc(radius, -90 - sweep_deg / 2, -90 + sweep_deg / 2, steps=10), 2, 0, axis=1)
    path -= path[0]
    girth = (0.005, 0.006, 0.015, 0.018, 0.019, 0.019, 0.019, 0.018, 0.016, 0.012, 0.005)
    tips = [(end, 1.3 * end - 0.3 * near) for end, near in (path[:2], path[:-3:-1])]
    return tube(path, girth, peel, 6) + join(tube(tip, 0.0052, STALK, 5) for tip in tips)


@shape_of("banana")
def single_banana(finish: Finish) -> Parts:
    yield _banana(0.1, 125, finish.pick(PEELS)).turned(x=18)


@shape_of("banana")
def pair_of_bananas(finish: Finish) -> Parts:
    peel = finish.pick(PEELS)
    yield (_banana(0.11, 110, peel) + _banana(0.11, 115, peel).turned(z=-24)).turned(x=15)


@shape_of("banana")
def hand_of_bananas(finish: Finish) -> Parts:
    """On its back, with both ends curving up."""
    finger = _banana(0.12, 100, finish.pick(PEELS)).turned(x=65)
    yield join(finger.turned(z=turn) for turn in (-27, -9, 9, 27))
