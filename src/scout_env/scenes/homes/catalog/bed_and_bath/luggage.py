"""Backpacks and suitcases."""

from scout_env.scenes.homes.catalog.bed_and_bath.lofts import loft, ring, solid
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    bent,
    box,
    cutout,
    cylinder,
    dial,
    palette,
    panel,
    plain,
    prints,
    rounded_rectangle,
    shadowed,
    spline,
    textures,
    tube,
)

NYLONS = tuple(map(textures.fabric, ("#2f5f9a", "#a83a32", "#55705c", "#c9962f")))
SHELLS = (*palette.BRIGHTS[:2], palette.STEEL, plain("#2f6f72", 0.35))


def _loop(width: float, height: float, look: Look, radius: float = 0.006) -> Part:
    """A carrying handle that stands on z = 0."""
    path = [(-width / 2, 0, 0), (-width / 2, 0, height), (width / 2, 0, height), (width / 2, 0, 0)]
    return tube(bent(path, 0.025, 2), radius, look, 5)


def _shoulder_straps(back: float, height: float) -> Part:
    """They bow out past the sides, where they show from the front."""
    path = [
        (0.05, back - 0.03, 0.92 * height),
        (0.15, back + 0.05, 0.82 * height),
        (0.205, back + 0.05, 0.45 * height),
        (0.13, back - 0.02, 0.04),
    ]
    return tube(spline(path, 2), (0.018, 0.018, 0.007), palette.FABRICS[6], 4).mirrored()


def _zipped_pocket(width: float, height: float, cloth: Look) -> Part:
    """On a face at y = 0."""
    zipper = panel(width - 0.05, 0.008, palette.RUBBER).at(y=-0.046, z=height - 0.04)
    tab = panel(0.01, 0.035, palette.CHROME).at(0.25 * width, -0.047, height - 0.07)
    return box(width, 0.09, height, cloth, 0.025) + zipper + tab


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
    yield _zipped_pocket(0.23, 0.18, shadowed(nylon, 0.7)).at(y=-0.08, z=0.05)
    zipper = spline(
        [
            (-0.14, -0.062, 0.2),
            (-0.115, -0.055, 0.34),
            (0, -0.05, 0.408),
            (0.115, -0.055, 0.34),
            (0.14, -0.062, 0.2),
        ],
        2,
    )
    yield tube(zipper, 0.005, palette.RUBBER, 3) + _shoulder_straps(0.08, 0.42)
    yield _loop(0.07, 0.05, palette.RUBBER).at(y=0.015, z=0.42)


@shape_of("backpack")
def rucksack(finish: Finish) -> Parts:
    canvas, leather = finish.pick(palette.FABRICS[2:6]), finish.pick(palette.LEATHERS[:2])
    yield solid(
        canvas, ring(0.28, 0.16, 0, 0.05), ring(0.33, 0.19, 0.1, 0.06), ring(0.27, 0.15, 0.4, 0.05)
    )
    yield box(0.29, 0.19, 0.14, shadowed(canvas, 0.65), 0.04).at(z=0.29)
    yield _zipped_pocket(0.15, 0.16, shadowed(canvas, 0.8)).at(y=-0.08, z=0.04)
    strap = box(0.022, 0.008, 0.22, leather) + box(0.034, 0.012, 0.028, palette.BRASS).at(z=0.07)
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
    yield cylinder(0.04, 0.2, trim, 0.048, 6).at(0.15, -0.01, 0.08).mirrored()
    yield _zipped_pocket(0.15, 0.25, shadowed(nylon, 0.7)).at(y=-0.095, z=0.08)
    yield box(0.016, 0.008, 0.17, palette.RUBBER).at(0.055, -0.11, 0.32).mirrored()
    yield _shoulder_straps(0.1, 0.54) + _loop(0.07, 0.04, palette.RUBBER).at(y=0.04, z=0.565)


def _wheel(radius: float) -> Part:
    return cylinder(radius, 0.03, palette.RUBBER, sides=8).turned(y=90).at(x=-0.015, z=radius)


@shape_of("suitcase")
def cabin_trolley(finish: Finish) -> Parts:
    shell = finish.pick(SHELLS)
    yield box(0.37, 0.23, 0.52, shell, 0.04).at(z=0.05) + _wheel(0.027).at(0.14, 0.075).mirrored(
        "xy"
    )
    yield box(0.02, 0.012, 0.42, shadowed(shell, 0.7)).row(6, x=0.052).at(y=-0.116, z=0.1)
    yield cutout(rounded_rectangle(0.376, 0.526, 0.04, 2), 0.016, palette.RUBBER).at(z=0.31)
    yield cylinder(0.008, 0.34, palette.CHROME, sides=6).at(0.075, 0.075, 0.56).mirrored()
    yield box(0.19, 0.028, 0.028, palette.BLACK_PLASTIC).at(y=0.075, z=0.89)
    yield _loop(0.12, 0.028, palette.BLACK_PLASTIC, 0.008).at(y=-0.03, z=0.568)


@shape_of("suitcase")
def leather_case(finish: Finish) -> Parts:
    leather, trim = (
        finish.pick((palette.LEATHERS[0], palette.LEATHERS[3], *palette.FABRICS[2:4])),
        palette.LEATHERS[1],
    )
    yield box(0.64, 0.19, 0.42, leather, 0.02) + _loop(0.14, 0.05, trim, 0.011).at(z=0.418)
    yield box(0.035, 0.198, 0.426, trim).at(x=0.18, z=-0.003).mirrored()
    yield box(0.05, 0.012, 0.04, palette.BRASS).at(0.18, -0.1, 0.3).mirrored()
    yield box(0.055, 0.196, 0.055, trim).at(x=0.295, z=-0.002).row(2, z=0.369).mirrored()
    yield box(0.04, 0.04, 0.01, palette.BRASS).at(0.12, -0.03, 0.419).mirrored()
    yield dial(0.05, prints.label("ROMA", "#e9dfc6", "#a83a32"), 12).at(-0.04, -0.096, 0.2)


@shape_of("suitcase")
def soft_case(finish: Finish) -> Parts:
    nylon = finish.pick((palette.FABRICS[6], *NYLONS[:3]))
    yield box(0.45, 0.26, 0.64, nylon, 0.035).at(z=0.035) + _wheel(0.04).at(0.2, 0.09).mirrored()
    yield box(0.05, 0.03, 0.04, palette.RUBBER).at(0.16, -0.09).mirrored()
    yield _zipped_pocket(0.37, 0.24, shadowed(nylon, 0.75)).row(2, z=0.28).at(y=-0.105, z=0.09)
    yield _loop(0.17, 0.27, palette.GREY_PLASTIC, 0.011).at(y=0.09, z=0.67)
    yield _loop(0.13, 0.03, palette.RUBBER, 0.009).at(y=-0.03, z=0.672)
