"""Rugs, cushions, and towels, folded or on a rack."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, prints, textures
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


@shape_of("rug")
def fringed_rug(finish: Finish) -> Parts:
    yield kit.board(2.4, 1.7, 0.012, finish.pick(ORIENTAL_RUGS))
    yield kit.box(0.07, 0.018, 0.004, palette.LINEN).row(42, y=0.04).at(x=1.235).mirrored()


@shape_of("rug")
def round_rug(finish: Finish) -> Parts:
    yield kit.prism(kit.oval(1.6, 1.6, 40), 0.014, prints.braided(*finish.pick(YARNS)))
    yield kit.support(1.1, 1.1).at(z=0.014)


@shape_of("rug")
def shag_rug(finish: Finish) -> Parts:
    yield kit.slab(2.0, 1.4, 0.022, prints.trellis(*finish.pick(YARNS)), 0.05)
    yield kit.support(1.9, 1.3).at(z=0.022)


@shape_of("rug")
def runner(finish: Finish) -> Parts:
    yield kit.board(2.0, 0.7, 0.012, prints.trellis(*finish.pick(YARNS), 9, 3))
    yield kit.box(0.06, 0.018, 0.004, palette.LINEN).row(17, y=0.04).at(x=1.03).mirrored()


@shape_of("cushion")
def square_cushion(finish: Finish) -> Parts:
    """It leans back, as against a sofa."""
    pillow = kit.pillow(0.44, 0.44, 0.15, finish.pick(palette.PATTERNS + palette.FABRICS[2:6]))
    yield pillow.turned(x=70)


@shape_of("cushion")
def lumbar_cushion(finish: Finish) -> Parts:
    yield kit.pillow(0.5, 0.3, 0.13, prints.trellis(*finish.pick(YARNS), 5, 3)).turned(x=68)


@shape_of("cushion")
def tasselled_cushion(finish: Finish) -> Parts:
    """It lies flat."""
    yield kit.pillow(0.46, 0.46, 0.16, finish.pick(palette.FABRICS[2:6] + palette.PATTERNS))
    path = [(0.225, 0.225, 0.08), (0.245, 0.245, 0.065), (0.26, 0.26, 0.02)]
    tassel = kit.tube(path, (0.005, 0.016), palette.LINEN, 6)
    yield tassel.around(4)


@kit.textured(repeat_m=None, roughness=1.0)
def _terry(color: str) -> Floats:
    """A towel, with woven bands near both ends."""
    from_middle = np.abs(COARSE_V - 0.5)
    bands = (np.abs(from_middle - 0.4) < 0.018) | (np.abs(from_middle - 0.35) < 0.007)
    thread = "#5a7088" if color == "#e6e0d2" else "#f0ece2"
    pile = 0.045 * textures.noise(0.8, 0.8)[::2, ::2]
    return textures.shaded(textures.blend(color, thread, 0.85 * bands), pile)


TOWELS = tuple(map(_terry, TOWEL_COLORS))


def _folded(width: float, depth: float, layers: int, cloth: Swatch) -> Part:
    """Soft layers with their folds to the front, and their bands running from front to back."""
    thickness = 0.028
    fold = [
        (depth / 2, 0),
        *kit.arc(thickness / 2, 270, 90, (thickness / 2 - depth / 2, thickness / 2), 4),
        (depth / 2, thickness),
    ]
    skin = kit.sheet([[(x, y, z) for y, z in fold] for x in (-width / 2, width / 2)], cloth)
    filling = kit.box(width - 0.004, depth - 0.014, thickness - 0.004, kit.shadowed(cloth, 0.7))
    filling = filling.at(y=0.007, z=0.002)
    return kit.join(
        (skin + filling).at(kit.vary(i, -0.006, 0.006), kit.vary(i, 0, 0.008, 1), i * thickness)
        for i in range(layers)
    )


@shape_of("towel")
def folded_towel(finish: Finish) -> Parts:
    yield _folded(0.36, 0.25, 3, finish.pick(TOWELS))


@shape_of("towel")
def rolled_towel(finish: Finish) -> Parts:
    cloth = finish.pick(TOWELS)
    turns = np.linspace(0, 3, 37)
    coil = kit.arc(1, -1130, -50, steps=36) * (0.012 + 0.02 * turns[:, None])
    # The spiral shows as a dark line on each end.
    roll = kit.sheet([np.insert(coil[-14:], 1, y, axis=1) for y in (-0.15, 0.15)], cloth)
    roll += kit.cutout(coil[-13:], 0.298, cloth)
    yield roll
    spiral = kit.tube(np.insert(coil[:-11], 1, -0.149, axis=1), 0.003, kit.shadowed(cloth, 0.3), 3)
    yield spiral.mirrored("y")


@shape_of("towel")
def towel_set(finish: Finish) -> Parts:
    yield _folded(0.4, 0.29, 4, finish.pick(TOWELS))
    yield _folded(0.29, 0.2, 2, finish.pick(TOWELS)).turned(z=8).at(z=0.112)


def _hung_towel(width: float, drop: float, cloth: Swatch, gather: float = 1) -> Part:
    """Over a bar along the x axis, and narrowed there to the share `gather` of its width."""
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
        rows.append(
            [
                (spread * (i / 8 - 0.5), y - 0.018 * hang * kit.vary(i, 0.4, 1) * (i % 2), z)
                for i in range(9)
            ]
        )
    return kit.sheet(rows, cloth)


def _wall_plate(metal: Swatch) -> Part:
    return kit.cylinder(0.026, 0.012, metal, sides=10).turned(x=90)


@shape_of("towel_rack")
def towel_bar(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS)
    corners = [(-0.33, -0.005, 0), (-0.33, -0.07, 0), (0.33, -0.07, 0), (0.33, -0.005, 0)]
    bar = kit.bent(corners, 0.025)
    yield kit.tube(bar, 0.011, metal) + _wall_plate(metal).at(x=0.33).mirrored()
    yield _hung_towel(0.42, 0.52, finish.pick(TOWELS)).at(y=-0.07)


@shape_of("towel_rack")
def heated_ladder(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS)
    yield kit.cylinder(0.016, 0.9, metal, sides=8).at(0.25, -0.07).mirrored()
    yield kit.tube([(-0.25, -0.07, 0.06), (0.25, -0.07, 0.06)], 0.011, metal, 6).row(8, z=0.11)
    bracket = _wall_plate(metal) + kit.cylinder(0.01, 0.07, metal, sides=6).turned(x=90)
    yield bracket.at(0.25, 0, 0.12).row(2, z=0.66).mirrored()
    yield _hung_towel(0.34, 0.42, finish.pick(TOWELS)).at(y=-0.07, z=0.72)


@shape_of("towel_rack")
def double_rail(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.TAPS)
    yield kit.box(0.025, 0.16, 0.11, wood).at(0.38, -0.08, -0.08).mirrored()
    for x, y, z, drop in ((-0.17, -0.05, 0, 0.56), (0.17, -0.125, -0.05, 0.36)):
        yield kit.tube([(-0.38, y, z), (0.38, y, z)], 0.011, metal)
        yield _hung_towel(0.3, drop, finish.pick(TOWELS), 0.88).at(x, y, z)
