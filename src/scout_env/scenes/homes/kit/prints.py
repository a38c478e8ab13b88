"""Prints: pictures that are stretched once over a face, and the canvas that they are drawn on.

Each call with new arguments caches another texture, so use few values of each `seed`.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit.curves import vary
from scout_env.scenes.homes.kit.swatch import rgb, textured
from scout_env.scenes.homes.kit.textures import U, V, blend, noise, shaded

OVERSAMPLING = 2


class Canvas:
    """A small picture to draw on. Positions are fractions of it, from its top left corner.

    Radii, line widths and text sizes are fractions of its height. Colours are `#rrggbb`.
    """

    def __init__(self, background: str, width_px: int = 128, height_px: int = 128) -> None:
        self._size = (width_px * OVERSAMPLING, height_px * OVERSAMPLING)
        self._image = Image.new("RGB", self._size, background)
        self._draw = ImageDraw.Draw(self._image)

    def rectangle(
        self, left: float, top: float, right: float, bottom: float, color: str, radius: float = 0
    ) -> None:
        """Fills a rectangle, whose corners are rounded by `radius`."""
        corners = self._pixels([(left, top), (right, bottom)])
        self._draw.rounded_rectangle(corners, round(radius * self._size[1]), color)

    def circle(self, x: float, y: float, radius: float, color: str) -> None:
        """Fills a circle."""
        self._draw.circle(self._pixels([(x, y)])[0], radius * self._size[1], color)

    def polygon(self, points: Sequence[tuple[float, float]], color: str) -> None:
        """Fills a polygon."""
        self._draw.polygon(self._pixels(points), color)

    def line(self, points: Sequence[tuple[float, float]], width: float, color: str) -> None:
        """Draws a line through `points`."""
        self._draw.line(self._pixels(points), color, max(1, round(width * self._size[1])), "curve")

    def text(self, x: float, y: float, words: str, size: float, color: str) -> None:
        """Writes `words` centred on (x, y), in Pillow's built-in font."""
        font = _font(round(size * self._size[1]))
        centre = self._pixels([(x, y)])[0]
        self._draw.text(centre, words, color, font, anchor="mm", align="center", stroke_width=0.4)

    def image(self) -> Floats:
        """Returns the picture as `textured` expects it: (height, width, 3), sRGB from 0 to 1."""
        return np.asarray(self._image.reduce(OVERSAMPLING), np.float32) / 255

    def _pixels(self, points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
        return [(x * self._size[0], y * self._size[1]) for x, y in points]


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)


PAPER, INK = "#f1ebdd", "#25262b"
WHITE, BLACK, BLUE, RED, GREEN = "#f5f6f7", "#26282d", "#2451a8", "#c4302b", "#268049"
JACKETS = ("#8c2f2b", "#27476b", "#2f5d4b", "#c8963a", "#33333a", "#b5603a", "#5d4468", "#3f7f86")
TITLES = ("THE\nLONG\nSHORE", "WILD\nBIRDS", "A YEAR\nOF\nBREAD", "NIGHT\nTRAIN", "OLD\nMAPS")
# The top of the sky, the horizon, and the nearest land.
VISTAS = (
    ("#4f8fd0", "#dcebf2", "#2c5230"),
    ("#4a5590", "#f7b267", "#2d2438"),
    ("#7fb0c4", "#f3e7cd", "#8a4a2b"),
    ("#6d8fb3", "#eef0ee", "#1d3c4c"),
)


@textured(repeat_m=None)
def art(seed: int) -> Floats:
    """Paints a landscape for an even `seed`, and an abstract picture for an odd one."""
    if seed % 2 == 0:
        return shaded(_landscape(seed // 2), 0.02 * noise(3, 1))
    canvas = Canvas(PAPER)
    for i in range(7):
        x, y, size = vary(i, 0.2, 0.8, seed), vary(i + 9, 0.2, 0.8, seed), 0.3 - 0.03 * i
        color = JACKETS[(seed + 3 * i) % len(JACKETS)]
        if i % 2:
            canvas.circle(x, y, 0.8 * size, color)
        else:
            canvas.rectangle(x - size / 2, y - size, x + size / 2, y + size, color)
    canvas.line([(0.1, vary(0, 0.5, 0.9, seed)), (0.9, vary(1, 0.1, 0.5, seed))], 0.012, INK)
    return canvas.image()


@textured(repeat_m=None, roughness=0.3, glow=0.75)
def broadcast(seed: int) -> Floats:
    """Paints a lit screen: a football match for an even `seed`, and the news for an odd one."""
    canvas = Canvas(("#3f8a3c", "#24508f")[seed % 2], 256, 144)
    if seed % 2:
        canvas.rectangle(0.5, 0.12, 0.93, 0.62, "#8fc0e6", 0.02)
        for i in range(6):
            left = 0.54 + 0.06 * i
            canvas.rectangle(left, vary(i, 0.2, 0.5, seed), left + 0.045, 0.58, "#f5f6f8")
        canvas.rectangle(0.14, 0.47, 0.38, 0.9, "#1c2130", 0.12)
        canvas.polygon([(0.23, 0.47), (0.29, 0.47), (0.26, 0.68)], "#f5f6f8")
        canvas.circle(0.26, 0.33, 0.115, "#3a2a20")
        canvas.circle(0.26, 0.37, 0.1, "#c9946e")
        canvas.rectangle(0, 0.76, 1, 0.92, "#b8241f")
        canvas.text(0.5, 0.84, "EVENING NEWS", 0.11, "#ffffff")
        return canvas.image()
    for i in range(5):
        canvas.rectangle(0.2 * i, 0, 0.2 * i + 0.1, 1, "#4a9845")
    canvas.circle(0.5, 0.55, 0.24, "#e8f0e4")
    canvas.circle(0.5, 0.55, 0.228, "#449140")
    canvas.line([(0.5, 0), (0.5, 1)], 0.012, "#e8f0e4")
    for i in range(14):
        x, y = vary(i, 0.08, 0.92, seed), vary(i, 0.2, 0.88, seed + 1)
        canvas.line([(x, y), (x, y + 0.07)], 0.028, ("#d0302a", "#f5f6f8")[i % 2])
        canvas.circle(x, y - 0.012, 0.013, "#5a3e2c")
    canvas.rectangle(0.04, 0.05, 0.3, 0.16, INK)
    canvas.text(0.17, 0.105, "2 - 1   67:04", 0.07, "#ffffff")
    return canvas.image()


@textured(repeat_m=None, glow=1.0)
def outdoors(seed: int) -> Floats:
    """Paints the view from a window, which is paler than a picture of it."""
    return 0.3 + 0.72 * _landscape(seed)


@textured(repeat_m=None, roughness=0.25)
def dark_glass() -> Floats:
    """Paints a screen that is off, with a sheen, since the renderer draws no reflections."""
    return blend("#111318", "#363c48", np.exp(-18 * (U + 0.5 * V - 0.5) ** 2) * (1 - 0.6 * V))


@textured(repeat_m=None, roughness=0.3, glow=0.75)
def desktop(seed: int) -> Floats:
    """Paints a lit screen with two windows and a task bar."""
    canvas = Canvas(VISTAS[seed % len(VISTAS)][0], 192, 128)
    for left, top in ((0.12, 0.1), (0.45, 0.3)):
        canvas.rectangle(left, top, left + 0.46, top + 0.52, "#f5f6f8", 0.015)
        canvas.rectangle(left, top, left + 0.46, top + 0.06, "#39414f")
        for i in range(6):
            y = top + 0.12 + 0.065 * i
            canvas.line([(left + 0.03, y), (left + vary(i, 0.2, 0.42, seed), y)], 0.018, "#97a0ad")
    canvas.rectangle(0, 0.92, 1, 1, INK)
    for i, color in enumerate(JACKETS):
        canvas.rectangle(0.02 + 0.05 * i, 0.935, 0.055 + 0.05 * i, 0.985, color)
    return canvas.image()


@textured(repeat_m=None, roughness=0.55)
def book_cover(color: str, seed: int) -> Floats:
    """Paints a book's front, with the title that `seed` chooses."""
    canvas = Canvas(color, 96, 128)
    canvas.text(0.5, 0.28, TITLES[seed % len(TITLES)], 0.13, PAPER)
    accent = JACKETS[(seed + 3) % len(JACKETS)]
    canvas.rectangle(0.16, 0.52, 0.84, 0.83, PAPER)
    canvas.circle(vary(seed, 0.3, 0.7), 0.61, 0.045, accent)
    peaks = [(0.19 + 0.124 * i, vary(i, 0.62, 0.78, seed)) for i in range(6)]
    canvas.polygon([(0.19, 0.81), *peaks, (0.81, 0.81)], color)
    canvas.line([(0.28, 0.9), (0.72, 0.9)], 0.02, PAPER)
    return canvas.image()


@textured(repeat_m=None, roughness=0.55)
def book_spine(color: str, seed: int) -> Floats:
    """Paints an upright book's spine, with the title that `seed` chooses."""
    canvas = Canvas(color, 128, 32)
    canvas.text(0.5, 0.5, TITLES[seed % len(TITLES)].replace("\n", " "), 0.36, PAPER)
    for x in (0.05, 0.93):
        canvas.rectangle(x, 0, x + 0.02, 1, "#d9bd74")
    return np.rot90(canvas.image(), -1)


@textured(repeat_m=None, roughness=0.5)
def label(words: str, color: str, ink: str = PAPER) -> Floats:
    """Paints a product's label, with `words` above a round logo."""
    canvas = Canvas(color)
    longest = max(len(line) for line in words.split("\n"))
    canvas.text(0.5, 0.32, words, min(0.26, 1.4 / longest), ink)
    canvas.circle(0.5, 0.68, 0.13, ink)
    canvas.circle(0.5, 0.68, 0.08, color)
    for y in (0.05, 0.9):
        canvas.rectangle(0, y, 1, y + 0.04, ink)
    return canvas.image()


@textured(repeat_m=None, roughness=0.6)
def keypad(columns: int, rows: int, color: str, key: str) -> Floats:
    """Paints a grid of blank keys of the colour `key`."""
    canvas = Canvas(color, min(256, 24 * columns), min(256, 24 * rows))
    for row, column in np.ndindex(rows, columns):
        left, top = (column + 0.12) / columns, (row + 0.12) / rows
        canvas.rectangle(left, top, left + 0.76 / columns, top + 0.76 / rows, key, 0.15 / rows)
    return canvas.image()


@textured(repeat_m=None, roughness=0.4, glow=0.8)
def readout(words: str, color: str) -> Floats:
    """Paints a few lit characters, such as 12:30."""
    canvas = Canvas("#0c0f10", 128, 48)
    canvas.text(0.5, 0.5, words, min(0.85, 4.2 / len(words)), color)
    return canvas.image()


@textured(repeat_m=None, roughness=0.3, glow=0.6)
def timer(digits: str, width_px: int = 64) -> Floats:
    """Paints the small display of a kitchen appliance."""
    canvas = Canvas("#0d1012", width_px, 24)
    canvas.text(0.5, 0.5, digits, 0.85, "#7fe6e0")
    return canvas.image()


@textured(repeat_m=None, roughness=0.4)
def grille() -> Floats:
    """Paints the slots of a vent."""
    canvas = Canvas("#a9acb0", 64, 64)
    for i in range(6):
        canvas.rectangle(0.05, 0.07 + 0.15 * i, 0.95, 0.15 + 0.15 * i, "#2c2d30")
    return canvas.image()


@textured(repeat_m=None, roughness=0.9)
def printed_page() -> Floats:
    """Paints a white page with grey lines for text."""
    canvas = Canvas(WHITE, 48, 64)
    for i in range(8):
        y = 0.12 + 0.105 * i
        canvas.line([(0.14, y), (vary(i, 0.6, 0.88), y)], 0.022, "#7b8088")
    return canvas.image()


@textured(repeat_m=None, roughness=0.4)
def clock_face(color: str = PAPER, ink: str = INK) -> Floats:
    """Paints a clock's numbers and hands, for a `dial`."""

    def towards(hour: float, reach: float) -> tuple[float, float]:
        angle = hour * math.tau / 12
        return 0.5 + reach * math.sin(angle), 0.5 - reach * math.cos(angle)

    canvas = Canvas(color, 192, 192)
    for hour in range(1, 13):
        canvas.text(*towards(hour, 0.36), str(hour), 0.12, ink)
        canvas.line([towards(hour, 0.44), towards(hour, 0.48)], 0.014, ink)
    canvas.line([(0.5, 0.5), towards(10.15, 0.22)], 0.032, ink)
    canvas.line([(0.5, 0.5), towards(1.8, 0.32)], 0.022, ink)
    canvas.circle(0.5, 0.5, 0.028, ink)
    return canvas.image()


@textured(repeat_m=None, roughness=1.0)
def oriental_rug(field: str, border: str, thread: str) -> Floats:
    """Paints a medallion on a flowered field, inside borders."""
    x, y = np.abs(U - 0.5), np.abs(V - 0.5)
    edge = np.minimum((0.5 - x) * 1.4, 0.5 - y)
    # Noise that is folded about both centre lines reads as woven ornament.
    scrolls = noise(1.8, 2.4, 5)[(y * 256).astype(int), (x * 256).astype(int)]
    ornament = 0.55 * (1.4 - 4 * np.abs(scrolls - 0.7)).clip(0, 1)
    medallion = 1.2 * x + y
    image = blend(field, thread, 0.7 * ornament)
    dark = (edge < 0.12) | (np.abs(medallion - 0.17) < 0.07) | (medallion > 0.72)
    image[dark] = blend(border, thread, ornament)[dark]
    for rings, at in ((edge, 0.025), (edge, 0.12), (medallion, 0.1), (medallion, 0.24)):
        cover = 0.8 * np.exp(-(((rings - at) / 0.006) ** 2))[..., None]
        image += cover * (rgb(thread) - image)
    return shaded(image, 0.04 * noise(0.7, 0.7) + 0.025 * noise(10, 3))


@textured(repeat_m=None, roughness=1.0)
def trellis(color: str, thread: str, across: int = 6, down: int = 4) -> Floats:
    """Paints diamonds, for a rug or a cushion."""
    diamonds = np.abs(U * across % 1 - 0.5) + np.abs(V * down % 1 - 0.5) + 0.01 * noise(2, 2)
    lines = np.maximum(2 - 36 * np.abs(diamonds - 0.5), 3 - 30 * diamonds)
    return shaded(blend(color, thread, lines), 0.03 * noise(0.7, 0.7))


@textured(repeat_m=None, roughness=1.0)
def braided(color: str, thread: str) -> Floats:
    """Paints coils and petals, for a round rug."""
    radius = np.hypot(U - 0.5, V - 0.5)
    petals = np.cos(24 * np.arctan2(U - 0.5, V - 0.5))
    lace = 1.5 - 5 * np.abs(np.sin(np.pi * (9 * radius + 0.22 * petals)))
    pattern = np.where(radius < 0.43, 0.6 * lace.clip(0, 1), 0.7 * (np.abs(radius - 0.46) < 0.008))
    coils = 0.035 * np.sin(2 * np.pi * 48 * radius) + 0.04 * noise(0.8, 0.8)
    return shaded(blend(color, thread, pattern), coils)


def _landscape(seed: int) -> Floats:
    sky, haze, land = VISTAS[seed % len(VISTAS)]
    image = blend(sky, haze, 1.9 * V + 0.1 * noise(22, 5))
    image[np.hypot(U - vary(seed, 0.2, 0.8), V - 0.26) < 0.05] = rgb("#fff6dc")
    for layer in range(4):
        row = (37 * seed + 61 * layer) % len(V)
        ridge = 0.44 + 0.13 * layer + 0.045 * noise(16, 16)[row] + 0.007 * noise(2, 2)[row]
        hill = ridge < V
        depth = 0.4 + 0.2 * layer - 0.7 * (V - ridge) + 0.03 * noise(2, 2)
        image[hill] = blend(haze, land, depth[hill])
    return image
