"""Prints that wrap once round a `lathe`: maps, china, cacti and balls."""

from itertools import product

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit import Canvas, arc, textured
from scout_env.scenes.homes.kit.textures import U, V, blend, shaded

# The sea, then the continents' colours in turn.
MAP_COLOURS = (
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


@textured(repeat_m=None, roughness=0.35)
def world_map(sea: str, lands: tuple[str, ...]) -> Floats:
    canvas = Canvas(sea, 256, 128)
    for i, coast in enumerate(COASTS):
        degrees = np.array(coast.split(), float).reshape(-1, 2)
        outline = [(0.5 + east / 360, 0.5 - north / 180) for east, north in degrees]
        canvas.polygon(outline, lands[i % len(lands)])
    image = canvas.image()
    image[::16] *= 0.85
    image[:, ::16] *= 0.85
    return image


@textured(repeat_m=None, roughness=0.2)
def painted_china(ink: str) -> Floats:
    canvas = Canvas("#f1f0ea")
    for y in (0.02, 0.2, 0.27, 0.86, 0.93):
        canvas.rectangle(0, y, 1, y + 0.03, ink)
    canvas.line([(i / 48, 0.58 + 0.17 * np.sin(i * np.pi / 6)) for i in range(49)], 0.012, ink)
    for i in range(8):
        x, y = (i + 0.5) / 8, (0.47, 0.69)[i % 2]
        for dx, dy in arc(0.028, 0, 300, steps=5):
            canvas.circle(x + dx, y + 1.4 * dy, 0.015, ink)
    return canvas.image()


@textured(repeat_m=None, roughness=0.7)
def cactus_skin(green: str, ribs: int) -> Floats:
    """Ribs, with tufts of spines along their crests."""
    crest = np.cos(2 * np.pi * ribs * U)
    tufts = 6 * (np.minimum(crest, np.cos(2 * np.pi * 10 * V)) - 0.68)
    return shaded(blend(green, "#e6dfb8", tufts), 0.2 * crest - 0.05)[::2, ::2]


def _directions() -> Floats:
    """(128, 256, 3): where each pixel of a wrap lies on a unit sphere."""
    east, south = 2 * np.pi * U[::2], np.pi * V[::2]
    return np.stack([np.sin(south) * np.cos(east), np.sin(south) * np.sin(east), np.cos(south)], -1)


@textured(repeat_m=None, roughness=0.45)
def football_panels(pentagons: str) -> Floats:
    """Each pixel belongs to the nearest face of a truncated icosahedron."""

    def rolled(a: float, b: float) -> list[Floats]:
        return [np.roll([0, i * a, j * b], k) for i in (-1, 1) for j in (-1, 1) for k in range(3)]

    golden = (1 + 5**0.5) / 2
    hexagons = np.array([*rolled(golden, 1 / golden), *product((-1, 1), repeat=3)]) / 3**0.5
    # The pentagons lie a little farther from the centre, which makes them smaller.
    faces = np.concatenate([0.974 * np.array(rolled(1, golden)) / np.hypot(1, golden), hexagons])
    nearness = _directions() @ faces.T
    second, first = np.moveaxis(np.sort(nearness)[..., -2:], -1, 0)
    seams = (1 - (first - second) / 0.014).clip(0)
    return shaded(blend("#f1f1ee", pentagons, 1.0 * (nearness.argmax(-1) < 12)), -0.55 * seams)


@textured(repeat_m=None, roughness=0.75)
def basketball_seams(leather: str) -> Floats:
    _, y, z = np.abs(np.moveaxis(_directions(), -1, 0))
    off_seam = np.minimum.reduce([y, z, np.abs(z - 0.76 + 0.3 * y**2)])
    return blend(leather, "#1f1a18", 2.5 - off_seam / 0.012)


@textured(repeat_m=None, roughness=0.3)
def beach_ball_gores(first: int) -> Floats:
    canvas = Canvas("#f4f4f0")
    colours = ("#d43a31", "#2c6cc0", "#f0c22f", "#35a05a")
    for i in range(3):
        canvas.rectangle(i / 3, 0.07, i / 3 + 1 / 6, 0.93, colours[(first + i) % 4])
    return canvas.image()
