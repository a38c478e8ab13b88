"""Potted plants that stand on the floor, and small cacti."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.textures import U, V, blend, shaded

GOLDEN_ANGLE_DEG = 137.5
POTS = (palette.TERRACOTTA, palette.CONCRETE, palette.WICKER, *palette.CERAMICS[:3])
CACTUS_GREENS = ("#4d7d45", "#3f7355", "#648a45")
SMALL_POTS = (palette.TERRACOTTA, *palette.CERAMICS[:3])


def _pot(foot: float, rim: float, height: float, swatch: Swatch) -> Part:
    lip = [(rim, height - 0.03), (rim + 0.008, height - 0.03), (rim + 0.008, height)]
    inside = [(rim - 0.008, height), (rim - 0.01, height - 0.03)]
    soil = kit.lathe([inside[-1], (0, height - 0.02)], palette.SOIL)
    return kit.lathe([(0, 0), (foot, 0), *lip, *inside], swatch) + soil


@shape_of("house_plant")
def fiddle_leaf_fig(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.13, 0.17, 0.34, finish.pick(POTS))
    yield kit.tube([(0, 0, 0.3), (0.015, 0, 0.6), (0, 0, 1.3)], (0.016, 0.008), palette.BARK, 6)
    for i in range(28):
        blade = kit.leaf(kit.vary(i, 0.27, 0.37), kit.vary(i, 0.15, 0.2), green, 55)
        lifted = blade.turned(x=kit.vary(i, -25, 25, 1), y=-kit.vary(i, 15, 45, 2) - 1.3 * i)
        yield lifted.turned(z=i * GOLDEN_ANGLE_DEG).at(z=0.66 + 0.023 * i)


@shape_of("house_plant")
def snake_plant(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.125, 0.13, 0.24, finish.pick(POTS)).at(z=0.12)
    stand = kit.bent([(0.148, 0, 0.28), (0.148, 0, 0)], 0), [(0, 0, 0.11), (0.148, 0, 0.11)]
    yield kit.join(kit.tube(bar, 0.011, palette.TEAK, 4) for bar in stand).around(4)
    for i in range(18):
        blade = kit.leaf(0.72 - 0.018 * i, 0.075, green, kit.vary(i, 4, 18))
        blade = blade.turned(x=kit.vary(i, -50, 50, 1))
        leaning = blade.turned(y=0.8 * i - 89).at(x=0.02 + 0.004 * i, z=0.32)
        yield (leaning.turned(z=i * GOLDEN_ANGLE_DEG))


@shape_of("house_plant")
def peace_lily(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.1, 0.15, 0.26, finish.pick(POTS))
    for i in range(20):
        reach, height = 0.04 + 0.007 * i, 0.74 - 0.017 * i + kit.vary(i, -0.03, 0.03)
        path = [(0.02, 0, 0.23), (0.5 * reach, 0, 0.7 * height + 0.07), (reach, 0, height)]
        blade = kit.leaf(kit.vary(i, 0.24, 0.32, 1), 0.13, green, 75).turned(y=2 * i - 70)
        stalk = kit.tube(path, 0.003, plain("#55793a"), 3)
        yield (stalk + blade.at(reach, 0, height)).turned(z=i * GOLDEN_ANGLE_DEG)


@shape_of("house_plant")
def dragon_tree(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield kit.cylinder(0.11, 0.4, finish.pick(POTS), 0.15, 4)
    yield kit.box(0.27, 0.27, 0.004, palette.SOIL).at(z=0.4)
    for x, y, height in ((0.08, 0.03, 1.25), (-0.1, -0.04, 0.88)):
        yield kit.tube([(x / 2, y / 2, 0.39), (x, y, height)], (0.02, 0.014), palette.BARK, 6)
        for i in range(17):
            blade = kit.leaf(kit.vary(i, 0.36, 0.46), 0.055, green, 70).turned(y=-22 - 4 * i)
            yield blade.turned(z=i * GOLDEN_ANGLE_DEG).at(x, y, height - 0.1 + 0.006 * i)


@kit.textured(repeat_m=None, roughness=0.7)
def _cactus_skin(green: str, ribs: int) -> Floats:
    """Ribs, with tufts of spines along their crests."""
    crest = np.cos(2 * np.pi * ribs * U)
    tufts = 6 * (np.minimum(crest, np.cos(2 * np.pi * 10 * V)) - 0.68)
    return shaded(blend(green, "#e6dfb8", tufts), 0.2 * crest - 0.05)[::2, ::2]


def _small_pot(radius: float, height: float, swatch: Swatch) -> Part:
    r, lip = radius, 0.78 * height
    wall = [(0, 0), (0.7 * r, 0), (0.9 * r, lip), (r, lip), (r, height), (0.88 * r, height)]
    pot = kit.lathe([*wall, (0.88 * r, height - 0.008)], swatch, 12)
    return pot + kit.disc(0.89 * r, palette.GRANITE, 12).at(z=height - 0.007)


@shape_of("cactus")
def branching_cactus(finish: Finish) -> Parts:
    skin = _cactus_skin(finish.pick(CACTUS_GREENS), 9)
    yield _small_pot(0.055, 0.085, finish.pick(SMALL_POTS))
    profile = [(0.021, 0.075), (0.027, 0.2), *kit.arc(0.026, 15, 90, (0, 0.265), 3)]
    yield kit.lathe(profile, skin, 10)
    limb = kit.lathe([(0.015, 0), (0.017, 0.03), *kit.arc(0.017, 10, 90, (0, 0.05), 3)], skin, 8)
    corners = [(0, 0, 0), (0.06, 0, 0), (0.06, 0, 0.04)]
    elbow = kit.tube(kit.bent(corners, 0.03), 0.015, plain("#47754a"), 8)
    arm = elbow + limb.at(x=0.06, z=0.025)
    yield arm.at(z=0.14) + arm.turned(z=175).at(z=0.175)


@shape_of("cactus")
def barrel_cactus(finish: Finish) -> Parts:
    yield _small_pot(0.066, 0.075, finish.pick(SMALL_POTS))
    skin = _cactus_skin(finish.pick(CACTUS_GREENS), 14)
    yield kit.ellipsoid(0.115, 0.115, 0.12, skin, 12).at(z=0.052)
    spine = kit.lathe([(0.0013, 0.054), (0, 0.074)], palette.PAPER, 3)
    for tilt in (35, 62, 90):
        yield spine.turned(y=tilt, z=tilt).around(12).at(z=0.112)
    bloom = plain(finish.pick(("#e2588c", "#f0c53a")))
    yield kit.ellipsoid(0.012, 0.008, 0.026, bloom, 5).turned(y=50).at(z=0.169).around(5)


@shape_of("cactus")
def prickly_pear(finish: Finish) -> Parts:
    yield _small_pot(0.055, 0.08, finish.pick(SMALL_POTS))
    pad = kit.ellipsoid(0.075, 0.024, 0.11, _cactus_skin(finish.pick(CACTUS_GREENS), 10), 10)
    yield pad.at(z=0.062)
    yield pad.scaled(0.8, 0.8, 0.8).turned(y=-32, z=20).at(x=-0.016, z=0.152)
    yield pad.scaled(0.7, 0.7, 0.7).turned(y=36, z=-25).at(x=0.018, z=0.15)
    yield pad.scaled(0.45, 0.5, 0.45).turned(y=8).at(-0.042, -0.009, 0.22)
