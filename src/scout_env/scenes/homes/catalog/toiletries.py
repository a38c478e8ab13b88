"""Soap, shampoo, toothbrushes, toilet paper and tissues."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints
from scout_env.scenes.homes.kit.lofts import ring, solid

SHAMPOO_COLORS = ("#2f8f83", "#c9507c", "#3566b0", "#d98a2b")
TISSUE = plain("#f8f7f3", 1.0)
CARTON_COLORS = ("#4f9ac0", "#d77f95", "#5fa38a", "#8d7bb5")


def _pump(swatch: Swatch) -> Part:
    """On a neck at the origin, with its spout to the left."""
    stem = [
        (0.015, 0),
        (0.015, 0.016),
        (0.005, 0.017),
        (0.005, 0.04),
        (0.013, 0.04),
        (0.013, 0.051),
        (0, 0.051),
    ]
    path = [(0, 0, 0.046), (-0.036, 0, 0.046), (-0.047, 0, 0.037)]
    spout = kit.tube(path, (0.005, 0.0035), swatch, 6)
    return kit.lathe(stem, swatch, 10) + spout


@shape_of("soap_dispenser")
def round_dispenser(finish: Finish) -> Parts:
    jar = kit.spline([(0.032, 0), (0.046, 0.04), (0.038, 0.085), (0.014, 0.11)], 2)
    yield kit.lathe([(0, 0), *jar], finish.pick(palette.CERAMICS))
    yield _pump(finish.pick(palette.TAPS)).at(z=0.108)


@shape_of("soap_dispenser")
def stone_dispenser(finish: Finish) -> Parts:
    yield kit.box(0.07, 0.07, 0.125, finish.pick(palette.STONES), 0.006)
    yield _pump(finish.pick(palette.TAPS)).at(z=0.125)


@shape_of("soap_dispenser")
def hand_wash(finish: Finish) -> Parts:
    bottle = (
        (0.08, 0.05, 0, 0.02),
        (0.08, 0.05, 0.085, 0.02),
        (0.06, 0.04, 0.11, 0.018),
        (0.03, 0.03, 0.12, 0.014),
    )
    yield solid(finish.pick(palette.PASTELS), *(ring(*size) for size in bottle))
    yield kit.panel(0.054, 0.062, prints.label("SOAP", "#f4f2ec", "#27476b")).at(y=-0.0255, z=0.014)
    yield _pump(palette.WHITE_PLASTIC).at(z=0.12)


def _shampoo_label(width: float, height: float, color: str) -> Part:
    return kit.panel(width, height, prints.label("Shampoo", color, "#ffffff"))


@shape_of("shampoo_bottle")
def flip_top_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    bottle = (
        (0.075, 0.042, 0, 0.014),
        (0.09, 0.042, 0.11, 0.014),
        (0.078, 0.042, 0.16, 0.016),
        (0.056, 0.038, 0.185, 0.017),
    )
    yield solid(palette.WHITE_PLASTIC, *(ring(*size) for size in bottle))
    yield solid(
        plain(color, 0.3), ring(0.057, 0.039, 0.185, 0.017), ring(0.048, 0.034, 0.218, 0.016)
    )
    yield _shampoo_label(0.066, 0.11, color).at(y=-0.0215, z=0.035)


@shape_of("shampoo_bottle")
def round_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    profile = [(0, 0), (0.033, 0), (0.033, 0.15), (0.027, 0.168), (0.012, 0.176)]
    yield kit.lathe(profile, plain(color, 0.3))
    outline = [(0.0338, 0.04), (0.0338, 0.13)]
    yield kit.lathe(outline, prints.label("Shampoo", "#f4f2ec", color), 8, 130)
    yield kit.cylinder(0.017, 0.03, finish.pick(palette.PLASTICS[:2]), sides=12).at(z=0.173)


@shape_of("shampoo_bottle")
def upturned_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    yield solid(palette.WHITE_PLASTIC, ring(0.058, 0.042, 0, 0.02), ring(0.06, 0.042, 0.03, 0.02))
    bottle = (
        (0.062, 0.044, 0.03, 0.02),
        (0.084, 0.044, 0.09, 0.014),
        (0.086, 0.044, 0.16, 0.014),
        (0.06, 0.024, 0.195, 0.011),
    )
    yield solid(plain(color, 0.5), *(ring(*size) for size in bottle))
    yield _shampoo_label(0.066, 0.085, color).at(y=-0.0225, z=0.075)


def _toothbrushes(count: int, spacing: float, fan_deg: float, finish: Finish) -> Parts:
    """Side by side, with their bristles in profile."""
    first = finish.pick(range(len(palette.BRIGHTS)))
    for i in range(count):
        plastic, offset = palette.BRIGHTS[(first + i) % len(palette.BRIGHTS)], i - (count - 1) / 2
        path = [(0, 0, 0.012), (0, 0, 0.11), (0.003, 0, 0.15), (0, 0, 0.2)]
        handle = kit.tube(path, (0.005, 0.007, 0.0035, 0.005), plastic, 6)
        bristles = kit.box(0.014, 0.01, 0.028, palette.WHITE_PLASTIC).at(x=-0.01, z=0.17)
        yield (handle + bristles).turned(z=20 * i).turned(y=fan_deg * offset).at(x=spacing * offset)


@shape_of("toothbrush_holder")
def tumbler_holder(finish: Finish) -> Parts:
    yield kit.vessel([(0.03, 0), (0.039, 0.1)], 0.004, finish.pick(palette.CERAMICS))
    yield from _toothbrushes(2, 0.008, 26, finish)


@shape_of("toothbrush_holder")
def caddy_holder(finish: Finish) -> Parts:
    yield kit.slab(0.125, 0.055, 0.085, finish.pick((*palette.PASTELS[:3], palette.BIRCH)), 0.024)
    yield kit.cylinder(0.012, 0.001, palette.RECESS, sides=8).row(3, x=0.038).at(z=0.085)
    yield from _toothbrushes(3, 0.034, 3, finish)


@shape_of("toothbrush_holder")
def square_holder(finish: Finish) -> Parts:
    yield kit.vessel([(0.036, 0), (0.036, 0.105)], 0.005, finish.pick(palette.STONES), 4)
    yield from _toothbrushes(3, 0.006, 11, finish)


def _roll() -> Part:
    paper = kit.lathe([(0.022, 0), (0.058, 0), (0.058, 0.1), (0.022, 0.1)], TISSUE)
    core = kit.lathe([(0.022, 0), (0.022, 0.1), (0.019, 0.1)], palette.CARDBOARD, 10)
    hole = kit.cylinder(0.02, 0.099, kit.shadowed(palette.CARDBOARD, 0.2), sides=10).at(z=0.0005)
    return paper + core + hole


@shape_of("toilet_paper")
def standing_roll(finish: Finish) -> Parts:
    tail = kit.spline([(0, -0.059), (0.045, -0.056), (0.085, -0.062), (0.11, -0.05)], 2)
    paper = finish.pick((TISSUE, plain("#efe9dc", 1.0)))
    yield _roll() + kit.sheet([np.insert(tail, 2, z, axis=1) for z in (0, 0.1)], paper)


@shape_of("toilet_paper")
def stacked_rolls(finish: Finish) -> Parts:
    lying = _roll().turned(x=90).at(y=0.05, z=0.066)
    yield lying.row(2, x=0.117) + lying.at(z=0.101)
    yield kit.box(0.26, 0.13, 0.008, finish.pick(palette.WOODS))


@shape_of("toilet_paper")
def roll_on_a_stand(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS)
    arm = kit.bent([(-0.08, 0, 0.01), (-0.08, 0, 0.18), (0.07, 0, 0.18)], 0.02)
    yield kit.cylinder(0.075, 0.012, metal).scaled(x=1.35) + kit.tube(arm, 0.006, metal, 6)
    yield _roll().turned(y=90).at(x=-0.05, z=0.168)
    fall = [(-0.064, 0.05), (-0.06, 0.11), (-0.059, 0.17)]
    yield kit.sheet([[(x, y, z) for x in (-0.05, 0.05)] for y, z in fall], TISSUE)


@kit.textured(repeat_m=None, roughness=0.6)
def _carton(color: str, words: str, height_px: int) -> Floats:
    canvas = kit.Canvas(color, 128, height_px)
    for i in range(14):
        x, y = (i + 0.5) / 14, kit.vary(i, 0.03, 0.2) + 0.77 * (i % 2)
        canvas.circle(x, y, kit.vary(i, 4, 8, 1) / height_px, "#e9eef0")
    canvas.text(0.5, 0.5, words, 24 / height_px, "#ffffff")
    return canvas.image()


def _tissue_in_slot(slot: float) -> Part:
    """One pulled up through an opening at z = 0."""
    rows = [
        [
            (spread * (i / 6 - 0.5), pleat * (-1) ** i + 2.5 * z * z, z * (1 - 0.13 * abs(i - 2)))
            for i in range(7)
        ]
        for z, spread, pleat in ((0, 0.6 * slot, 0.004), (0.04, 0.085, 0.008), (0.09, 0.12, 0.007))
    ]
    opening = kit.prism(kit.oval(slot, 0.04, 12), 0.001, palette.GREY_PLASTIC)
    return opening + kit.sheet(rows, TISSUE)


def _printed_box(width: float, depth: float, height: float, finish: Finish) -> Parts:
    color, height_px = finish.pick(CARTON_COLORS), round(128 * height / width)
    yield kit.box(width, depth, height, _carton(color, "", height_px))
    yield kit.panel(width, height, _carton(color, "Tissues", height_px)).at(y=-depth / 2 - 0.0005)
    yield _tissue_in_slot(0.6 * width).at(z=height)


@shape_of("tissue_box")
def long_carton(finish: Finish) -> Parts:
    return _printed_box(0.23, 0.12, 0.08, finish)


@shape_of("tissue_box")
def cube_carton(finish: Finish) -> Parts:
    return _printed_box(0.115, 0.115, 0.125, finish)


@shape_of("tissue_box")
def tissue_box_with_wooden_lid(finish: Finish) -> Parts:
    outline = kit.rounded_rectangle(0.24, 0.135, 0.025)
    yield kit.prism(outline, 0.08, finish.pick((*palette.CERAMICS[:3], palette.WICKER)))
    yield kit.prism(outline, 0.012, finish.pick(palette.WOODS)).at(z=0.08)
    yield _tissue_in_slot(0.13).at(z=0.092)
