"""Vases, candles, globes, house plants and cacti."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.textures import U, V, blend, shaded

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
GOLDEN_ANGLE_DEG = 137.5
POTS = (palette.TERRACOTTA, palette.CONCRETE, palette.WICKER, *palette.CERAMICS[:3])
CACTUS_GREENS = ("#4d7d45", "#3f7355", "#648a45")
SMALL_POTS = (palette.TERRACOTTA, *palette.CERAMICS[:3])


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


def baluster_vase(finish: Finish) -> Parts:
    wall = kit.spline([(0.05, 0), (0.07, 0.08), (0.095, 0.19), (0.04, 0.27), (0.055, 0.33)])
    yield kit.lathe([(0, 0), *wall], _painted_china(finish.pick(("#28488f", "#9c3a2e", "#2f6651"))))
    yield kit.lathe([(0.055, 0.33), (0.049, 0.33)], palette.PORCELAIN)
    yield kit.lathe([(0.049, 0.33), (0.03, 0.28), (0, 0.28)], kit.shadowed(palette.PORCELAIN, 0.3))


def tulip_vase(finish: Finish) -> Parts:
    """Makes a vase of tulips. The flowers are part of the vase, and not targets."""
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


def amphora(finish: Finish) -> Parts:
    clay = finish.pick((palette.TERRACOTTA, *palette.CERAMICS[1:]))
    wall = kit.spline([(0.04, 0.015), (0.085, 0.09), (0.08, 0.16), (0.033, 0.21), (0.048, 0.27)], 2)
    yield kit.lathe([(0, 0), (0.05, 0), *wall, (0.042, 0.27)], clay)
    yield kit.lathe([(0.042, 0.27), (0, 0.22)], kit.shadowed(clay, 0.3))
    yield kit.lathe([(0.0862, 0.1), (0.0885, 0.125)], palette.PAPER)
    handle = kit.spline([(0.034, 0, 0.24), (0.08, 0, 0.24), (0.097, 0, 0.2), (0.076, 0, 0.155)], 2)
    yield kit.tube(handle, 0.007, clay, 6).mirrored()


register("vase", baluster_vase, tulip_vase, amphora)


def _lit_candle(radius: float, height: float, wax: Swatch, sides: int = 14) -> Part:
    body = [(0, 0), (radius, 0), (radius, height), (0.8 * radius, height), (0, height - 0.004)]
    wick = kit.lathe([(0.0012, -0.004), (0.0012, 0.008)], palette.RECESS, 5)
    flame = kit.lathe([(0, 0.005), (0.007, 0.013), (0.006, 0.023), (0, 0.044)], FLAME, 6)
    return kit.lathe(body, wax, sides) + (wick + flame).at(z=height)


def pillar_candle(finish: Finish) -> Parts:
    wax = finish.pick(WAXES)
    yield kit.lathe([(0, 0), (0.055, 0), (0.064, 0.012), (0, 0.008)], finish.pick(palette.METALS))
    yield _lit_candle(0.038, 0.13, wax).at(z=0.008)
    for i in range(4):
        path = [(0.037, 0, 0.137), (0.038, 0, kit.vary(i, 0.08, 0.12))]
        drip = kit.tube(path, (0.003, 0.005), wax, 5)
        yield drip.turned(z=85 * i)


def taper_candle(finish: Finish) -> Parts:
    foot = [(0, 0), (0.048, 0), (0.044, 0.008), (0.01, 0.024), (0.007, 0.05), (0.016, 0.065)]
    socket = [(0.007, 0.08), (0.026, 0.1), (0.015, 0.104), (0.017, 0.125), (0, 0.125)]
    yield kit.lathe([*foot, *socket], finish.pick(palette.METALS), 12)
    yield _lit_candle(0.011, 0.16, finish.pick(WAXES), 8).at(z=0.122)


def chamberstick_candle(finish: Finish) -> Parts:
    metal = finish.pick((palette.BRASS, palette.COPPER, palette.IRON))
    dish = [(0, 0), (0.05, 0), (0.068, 0.016), (0.048, 0.006), (0.02, 0.008), (0.024, 0.04)]
    yield kit.lathe([*dish, (0, 0.04)], metal, 14)
    yield kit.torus(0.018, 0.006, metal, 10).turned(x=90).at(x=0.074, z=0.028)
    yield _lit_candle(0.018, 0.09, finish.pick(WAXES), 10).at(z=0.038)


register("candle", pillar_candle, taper_candle, chamberstick_candle)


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
    """Makes a globe's sphere, centred on the origin."""
    swatch = _world_map(*finish.pick(MAP_COLORS))
    return kit.lathe(kit.arc(radius, -90, 90, steps=10), swatch, 18)


def _meridian(radius: float, start_deg: float, end_deg: float, metal: Swatch) -> Part:
    steps = round((end_deg - start_deg) / 20)
    path = kit.upright(kit.arc(radius, start_deg, end_deg, steps=steps))
    return kit.tube(path, 0.005, metal, 4)


def school_globe(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield kit.lathe([(0, 0), (0.09, 0), (0.085, 0.012), (0.014, 0.03), (0.01, 0.06)], metal, 14)
    axle = kit.tube([(0, 0, -0.145), (0, 0, 0.15)], 0.004, metal, 4)
    yield (_earth(0.125, finish) + _meridian(0.14, -90, 90, metal) + axle).turned(y=23).at(z=0.198)


def library_globe(finish: Finish) -> Parts:
    foot = [(0, 0), (0.1, 0), (0.095, 0.02), (0.02, 0.04), (0.032, 0.08), (0.012, 0.125)]
    yield kit.lathe(foot, finish.pick(palette.WOODS), 10)
    axle = kit.tube([(0, 0, -0.165), (0, 0, 0.18)], 0.004, palette.BRASS, 4)
    ring = _meridian(0.165, 0, 360, palette.BRASS)
    yield (_earth(0.15, finish) + ring + axle).turned(y=23).at(z=0.288)


def cradled_globe(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield _earth(0.1, finish).turned(y=23).at(z=0.14)
    horizon = [(0.098, 0), (0.13, 0), (0.13, 0.01), (0.098, 0.01)]
    yield kit.lathe(horizon, wood, 18).at(z=0.11)
    path = [(0.13, 0, 0), (0.116, 0, 0.112)]
    yield kit.tube(path, (0.006, 0.009), wood, 6).around(3).turned(z=90)
    yield kit.tube([(0, 0, 0.036), (0.125, 0, 0.036)], 0.005, wood, 4).around(3).turned(z=90)


register("globe", school_globe, library_globe, cradled_globe)


def _pot(foot: float, rim: float, height: float, swatch: Swatch) -> Part:
    lip = [(rim, height - 0.03), (rim + 0.008, height - 0.03), (rim + 0.008, height)]
    inside = [(rim - 0.008, height), (rim - 0.01, height - 0.03)]
    soil = kit.lathe([inside[-1], (0, height - 0.02)], palette.SOIL)
    return kit.lathe([(0, 0), (foot, 0), *lip, *inside], swatch) + soil


def fiddle_leaf_fig(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.13, 0.17, 0.34, finish.pick(POTS))
    yield kit.tube([(0, 0, 0.3), (0.015, 0, 0.6), (0, 0, 1.3)], (0.016, 0.008), palette.BARK, 6)
    for i in range(28):
        blade = kit.leaf(kit.vary(i, 0.27, 0.37), kit.vary(i, 0.15, 0.2), green, 55)
        lifted = blade.turned(x=kit.vary(i, -25, 25, 1), y=-kit.vary(i, 15, 45, 2) - 1.3 * i)
        yield lifted.turned(z=i * GOLDEN_ANGLE_DEG).at(z=0.66 + 0.023 * i)


def snake_plant(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.125, 0.13, 0.24, finish.pick(POTS)).at(z=0.12)
    stand = kit.bent([(0.148, 0, 0.28), (0.148, 0, 0)], 0), [(0, 0, 0.11), (0.148, 0, 0.11)]
    yield kit.join(kit.tube(bar, 0.011, palette.TEAK, 4) for bar in stand).around(4)
    for i in range(18):
        blade = kit.leaf(0.72 - 0.018 * i, 0.075, green, kit.vary(i, 4, 18))
        blade = blade.turned(x=kit.vary(i, -50, 50, 1))
        leaning = blade.turned(y=0.8 * i - 89).at(x=0.02 + 0.004 * i, z=0.32)
        yield leaning.turned(z=i * GOLDEN_ANGLE_DEG)


def peace_lily(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield _pot(0.1, 0.15, 0.26, finish.pick(POTS))
    for i in range(20):
        reach, height = 0.04 + 0.007 * i, 0.74 - 0.017 * i + kit.vary(i, -0.03, 0.03)
        path = [(0.02, 0, 0.23), (0.5 * reach, 0, 0.7 * height + 0.07), (reach, 0, height)]
        blade = kit.leaf(kit.vary(i, 0.24, 0.32, 1), 0.13, green, 75).turned(y=2 * i - 70)
        stalk = kit.tube(path, 0.003, plain("#55793a"), 3)
        yield (stalk + blade.at(reach, 0, height)).turned(z=i * GOLDEN_ANGLE_DEG)


def dragon_tree(finish: Finish) -> Parts:
    green = finish.pick(palette.LEAVES)
    yield kit.cylinder(0.11, 0.4, finish.pick(POTS), 0.15, 4)
    yield kit.box(0.27, 0.27, 0.004, palette.SOIL).at(z=0.4)
    for x, y, height in ((0.08, 0.03, 1.25), (-0.1, -0.04, 0.88)):
        yield kit.tube([(x / 2, y / 2, 0.39), (x, y, height)], (0.02, 0.014), palette.BARK, 6)
        for i in range(17):
            blade = kit.leaf(kit.vary(i, 0.36, 0.46), 0.055, green, 70).turned(y=-22 - 4 * i)
            yield blade.turned(z=i * GOLDEN_ANGLE_DEG).at(x, y, height - 0.1 + 0.006 * i)


register("house_plant", fiddle_leaf_fig, snake_plant, peace_lily, dragon_tree)


@kit.textured(repeat_m=None, roughness=0.7)
def _cactus_skin(green: str, ribs: int) -> Floats:
    """Paints ribs, with tufts of spines along their crests."""
    crest = np.cos(2 * np.pi * ribs * U)
    tufts = 6 * (np.minimum(crest, np.cos(2 * np.pi * 10 * V)) - 0.68)
    return shaded(blend(green, "#e6dfb8", tufts), 0.2 * crest - 0.05)[::2, ::2]


def _small_pot(radius: float, height: float, swatch: Swatch) -> Part:
    r, lip = radius, 0.78 * height
    wall = [(0, 0), (0.7 * r, 0), (0.9 * r, lip), (r, lip), (r, height), (0.88 * r, height)]
    pot = kit.lathe([*wall, (0.88 * r, height - 0.008)], swatch, 12)
    return pot + kit.disc(0.89 * r, palette.GRANITE, 12).at(z=height - 0.007)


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


def barrel_cactus(finish: Finish) -> Parts:
    yield _small_pot(0.066, 0.075, finish.pick(SMALL_POTS))
    skin = _cactus_skin(finish.pick(CACTUS_GREENS), 14)
    yield kit.ellipsoid(0.115, 0.115, 0.12, skin, 12).at(z=0.052)
    spine = kit.lathe([(0.0013, 0.054), (0, 0.074)], palette.PAPER, 3)
    for tilt in (35, 62, 90):
        yield spine.turned(y=tilt, z=tilt).around(12).at(z=0.112)
    bloom = plain(finish.pick(("#e2588c", "#f0c53a")))
    yield kit.ellipsoid(0.012, 0.008, 0.026, bloom, 5).turned(y=50).at(z=0.169).around(5)


def prickly_pear(finish: Finish) -> Parts:
    yield _small_pot(0.055, 0.08, finish.pick(SMALL_POTS))
    pad = kit.ellipsoid(0.075, 0.024, 0.11, _cactus_skin(finish.pick(CACTUS_GREENS), 10), 10)
    yield pad.at(z=0.062)
    yield pad.scaled(0.8, 0.8, 0.8).turned(y=-32, z=20).at(x=-0.016, z=0.152)
    yield pad.scaled(0.7, 0.7, 0.7).turned(y=36, z=-25).at(x=0.018, z=0.15)
    yield pad.scaled(0.45, 0.5, 0.45).turned(y=8).at(-0.042, -0.009, 0.22)


register("cactus", branching_cactus, barrel_cactus, prickly_pear)
