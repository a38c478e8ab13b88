"""Rugs, cushions, towels, towel racks, shoes, hats, backpacks and suitcases."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints, textures
from scout_env.scenes.homes.kit.surfaces import loft, ring, solid
from scout_env.scenes.homes.kit.textures import COARSE_V

ORIENTAL_RUGS = (
    prints.oriental_rug("#8a332d", "#27344d", "#d8c5a0"),
    prints.oriental_rug("#35496a", "#8a4a35", "#d9cdb4"),
    prints.oriental_rug("#c9bba0", "#6f8283", "#8d5c45"),
)
# A ground colour and a thread that shows on it.
YARNS = (
    ("#ddd5c4", "#4a4744"),
    ("#5a7088", "#e0dacb"),
    ("#b8935e", "#e6dcc6"),
    ("#9d5640", "#e4d5bb"),
)
TOWEL_COLORS = ("#4f86a8", "#c9786a", "#e6e0d2", "#6f9478", "#d1a548", "#6b6f78")
FELTS = tuple(map(textures.fabric, ("#4b4d53", "#7a5a3c", "#3f5573", "#a08a68")))
NYLONS = tuple(map(textures.fabric, ("#2f5f9a", "#a83a32", "#55705c", "#c9962f")))
SUITCASE_SHELLS = (*palette.BRIGHTS[:2], palette.STEEL, plain("#2f6f72", 0.35))


def fringed_rug(finish: Finish) -> Parts:
    yield kit.board(2.4, 1.7, 0.012, finish.pick(ORIENTAL_RUGS))
    yield kit.box(0.07, 0.018, 0.004, palette.LINEN).row(42, y=0.04).at(x=1.235).mirrored()


def round_rug(finish: Finish) -> Parts:
    yield kit.prism(kit.oval(1.6, 1.6, 40), 0.014, prints.braided(*finish.pick(YARNS)))
    yield kit.support(1.1, 1.1).at(z=0.014)


def shag_rug(finish: Finish) -> Parts:
    yield kit.slab(2.0, 1.4, 0.022, prints.trellis(*finish.pick(YARNS)), 0.05)
    yield kit.support(1.9, 1.3).at(z=0.022)


def runner(finish: Finish) -> Parts:
    yield kit.board(2.0, 0.7, 0.012, prints.trellis(*finish.pick(YARNS), 9, 3))
    yield kit.box(0.06, 0.018, 0.004, palette.LINEN).row(17, y=0.04).at(x=1.03).mirrored()


register("rug", fringed_rug, round_rug, shag_rug, runner)


def square_cushion(finish: Finish) -> Parts:
    """Makes a cushion that leans back, as if against a sofa."""
    pillow = kit.pillow(0.44, 0.44, 0.15, finish.pick(palette.PATTERNS + palette.FABRICS[2:6]))
    yield pillow.turned(x=70)


def lumbar_cushion(finish: Finish) -> Parts:
    yield kit.pillow(0.5, 0.3, 0.13, prints.trellis(*finish.pick(YARNS), 5, 3)).turned(x=68)


def tasselled_cushion(finish: Finish) -> Parts:
    """Makes a cushion that lies flat."""
    yield kit.pillow(0.46, 0.46, 0.16, finish.pick(palette.FABRICS[2:6] + palette.PATTERNS))
    path = [(0.225, 0.225, 0.08), (0.245, 0.245, 0.065), (0.26, 0.26, 0.02)]
    tassel = kit.tube(path, (0.005, 0.016), palette.LINEN, 6)
    yield tassel.around(4)


register("cushion", square_cushion, lumbar_cushion, tasselled_cushion)


@kit.textured(repeat_m=None, roughness=1.0)
def _terry(color: str) -> Floats:
    """Paints a towel, with woven bands near both ends."""
    from_middle = np.abs(COARSE_V - 0.5)
    bands = (np.abs(from_middle - 0.4) < 0.018) | (np.abs(from_middle - 0.35) < 0.007)
    thread = "#5a7088" if color == "#e6e0d2" else "#f0ece2"
    pile = 0.045 * textures.noise(0.8, 0.8)[::2, ::2]
    return textures.shaded(textures.blend(color, thread, 0.85 * bands), pile)


TOWELS = tuple(map(_terry, TOWEL_COLORS))


def _folded(width: float, depth: float, layers: int, cloth: Swatch) -> Part:
    """Makes a towel's layers, with their folds to the front and their bands running backwards."""
    thickness = 0.028
    crease = kit.arc(thickness / 2, 270, 90, (thickness / 2 - depth / 2, thickness / 2), 4)
    fold = [(depth / 2, 0), *crease, (depth / 2, thickness)]
    skin = kit.sheet([kit.sideways(fold, x) for x in (-width / 2, width / 2)], cloth)
    filling = kit.box(width - 0.004, depth - 0.014, thickness - 0.004, kit.shadowed(cloth, 0.7))
    filling = filling.at(y=0.007, z=0.002)
    return kit.join(
        (skin + filling).at(kit.vary(i, -0.006, 0.006), kit.vary(i, 0, 0.008, 1), i * thickness)
        for i in range(layers)
    )


def folded_towel(finish: Finish) -> Parts:
    yield _folded(0.36, 0.25, 3, finish.pick(TOWELS))


def rolled_towel(finish: Finish) -> Parts:
    cloth = finish.pick(TOWELS)
    turns = np.linspace(0, 3, 37)
    coil = kit.arc(1, -1130, -50, steps=36) * (0.012 + 0.02 * turns[:, None])
    roll = kit.sheet([kit.upright(coil[-14:], y) for y in (-0.15, 0.15)], cloth)
    yield roll + kit.cutout(coil[-13:], 0.298, cloth)
    # The spiral shows as a dark line on each end.
    spiral = kit.tube(kit.upright(coil[:-11], -0.149), 0.003, kit.shadowed(cloth, 0.3), 3)
    yield spiral.mirrored("y")


def towel_set(finish: Finish) -> Parts:
    yield _folded(0.4, 0.29, 4, finish.pick(TOWELS))
    yield _folded(0.29, 0.2, 2, finish.pick(TOWELS)).turned(z=8).at(z=0.112)


register("towel", folded_towel, rolled_towel, towel_set)


def _hung_towel(width: float, drop: float, cloth: Swatch, gather: float = 1) -> Part:
    """Hangs a towel over a bar along x, narrowed there to the share `gather` of its width."""
    fall = [
        (-0.022, -drop),
        (-0.024, -drop / 2),
        (-0.02, 0),
        (0, 0.02),
        (0.02, 0),
        (0.02, -0.8 * drop),
    ]
    rows = []
    for y, z in fall:
        hang = max(0, -z / drop)
        spread = width * (gather + (1 - gather) * hang**0.5)
        depths = [y - 0.018 * hang * kit.vary(i, 0.4, 1) * (i % 2) for i in range(9)]
        rows.append([(spread * (i / 8 - 0.5), depth, z) for i, depth in enumerate(depths)])
    return kit.sheet(rows, cloth)


def _wall_plate(metal: Swatch) -> Part:
    return kit.cylinder(0.026, 0.012, metal, sides=10).turned(x=90)


def towel_bar(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS)
    corners = [(-0.33, -0.005, 0), (-0.33, -0.07, 0), (0.33, -0.07, 0), (0.33, -0.005, 0)]
    bar = kit.bent(corners, 0.025)
    yield kit.tube(bar, 0.011, metal) + _wall_plate(metal).at(x=0.33).mirrored()
    yield _hung_towel(0.42, 0.52, finish.pick(TOWELS)).at(y=-0.07)


def heated_ladder(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS)
    yield kit.cylinder(0.016, 0.9, metal, sides=8).at(0.25, -0.07).mirrored()
    yield kit.tube([(-0.25, -0.07, 0.06), (0.25, -0.07, 0.06)], 0.011, metal, 6).row(8, z=0.11)
    bracket = _wall_plate(metal) + kit.cylinder(0.01, 0.07, metal, sides=6).turned(x=90)
    yield bracket.at(0.25, 0, 0.12).row(2, z=0.66).mirrored()
    yield _hung_towel(0.34, 0.42, finish.pick(TOWELS)).at(y=-0.07, z=0.72)


def double_rail(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.TAPS)
    yield kit.box(0.025, 0.16, 0.11, wood).at(0.38, -0.08, -0.08).mirrored()
    for x, y, z, drop in ((-0.17, -0.05, 0, 0.56), (0.17, -0.125, -0.05, 0.36)):
        yield kit.tube([(-0.38, y, z), (0.38, y, z)], 0.011, metal)
        yield _hung_towel(0.3, drop, finish.pick(TOWELS), 0.88).at(x, y, z)


register("towel_rack", towel_bar, heated_ladder, double_rail)


def _shoe(upper: Swatch, sole: Swatch, laces: Swatch, ankle: float, sole_height: float) -> Part:
    """Makes a shoe with its toe to the left, and its opening `ankle` above its sole."""
    collar = ring(0.068, 0.105, ankle, 0.032, y=0.072)
    toe_box = ring(0.094, 0.275, 0, 0.044), ring(0.088, 0.262, 0.027, 0.042, y=0.004)
    instep = ring(0.076, 0.185, 0.046, 0.036, y=0.04), ring(0.07, 0.115, 0.078, 0.033, y=0.068)
    shoe = loft(upper, *toe_box, *instep, collar)
    opening = ring(0.054, 0.088, ankle, 0.026, y=0.072)
    shoe += loft(upper, collar, opening)
    shoe += kit.prism(opening[:, :2], 0.001, palette.RECESS).at(z=ankle - 0.001)
    for step in range(4):
        y, z = -0.048 + 0.017 * step, 0.05 + 0.009 * step
        path = [(-0.022, y + 0.008, z - 0.003), (0, y, z + 0.001), (0.022, y + 0.008, z - 0.003)]
        shoe += kit.tube(path, 0.003, laces, 3)
    base = kit.slab(0.1, 0.285, sole_height, sole, 0.047)
    return (base + shoe.at(z=sole_height)).turned(z=-90)


def _pair(shoe: Part) -> Part:
    """Makes a loosely placed pair of a shoe, turned so that both show from the front."""
    return (shoe.at(y=0.06) + shoe.turned(z=7).at(0.02, -0.062)).turned(z=35)


def trainers(finish: Finish) -> Parts:
    canvas = finish.pick((*palette.BRIGHTS[:2], palette.FABRICS[6], palette.FABRICS[3]))
    yield _pair(_shoe(canvas, palette.WHITE_PLASTIC, palette.WHITE_PLASTIC, 0.082, 0.024))


def boots(finish: Finish) -> Parts:
    leather = finish.pick(palette.LEATHERS[:3])
    yield _pair(_shoe(leather, palette.RUBBER, palette.LINEN, 0.17, 0.026))


def slippers(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS[2:6])
    sole = kit.slab(0.1, 0.27, 0.016, palette.LEATHERS[1], 0.048)
    insole = kit.slab(0.086, 0.256, 0.004, palette.LINEN, 0.042).at(z=0.016)
    toe = kit.lathe(kit.arc(0.05, 0, 90, steps=4), cloth, 8, 180).turned(z=180)
    toe = toe.scaled(y=2.9, z=1.1)
    hollow = kit.cutout(kit.arc(0.049, 0, 180), 0.002, palette.RECESS).scaled(z=1.1)
    path = [(x, 0, 1.1 * z) for x, z in kit.arc(0.047, 0, 180)]
    fleece = kit.tube(path, 0.009, palette.LINEN)
    slipper = (sole + insole + (toe + hollow + fleece).at(y=-0.012, z=0.016)).turned(z=110)
    yield slipper.at(y=0.06) + slipper.turned(z=8).at(-0.03, -0.06)


register("shoes", trainers, boots, slippers)


def fedora(finish: Finish) -> Parts:
    felt = finish.pick(FELTS)
    profile = [(0, 0), (0.11, 0), (0.15, 0.016), (0.15, 0.02), (0.11, 0.006), (0.08, 0.006)]
    yield kit.lathe(profile, felt, 20).scaled(y=1.12)
    crown = ring(0.175, 0.205, 0.005), ring(0.155, 0.19, 0.085), ring(0.11, 0.165, 0.122)
    crease = ring(0.07, 0.13, 0.12)
    yield loft(felt, *crown, crease)
    yield loft(kit.shadowed(felt, 0.65), crease, ring(0.001, 0.09, 0.1))
    yield loft(palette.RUBBER, ring(0.179, 0.209, 0.006), ring(0.171, 0.203, 0.038))


def baseball_cap(finish: Finish) -> Parts:
    cloth = finish.pick((*palette.FABRICS[2:4], palette.FABRICS[5], palette.BRIGHTS[0]))
    profile = [(0, 0), *kit.arc(0.09, 0, 90, (0, 0.02), 5)]
    crown = kit.lathe(profile, cloth) + kit.cylinder(0.09, 0.02, cloth)
    button = kit.cylinder(0.008, 0.006, cloth, sides=6).at(z=0.108)
    visor = [
        [(x, y * reach, 0.024 - 3 * x * x) for x, y in kit.arc(0.088, 185, 355)]
        for reach in (2.0, 1.4, 0.8)
    ]
    badge = kit.dial(0.022, prints.label("S", "#f1ebdd", "#27476b"), 10).turned(x=-25)
    badge = badge.at(0, -0.083, 0.058)
    yield (crown + button + kit.sheet(visor, kit.shadowed(cloth, 0.75)) + badge).turned(z=-25)


def sun_hat(finish: Finish) -> Parts:
    straw = finish.pick((textures.wicker("#dcc088"), palette.LINEN))
    ribbon = finish.pick((palette.RUBBER, *palette.FABRICS[2:4], palette.BRIGHTS[0]))
    crown = [(0.09, 0.025), (0.085, 0.085), (0.065, 0.115), (0, 0.125)]
    yield kit.lathe([(0, 0), (0.2, 0), (0.2, 0.003), (0.15, 0.016), *crown], straw, 24)
    yield kit.lathe([(0.093, 0.024), (0.09, 0.056)], ribbon, 24)
    bow = kit.cutout([(0, 0), (0.045, -0.018), (0.045, 0.02)], 0.012, ribbon).mirrored()
    yield bow.at(y=-0.096, z=0.043).turned(z=30)


register("hat", fedora, baseball_cap, sun_hat)


def _loop(width: float, height: float, swatch: Swatch, radius: float = 0.006) -> Part:
    """Makes a carrying handle that stands on z = 0."""
    path = [(-width / 2, 0, 0), (-width / 2, 0, height), (width / 2, 0, height), (width / 2, 0, 0)]
    return kit.tube(kit.bent(path, 0.025, 2), radius, swatch, 5)


def _shoulder_straps(back: float, height: float) -> Part:
    """Makes straps that bow out past a backpack's sides, so that they show from the front."""
    path = [
        (0.05, back - 0.03, 0.92 * height),
        (0.15, back + 0.05, 0.82 * height),
        (0.205, back + 0.05, 0.45 * height),
        (0.13, back - 0.02, 0.04),
    ]
    return kit.tube(kit.spline(path, 2), (0.018, 0.018, 0.007), palette.FABRICS[6], 4).mirrored()


def _zipped_pocket(width: float, height: float, cloth: Swatch) -> Part:
    """Makes a pocket that stands out from a face at y = 0."""
    zipper = kit.panel(width - 0.05, 0.008, palette.RUBBER).at(y=-0.046, z=height - 0.04)
    tab = kit.panel(0.01, 0.035, palette.CHROME).at(0.25 * width, -0.047, height - 0.07)
    return kit.box(width, 0.09, height, cloth, 0.025) + zipper + tab


def school_bag(finish: Finish) -> Parts:
    nylon = finish.pick(NYLONS)
    yield loft(palette.LEATHERS[0], ring(0.27, 0.14, 0, 0.05), ring(0.31, 0.17, 0.05, 0.06))
    body = ring(0.31, 0.17, 0.05, 0.06), ring(0.3, 0.16, 0.28, 0.06)
    shoulders = ring(0.24, 0.13, 0.38, 0.055), ring(0.12, 0.07, 0.425, 0.03)
    yield solid(nylon, *body, *shoulders)
    yield _zipped_pocket(0.23, 0.18, kit.shadowed(nylon, 0.7)).at(y=-0.08, z=0.05)
    zipper = [
        (-0.14, -0.062, 0.2),
        (-0.115, -0.055, 0.34),
        (0, -0.05, 0.408),
        (0.115, -0.055, 0.34),
        (0.14, -0.062, 0.2),
    ]
    yield kit.tube(kit.spline(zipper, 2), 0.005, palette.RUBBER, 3) + _shoulder_straps(0.08, 0.42)
    yield _loop(0.07, 0.05, palette.RUBBER).at(y=0.015, z=0.42)


def rucksack(finish: Finish) -> Parts:
    canvas, leather = finish.pick(palette.FABRICS[2:6]), finish.pick(palette.LEATHERS[:2])
    sack = ring(0.28, 0.16, 0, 0.05), ring(0.33, 0.19, 0.1, 0.06), ring(0.27, 0.15, 0.4, 0.05)
    yield solid(canvas, *sack)
    yield kit.box(0.29, 0.19, 0.14, kit.shadowed(canvas, 0.65), 0.04).at(z=0.29)
    yield _zipped_pocket(0.15, 0.16, kit.shadowed(canvas, 0.8)).at(y=-0.08, z=0.04)
    strap = kit.box(0.022, 0.008, 0.22, leather)
    strap += kit.box(0.034, 0.012, 0.028, palette.BRASS).at(z=0.07)
    yield strap.at(0.092, -0.098, 0.17).mirrored() + _shoulder_straps(0.09, 0.42)
    yield _loop(0.08, 0.05, leather).at(y=0.04, z=0.425)


def hiking_pack(finish: Finish) -> Parts:
    nylon, trim = finish.pick(NYLONS), palette.FABRICS[6]
    sack = ring(0.25, 0.17, 0, 0.06), ring(0.3, 0.22, 0.1, 0.08), ring(0.27, 0.19, 0.5, 0.07)
    lid = ring(0.295, 0.22, 0.45, 0.07), ring(0.28, 0.21, 0.53, 0.08), ring(0.17, 0.11, 0.57, 0.05)
    yield loft(nylon, *sack)
    yield solid(trim, *lid)
    yield kit.cylinder(0.04, 0.2, trim, 0.048, 6).at(0.15, -0.01, 0.08).mirrored()
    yield _zipped_pocket(0.15, 0.25, kit.shadowed(nylon, 0.7)).at(y=-0.095, z=0.08)
    yield kit.box(0.016, 0.008, 0.17, palette.RUBBER).at(0.055, -0.11, 0.32).mirrored()
    yield _shoulder_straps(0.1, 0.54) + _loop(0.07, 0.04, palette.RUBBER).at(y=0.04, z=0.565)


register("backpack", school_bag, rucksack, hiking_pack)


def _wheel(radius: float) -> Part:
    return kit.cylinder(radius, 0.03, palette.RUBBER, sides=8).turned(y=90).at(x=-0.015, z=radius)


def cabin_trolley(finish: Finish) -> Parts:
    shell = finish.pick(SUITCASE_SHELLS)
    yield kit.box(0.37, 0.23, 0.52, shell, 0.04).at(z=0.05)
    yield _wheel(0.027).at(0.14, 0.075).mirrored("xy")
    yield kit.box(0.02, 0.012, 0.42, kit.shadowed(shell, 0.7)).row(6, x=0.052).at(y=-0.116, z=0.1)
    yield kit.plaque(0.376, 0.016, 0.526, palette.RUBBER, 0.04, 2).at(z=0.31)
    yield kit.cylinder(0.008, 0.34, palette.CHROME, sides=6).at(0.075, 0.075, 0.56).mirrored()
    yield kit.box(0.19, 0.028, 0.028, palette.BLACK_PLASTIC).at(y=0.075, z=0.89)
    yield _loop(0.12, 0.028, palette.BLACK_PLASTIC, 0.008).at(y=-0.03, z=0.568)


def leather_case(finish: Finish) -> Parts:
    leather = finish.pick((palette.LEATHERS[0], palette.LEATHERS[3], *palette.FABRICS[2:4]))
    trim = palette.LEATHERS[1]
    yield kit.box(0.64, 0.19, 0.42, leather, 0.02) + _loop(0.14, 0.05, trim, 0.011).at(z=0.418)
    yield kit.box(0.035, 0.198, 0.426, trim).at(x=0.18, z=-0.003).mirrored()
    yield kit.box(0.05, 0.012, 0.04, palette.BRASS).at(0.18, -0.1, 0.3).mirrored()
    yield kit.box(0.055, 0.196, 0.055, trim).at(x=0.295, z=-0.002).row(2, z=0.369).mirrored()
    yield kit.box(0.04, 0.04, 0.01, palette.BRASS).at(0.12, -0.03, 0.419).mirrored()
    yield kit.dial(0.05, prints.label("ROMA", "#e9dfc6", "#a83a32"), 12).at(-0.04, -0.096, 0.2)


def soft_case(finish: Finish) -> Parts:
    nylon = finish.pick((palette.FABRICS[6], *NYLONS[:3]))
    yield kit.box(0.45, 0.26, 0.64, nylon, 0.035).at(z=0.035)
    yield _wheel(0.04).at(0.2, 0.09).mirrored()
    yield kit.box(0.05, 0.03, 0.04, palette.RUBBER).at(0.16, -0.09).mirrored()
    yield _zipped_pocket(0.37, 0.24, kit.shadowed(nylon, 0.75)).row(2, z=0.28).at(y=-0.105, z=0.09)
    yield _loop(0.17, 0.27, palette.GREY_PLASTIC, 0.011).at(y=0.09, z=0.67)
    yield _loop(0.13, 0.03, palette.RUBBER, 0.009).at(y=-0.03, z=0.672)


register("suitcase", cabin_trolley, leather_case, soft_case)
