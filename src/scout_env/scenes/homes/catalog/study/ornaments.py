"""Vases and candles."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import wraps
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    lathe,
    leaf,
    palette,
    plain,
    shadowed,
    spline,
    torus,
    tube,
    vary,
)

WAXES = tuple(plain(c, 0.6, glow=0.15) for c in ("#f1e8d2", "#b33a32", "#f4f1ea", "#d9b35c"))
FLAME = plain("#ffb53d", glow=1.0)


@shape_of("vase")
def baluster_vase(finish: Finish) -> Parts:
    wall = spline([(0.05, 0), (0.07, 0.08), (0.095, 0.19), (0.04, 0.27), (0.055, 0.33)])
    yield lathe(
        [(0, 0), *wall], wraps.painted_china(finish.pick(("#28488f", "#9c3a2e", "#2f6651")))
    )
    yield lathe([(0.055, 0.33), (0.049, 0.33)], palette.PORCELAIN)
    yield lathe([(0.049, 0.33), (0.03, 0.28), (0, 0.28)], shadowed(palette.PORCELAIN, 0.3))


@shape_of("vase")
def tulip_vase(finish: Finish) -> Parts:
    """The flowers belong to their vase."""
    wall = spline([(0.035, 0), (0.06, 0.06), (0.028, 0.15), (0.038, 0.2)], 2)
    glaze = finish.pick(palette.CERAMICS)
    yield lathe([(0, 0), *wall, (0.033, 0.2), (0, 0.16)], glaze, 14)
    petals = plain(finish.pick(("#cf3a45", "#efc23c", "#e58fb0")), 0.6)
    bloom = lathe([(0, 0), (0.017, 0.01), (0.019, 0.03), (0.011, 0.052), (0, 0.04)], petals, 6)
    for i in range(4):
        length = vary(i, 0.16, 0.23)
        stem = lathe([(0.003, 0), (0.003, length + 0.003)], plain("#4b7a38"), 5)
        yield (stem + bloom.at(z=length)).turned(y=vary(i, 9, 22, 1), z=90 * i + 20).at(z=0.15)
    yield leaf(0.15, 0.03, palette.LEAVES[2], 50).turned(y=-75).at(z=0.18).around(2)


@shape_of("vase")
def amphora(finish: Finish) -> Parts:
    clay = finish.pick((palette.TERRACOTTA, *palette.CERAMICS[1:]))
    wall = spline([(0.04, 0.015), (0.085, 0.09), (0.08, 0.16), (0.033, 0.21), (0.048, 0.27)], 2)
    yield lathe([(0, 0), (0.05, 0), *wall, (0.042, 0.27)], clay)
    yield lathe([(0.042, 0.27), (0, 0.22)], shadowed(clay, 0.3))
    yield lathe([(0.0862, 0.1), (0.0885, 0.125)], palette.PAPER)
    handle = spline([(0.034, 0, 0.24), (0.08, 0, 0.24), (0.097, 0, 0.2), (0.076, 0, 0.155)], 2)
    yield tube(handle, 0.007, clay, 6).mirrored()


def _lit_candle(radius: float, height: float, wax: Look, sides: int = 14) -> Part:
    body = [(0, 0), (radius, 0), (radius, height), (0.8 * radius, height), (0, height - 0.004)]
    wick = lathe([(0.0012, -0.004), (0.0012, 0.008)], palette.RECESS, 5)
    flame = lathe([(0, 0.005), (0.007, 0.013), (0.006, 0.023), (0, 0.044)], FLAME, 6)
    return lathe(body, wax, sides) + (wick + flame).at(z=height)


@shape_of("candle")
def pillar_candle(finish: Finish) -> Parts:
    wax = finish.pick(WAXES)
    yield lathe([(0, 0), (0.055, 0), (0.064, 0.012), (0, 0.008)], finish.pick(palette.METALS))
    yield _lit_candle(0.038, 0.13, wax).at(z=0.008)
    for i in range(4):
        drip = tube([(0.037, 0, 0.137), (0.038, 0, vary(i, 0.08, 0.12))], (0.003, 0.005), wax, 5)
        yield drip.turned(z=85 * i)


@shape_of("candle")
def taper_candle(finish: Finish) -> Parts:
    foot = [(0, 0), (0.048, 0), (0.044, 0.008), (0.01, 0.024), (0.007, 0.05), (0.016, 0.065)]
    socket = [(0.007, 0.08), (0.026, 0.1), (0.015, 0.104), (0.017, 0.125), (0, 0.125)]
    yield lathe([*foot, *socket], finish.pick(palette.METALS), 12)
    yield _lit_candle(0.011, 0.16, finish.pick(WAXES), 8).at(z=0.122)


@shape_of("candle")
def chamberstick_candle(finish: Finish) -> Parts:
    metal = finish.pick((palette.BRASS, palette.COPPER, palette.IRON))
    dish = [(0, 0), (0.05, 0), (0.068, 0.016), (0.048, 0.006), (0.02, 0.008), (0.024, 0.04)]
    yield lathe([*dish, (0, 0.04)], metal, 14)
    yield torus(0.018, 0.006, metal, 10).turned(x=90).at(x=0.074, z=0.028)
    yield _lit_candle(0.018, 0.09, finish.pick(WAXES), 10).at(z=0.038)
