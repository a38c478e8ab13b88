"""Shoes, hats, backpacks and suitcases."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints, textures
from scout_env.scenes.homes.kit.lofts import loft, ring, solid

FELTS = tuple(map(textures.fabric, ("#4b4d53", "#7a5a3c", "#3f5573", "#a08a68")))
NYLONS = tuple(map(textures.fabric, ("#2f5f9a", "#a83a32", "#55705c", "#c9962f")))
SUITCASE_SHELLS = (*palette.BRIGHTS[:2], palette.STEEL, plain("#2f6f72", 0.35))


def _shoe(upper: Swatch, sole: Swatch, laces: Swatch, ankle: float, sole_height: float) -> Part:
    """With its toe to the left, open at a collar `ankle` above its sole."""
    collar = ring(0.068, 0.105, ankle, 0.032, y=0.072)
    toe_box = ring(0.094, 0.275, 0, 0.044), ring(0.088, 0.262, 0.027, 0.042, y=0.004)
    shoe = loft(
        upper,
        *toe_box,
        ring(0.076, 0.185, 0.046, 0.036, y=0.04),
        ring(0.07, 0.115, 0.078, 0.033, y=0.068),
        collar,
    )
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
    """Left as they were taken off, and turned so that both show from the front."""
    return (shoe.at(y=0.06) + shoe.turned(z=7).at(0.02, -0.062)).turned(z=35)


@shape_of("shoes")
def trainers(finish: Finish) -> Parts:
    canvas = finish.pick((*palette.BRIGHTS[:2], palette.FABRICS[6], palette.FABRICS[3]))
    yield _pair(_shoe(canvas, palette.WHITE_PLASTIC, palette.WHITE_PLASTIC, 0.082, 0.024))


@shape_of("shoes")
def boots(finish: Finish) -> Parts:
    yield _pair(
        _shoe(finish.pick(palette.LEATHERS[:3]), palette.RUBBER, palette.LINEN, 0.17, 0.026)
    )


@shape_of("shoes")
def slippers(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS[2:6])
    sole = kit.slab(0.1, 0.27, 0.016, palette.LEATHERS[1], 0.048)
    insole = kit.slab(0.086, 0.256, 0.004, palette.LINEN, 0.042).at(z=0.016)
    toe = kit.lathe(kit.arc(0.05, 0, 90, (0, 0), 4), cloth, 8, 180).turned(z=180)
    toe = toe.scaled(y=2.9, z=1.1)
    hollow = kit.cutout(kit.arc(0.049, 0, 180, (0, 0), 8), 0.002, palette.RECESS).scaled(z=1.1)
    path = [(x, 0, 1.1 * z) for x, z in kit.arc(0.047, 0, 180, (0, 0), 8)]
    fleece = kit.tube(path, 0.009, palette.LINEN)
    slipper = (sole + insole + (toe + hollow + fleece).at(y=-0.012, z=0.016)).turned(z=110)
    yield slipper.at(y=0.06) + slipper.turned(z=8).at(-0.03, -0.06)


@shape_of("hat")
def fedora(finish: Finish) -> Parts:
    felt = finish.pick(FELTS)
    profile = [(0, 0), (0.11, 0), (0.15, 0.016), (0.15, 0.02), (0.11, 0.006), (0.08, 0.006)]
    yield kit.lathe(profile, felt, 20).scaled(y=1.12)
    crown = ring(0.175, 0.205, 0.005), ring(0.155, 0.19, 0.085), ring(0.11, 0.165, 0.122)
    crease = ring(0.07, 0.13, 0.12)
    yield loft(felt, *crown, crease)
    yield loft(kit.shadowed(felt, 0.65), crease, ring(0.001, 0.09, 0.1))
    yield loft(palette.RUBBER, ring(0.179, 0.209, 0.006), ring(0.171, 0.203, 0.038))


@shape_of("hat")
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


@shape_of("hat")
def sun_hat(finish: Finish) -> Parts:
    straw = finish.pick((textures.wicker("#dcc088"), palette.LINEN))
    ribbon = finish.pick((palette.RUBBER, *palette.FABRICS[2:4], palette.BRIGHTS[0]))
    crown = [(0.09, 0.025), (0.085, 0.085), (0.065, 0.115), (0, 0.125)]
    yield kit.lathe([(0, 0), (0.2, 0), (0.2, 0.003), (0.15, 0.016), *crown], straw, 24)
    yield kit.lathe([(0.093, 0.024), (0.09, 0.056)], ribbon, 24)
    bow = kit.cutout([(0, 0), (0.045, -0.018), (0.045, 0.02)], 0.012, ribbon).mirrored()
    yield bow.at(y=-0.096, z=0.043).turned(z=30)


def _loop(width: float, height: float, swatch: Swatch, radius: float = 0.006) -> Part:
    """A carrying handle that stands on z = 0."""
    path = [(-width / 2, 0, 0), (-width / 2, 0, height), (width / 2, 0, height), (width / 2, 0, 0)]
    return kit.tube(kit.bent(path, 0.025, 2), radius, swatch, 5)


def _shoulder_straps(back: float, height: float) -> Part:
    """They bow out past the sides, where they show from the front."""
    path = [
        (0.05, back - 0.03, 0.92 * height),
        (0.15, back + 0.05, 0.82 * height),
        (0.205, back + 0.05, 0.45 * height),
        (0.13, back - 0.02, 0.04),
    ]
    return kit.tube(kit.spline(path, 2), (0.018, 0.018, 0.007), palette.FABRICS[6], 4).mirrored()


def _zipped_pocket(width: float, height: float, cloth: Swatch) -> Part:
    """On a face at y = 0."""
    zipper = kit.panel(width - 0.05, 0.008, palette.RUBBER).at(y=-0.046, z=height - 0.04)
    tab = kit.panel(0.01, 0.035, palette.CHROME).at(0.25 * width, -0.047, height - 0.07)
    return kit.box(width, 0.09, height, cloth, 0.025) + zipper + tab


@shape_of("backpack")
def school_bag(finish: Finish) -> Parts:
    nylon = finish.pick(NYLONS)
    yield loft(palette.LEATHERS[0], ring(0.27, 0.14, 0, 0.05), ring(0.31, 0.17, 0.05, 0.06))
    sack = (
        (0.31, 0.17, 0.05, 0.06),
        (0.3, 0.16, 0.28, 0.06),
        (0.24, 0.13, 0.38, 0.055),
        (0.12, 0.07, 0.425, 0.03),
    )
    yield solid(nylon, *(ring(*size) for size in sack))
    yield _zipped_pocket(0.23, 0.18, kit.shadowed(nylon, 0.7)).at(y=-0.08, z=0.05)
    knots = [
        (-0.14, -0.062, 0.2),
        (-0.115, -0.055, 0.34),
        (0, -0.05, 0.408),
        (0.115, -0.055, 0.34),
        (0.14, -0.062, 0.2),
    ]
    zipper = kit.spline(knots, 2)
    yield kit.tube(zipper, 0.005, palette.RUBBER, 3) + _shoulder_straps(0.08, 0.42)
    yield _loop(0.07, 0.05, palette.RUBBER).at(y=0.015, z=0.42)


@shape_of("backpack")
def rucksack(finish: Finish) -> Parts:
    canvas, leather = finish.pick(palette.FABRICS[2:6]), finish.pick(palette.LEATHERS[:2])
    yield solid(
        canvas, ring(0.28, 0.16, 0, 0.05), ring(0.33, 0.19, 0.1, 0.06), ring(0.27, 0.15, 0.4, 0.05)
    )
    yield kit.box(0.29, 0.19, 0.14, kit.shadowed(canvas, 0.65), 0.04).at(z=0.29)
    yield _zipped_pocket(0.15, 0.16, kit.shadowed(canvas, 0.8)).at(y=-0.08, z=0.04)
    strap = kit.box(0.022, 0.008, 0.22, leather)
    strap += kit.box(0.034, 0.012, 0.028, palette.BRASS).at(z=0.07)
    yield strap.at(0.092, -0.098, 0.17).mirrored() + _shoulder_straps(0.09, 0.42)
    yield _loop(0.08, 0.05, leather).at(y=0.04, z=0.425)


@shape_of("backpack")
def hiking_pack(finish: Finish) -> Parts:
    nylon, trim = finish.pick(NYLONS), palette.FABRICS[6]
    yield loft(
        nylon, ring(0.25, 0.17, 0, 0.06), ring(0.3, 0.22, 0.1, 0.08), ring(0.27, 0.19, 0.5, 0.07)
    )
    yield solid(
        trim,
        ring(0.295, 0.22, 0.45, 0.07),
        ring(0.28, 0.21, 0.53, 0.08),
        ring(0.17, 0.11, 0.57, 0.05),
    )
    yield kit.cylinder(0.04, 0.2, trim, 0.048, 6).at(0.15, -0.01, 0.08).mirrored()
    yield _zipped_pocket(0.15, 0.25, kit.shadowed(nylon, 0.7)).at(y=-0.095, z=0.08)
    yield kit.box(0.016, 0.008, 0.17, palette.RUBBER).at(0.055, -0.11, 0.32).mirrored()
    yield _shoulder_straps(0.1, 0.54) + _loop(0.07, 0.04, palette.RUBBER).at(y=0.04, z=0.565)


def _wheel(radius: float) -> Part:
    return kit.cylinder(radius, 0.03, palette.RUBBER, sides=8).turned(y=90).at(x=-0.015, z=radius)


@shape_of("suitcase")
def cabin_trolley(finish: Finish) -> Parts:
    shell = finish.pick(SUITCASE_SHELLS)
    yield kit.box(0.37, 0.23, 0.52, shell, 0.04).at(z=0.05)
    yield _wheel(0.027).at(0.14, 0.075).mirrored("xy")
    yield kit.box(0.02, 0.012, 0.42, kit.shadowed(shell, 0.7)).row(6, x=0.052).at(y=-0.116, z=0.1)
    yield kit.plaque(0.376, 0.016, 0.526, palette.RUBBER, 0.04, 2).at(z=0.31)
    yield kit.cylinder(0.008, 0.34, palette.CHROME, sides=6).at(0.075, 0.075, 0.56).mirrored()
    yield kit.box(0.19, 0.028, 0.028, palette.BLACK_PLASTIC).at(y=0.075, z=0.89)
    yield _loop(0.12, 0.028, palette.BLACK_PLASTIC, 0.008).at(y=-0.03, z=0.568)


@shape_of("suitcase")
def leather_case(finish: Finish) -> Parts:
    leather, trim = (
        finish.pick((palette.LEATHERS[0], palette.LEATHERS[3], *palette.FABRICS[2:4])),
        palette.LEATHERS[1],
    )
    yield kit.box(0.64, 0.19, 0.42, leather, 0.02) + _loop(0.14, 0.05, trim, 0.011).at(z=0.418)
    yield kit.box(0.035, 0.198, 0.426, trim).at(x=0.18, z=-0.003).mirrored()
    yield kit.box(0.05, 0.012, 0.04, palette.BRASS).at(0.18, -0.1, 0.3).mirrored()
    yield kit.box(0.055, 0.196, 0.055, trim).at(x=0.295, z=-0.002).row(2, z=0.369).mirrored()
    yield kit.box(0.04, 0.04, 0.01, palette.BRASS).at(0.12, -0.03, 0.419).mirrored()
    yield kit.dial(0.05, prints.label("ROMA", "#e9dfc6", "#a83a32"), 12).at(-0.04, -0.096, 0.2)


@shape_of("suitcase")
def soft_case(finish: Finish) -> Parts:
    nylon = finish.pick((palette.FABRICS[6], *NYLONS[:3]))
    yield kit.box(0.45, 0.26, 0.64, nylon, 0.035).at(z=0.035)
    yield _wheel(0.04).at(0.2, 0.09).mirrored()
    yield kit.box(0.05, 0.03, 0.04, palette.RUBBER).at(0.16, -0.09).mirrored()
    yield _zipped_pocket(0.37, 0.24, kit.shadowed(nylon, 0.75)).row(2, z=0.28).at(y=-0.105, z=0.09)
    yield _loop(0.17, 0.27, palette.GREY_PLASTIC, 0.011).at(y=0.09, z=0.67)
    yield _loop(0.13, 0.03, palette.RUBBER, 0.009).at(y=-0.03, z=0.672)
