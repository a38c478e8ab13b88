"""Kettles and teapots. Each pours to the left."""

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.kitchen.handles import ear, pipe
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Canvas,
    Look,
    Part,
    Parts,
    arc,
    box,
    cutout,
    cylinder,
    lathe,
    palette,
    panel,
    plain,
    spline,
    textured,
)

BLACK = palette.BLACK_PLASTIC


@textured(repeat_m=None, roughness=0.2)
def _flowered(ink: str) -> Floats:
    canvas = Canvas("#f2f1ed", 192, 64)
    for y in (0.12, 0.8):
        canvas.line([(0, y), (1, y)], 0.04, ink)
    for i in range(7):
        for x, y in arc(0.11, 0, 288, steps=4):
            canvas.circle((i + 0.5) / 7 + x / 3, 0.45 + y, 0.06, ink)
    return canvas.image()


def _lid(radius: float, look: Look, knob: Look) -> Part:
    dome = [(0, 0), (radius, 0), (0.7 * radius, 0.01), (0, 0.015)]
    finial = [(0.004, 0.013), (0.012, 0.024), (0.009, 0.032), (0, 0.035)]
    return lathe(dome, look, 12) + lathe(finial, knob, 8)


@shape_of("kettle")
def jug_kettle(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.WHITE_PLASTIC, *looks.ENAMELS[:2]))
    yield cylinder(0.086, 0.024, BLACK)
    yield lathe([(0.08, 0.024), (0.077, 0.1), (0.06, 0.21), (0, 0.21)], shell)
    yield _lid(0.055, BLACK, BLACK).at(z=0.21)
    yield cutout([(-0.06, 0.15), (-0.045, 0.209), (-0.1, 0.212)], 0.03, shell)
    handle = [(0.05, 0.2), (0.11, 0.205), (0.135, 0.15), (0.12, 0.07), (0.07, 0.05)]
    yield pipe(handle, 0.012, BLACK)
    yield box(0.03, 0.018, 0.008, plain("#4aa3f0", glow=0.6)).at(x=0.093, z=0.026)
    yield panel(0.016, 0.085, plain("#5b87a8", 0.2)).turned(x=-8.8).at(y=-0.0785, z=0.098)


@shape_of("kettle")
def whistling_kettle(finish: Finish) -> Parts:
    shell = finish.pick((palette.CHROME, looks.RED, palette.COPPER, looks.MINT))
    yield lathe([(0, 0), (0.095, 0), (0.105, 0.015), *arc(0.105, 12, 66, (0, 0.025), 4)], shell)
    yield _lid(0.046, palette.CHROME, BLACK).at(z=0.12)
    yield pipe([(-0.08, 0.06), (-0.13, 0.12)], (0.024, 0.013), shell)
    yield pipe([(-0.127, 0.116), (-0.14, 0.132)], 0.016, BLACK)
    hoop = [(-0.06, 0.1), (-0.065, 0.17), (0, 0.215), (0.075, 0.18), (0.08, 0.09)]
    yield pipe(hoop, (0.005, 0.008, 0.013, 0.012, 0.006), BLACK)


@shape_of("kettle")
def gooseneck_kettle(finish: Finish) -> Parts:
    shell = finish.pick((palette.IRON, palette.STEEL, palette.COPPER))
    yield box(0.18, 0.18, 0.026, BLACK, 0.008)
    yield panel(0.04, 0.012, looks.readout("95°C")).at(y=-0.091, z=0.007)
    yield cylinder(0.075, 0.13, shell, 0.05).at(z=0.026) + _lid(0.048, shell, BLACK).at(z=0.156)
    neck = [(-0.065, 0.045), (-0.105, 0.055), (-0.115, 0.13), (-0.135, 0.158), (-0.16, 0.15)]
    yield pipe(neck, (0.008, 0.005), shell)
    yield pipe([(0.05, 0.145), (0.1, 0.152), (0.135, 0.06)], (0.007, 0.012, 0.013), BLACK)


def _spout(x: float, height: float, look: Look) -> Part:
    curve = [(0.01, 0.35), (-0.025, 0.45), (-0.042, 0.8), (-0.062, 0.98)]
    return pipe([(out - x, up * height) for out, up in curve], (0.02, 0.012, 0.007), look)


@shape_of("teapot")
def round_teapot(finish: Finish) -> Parts:
    glaze = finish.pick((plain("#5b3320", 0.2), *palette.CERAMICS[1:4]))
    yield lathe([(0, 0), (0.045, 0), *arc(0.075, -52, 58, (0, 0.064), 6)], glaze)
    yield _lid(0.043, glaze, glaze).at(z=0.127) + _spout(0.07, 0.125, glaze)
    yield ear(0.06, 0.03, 0.11, 0.06, 0.007, glaze)


@shape_of("teapot")
def china_teapot(finish: Finish) -> Parts:
    pattern = _flowered(finish.pick(("#35569a", "#b0506a", "#4d7d5a")))
    belly = spline([(0.04, 0.008), (0.07, 0.05), (0.055, 0.11), (0.036, 0.15)], 2)
    yield cylinder(0.045, 0.009, palette.PORCELAIN, sides=12) + lathe(belly, pattern)
    yield _lid(0.04, palette.PORCELAIN, palette.BRASS).at(z=0.15)
    yield _spout(0.065, 0.14, palette.PORCELAIN)
    yield ear(0.046, 0.03, 0.132, 0.068, 0.006, palette.PORCELAIN)


@shape_of("teapot")
def squat_teapot(finish: Finish) -> Parts:
    glaze = finish.pick((palette.TERRACOTTA, *palette.CERAMICS[:3]))
    belly = spline([(0.05, 0), (0.082, 0.035), (0.07, 0.07), (0.04, 0.085)], 2)
    yield lathe([(0, 0), *belly], glaze) + _lid(0.042, glaze, glaze).at(z=0.085)
    yield _spout(0.072, 0.085, glaze)
    handle = [(-0.055, 0.075), (-0.06, 0.14), (0, 0.175), (0.06, 0.14), (0.055, 0.075)]
    yield pipe(handle, 0.005, palette.WICKER)
