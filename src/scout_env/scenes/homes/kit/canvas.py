"""A small drawing surface for prints."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scout_env.arrays import Floats

OVERSAMPLING = 2


class Canvas:
    """Positions and sizes are fractions of the picture, from its top left corner."""

    def __init__(self, background: str, width_px: int = 128, height_px: int = 128) -> None:
        self._size = (width_px * OVERSAMPLING, height_px * OVERSAMPLING)
        self._image = Image.new("RGB", self._size, background)
        self._draw = ImageDraw.Draw(self._image)

    def rectangle(
        self, left: float, top: float, right: float, bottom: float, color: str, radius: float = 0
    ) -> None:
        corners = self._pixels([(left, top), (right, bottom)])
        self._draw.rounded_rectangle(corners, round(radius * self._size[1]), color)

    def circle(self, x: float, y: float, radius: float, color: str) -> None:
        """Round in pixels, with `radius` a fraction of the height."""
        self._draw.circle(self._pixels([(x, y)])[0], radius * self._size[1], color)

    def polygon(self, points: Sequence[tuple[float, float]], color: str) -> None:
        self._draw.polygon(self._pixels(points), color)

    def line(self, points: Sequence[tuple[float, float]], width: float, color: str) -> None:
        self._draw.line(self._pixels(points), color, max(1, round(width * self._size[1])), "curve")

    def text(self, x: float, y: float, words: str, size: float, color: str) -> None:
        """Centred on (x, y), in the font that Pillow itself carries."""
        font = _font(round(size * self._size[1]))
        centre = self._pixels([(x, y)])[0]
        self._draw.text(centre, words, color, font, anchor="mm", align="center", stroke_width=0.4)

    def image(self) -> Floats:
        """What a `textured` function returns."""
        return np.asarray(self._image.reduce(OVERSAMPLING), np.float32) / 255

    def _pixels(self, points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
        return [(x * self._size[0], y * self._size[1]) for x, y in points]


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)
