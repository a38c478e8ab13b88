"""Fruit, bread, cereal and bottles of wine. The names on the labels are made up."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, textures
from scout_env.scenes.homes.kit.curves import Points
from scout_env.scenes.homes.kit.textures import U, V, blend, noise

STALK = plain("#4a3620", 0.8)
APPLE_COLORS = (("#a81f22", "#cf6a34"), ("#7fae35", "#b5c850"), ("#b8282a", "#e0b548"))
PEELS = tuple(plain(color, 0.55) for color in ("#ebc73c", "#e2b634", "#e8cd48"))
CRUST_COLORS = ("#b9782f", "#96592a", "#c98f45")
# The colour of the box, of its lettering and of what is in it, and its name.
CEREALS = (
    ("#c8322b", "#fff6dc", "#e8b13e", "CORN\nFLAKES"),
    ("#f0be2c", "#7a2a16", "#b9772f", "HONEY\nRINGS"),
    ("#2c62b0", "#ffffff", "#d9ae66", "OAT\nCRUNCH"),
    ("#3f8a48", "#fff6dc", "#96602f", "BRAN\nBITES"),
)
BOTTLE_GLASS = tuple(plain(color, 0.15) for color in ("#1d3320", "#2c161a", "#4a5a22"))
FOILS = (plain("#7d1b2a", 0.3, 0.2), palette.BRASS, palette.IRON)
LABEL_COLORS = (("#f1ebdd", "#4a1c24"), ("#e2cf9f", "#25262b"))


@kit.textured(repeat_m=None, roughness=0.3)
def _apple_skin(color: str, blush: str) -> Floats:
    streaks = 0.1 * noise(2, 25) + 0.25 * np.sin(2 * np.pi * U) + 1.5 * (V - 0.55) ** 2
    return blend(color, blush, 0.1 + streaks)[::2, ::2]


def _apple(width: float, height: float, taper: float, finish: Finish) -> Part:
    """Makes an apple. `taper` is its width low down, as a share of its width at the top."""
    half = [
        (0, 0.07),
        (0.45 * taper, 0.01),
        (0.92 * taper, 0.28),
        (0.98, 0.68),
        (0.55, 0.98),
        (0, 0.87),
    ]
    profile = kit.spline(half, 3) * (width / 2, height)
    stalk = [(0, 0, 0.85 * height), (0.001, 0, height + 0.005), (0.006, 0, height + 0.016)]
    skin = _apple_skin(*finish.pick(APPLE_COLORS))
    return kit.lathe(profile, skin, 14) + kit.tube(stalk, 0.002, STALK, 5)


def round_apple(finish: Finish) -> Parts:
    yield _apple(0.082, 0.075, 0.95, finish)


def tall_apple(finish: Finish) -> Parts:
    yield _apple(0.078, 0.083, 0.9, finish).turned(y=10)


def picked_apple(finish: Finish) -> Parts:
    yield _apple(0.09, 0.074, 1, finish)
    yield kit.leaf(0.045, 0.024, palette.LEAVES[0]).turned(x=-35, y=-35, z=170).at(z=0.078)


register("apple", round_apple, tall_apple, picked_apple)


def _banana(radius: float, sweep_deg: float, peel: Swatch) -> Part:
    """Makes a banana that lies flat, with its stalk on the origin."""
    path = kit.level(kit.arc(radius, -90 - sweep_deg / 2, -90 + sweep_deg / 2, steps=10))
    path -= path[0]
    girth = (0.005, 0.006, 0.015, 0.018, 0.019, 0.019, 0.019, 0.018, 0.016, 0.012, 0.005)
    tips = [(end, 1.3 * end - 0.3 * near) for end, near in (path[:2], path[:-3:-1])]
    ends = kit.join(kit.tube(tip, 0.0052, STALK, 5) for tip in tips)
    return kit.tube(path, girth, peel, 6) + ends


def single_banana(finish: Finish) -> Parts:
    yield _banana(0.1, 125, finish.pick(PEELS)).turned(x=18)


def pair_of_bananas(finish: Finish) -> Parts:
    peel = finish.pick(PEELS)
    yield (_banana(0.11, 110, peel) + _banana(0.11, 115, peel).turned(z=-24)).turned(x=15)


def hand_of_bananas(finish: Finish) -> Parts:
    """Makes four bananas that lie on their backs, with both ends curving up."""
    finger = _banana(0.12, 100, finish.pick(PEELS)).turned(x=65)
    yield kit.join(finger.turned(z=turn) for turn in (-27, -9, 9, 27))


register("banana", single_banana, pair_of_bananas, hand_of_bananas)


@kit.textured(repeat_m=0.25, roughness=0.9)
def _crumb() -> Floats:
    return blend("#f0e2bd", "#c9b07c", 0.6 * noise(1.6, 1.6) - 0.2)[::2, ::2]


@kit.textured(repeat_m=None, roughness=0.85)
def _crust(color: str, slashes: int) -> Floats:
    """Paints a slashed crust for a `_loaf`, whose top is the middle of the picture."""
    canvas = kit.Canvas(color)
    for i in range(slashes):
        y, reach = 0.18 + 0.64 * (i + 0.5) / slashes, 0.3 / max(slashes, 4)
        for half, tone in ((0.04, "#6f3e1a"), (0.026, "#ecd6a4")):
            ends = (0.33, y - reach), (0.67, y + reach)
            canvas.polygon([ends[0], (0.5, y - half), ends[1], (0.5, y + half)], tone)
    mottled: Floats = canvas.image() * (1 + 0.05 * noise(5, 5)[::2, ::2, None])
    return mottled


def _loaf(length: float, width: float, height: float, blunt: float, swatch: Swatch) -> Part:
    """Makes a loaf along x. Its ends are round if `blunt` is 1, and squarer towards 0."""
    profile = kit.arc(1, -90, 90, steps=10)
    profile[:, 0] = profile[:, 0].round(9) ** blunt
    loaf = kit.lathe(profile, swatch, 12)
    return loaf.turned(x=-90, z=90).scaled(length / 2, width / 2, height / 2)


def sliced_tin_loaf(finish: Finish) -> Parts:
    crust = textures.plaster(finish.pick(CRUST_COLORS))
    crown = kit.spline([(0.052, 0.075), (0.06, 0.095), (0.04, 0.118), (0, 0.125)], 2)
    outline = np.array([(-0.05, 0), (0.05, 0), *crown, *(crown * (-1, 1))[-2::-1]])
    face = outline * 0.92 + (0, 0.005)

    def piece(length: float) -> Part:
        return kit.cutout(outline, length, crust) + kit.cutout(face, length + 0.001, _crumb())

    yield piece(0.17).at(y=0.085) + kit.cutout(outline, 0.004, crust).at(y=0.172)
    yield piece(0.013).turned(x=-14).at(y=-0.038, z=0.002)
    yield piece(0.013).turned(x=-32).at(y=-0.09, z=0.004)


def baguette(finish: Finish) -> Parts:
    yield _loaf(0.5, 0.07, 0.055, 0.4, _crust(finish.pick(CRUST_COLORS), 5))


def country_loaf(finish: Finish) -> Parts:
    yield _loaf(0.27, 0.15, 0.095, 0.75, _crust(finish.pick(CRUST_COLORS), 3))


register("bread", sliced_tin_loaf, baguette, country_loaf)


@kit.textured(repeat_m=None, roughness=0.5)
def _cereal_front(color: str, ink: str, grain: str, name: str) -> Floats:
    canvas = kit.Canvas(color, 128, 176)
    canvas.text(0.5, 0.19, name, 0.155, ink)
    canvas.rectangle(0, 0.88, 1, 1, ink)
    canvas.text(0.5, 0.94, "CEREAL", 0.1, color)
    canvas.line([(0.6, 0.6), (0.92, 0.42)], 0.025, "#d5d9de")
    for i in range(60):
        x = kit.vary(i, -0.33, 0.33)
        y = 0.63 - kit.vary(i, 0, 0.17, 1) * (1 - 7 * x * x)
        canvas.circle(0.5 + x, y, 0.03, "#7d4a1c")
        canvas.circle(0.5 + x, y, 0.024, "#c22a3a" if i % 14 == 13 else grain)
    canvas.polygon([(0.5 + x, 0.63 + 0.56 * y) for x, y in kit.arc(0.4, 0, 180)], "#f7f7f4")
    return canvas.image()


@kit.textured(repeat_m=None, roughness=0.5)
def _nutrition_facts(color: str) -> Floats:
    canvas = kit.Canvas(color, 32, 128)
    canvas.rectangle(0.12, 0.1, 0.88, 0.75, "#f7f7f4")
    for i in range(11):
        y = 0.15 + 0.055 * i
        canvas.line([(0.2, y), (kit.vary(i, 0.55, 0.8), y)], 0.012, "#44464a")
    return canvas.image()


def _cereal_box(
    width: float, depth: float, height: float, cereal: tuple[str, str, str, str]
) -> Part:
    color = cereal[0]
    face = kit.panel(width, height, _cereal_front(*cereal)).at(y=-depth / 2 - 0.0005)
    side = kit.panel(depth, height, _nutrition_facts(color)).turned(z=90).at(x=width / 2 + 0.0005)
    return kit.box(width, depth, height, plain(color, 0.5)) + (face + side).around(2)


def family_carton(finish: Finish) -> Parts:
    yield _cereal_box(0.22, 0.075, 0.32, finish.pick(CEREALS))


def opened_carton(finish: Finish) -> Parts:
    yield _cereal_box(0.19, 0.06, 0.27, finish.pick(CEREALS))
    yield kit.box(0.184, 0.054, 0.001, palette.RECESS).at(z=0.27)
    flap = kit.box(0.19, 0.002, 0.04, palette.CARDBOARD).turned(x=35)
    yield flap.at(y=-0.029, z=0.27).mirrored("y")


def small_carton(finish: Finish) -> Parts:
    yield _cereal_box(0.15, 0.085, 0.21, finish.pick(CEREALS))


register("cereal_box", family_carton, opened_carton, small_carton)


@kit.textured(repeat_m=None, roughness=0.7)
def _wine_label(paper: str, ink: str, grape: str) -> Floats:
    canvas = kit.Canvas(paper, 128, 96)
    canvas.text(0.5, 0.18, grape, 0.2, ink)
    for row in range(4):
        for i in range(4 - row):
            canvas.circle(0.41 + 0.06 * i + 0.03 * row, 0.41 + 0.075 * row, 0.04, "#6d2a4d")
    canvas.text(0.5, 0.84, "2016", 0.15, ink)
    return canvas.image()


def _bottle(radius: float, shoulder: Points, height: float, grape: str, finish: Finish) -> Parts:
    heel = [(0, 0), (radius - 0.004, 0), (radius, 0.006)]
    body = [*heel, *kit.spline(shoulder, 2), (0.014, height - 0.05)]
    yield kit.lathe(body, finish.pick(BOTTLE_GLASS), 14)
    foil = finish.pick(FOILS)
    yield kit.cylinder(0.015, 0.055, foil, sides=10).at(z=height - 0.055)
    yield kit.cylinder(0.0165, 0.01, foil, sides=10).at(z=height - 0.016)
    band = [(radius + 0.0012, 0.03), (radius + 0.0012, shoulder[0][1] - 0.01)]
    label = kit.lathe(band, _wine_label(*finish.pick(LABEL_COLORS), grape), 7, 160)
    yield label + label.turned(z=180)


def high_shouldered_bottle(finish: Finish) -> Parts:
    shoulder = [(0.037, 0.16), (0.036, 0.19), (0.025, 0.21), (0.015, 0.228)]
    return _bottle(0.037, shoulder, 0.3, "MERLOT", finish)


def sloping_bottle(finish: Finish) -> Parts:
    shoulder = [(0.041, 0.12), (0.036, 0.16), (0.021, 0.2), (0.015, 0.23)]
    return _bottle(0.041, shoulder, 0.295, "PINOT", finish)


def slender_bottle(finish: Finish) -> Parts:
    shoulder = [(0.035, 0.13), (0.03, 0.18), (0.019, 0.24), (0.015, 0.27)]
    return _bottle(0.035, shoulder, 0.34, "RIESLING", finish)


register("wine_bottle", high_shouldered_bottle, sloping_bottle, slender_bottle)
