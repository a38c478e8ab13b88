"""Towels, toilet paper and tissues."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.bed_and_bath.looks import TAPS, TOWELS
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Canvas,
    Look,
    Part,
    Parts,
    arc,
    bent,
    box,
    cutout,
    cylinder,
    join,
    lathe,
    oval,
    palette,
    panel,
    plain,
    prism,
    rounded_rectangle,
    shadowed,
    sheet,
    spline,
    textured,
    tube,
    vary,
)

TISSUE = plain("#f8f7f3", 1.0)
CARTON_COLORS = ("#4f9ac0", "#d77f95", "#5fa38a", "#8d7bb5")


def _folded(width: float, depth: float, layers: int, cloth: Look) -> Part:
    """Soft layers with their folds to the front, and their bands running from front to back."""
    thickness = 0.028
    fold = [
        (depth / 2, 0),
        *arc(thickness / 2, 270, 90, (thickness / 2 - depth / 2, thickness / 2), 4),
        (depth / 2, thickness),
    ]
    skin = sheet([[(x, y, z) for y, z in fold] for x in (-width / 2, width / 2)], cloth)
    filling = box(width - 0.004, depth - 0.014, thickness - 0.004, shadowed(cloth, 0.7)).at(
        y=0.007, z=0.002
    )
    return join(
        (skin + filling).at(vary(i, -0.006, 0.006), vary(i, 0, 0.008, 1), i * thickness)
        for i in range(layers)
    )


@shape_of("towel")
def folded_towel(finish: Finish) -> Parts:
    yield _folded(0.36, 0.25, 3, finish.pick(TOWELS))


@shape_of("towel")
def rolled_towel(finish: Finish) -> Parts:
    cloth = finish.pick(TOWELS)
    turns = np.linspace(0, 3, 37)
    coil = arc(1, -1130, -50, steps=36) * (0.012 + 0.02 * turns[:, None])
    # The spiral shows as a dark line on each end.
    roll = sheet([np.insert(coil[-14:], 1, y, axis=1) for y in (-0.15, 0.15)], cloth)
    roll += cutout(coil[-13:], 0.298, cloth)
    yield roll + tube(
        np.insert(coil[:-11], 1, -0.149, axis=1), 0.003, shadowed(cloth, 0.3), 3
    ).mirrored("y")


@shape_of("towel")
def towel_set(finish: Finish) -> Parts:
    yield _folded(0.4, 0.29, 4, finish.pick(TOWELS))
    yield _folded(0.29, 0.2, 2, finish.pick(TOWELS)).turned(z=8).at(z=0.112)


def _roll() -> Part:
    paper = lathe([(0.022, 0), (0.058, 0), (0.058, 0.1), (0.022, 0.1)], TISSUE)
    core = lathe([(0.022, 0), (0.022, 0.1), (0.019, 0.1)], palette.CARDBOARD, 10)
    return (
        paper
        + core
        + cylinder(0.02, 0.099, shadowed(palette.CARDBOARD, 0.2), sides=10).at(z=0.0005)
    )


@shape_of("toilet_paper")
def standing_roll(finish: Finish) -> Parts:
    tail = spline([(0, -0.059), (0.045, -0.056), (0.085, -0.062), (0.11, -0.05)], 2)
    paper = finish.pick((TISSUE, plain("#efe9dc", 1.0)))
    yield _roll() + sheet([np.insert(tail, 2, z, axis=1) for z in (0, 0.1)], paper)


@shape_of("toilet_paper")
def stacked_rolls(finish: Finish) -> Parts:
    lying = _roll().turned(x=90).at(y=0.05, z=0.066)
    yield lying.row(2, x=0.117) + lying.at(z=0.101)
    yield box(0.26, 0.13, 0.008, finish.pick(palette.WOODS))


@shape_of("toilet_paper")
def roll_on_a_stand(finish: Finish) -> Parts:
    metal = finish.pick(TAPS)
    arm = bent([(-0.08, 0, 0.01), (-0.08, 0, 0.18), (0.07, 0, 0.18)], 0.02)
    yield cylinder(0.075, 0.012, metal).scaled(x=1.35) + tube(arm, 0.006, metal, 6)
    yield _roll().turned(y=90).at(x=-0.05, z=0.168)
    fall = [(-0.064, 0.05), (-0.06, 0.11), (-0.059, 0.17)]
    yield sheet([[(x, y, z) for x in (-0.05, 0.05)] for y, z in fall], TISSUE)


@textured(repeat_m=None, roughness=0.6)
def _carton(color: str, words: str, height_px: int) -> Floats:
    canvas = Canvas(color, 128, height_px)
    for i in range(14):
        x, y = (i + 0.5) / 14, vary(i, 0.03, 0.2) + 0.77 * (i % 2)
        canvas.circle(x, y, vary(i, 4, 8, 1) / height_px, "#e9eef0")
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
    return prism(oval(slot, 0.04, 12), 0.001, palette.GREY_PLASTIC) + sheet(rows, TISSUE)


def _printed_box(width: float, depth: float, height: float, finish: Finish) -> Parts:
    color, height_px = finish.pick(CARTON_COLORS), round(128 * height / width)
    yield box(width, depth, height, _carton(color, "", height_px))
    yield panel(width, height, _carton(color, "Tissues", height_px)).at(y=-depth / 2 - 0.0005)
    yield _tissue_in_slot(0.6 * width).at(z=height)


@shape_of("tissue_box")
def long_carton(finish: Finish) -> Parts:
    return _printed_box(0.23, 0.12, 0.08, finish)


@shape_of("tissue_box")
def cube_carton(finish: Finish) -> Parts:
    return _printed_box(0.115, 0.115, 0.125, finish)


@shape_of("tissue_box")
def tissue_box_with_wooden_lid(finish: Finish) -> Parts:
    outline = rounded_rectangle(0.24, 0.135, 0.025)
    yield prism(outline, 0.08, finish.pick((*palette.CERAMICS[:3], palette.WICKER)))
    yield prism(outline, 0.012, finish.pick(palette.WOODS)).at(z=0.08) + _tissue_in_slot(0.13).at(
        z=0.092
    )
