"""Bins, buckets, laundry baskets, cardboard boxes, plungers and spray bottles."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints, textures
from scout_env.scenes.homes.kit.fittings import bar_handle
from scout_env.scenes.homes.kit.surfaces import hollow, loft, ring, solid
from scout_env.scenes.homes.kit.textures import COARSE_U, COARSE_V

BASKET_COLORS = ("#e8eaea", "#5f93c0", "#7fae8e", "#a9adb3")
CARTONS = ("#b38d5e", "#a57c4f", "#c09e70")
TAPE = plain("#d6bd8c", 0.3)
CUPS = (plain("#a8382a", 0.6), palette.RUBBER, plain("#b5502f", 0.6))


def pedal_bin(finish: Finish) -> Parts:
    shell, trim = finish.pick((palette.STEEL, *palette.ENAMELS[:2])), palette.BLACK_PLASTIC
    yield kit.cylinder(0.154, 0.04, trim, sides=20)
    yield kit.cylinder(0.15, 0.52, shell, sides=20).at(z=0.04)
    yield kit.cylinder(0.155, 0.025, trim, sides=20).at(z=0.55)
    dome = kit.lathe([(0, 0), (0.156, 0), (0.152, 0.02), (0.11, 0.045), (0, 0.06)], shell, 20)
    yield dome.at(z=0.575)
    yield kit.box(0.1, 0.08, 0.016, trim, 0.006).turned(x=-10).at(y=-0.18, z=0.025)


def swing_top_bin(finish: Finish) -> Parts:
    shell = finish.pick((palette.GREY_PLASTIC, palette.WHITE_PLASTIC, plain("#3f6b4c", 0.4)))
    yield kit.cylinder(0.125, 0.5, shell, 0.16, 4)
    yield kit.cylinder(0.166, 0.04, palette.BLACK_PLASTIC, 0.163, 4).at(z=0.46)
    yield kit.box(0.345, 0.345, 0.035, shell).at(z=0.5)
    gable = kit.cutout([(-0.172, 0), (0.172, 0), (0.035, 0.14), (-0.035, 0.14)], 0.344, shell)
    yield gable.turned(z=90).at(z=0.535)
    flap = kit.panel(0.28, 0.165, palette.RECESS)
    flap += kit.panel(0.26, 0.125, kit.shadowed(shell, 0.7)).at(y=-0.001, z=0.035)
    yield flap.at(y=-0.001, z=0.015).turned(x=-44.4).at(y=-0.172, z=0.535).mirrored("y")


def ribbed_dustbin(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.DARK_STEEL))
    yield kit.lathe([(0, 0), (0.14, 0), (0.14, 0.025), (0.135, 0.025), (0.165, 0.44)], shell, 18)
    rib = kit.panel(0.014, 0.3, kit.shadowed(shell, 0.55)).turned(x=4.1)
    yield rib.at(y=-0.14, z=0.06).around(18)
    lid = [(0, 0), (0.175, 0), (0.175, 0.025), (0.12, 0.045), (0.11, 0.055), (0, 0.065)]
    yield kit.lathe(lid, shell, 18).at(z=0.44)
    handle = bar_handle(0.09, palette.IRON, 0.006)
    yield handle.turned(x=-90).at(z=0.498)
    yield handle.turned(x=30, z=90).at(x=0.159, z=0.39).mirrored()


register("trash_can", pedal_bin, swing_top_bin, ribbed_dustbin)


def _bail(radius: float, tilt_deg: float, swatch: Swatch, wire: float) -> Part:
    """Makes a handle that swings about the x axis."""
    hoop = kit.tube(kit.upright(kit.arc(radius, 0, 180, steps=10)), wire, swatch, 5)
    path = [(-0.04, 0, radius - 0.003), (0.04, 0, radius - 0.003)]
    grip = kit.tube(path, 0.01, palette.BLACK_PLASTIC, 6)
    return (hoop + grip).turned(x=tilt_deg)


def plastic_bucket(finish: Finish) -> Parts:
    plastic = finish.pick(palette.BRIGHTS)
    yield kit.vessel([(0.105, 0), (0.14, 0.26)], 0.005, plastic, 20)
    yield kit.lathe([(0.138, 0.24), (0.15, 0.24), (0.15, 0.26), (0.139, 0.261)], plastic, 20)
    yield _bail(0.155, 115, palette.WHITE_PLASTIC, 0.005).at(z=0.24)


def metal_pail(finish: Finish) -> Parts:
    metal = finish.pick((palette.STEEL, palette.NICKEL, palette.COPPER))
    yield kit.vessel([(0.095, 0), (0.145, 0.27)], 0.004, metal, 20)
    for radius, z in ((0.098, 0.008), (0.128, 0.18), (0.144, 0.264)):
        profile = [(radius, z - 0.008), (radius + 0.007, z), (radius, z + 0.008)]
        yield kit.lathe(profile, kit.shadowed(metal, 0.7), 20)
    yield _bail(0.15, -12, palette.GREY_PLASTIC, 0.004).at(z=0.25)


def oblong_bucket(finish: Finish) -> Parts:
    plastic, rim = finish.pick(palette.BRIGHTS), ring(0.36, 0.27, 0.25, 0.09)
    yield loft(plastic, ring(0.27, 0.19, 0, 0.06), ring(0.34, 0.25, 0.23, 0.08))
    yield loft(plastic, ring(0.36, 0.27, 0.225, 0.09), rim)
    yield hollow(plastic, rim, ring(0.335, 0.245, 0.25, 0.08), ring(0.26, 0.18, 0.01, 0.055))
    yield _bail(0.183, 20, palette.GREY_PLASTIC, 0.006).at(z=0.23)


register("bucket", plastic_bucket, metal_pail, oblong_bucket)


@kit.textured(repeat_m=None, roughness=0.4)
def _pierced(color: str, across: int, down: int) -> Floats:
    """Paints plastic with rows of slots."""
    columns = np.abs(COARSE_U * across % 1 - 0.5) < 0.22
    rows = np.abs(COARSE_V * down % 1 - 0.5) < 0.32
    return textures.shaded(color, -0.68 * (columns & rows & (np.abs(COARSE_V - 0.5) < 0.42)))


def _washing(width: float, depth: float, finish: Finish) -> Parts:
    """Makes a heap of clothes about z = 0, with a sleeve that hangs over the basket's front."""
    cloths = [finish.pick(palette.PATTERNS), finish.pick(palette.FABRICS[2:]), palette.LINEN]
    for i, cloth in enumerate(cloths):
        knots = [
            (-0.33 * width, 0, -0.06),
            (-0.1 * width, 0.03, 0.01),
            (0.12 * width, -0.03, 0.02),
            (0.33 * width, 0, -0.06),
        ]
        lump = kit.tube(kit.spline(knots, 2), (0.04, 0.2 * depth, 0.15 * depth, 0.04), cloth, 6)
        yield lump.turned(z=kit.vary(i, -18, 18)).at(y=0.22 * depth * (i - 1))
    edge = -depth / 2 - 0.022
    fall = [(edge, -0.2), (edge - 0.004, -0.02), (edge + 0.015, 0.025), (edge + 0.12, 0.05)]
    rows = np.array([[(x, y, z) for x in (-0.06, 0, 0.06)] for y, z in fall])
    rows[:, 1, 1] -= 0.008  # The sleeve has a crease down its middle,
    rows[0, :, 2] += 0.2 * rows[0, :, 0]  # and a slanted cuff.
    yield kit.sheet(rows, cloths[1])


def wicker_hamper(finish: Finish) -> Parts:
    wicker = finish.pick((palette.WICKER, textures.wicker("#8a6844")))
    yield kit.vessel([(0.17, 0), (0.205, 0.3), (0.215, 0.55)], 0.012, wicker)
    yield kit.cylinder(0.219, 0.07, palette.LINEN).at(z=0.475)
    grip = kit.sideways(kit.arc(0.06, 0, 180, (0, 0.54), 5), 0.215)
    yield kit.tube(grip, 0.01, wicker, 6).mirrored()
    yield kit.join(_washing(0.42, 0.42, finish)).at(z=0.56)


def _plastic_basket(width: float, depth: float, height: float, rows: int, finish: Finish) -> Parts:
    color = finish.pick(BASKET_COLORS)
    foot = ring(0.8 * width, 0.8 * depth, 0, 0.07)
    top = ring(width - 0.03, depth - 0.03, height - 0.02, 0.09)
    yield loft(_pierced(color, 28, rows), foot, top)
    rim = ring(width, depth, height, 0.1)
    yield loft(plain(color, 0.4), ring(width, depth, height - 0.03, 0.1), rim)
    mouth = ring(width - 0.05, depth - 0.05, height, 0.08)
    yield hollow(plain(color, 0.4), rim, mouth, ring(0.8 * width, 0.8 * depth, height - 0.12, 0.06))
    yield kit.join(_washing(width, depth, finish)).at(z=height)


def low_basket(finish: Finish) -> Parts:
    return _plastic_basket(0.62, 0.43, 0.28, 4, finish)


def tall_hamper(finish: Finish) -> Parts:
    return _plastic_basket(0.44, 0.36, 0.6, 8, finish)


register("laundry_basket", wicker_hamper, low_basket, tall_hamper)


@kit.textured(repeat_m=None, roughness=0.95)
def _carton_side(color: str, words: str) -> Floats:
    canvas = kit.Canvas(color)
    canvas.text(0.5, 0.45, words, 0.17, "#9c2a22")
    for x in (0.14, 0.26):
        canvas.polygon([(x - 0.05, 0.74), (x, 0.65), (x + 0.05, 0.74)], prints.BLACK)
        canvas.line([(x, 0.73), (x, 0.85)], 0.03, prints.BLACK)
    canvas.line([(0.09, 0.89), (0.31, 0.89)], 0.025, prints.BLACK)
    canvas.rectangle(0.56, 0.66, 0.92, 0.9, prints.WHITE)
    for i in range(9):
        x = 0.6 + 0.035 * i
        canvas.line([(x, 0.7), (x, 0.86)], kit.vary(i, 0.006, 0.026), prints.BLACK)
    return canvas.image()


def _carton_walls(width: float, depth: float, height: float, color: str, words: str) -> Part:
    printed = kit.panel(width, height, _carton_side(color, words)).at(y=-depth / 2)
    end = kit.panel(depth, height, kit.shadowed(plain(color, 0.95), 0.9)).at(y=-width / 2)
    end = end.turned(z=90)
    return (printed + end).around(2)


def taped_box(finish: Finish) -> Parts:
    color = finish.pick(CARTONS)
    yield _carton_walls(0.46, 0.34, 0.34, color, "FRAGILE")
    yield kit.decal(0.46, 0.34, plain(color, 0.95)).at(z=0.34)
    yield kit.box(0.463, 0.06, 0.09, TAPE).at(z=0.2515)
    yield kit.decal(0.46, 0.004, kit.shadowed(TAPE, 0.4)).at(z=0.3425)


def open_box(finish: Finish) -> Parts:
    color = finish.pick(CARTONS)
    card = plain(color, 0.95)
    yield _carton_walls(0.4, 0.32, 0.28, color, "FRAGILE")
    yield kit.decal(0.4, 0.32, kit.shadowed(card, 0.3)).at(z=0.004)
    for width, reach, turn, lean in ((0.4, 0.16, 0, 58), (0.32, 0.2, 90, 35)):
        lining = kit.panel(width, 0.28, kit.shadowed(card, 0.5)).at(y=reach - 0.003)
        flap = kit.box(width - 0.008, 0.004, 0.14, card).turned(x=lean).at(y=-reach, z=0.279)
        yield (lining + flap).turned(z=turn).around(2)


def parcel(finish: Finish) -> Parts:
    """Makes a box whose flaps have been cut free, and have sprung up a little."""
    color = finish.pick(CARTONS)
    yield _carton_walls(0.32, 0.24, 0.2, color, "KEEP DRY")
    yield kit.decal(0.32, 0.24, kit.shadowed(plain(color, 0.95), 0.3)).at(z=0.199)
    flap = kit.box(0.32, 0.118, 0.004, plain(color, 0.95))
    flap += kit.decal(0.32, 0.025, TAPE).at(y=0.046, z=0.005)
    yield flap.at(y=0.059).turned(x=17).at(y=-0.12, z=0.198).around(2)
    yield kit.box(0.323, 0.05, 0.06, TAPE).at(z=0.138)


register("cardboard_box", taped_box, open_box, parcel)


def cup_plunger(finish: Finish) -> Parts:
    cup = [
        (0, 0),
        (0.075, 0),
        (0.075, 0.01),
        *kit.arc(0.068, 0, 72, (0, 0.01), 4),
        (0.019, 0.1),
        (0, 0.1),
    ]
    yield kit.lathe(cup, finish.pick(CUPS))
    yield kit.cylinder(0.011, 0.4, finish.pick((palette.BIRCH, palette.OAK)), sides=8).at(z=0.1)


def flanged_plunger(finish: Finish) -> Parts:
    bell = [
        (0, 0),
        (0.04, 0),
        (0.045, 0.035),
        (0.075, 0.04),
        *kit.arc(0.072, 0, 72, (0, 0.06), 4),
        (0.018, 0.16),
        (0, 0.16),
    ]
    shaft = [(0.011, 0.16), (0.011, 0.45), (0.017, 0.47), (0.016, 0.56), (0, 0.57)]
    yield kit.lathe(bell, finish.pick(CUPS))
    yield kit.lathe(shaft, finish.pick((palette.BRIGHTS[2], palette.OAK)), 8)


def stepped_plunger(finish: Finish) -> Parts:
    rubber = finish.pick((*CUPS[:2], palette.BRIGHTS[1]))
    steps = [
        (0.08, 0),
        (0.078, 0.025),
        (0.064, 0.032),
        (0.06, 0.055),
        (0.045, 0.062),
        (0.036, 0.085),
        (0.016, 0.095),
        (0.015, 0.12),
    ]
    yield kit.lathe([(0, 0), *steps, (0, 0.12)], rubber)
    yield kit.cylinder(0.01, 0.3, palette.BIRCH, sides=8).at(z=0.12)
    yield kit.ellipsoid(0.04, 0.04, 0.045, rubber, 8).at(z=0.4)


register("plunger", cup_plunger, flanged_plunger, stepped_plunger)


def _sprayer(head: Swatch, trigger: Swatch) -> Part:
    """Makes a trigger sprayer that stands on the origin and aims to the left."""
    hood = [
        (-0.014, 0.014),
        (0.014, 0.014),
        (0.018, 0.032),
        (0.036, 0.036),
        (0.026, 0.058),
        (-0.048, 0.06),
        (-0.048, 0.04),
        (-0.018, 0.036),
    ]
    lever = [
        (-0.04, 0.04),
        (-0.042, 0.015),
        (-0.054, -0.012),
        (-0.046, -0.012),
        (-0.032, 0.012),
        (-0.026, 0.04),
    ]
    nozzle = kit.box(0.015, 0.018, 0.018, trigger).at(x=-0.055, z=0.041)
    collar = kit.cylinder(0.017, 0.016, trigger, sides=10)
    return collar + kit.cutout(hood, 0.024, head) + kit.cutout(lever, 0.012, trigger) + nozzle


def glass_cleaner(finish: Finish) -> Parts:
    body = ring(0.1, 0.055, 0, 0.018), ring(0.1, 0.055, 0.11, 0.018)
    shoulders = ring(0.045, 0.038, 0.165, 0.017), ring(0.03, 0.03, 0.205, 0.014)
    yield solid(finish.pick(palette.BRIGHTS[1:]), *body, *shoulders)
    yield kit.panel(0.07, 0.08, prints.label("CLEAN", "#f4f2ec", "#27476b")).at(y=-0.028, z=0.018)
    yield _sprayer(palette.WHITE_PLASTIC, palette.BRIGHTS[0]).at(z=0.205)


def round_sprayer(finish: Finish) -> Parts:
    accent = finish.pick(palette.BRIGHTS)
    profile = [(0, 0), (0.04, 0), (0.04, 0.12), (0.018, 0.16), (0.014, 0.19)]
    yield kit.lathe(profile, palette.WHITE_PLASTIC)
    yield kit.lathe([(0.0408, 0.03), (0.0408, 0.1)], accent)
    yield _sprayer(accent, palette.GREY_PLASTIC).at(z=0.19)


def plant_mister(finish: Finish) -> Parts:
    flask = kit.spline([(0.042, 0), (0.052, 0.035), (0.03, 0.095), (0.014, 0.135)], 2)
    yield kit.lathe([(0, 0), *flask], finish.pick((plain("#8a4f1c", 0.2), plain("#4f9a8a", 0.2))))
    yield _sprayer(palette.BLACK_PLASTIC, palette.BLACK_PLASTIC).turned(z=180).at(z=0.135)


register("spray_bottle", glass_cleaner, round_sprayer, plant_mister)
