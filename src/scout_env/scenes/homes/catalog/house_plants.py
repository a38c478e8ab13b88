"""Potted plants that stand on the floor."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    bent,
    box,
    cylinder,
    join,
    lathe,
    leaf,
    palette,
    plain,
    tube,
    vary,
)

GOLDEN_ANGLE_DEG = 137.5
POTS = (palette.TERRACOTTA, palette.CONCRETE, palette.WICKER, *palette.CERAMICS[:3])


def _pot(foot: float, rim: float, height: float, look: Look) -> Part:
    lip = [(rim, height - 0.03), (rim + 0.008, height - 0.03), (rim + 0.008, height)]
    inside = [(rim - 0.008, height), (rim - 0.01, height - 0.03)]
    soil = lathe([inside[-1], (0, height - 0.02)], palette.SOIL)
    return lathe([(0, 0), (foot, 0), *lip, *inside], look) + soil


@shape_of("house_plant")
def fiddle_leaf_fig(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.13, 0.17, 0.34, finish.pick(POTS))
    yield tube([(0, 0, 0.3), (0.015, 0, 0.6), (0, 0, 1.3)], (0.016, 0.008), palette.BARK, 6)
    for i in range(28):
        blade = leaf(vary(i, 0.27, 0.37), vary(i, 0.15, 0.2), green, 55)
        lifted = blade.turned(x=vary(i, -25, 25, 1), y=-vary(i, 15, 45, 2) - 1.3 * i)
        yield lifted.turned(z=i * GOLDEN_ANGLE_DEG).at(z=0.66 + 0.023 * i)


@shape_of("house_plant")
def snake_plant(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.125, 0.13, 0.24, finish.pick(POTS)).at(z=0.12)
    stand = bent([(0.148, 0, 0.28), (0.148, 0, 0)], 0), [(0, 0, 0.11), (0.148, 0, 0.11)]
    yield join(tube(bar, 0.011, palette.TEAK, 4) for bar in stand).around(4)
    for i in range(18):
        blade = leaf(0.72 - 0.018 * i, 0.075, green, vary(i, 4, 18)).turned(x=vary(i, -50, 50, 1))
        yield (
            blade.turned(y=0.8 * i - 89)
            .at(x=0.02 + 0.004 * i, z=0.32)
            .turned(z=i * GOLDEN_ANGLE_DEG)
        )


@shape_of("house_plant")
def peace_lily(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.1, 0.15, 0.26, finish.pick(POTS))
    for i in range(20):
        reach, height = 0.04 + 0.007 * i, 0.74 - 0.017 * i + vary(i, -0.03, 0.03)
        path = [(0.02, 0, 0.23), (0.5 * reach, 0, 0.7 * height + 0.07), (reach, 0, height)]
        blade = leaf(vary(i, 0.24, 0.32, 1), 0.13, green, 75).turned(y=2 * i - 70)
        stalk = tube(path, 0.003, plain("#55793a"), 3)
        yield (stalk + blade.at(reach, 0, height)).turned(z=i * GOLDEN_ANGLE_DEG)


@shape_of("house_plant")
def dragon_tree(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield cylinder(0.11, 0.4, finish.pick(POTS), 0.15, 4)
    yield box(0.27, 0.27, 0.004, palette.SOIL).at(z=0.4)
    for x, y, height in ((0.08, 0.03, 1.25), (-0.1, -0.04, 0.88)):
        yield tube([(x / 2, y / 2, 0.39), (x, y, height)], (0.02, 0.014), palette.BARK, 6)
        for i in range(17):
            blade = leaf(vary(i, 0.36, 0.46), 0.055, green, 70).turned(y=-22 - 4 * i)
            yield blade.turned(z=i * GOLDEN_ANGLE_DEG).at(x, y, height - 0.1 + 0.006 * i)
