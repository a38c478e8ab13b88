"""Vases, candles and globes."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain

WAXES = tuple(plain(c, 0.6, glow=0.15) for c in ("#f1e8d2", "#b33a32", "#f4f1ea", "#d9b35c"))
FLAME = plain("#ffb53d", glow=1.0)
# The sea, then the continents' colours in turn.
MAP_COLORS = (
    ("#3f84c4", ("#6da650", "#d9c06a", "#d08f55")),
    ("#d9c69a", ("#9a7443", "#7d8a52", "#b06a48")),
    ("#24508f", ("#5c9448", "#79a052", "#c2b073")),
)
# Coasts as longitude and latitude by turns, in degrees.
COASTS = (
    "-165 66 -125 71 -92 70 -93 58 -80 53 -76 62 -57 52 -75 38 -81 26 -86 30 -97 28 -95 19 -87 20 "
    "-79 8 -104 19 -123 38 -127 52 -145 60 -163 57",
    "-79 8 -63 11 -50 1 -35 -7 -41 -22 -57 -37 -68 -54 -75 -49 -70 -19 -81 -5",
    "-6 35 10 37 18 31 32 31 43 12 51 11 39 -5 40 -16 31 -32 19 -35 12 -16 9 4 -8 4 -17 14",
    "-9 37 -9 43 -1 44 -3 49 9 55 6 61 24 71 45 67 100 77 178 68 160 54 143 59 137 45 121 38 "
    "121 26 107 20 108 11 100 5 92 22 78 8 68 24 50 30 59 22 44 13 34 31 35 37 22 38 10 44",
    "114 -22 131 -12 143 -12 153 -27 147 -39 131 -32 116 -35",
    "-68 78 -25 82 -22 70 -44 60",
    "-180 -74 -70 -70 -30 -76 50 -67 140 -67 180 -74 180 -90 -180 -90",
    "96 4 117 6 150 -8 110 -8",
)


@kit.textured(repeat_m=None, roughness=0.2)
def _painted_china(ink: str) -> Floats:
    canvas = kit.Canvas("#f1f0ea")
    for y in (0.02, 0.2, 0.27, 0.86, 0.93):
        canvas.rectangle(0, y, 1, y + 0.03, ink)
    canvas.line([(i / 48, 0.58 + 0.17 * np.sin(i * np.pi / 6)) for i in range(49)], 0.012, ink)
    for i in range(8):
        x, y = (i + 0.5) / 8, (0.47, 0.69)[i % 2]
        for dx, dy in kit.arc(0.028, 0, 300, steps=5):
            canvas.circle(x + dx, y + 1.4 * dy, 0.015, ink)
    return canvas.image()


@shape_of("vase")
def baluster_vase(finish: Finish) -> Parts:
    wall = kit.spline([(0.05, 0), (0.07, 0.08), (0.095, 0.19), (0.04, 0.27), (0.055, 0.33)])
    yield kit.lathe([(0, 0), *wall], _painted_china(finish.pick(("#28488f", "#9c3a2e", "#2f6651"))))
    yield kit.lathe([(0.055, 0.33), (0.049, 0.33)], palette.PORCELAIN)
    yield kit.lathe([(0.049, 0.33), (0.03, 0.28), (0, 0.28)], kit.shadowed(palette.PORCELAIN, 0.3))


@shape_of("vase")
def tulip_vase(finish: Finish) -> Parts:
    """The flowers belong to their vase."""
    wall = kit.spline([(0.035, 0), (0.06, 0.06), (0.028, 0.15), (0.038, 0.2)], 2)
    glaze = finish.pick(palette.CERAMICS)
    yield kit.lathe([(0, 0), *wall, (0.033, 0.2), (0, 0.16)], glaze, 14)
    petals = plain(finish.pick(("#cf3a45", "#efc23c", "#e58fb0")), 0.6)
    bloom = kit.lathe([(0, 0), (0.017, 0.01), (0.019, 0.03), (0.011, 0.052), (0, 0.04)], petals, 6)
    for i in range(4):
        length = kit.vary(i, 0.16, 0.23)
        stem = kit.lathe([(0.003, 0), (0.003, length + 0.003)], plain("#4b7a38"), 5)
        yield (stem + bloom.at(z=length)).turned(y=kit.vary(i, 9, 22, 1), z=90 * i + 20).at(z=0.15)
    yield kit.leaf(0.15, 0.03, palette.LEAVES[2], 50).turned(y=-75).at(z=0.18).around(2)


@shape_of("vase")
def amphora(finish: Finish) -> Parts:
    clay = finish.pick((palette.TERRACOTTA, *palette.CERAMICS[1:]))
    wall = kit.spline([(0.04, 0.015), (0.085, 0.09), (0.08, 0.16), (0.033, 0.21), (0.048, 0.27)], 2)
    yield kit.lathe([(0, 0), (0.05, 0), *wall, (0.042, 0.27)], clay)
    yield kit.lathe([(0.042, 0.27), (0, 0.22)], kit.shadowed(clay, 0.3))
    yield kit.lathe([(0.0862, 0.1), (0.0885, 0.125)], palette.PAPER)
    handle = kit.spline([(0.034, 0, 0.24), (0.08, 0, 0.24), (0.097, 0, 0.2), (0.076, 0, 0.155)], 2)
    yield kit.tube(handle, 0.007, clay, 6).mirrored()


def _lit_candle(radius: float, height: float, wax: Swatch, sides: int = 14) -> Part:
    body = [(0, 0), (radius, 0), (radius, height), (0.8 * radius, height), (0, height - 0.004)]
    wick = kit.lathe([(0.0012, -0.004), (0.0012, 0.008)], palette.RECESS, 5)
    flame = kit.lathe([(0, 0.005), (0.007, 0.013), (0.006, 0.023), (0, 0.044)], FLAME, 6)
    return kit.lathe(body, wax, sides) + (wick + flame).at(z=height)


@shape_of("candle")
def pillar_candle(finish: Finish) -> Parts:
    wax = finish.pick(WAXES)
    yield kit.lathe([(0, 0), (0.055, 0), (0.064, 0.012), (0, 0.008)], finish.pick(palette.METALS))
    yield _lit_candle(0.038, 0.13, wax).at(z=0.008)
    for i in range(4):
        path = [(0.037, 0, 0.137), (0.038, 0, kit.vary(i, 0.08, 0.12))]
        drip = kit.tube(path, (0.003, 0.005), wax, 5)
        yield drip.turned(z=85 * i)


@shape_of("candle")
def taper_candle(finish: Finish) -> Parts:
    foot = [(0, 0), (0.048, 0), (0.044, 0.008), (0.01, 0.024), (0.007, 0.05), (0.016, 0.065)]
    socket = [(0.007, 0.08), (0.026, 0.1), (0.015, 0.104), (0.017, 0.125), (0, 0.125)]
    yield kit.lathe([*foot, *socket], finish.pick(palette.METALS), 12)
    yield _lit_candle(0.011, 0.16, finish.pick(WAXES), 8).at(z=0.122)


@shape_of("candle")
def chamberstick_candle(finish: Finish) -> Parts:
    metal = finish.pick((palette.BRASS, palette.COPPER, palette.IRON))
    dish = [(0, 0), (0.05, 0), (0.068, 0.016), (0.048, 0.006), (0.02, 0.008), (0.024, 0.04)]
    yield kit.lathe([*dish, (0, 0.04)], metal, 14)
    yield kit.torus(0.018, 0.006, metal, 10).turned(x=90).at(x=0.074, z=0.028)
    yield _lit_candle(0.018, 0.09, finish.pick(WAXES), 10).at(z=0.038)


@kit.textured(repeat_m=None, roughness=0.35)
def _world_map(sea: str, lands: tuple[str, ...]) -> Floats:
    canvas = kit.Canvas(sea, 256, 128)
    for i, coast in enumerate(COASTS):
        degrees = np.array(coast.split(), float).reshape(-1, 2)
        outline = [(0.5 + east / 360, 0.5 - north / 180) for east, north in degrees]
        canvas.polygon(outline, lands[i % len(lands)])
    image = canvas.image()
    image[::16] *= 0.85
    image[:, ::16] *= 0.85
    return image


def _earth(radius: float, finish: Finish) -> Part:
    """Centred on the origin."""
    swatch = _world_map(*finish.pick(MAP_COLORS))
    return kit.lathe(kit.arc(radius, -90, 90, steps=10), swatch, 18)


def _meridian(radius: float, start_deg: float, end_deg: float, metal: Swatch) -> Part:
    steps = round((end_deg - start_deg) / 20)
    path = kit.upright(kit.arc(radius, start_deg, end_deg, steps=steps))
    return kit.tube(path, 0.005, metal, 4)


@shape_of("globe")
def school_globe(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.lathe([(0, 0), (0.09, 0), (0.085, 0.012), (0.014, 0.03), (0.01, 0.06)], metal, 14)
    axle = kit.tube([(0, 0, -0.145), (0, 0, 0.15)], 0.004, metal, 4)
    yield (_earth(0.125, finish) + _meridian(0.14, -90, 90, metal) + axle).turned(y=23).at(z=0.198)


@shape_of("globe")
def library_globe(finish: Finish) -> Parts:
    foot = [(0, 0), (0.1, 0), (0.095, 0.02), (0.02, 0.04), (0.032, 0.08), (0.012, 0.125)]
    yield kit.lathe(foot, finish.pick(palette.WOODS), 10)
    axle = kit.tube([(0, 0, -0.165), (0, 0, 0.18)], 0.004, palette.BRASS, 4)
    ring = _meridian(0.165, 0, 360, palette.BRASS)
    yield (_earth(0.15, finish) + ring + axle).turned(y=23).at(z=0.288)


@shape_of("globe")
def cradled_globe(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield _earth(0.1, finish).turned(y=23).at(z=0.14)
    horizon = [(0.098, 0), (0.13, 0), (0.13, 0.01), (0.098, 0.01)]
    yield kit.lathe(horizon, wood, 18).at(z=0.11)
    path = [(0.13, 0, 0), (0.116, 0, 0.112)]
    yield (kit.tube(path, (0.006, 0.009), wood, 6).around(3).turned(z=90))
    yield kit.tube([(0, 0, 0.036), (0.125, 0, 0.036)], 0.005, wood, 4).around(3).turned(z=90)
