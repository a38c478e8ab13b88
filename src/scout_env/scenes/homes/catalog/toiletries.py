"""Soap, shampoo, toothbrushes, toilet paper, tissues and bathroom scales."""

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints
from scout_env.scenes.homes.kit.surfaces import ring, solid

SHAMPOO_COLORS = ("#2f8f83", "#c9507c", "#3566b0", "#d98a2b")
TISSUE = plain("#f8f7f3", 1.0)
CARTON_COLORS = ("#4f9ac0", "#d77f95", "#5fa38a", "#8d7bb5")


def _pump(swatch: Swatch) -> Part:
    """Makes a soap pump that stands on the origin, with its spout to the left."""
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


def round_dispenser(finish: Finish) -> Parts:
    jar = kit.spline([(0.032, 0), (0.046, 0.04), (0.038, 0.085), (0.014, 0.11)], 2)
    yield kit.lathe([(0, 0), *jar], finish.pick(palette.CERAMICS))
    yield _pump(finish.pick(palette.TAPS)).at(z=0.108)


def stone_dispenser(finish: Finish) -> Parts:
    yield kit.box(0.07, 0.07, 0.125, finish.pick(palette.STONES), 0.006)
    yield _pump(finish.pick(palette.TAPS)).at(z=0.125)


def hand_wash(finish: Finish) -> Parts:
    body = ring(0.08, 0.05, 0, 0.02), ring(0.08, 0.05, 0.085, 0.02)
    shoulders = ring(0.06, 0.04, 0.11, 0.018), ring(0.03, 0.03, 0.12, 0.014)
    yield solid(finish.pick(palette.PASTELS), *body, *shoulders)
    yield kit.panel(0.054, 0.062, prints.label("SOAP", "#f4f2ec", "#27476b")).at(y=-0.0255, z=0.014)
    yield _pump(palette.WHITE_PLASTIC).at(z=0.12)


register("soap_dispenser", round_dispenser, stone_dispenser, hand_wash)


def _shampoo_label(width: float, height: float, color: str) -> Part:
    return kit.panel(width, height, prints.label("Shampoo", color, "#ffffff"))


def flip_top_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    body = ring(0.075, 0.042, 0, 0.014), ring(0.09, 0.042, 0.11, 0.014)
    shoulders = ring(0.078, 0.042, 0.16, 0.016), ring(0.056, 0.038, 0.185, 0.017)
    yield solid(palette.WHITE_PLASTIC, *body, *shoulders)
    cap = ring(0.057, 0.039, 0.185, 0.017), ring(0.048, 0.034, 0.218, 0.016)
    yield solid(plain(color, 0.3), *cap)
    yield _shampoo_label(0.066, 0.11, color).at(y=-0.0215, z=0.035)


def round_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    profile = [(0, 0), (0.033, 0), (0.033, 0.15), (0.027, 0.168), (0.012, 0.176)]
    yield kit.lathe(profile, plain(color, 0.3))
    outline = [(0.0338, 0.04), (0.0338, 0.13)]
    yield kit.lathe(outline, prints.label("Shampoo", "#f4f2ec", color), 8, 130)
    yield kit.cylinder(0.017, 0.03, finish.pick(palette.PLASTICS[:2]), sides=12).at(z=0.173)


def upturned_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    yield solid(palette.WHITE_PLASTIC, ring(0.058, 0.042, 0, 0.02), ring(0.06, 0.042, 0.03, 0.02))
    body = ring(0.062, 0.044, 0.03, 0.02), ring(0.084, 0.044, 0.09, 0.014)
    shoulders = ring(0.086, 0.044, 0.16, 0.014), ring(0.06, 0.024, 0.195, 0.011)
    yield solid(plain(color, 0.5), *body, *shoulders)
    yield _shampoo_label(0.066, 0.085, color).at(y=-0.0225, z=0.075)


register("shampoo_bottle", flip_top_shampoo, round_shampoo, upturned_shampoo)


def _toothbrushes(count: int, spacing: float, fan_deg: float, finish: Finish) -> Parts:
    """Makes toothbrushes that stand side by side, with their bristles in profile."""
    first = finish.pick(range(len(palette.BRIGHTS)))
    for i in range(count):
        plastic, offset = palette.BRIGHTS[(first + i) % len(palette.BRIGHTS)], i - (count - 1) / 2
        path = [(0, 0, 0.012), (0, 0, 0.11), (0.003, 0, 0.15), (0, 0, 0.2)]
        handle = kit.tube(path, (0.005, 0.007, 0.0035, 0.005), plastic, 6)
        bristles = kit.box(0.014, 0.01, 0.028, palette.WHITE_PLASTIC).at(x=-0.01, z=0.17)
        yield (handle + bristles).turned(z=20 * i).turned(y=fan_deg * offset).at(x=spacing * offset)


def tumbler_holder(finish: Finish) -> Parts:
    yield kit.vessel([(0.03, 0), (0.039, 0.1)], 0.004, finish.pick(palette.CERAMICS))
    yield from _toothbrushes(2, 0.008, 26, finish)


def caddy_holder(finish: Finish) -> Parts:
    yield kit.slab(0.125, 0.055, 0.085, finish.pick((*palette.PASTELS[:3], palette.BIRCH)), 0.024)
    yield kit.cylinder(0.012, 0.001, palette.RECESS, sides=8).row(3, x=0.038).at(z=0.085)
    yield from _toothbrushes(3, 0.034, 3, finish)


def square_holder(finish: Finish) -> Parts:
    yield kit.vessel([(0.036, 0), (0.036, 0.105)], 0.005, finish.pick(palette.STONES), 4)
    yield from _toothbrushes(3, 0.006, 11, finish)


register("toothbrush_holder", tumbler_holder, caddy_holder, square_holder)


def _roll() -> Part:
    paper = kit.lathe([(0.022, 0), (0.058, 0), (0.058, 0.1), (0.022, 0.1)], TISSUE)
    core = kit.lathe([(0.022, 0), (0.022, 0.1), (0.019, 0.1)], palette.CARDBOARD, 10)
    hole = kit.cylinder(0.02, 0.099, kit.shadowed(palette.CARDBOARD, 0.2), sides=10).at(z=0.0005)
    return paper + core + hole


def standing_roll(finish: Finish) -> Parts:
    tail = kit.spline([(0, -0.059), (0.045, -0.056), (0.085, -0.062), (0.11, -0.05)], 2)
    paper = finish.pick((TISSUE, plain("#efe9dc", 1.0)))
    yield _roll() + kit.sheet([kit.level(tail, z) for z in (0, 0.1)], paper)


def stacked_rolls(finish: Finish) -> Parts:
    lying = _roll().turned(x=90).at(y=0.05, z=0.066)
    yield lying.row(2, x=0.117) + lying.at(z=0.101)
    yield kit.box(0.26, 0.13, 0.008, finish.pick(palette.WOODS))


def roll_on_a_stand(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS)
    arm = kit.bent([(-0.08, 0, 0.01), (-0.08, 0, 0.18), (0.07, 0, 0.18)], 0.02)
    yield kit.cylinder(0.075, 0.012, metal).scaled(x=1.35) + kit.tube(arm, 0.006, metal, 6)
    yield _roll().turned(y=90).at(x=-0.05, z=0.168)
    fall = [(-0.064, 0.05), (-0.06, 0.11), (-0.059, 0.17)]
    yield kit.sheet([[(x, y, z) for x in (-0.05, 0.05)] for y, z in fall], TISSUE)


register("toilet_paper", standing_roll, stacked_rolls, roll_on_a_stand)


@kit.textured(repeat_m=None, roughness=0.6)
def _carton(color: str, words: str, height_px: int) -> Floats:
    canvas = kit.Canvas(color, 128, height_px)
    for i in range(14):
        x, y = (i + 0.5) / 14, kit.vary(i, 0.03, 0.2) + 0.77 * (i % 2)
        canvas.circle(x, y, kit.vary(i, 4, 8, 1) / height_px, "#e9eef0")
    canvas.text(0.5, 0.5, words, 24 / height_px, "#ffffff")
    return canvas.image()


def _tissue_in_slot(slot: float) -> Part:
    """Makes a tissue that is pulled up through an opening at z = 0."""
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


def long_carton(finish: Finish) -> Parts:
    return _printed_box(0.23, 0.12, 0.08, finish)


def cube_carton(finish: Finish) -> Parts:
    return _printed_box(0.115, 0.115, 0.125, finish)


def tissue_box_with_wooden_lid(finish: Finish) -> Parts:
    outline = kit.rounded_rectangle(0.24, 0.135, 0.025)
    yield kit.prism(outline, 0.08, finish.pick((*palette.CERAMICS[:3], palette.WICKER)))
    yield kit.prism(outline, 0.012, finish.pick(palette.WOODS)).at(z=0.08)
    yield _tissue_in_slot(0.13).at(z=0.092)


register("tissue_box", long_carton, cube_carton, tissue_box_with_wooden_lid)


@kit.textured(repeat_m=None, roughness=0.3)
def _weight_dial() -> Floats:
    canvas = kit.Canvas("#f6f4ee")
    for x, y in kit.arc(1, 0, 350, steps=35):
        stroke = [(0.5 + 0.41 * x, 0.5 + 0.41 * y), (0.5 + 0.48 * x, 0.5 + 0.48 * y)]
        canvas.line(stroke, 0.012, prints.INK)
    for i, (x, y) in enumerate(kit.arc(0.3, -90, 210, (0.5, 0.5), 5)):
        canvas.text(x, y, str(20 * i), 0.13, prints.INK)
    canvas.text(0.5, 0.62, "kg", 0.13, prints.INK)
    canvas.line([(0.5, 0.52), (0.5, 0.06)], 0.025, "#c23b32")
    return canvas.image()


def _footprints() -> Part:
    """Makes the marks that show where to stand, lying on z = 0."""
    sole = [
        (0, -0.085),
        (0.022, -0.065),
        (0.03, 0.02),
        (0.01, 0.052),
        (-0.026, 0.045),
        (-0.014, -0.015),
        (-0.02, -0.065),
        (0, -0.085),
    ]
    foot = kit.prism(kit.spline(sole, 2), 0.001, palette.GREY_PLASTIC)
    for i in range(4):
        toe = kit.dial(0.011 - 0.0015 * i, palette.GREY_PLASTIC, 6).turned(x=-90)
        foot += toe.at(0.017 * i - 0.02, 0.071 - 0.002 * i * i, 0.001)
    return foot.at(x=0.07).mirrored()


def _weight_display() -> Part:
    return kit.panel(0.11, 0.045, prints.readout("0.0 kg", "#7fd0ff")).turned(x=-90).at(z=0.001)


def digital_scale(finish: Finish) -> Parts:
    top = finish.pick((palette.WHITE_PLASTIC, palette.GLASS, palette.BIRCH, palette.BLACK_PLASTIC))
    yield kit.cylinder(0.022, 0.012, palette.RUBBER, sides=8).at(0.115, 0.115).mirrored("xy")
    yield kit.slab(0.31, 0.31, 0.016, top, 0.035).at(z=0.012)
    yield _footprints().at(y=-0.035, z=0.028)
    yield _weight_display().at(y=0.085, z=0.028)


def dial_scale(finish: Finish) -> Parts:
    enamel = finish.pick((palette.WHITE_PLASTIC, *palette.PASTELS[:3]))
    yield kit.box(0.29, 0.3, 0.05, enamel, 0.02)
    yield kit.slab(0.24, 0.22, 0.004, palette.RUBBER, 0.025).at(y=-0.018, z=0.05)
    yield _footprints().at(y=-0.018, z=0.054)
    face = kit.cylinder(0.09, 0.03, palette.CHROME)
    face += kit.dial(0.08, _weight_dial(), 16).turned(x=-90).at(z=0.031)
    yield kit.cylinder(0.088, 0.06, enamel).at(y=0.18) + face.turned(x=14).at(y=0.185, z=0.052)


def round_scale(finish: Finish) -> Parts:
    top = finish.pick((palette.GLASS, palette.WHITE_PLASTIC, palette.OAK))
    yield kit.cylinder(0.14, 0.014, palette.RUBBER)
    yield kit.cylinder(0.17, 0.018, top, sides=28).at(z=0.014)
    yield _footprints().at(y=-0.025, z=0.032)
    yield _weight_display().at(y=0.09, z=0.032)


register("bathroom_scale", digital_scale, dial_scale, round_scale)
