"""Pots, pans, kettles, teapots, cutting boards, knife blocks and tableware.

Spouts pour to the left. Glass is opaque, so wine is painted on its outside.
"""

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints
from scout_env.scenes.homes.kit.curves import Points
from scout_env.scenes.homes.kit.fittings import bar_handle, ear, knob, pipe

NON_STICK = plain("#3a3b3e", 0.4)
BLACK = palette.BLACK_PLASTIC
BOARD_WOODS = palette.WOODS[:4]
# Across from the spine and down from the handle, as shares of its width and length.
BLADE = ((0, 0), (0, 1), (0.7, 0.7), (1, 0.3), (1, 0))
GLAZES = palette.CERAMICS[1:]
CRYSTAL = plain("#d5dfe0", 0.1)
REDS = tuple(plain(color, 0.12) for color in ("#5e1424", "#8a2236", "#74182a"))
WHITES = tuple(plain(color, 0.12) for color in ("#e0cb78", "#e6a996"))


def _side_handles(radius: float, z: float, swatch: Swatch) -> Part:
    return bar_handle(0.075, swatch, 0.007).turned(z=90).at(x=radius - 0.008, z=z).mirrored()


def _long_handle(radius: float, z: float, length: float, swatch: Swatch) -> Part:
    """Makes a steel shank and a grip, rising to the right from a wall at `radius`."""
    shank = kit.tube([(-0.004, 0, 0), (0.05, 0, 0)], 0.009, palette.CHROME, 6)
    path = [(0.04, 0, 0), (length - 0.02, 0, 0), (length, 0, 0)]
    grip = kit.tube(path, (0.011, 0.015, 0.009), swatch)
    return (shank + grip).scaled(z=0.7).turned(y=-12).at(x=radius, z=z)


def stockpot(finish: Finish) -> Parts:
    metal = finish.pick((palette.STEEL, palette.COPPER, palette.STEEL, palette.DARK_STEEL))
    yield kit.vessel([(0.112, 0), (0.118, 0.01), (0.118, 0.175), (0.125, 0.18)], 0.004, metal, 20)
    yield _side_handles(0.118, 0.15, palette.BLACK_PLASTIC)


def casserole(finish: Finish) -> Parts:
    enamel = finish.pick((plain("#d8662c", 0.25), *palette.ENAMELS))
    yield kit.lathe([(0, 0), (0.105, 0), (0.122, 0.02), (0.128, 0.11)], enamel, 20)
    yield kit.lathe([(0.128, 0.11), (0.128, 0.114)], palette.IRON, 20)
    lid = [(0, 0), (0.133, 0), (0.133, 0.008), (0.1, 0.022), (0, 0.032)]
    yield kit.lathe(lid, enamel, 20).at(z=0.114) + _side_handles(0.126, 0.095, enamel)
    yield knob(palette.IRON, 0.02).turned(x=-90).at(z=0.14)


def lidded_saucepan(finish: Finish) -> Parts:
    metal = finish.pick((palette.STEEL, palette.COPPER))
    yield kit.lathe([(0, 0), (0.083, 0), (0.09, 0.01), (0.09, 0.105)], metal, 20)
    profile = [(0, 0), (0.095, 0), (0.094, 0.005), (0, 0.022)]
    yield kit.lathe(profile, palette.CHROME, 20).at(z=0.105)
    yield knob(palette.BLACK_PLASTIC, 0.017).turned(x=-90).at(z=0.122)
    yield _long_handle(0.09, 0.085, 0.16, palette.BLACK_PLASTIC)


register("pot", stockpot, casserole, lidded_saucepan)


def _pan(foot: float, rim: float, height: float, outside: Swatch, inside: Swatch) -> Part:
    wall = [(foot, 0), (0.3 * foot + 0.7 * rim, 0.4 * height), (rim, height)]
    lining = [(radius - 0.005, max(z, 0.005)) for radius, z in wall[::-1]]
    shell = kit.lathe([(0, 0), *wall, lining[0]], outside, 24)
    floor = kit.lathe([lining[-1], (0, 0.005)], kit.shadowed(inside, 0.6), 24)
    return shell + kit.lathe(lining, inside, 24) + floor


def non_stick_pan(finish: Finish) -> Parts:
    yield _pan(0.1, 0.135, 0.045, finish.pick((palette.RED, palette.IRON, palette.MINT)), NON_STICK)
    yield _long_handle(0.133, 0.036, 0.19, palette.BLACK_PLASTIC)


def iron_skillet(finish: Finish) -> Parts:
    iron = finish.pick((palette.IRON, palette.ENAMELS[3], palette.RED))
    yield _pan(0.105, 0.12, 0.048, iron, NON_STICK)
    handle = kit.box(0.105, 0.026, 0.01, iron).at(x=0.05, z=-0.005)
    handle += kit.torus(0.013, 0.011, iron, 8).at(x=0.112)
    yield handle.turned(y=-8).at(x=0.118, z=0.04)
    yield bar_handle(0.06, iron, 0.005).turned(z=-90).at(x=-0.114, z=0.041)


def wooden_handled_pan(finish: Finish) -> Parts:
    metal = finish.pick((palette.COPPER, palette.CHROME))
    yield _pan(0.075, 0.115, 0.05, metal, palette.DARK_STEEL)
    yield _long_handle(0.113, 0.04, 0.2, finish.pick(palette.WOODS[:4]))


register("frying_pan", non_stick_pan, iron_skillet, wooden_handled_pan)


def _lid(radius: float, swatch: Swatch, knob: Swatch) -> Part:
    dome = [(0, 0), (radius, 0), (0.7 * radius, 0.01), (0, 0.015)]
    finial = [(0.004, 0.013), (0.012, 0.024), (0.009, 0.032), (0, 0.035)]
    return kit.lathe(dome, swatch, 12) + kit.lathe(finial, knob, 8)


def jug_kettle(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.WHITE_PLASTIC, *palette.ENAMELS[:2]))
    yield kit.cylinder(0.086, 0.024, BLACK)
    yield kit.lathe([(0.08, 0.024), (0.077, 0.1), (0.06, 0.21), (0, 0.21)], shell)
    yield _lid(0.055, BLACK, BLACK).at(z=0.21)
    yield kit.cutout([(-0.06, 0.15), (-0.045, 0.209), (-0.1, 0.212)], 0.03, shell)
    handle = [(0.05, 0.2), (0.11, 0.205), (0.135, 0.15), (0.12, 0.07), (0.07, 0.05)]
    yield pipe(handle, 0.012, BLACK)
    yield kit.box(0.03, 0.018, 0.008, plain("#4aa3f0", glow=0.6)).at(x=0.093, z=0.026)
    yield kit.panel(0.016, 0.085, plain("#5b87a8", 0.2)).turned(x=-8.8).at(y=-0.0785, z=0.098)


def whistling_kettle(finish: Finish) -> Parts:
    shell = finish.pick((palette.CHROME, palette.RED, palette.COPPER, palette.MINT))
    profile = [(0, 0), (0.095, 0), (0.105, 0.015), *kit.arc(0.105, 12, 66, (0, 0.025), 4)]
    yield kit.lathe(profile, shell)
    yield _lid(0.046, palette.CHROME, BLACK).at(z=0.12)
    yield pipe([(-0.08, 0.06), (-0.13, 0.12)], (0.024, 0.013), shell)
    yield pipe([(-0.127, 0.116), (-0.14, 0.132)], 0.016, BLACK)
    hoop = [(-0.06, 0.1), (-0.065, 0.17), (0, 0.215), (0.075, 0.18), (0.08, 0.09)]
    yield pipe(hoop, (0.005, 0.008, 0.013, 0.012, 0.006), BLACK)


def gooseneck_kettle(finish: Finish) -> Parts:
    shell = finish.pick((palette.IRON, palette.STEEL, palette.COPPER))
    yield kit.box(0.18, 0.18, 0.026, BLACK, 0.008)
    yield kit.panel(0.04, 0.012, prints.timer("95°C")).at(y=-0.091, z=0.007)
    yield kit.cylinder(0.075, 0.13, shell, 0.05).at(z=0.026) + _lid(0.048, shell, BLACK).at(z=0.156)
    neck = [(-0.065, 0.045), (-0.105, 0.055), (-0.115, 0.13), (-0.135, 0.158), (-0.16, 0.15)]
    yield pipe(neck, (0.008, 0.005), shell)
    yield pipe([(0.05, 0.145), (0.1, 0.152), (0.135, 0.06)], (0.007, 0.012, 0.013), BLACK)


register("kettle", jug_kettle, whistling_kettle, gooseneck_kettle)


@kit.textured(repeat_m=None, roughness=0.2)
def _flowered(ink: str) -> Floats:
    canvas = kit.Canvas("#f2f1ed", 192, 64)
    for y in (0.12, 0.8):
        canvas.line([(0, y), (1, y)], 0.04, ink)
    for i in range(7):
        for x, y in kit.arc(0.11, 0, 288, steps=4):
            canvas.circle((i + 0.5) / 7 + x / 3, 0.45 + y, 0.06, ink)
    return canvas.image()


def _spout(x: float, height: float, swatch: Swatch) -> Part:
    curve = [(0.01, 0.35), (-0.025, 0.45), (-0.042, 0.8), (-0.062, 0.98)]
    return pipe([(out - x, up * height) for out, up in curve], (0.02, 0.012, 0.007), swatch)


def round_teapot(finish: Finish) -> Parts:
    glaze = finish.pick((plain("#5b3320", 0.2), *palette.CERAMICS[1:4]))
    yield kit.lathe([(0, 0), (0.045, 0), *kit.arc(0.075, -52, 58, (0, 0.064), 6)], glaze)
    yield _lid(0.043, glaze, glaze).at(z=0.127) + _spout(0.07, 0.125, glaze)
    yield ear(0.06, 0.03, 0.11, 0.06, 0.007, glaze)


def china_teapot(finish: Finish) -> Parts:
    pattern = _flowered(finish.pick(("#35569a", "#b0506a", "#4d7d5a")))
    belly = kit.spline([(0.04, 0.008), (0.07, 0.05), (0.055, 0.11), (0.036, 0.15)], 2)
    yield kit.cylinder(0.045, 0.009, palette.PORCELAIN, sides=12) + kit.lathe(belly, pattern)
    yield _lid(0.04, palette.PORCELAIN, palette.BRASS).at(z=0.15)
    yield _spout(0.065, 0.14, palette.PORCELAIN)
    yield ear(0.046, 0.03, 0.132, 0.068, 0.006, palette.PORCELAIN)


def squat_teapot(finish: Finish) -> Parts:
    glaze = finish.pick((palette.TERRACOTTA, *palette.CERAMICS[:3]))
    belly = kit.spline([(0.05, 0), (0.082, 0.035), (0.07, 0.07), (0.04, 0.085)], 2)
    yield kit.lathe([(0, 0), *belly], glaze) + _lid(0.042, glaze, glaze).at(z=0.085)
    yield _spout(0.072, 0.085, glaze)
    handle = [(-0.055, 0.075), (-0.06, 0.14), (0, 0.175), (0.06, 0.14), (0.055, 0.075)]
    yield pipe(handle, 0.005, palette.WICKER)


register("teapot", round_teapot, china_teapot, squat_teapot)


def _groove(width: float, depth: float, swatch: Swatch) -> Part:
    """Makes a channel for juices, painted on a board whose top is z = 0."""
    channel = kit.slab(width, depth, 0.0005, kit.shadowed(swatch, 0.5), 0.02)
    return channel + kit.slab(width - 0.016, depth - 0.016, 0.001, swatch, 0.013)


def paddle_board(finish: Finish) -> Parts:
    wood = finish.pick(BOARD_WOODS)
    half = [(-0.17, 0), (-0.17, 0.1), (0.12, 0.1), (0.12, 0.02), (0.215, 0.018)]
    side = kit.bent(half, 0.03)[1:]
    yield kit.prism([*side, *(side * (1, -1))[::-1]], 0.018, wood)
    yield kit.torus(0.018, 0.018, wood, 10).at(x=0.228, z=0.009)
    yield _groove(0.26, 0.17, wood).at(x=-0.025, z=0.018)


def slotted_board(finish: Finish) -> Parts:
    swatch = finish.pick((palette.WHITE_PLASTIC, palette.BIRCH, plain("#6da36a", 0.5), palette.OAK))
    # Two halves, each notched, close around the hand hole.
    outside = kit.bent([(0.19, 0), (0.19, 0.125), (-0.19, 0.125), (-0.19, 0)], 0.03)
    notch = kit.bent([(0.14, 0), (0.14, 0.055), (0.168, 0.055), (0.168, 0)], 0.013)
    yield kit.prism([*outside, *notch], 0.014, swatch).mirrored("y")
    yield _groove(0.29, 0.215, swatch).at(x=-0.027, z=0.014)


def round_board(finish: Finish) -> Parts:
    wood = finish.pick(BOARD_WOODS)
    yield kit.prism(kit.oval(0.28, 0.28), 0.02, wood) + kit.box(0.09, 0.04, 0.019, wood).at(x=0.175)
    yield kit.torus(0.019, 0.019, wood, 10).at(x=0.233, z=0.0095)
    yield kit.prism(kit.oval(0.25, 0.25), 0.0205, kit.shadowed(wood))
    yield kit.prism(kit.oval(0.235, 0.235), 0.021, wood)


register("cutting_board", paddle_board, slotted_board, round_board)


def _hilt(length: float, swatch: Swatch, bare: float = 0.018) -> Part:
    """Makes an upright knife's handle and the length `bare` of its blade, flat to the front."""
    blade = kit.box(0.03, 0.002, bare, palette.CHROME).at(x=0.005)
    grip = [(-0.01, 0), (0.01, 0), (0.008, 0.7), (0.015, 0.93), (0.004, 1), (-0.01, 0.96)]
    handle = kit.cutout([(x, z * length) for x, z in grip], 0.014, swatch)
    rivets = kit.dial(0.003, palette.CHROME, 5).at(y=-0.0075, z=0.2 * length)
    rivets = rivets.row(3, z=0.27 * length)
    return blade + (handle + rivets.mirrored("y")).at(z=bare)


def slanted_block(finish: Finish) -> Parts:
    side = [(-0.1, 0), (0.06, 0), (0.06, 0.07), (0.115, 0.149), (0.025, 0.212), (-0.1, 0.033)]
    yield kit.cutout(side, 0.1, finish.pick(BOARD_WOODS))
    long, short = (_hilt(length, palette.BLACK_PLASTIC) for length in (0.11, 0.085))
    knives = long.row(3, y=0.03).at(x=-0.028) + short.row(3, y=0.03).at(x=0.022)
    yield knives.turned(y=35).at(x=0.07, z=0.18)


def upright_block(finish: Finish) -> Parts:
    yield kit.box(0.17, 0.09, 0.2, finish.pick(BOARD_WOODS), 0.006)
    yield kit.box(0.18, 0.1, 0.012, palette.STEEL)
    for i in range(4):
        knife = _hilt(0.115 - 0.01 * i, palette.BLACK_PLASTIC, 0.05 - 0.008 * i)
        yield knife.at(0.039 * i - 0.063, z=0.2)


def magnetic_block(finish: Finish) -> Parts:
    wood = finish.pick((palette.WALNUT, palette.TEAK, palette.OAK))
    yield kit.box(0.23, 0.11, 0.018, wood) + kit.box(0.22, 0.03, 0.22, wood).at(z=0.018)
    for i in range(4):
        length, width = 0.19 - 0.03 * i, 0.04 - 0.006 * i
        blade = [(x * width, -z * length) for x, z in BLADE]
        knife = kit.cutout(blade, 0.002, palette.CHROME).at(x=-0.01)
        knife += _hilt(0.11 - 0.008 * i, palette.BLACK_PLASTIC, 0.002)
        yield knife.at(0.053 * i - 0.085, -0.0165, 0.238)


register("knife_block", slanted_block, upright_block, magnetic_block)


def _plate(
    radius: float, well: float, height: float, rim: Swatch, middle: Swatch, sides: int
) -> Part:
    """Makes a plate. The step down to its `well` is darkened, or it would look like a disc."""
    step, floor = (well + 0.012, 0.7 * height), (well, 0.005)
    profile = [(0, 0), (well, 0), (radius, height - 0.004), (radius, height)]
    under = kit.lathe(profile, middle, sides)
    border = kit.lathe([(radius, height), step], rim, sides)
    slope = kit.lathe([step, floor], kit.shadowed(middle, 0.7), sides)
    return under + border + slope + kit.lathe([floor, (0, 0.005)], middle, sides)


def banded_dinner_plate(finish: Finish) -> Parts:
    yield _plate(0.135, 0.085, 0.024, palette.PORCELAIN, palette.PORCELAIN, 28)
    profile = [(0.131, 0.0238), (0.117, 0.0212)]
    yield kit.lathe(profile, finish.pick((*GLAZES[::3], palette.BRASS)), 28)


def stoneware_plate(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield _plate(0.115, 0.09, 0.02, palette.PORCELAIN, glaze, 28)


def twelve_sided_plate(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield _plate(0.125, 0.072, 0.026, glaze, palette.PORCELAIN, 12)
    dot = kit.lathe([(0.007, 0), (0, 0)], palette.PORCELAIN, 6).turned(y=-11)
    yield dot.at(x=0.104, z=0.023).around(12)


register("plate", banded_dinner_plate, stoneware_plate, twelve_sided_plate)


def cereal_bowl(finish: Finish) -> Parts:
    wall = kit.arc(0.08, -65, -5, (0, 0.078), 4)
    lining = (wall - (0.004, -0.002))[::-1]
    yield kit.lathe([(0, 0), (0.034, 0), *wall], finish.pick(GLAZES), 20)
    yield kit.lathe([wall[-1], *lining, (0, 0.007)], kit.shadowed(palette.PORCELAIN, 0.85), 20)


def salad_bowl(finish: Finish) -> Parts:
    wall = [(0.06, 0), (0.1, 0.022), (0.128, 0.06), (0.138, 0.105)]
    yield kit.vessel(wall, 0.009, finish.pick(palette.WOODS[:4]), 24)


def footed_bowl(finish: Finish) -> Parts:
    glaze = finish.pick(palette.CERAMICS)
    yield kit.cylinder(0.038, 0.014, palette.TERRACOTTA)
    wall = [(0.04, 0.012), (0.07, 0.035), (0.09, 0.065), (0.104, 0.088)]
    yield kit.vessel(wall, 0.005, glaze, 20)


register("bowl", cereal_bowl, salad_bowl, footed_bowl)


def straight_mug(finish: Finish) -> Parts:
    glaze = finish.pick((palette.PORCELAIN, *palette.BRIGHTS[:3]))
    yield kit.vessel([(0.038, 0), (0.041, 0.005), (0.041, 0.096)], 0.004, glaze)
    yield ear(0.039, 0.022, 0.08, 0.034, 0.006, glaze)


def bellied_mug(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield kit.vessel([(0.032, 0), (0.047, 0.018), (0.05, 0.045), (0.045, 0.086)], 0.004, glaze)
    yield kit.lathe([(0.043, 0.072), (0, 0.072)], palette.COFFEE)
    yield ear(0.045, 0.02, 0.073, 0.036, 0.006, glaze)


def tall_striped_mug(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield kit.vessel([(0.031, 0), (0.045, 0.12)], 0.004, palette.PORCELAIN)
    for z in (0.02, 0.05, 0.08):
        yield kit.lathe([(0.0316 + 0.1167 * h, h) for h in (z, z + 0.016)], glaze)
    yield ear(0, 0, 0.065, 0.034, 0.0055, glaze).turned(y=6.7).at(x=0.034, z=0.035)


register("mug", straight_mug, bellied_mug, tall_striped_mug)


def _glass(foot: float, filled: Points, empty: Points, wine: Swatch) -> Parts:
    """Makes a wine glass. Its profile is `filled` up to the wine's level, and then `empty`."""
    level = filled[-1]
    stem = [(0, 0), (foot, 0), (foot, 0.002), (0.01, 0.007), (0.004, 0.018), (0.004, filled[0][1])]
    yield kit.lathe(stem, CRYSTAL, 12) + kit.lathe(filled, wine, 14)
    yield kit.lathe([level, *empty], CRYSTAL, 14)
    yield kit.lathe([*empty[::-1], level], kit.shadowed(CRYSTAL, 0.75), 14)
    yield kit.lathe([level, (0, level[1])], wine, 14)


def red_wine_glass(finish: Finish) -> Parts:
    filled = [(0.004, 0.09), (0.026, 0.1), (0.042, 0.118), (0.046, 0.142)]
    return _glass(0.038, filled, [(0.043, 0.172), (0.034, 0.205)], finish.pick(REDS))


def tulip_glass(finish: Finish) -> Parts:
    filled = [(0.004, 0.1), (0.02, 0.112), (0.032, 0.135), (0.034, 0.17)]
    return _glass(0.034, filled, [(0.031, 0.195), (0.027, 0.22)], finish.pick(WHITES + REDS[:1]))


def goblet(finish: Finish) -> Parts:
    filled = [(0.004, 0.07), (0.024, 0.08), (0.036, 0.1), (0.039, 0.125)]
    return _glass(0.036, filled, [(0.039, 0.145), (0.041, 0.165)], finish.pick(REDS + WHITES[:1]))


register("wine_glass", red_wine_glass, tulip_glass, goblet)
