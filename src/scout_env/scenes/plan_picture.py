"""A floor plan as an image."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scout_env.arrays import Floats
from scout_env.scenes.floor_plan import floor_plan
from scout_env.scenes.scene import Scene

INK, _CAMERA = "#22262b", "#d7263d"
_OVERSAMPLING = 2  # Pillow draws lines with hard edges.


class PlanPicture:
    """A picture of a scene's floor plan, which starts with the walls and a 1 m scale bar.

    Its methods draw more on it. They take positions in the world frame, in metres, and ignore z.

    Args:
        scene: The scene to draw.
        size_px: The width and height of the picture.
        places: More positions to make room for, (n, 3), up to half the scene's size away from it.
    """

    def __init__(self, scene: Scene, size_px: int, places: Floats | None = None) -> None:
        self._plan, self._truth = floor_plan(scene), scene.truth
        self._size = size = _OVERSAMPLING * size_px
        walls, outlines = self._plan
        everything = np.concatenate([walls.reshape(-1, 2), *outlines, [scene.start.position[:2]]])
        low, high = everything.min(axis=0), everything.max(axis=0)
        if places is not None:
            margin = max(high - low) / 2
            everything = np.vstack([everything, places[:, :2].clip(low - margin, high + margin)])
            low, high = everything.min(axis=0), everything.max(axis=0)
        self._middle, self._px_per_m = (low + high) / 2, 0.88 * size / max(*(high - low), 1.0)
        self._lowest_first = np.argsort(scene.truth.boxes[:, 1, 2])

        self._image = Image.new("RGB", (size, size), "white")
        self._font = ImageFont.load_default(12 * _OVERSAMPLING)
        for wall in walls:
            self._draw.line(self._pixels(wall), INK, 5)
        self._draw.line([20, size - 12, 20 + self._px_per_m, size - 12], INK, 5)
        self._draw.text((20, size - 20), "1 m", INK, self._font, "ls")

    def draw_targets(self, colors: Sequence[tuple[int, int, int]]) -> None:
        """Fills each target's outline. `colors` are RGB from 0 to 255, in inventory order."""
        for target in self._lowest_first:
            outline = self._pixels(self._plan.outlines[target])
            self._draw.polygon(outline, (*colors[target], 110), colors[target], 3)

    def draw_numbers(self) -> None:
        """Writes each target's inventory index at its centre."""
        for target in self._lowest_first:
            x, y = self._pixels(self._truth.centres[target])
            self._draw.text(
                (x, y), str(target), INK, self._font, "mm", stroke_width=3, stroke_fill="white"
            )

    def draw_boxes(self, boxes: Floats, color: str) -> None:
        """Outlines axis-aligned boxes, (n, 2, 3)."""
        for box in boxes:
            left, bottom, right, top = self._pixels(box)
            self._draw.rectangle([left, top, right, bottom], outline=color, width=3)

    def draw_point(self, place: Floats, color: str) -> None:
        """Draws a small dot."""
        self._draw.circle(self._pixels(place), 4, color)

    def draw_path(self, places: Floats) -> None:
        """Draws a line through `places`, (n, 2) or (n, 3)."""
        self._draw.line(self._pixels(places), _CAMERA, 3)

    def draw_camera(self, place: Floats, yaw_rad: float, fov_rad: float) -> None:
        """Draws the camera as a dot, with a wedge for its horizontal field of view."""
        edges = yaw_rad + np.array([-0.5, 0.5]) * fov_rad
        reach = 0.07 * self._size / self._px_per_m * np.column_stack([np.cos(edges), np.sin(edges)])
        wedge = np.vstack([place[:2], place[:2] + reach])
        self._draw.polygon(self._pixels(wedge), _CAMERA + "50", _CAMERA, 3)
        self._draw.circle(self._pixels(place), 10, _CAMERA)

    def copy(self) -> Self:
        """Returns a picture to draw more on, which leaves this one as it is."""
        twin = copy(self)
        twin._image = self._image.copy()
        return twin

    def image(self) -> Image.Image:
        """Returns what has been drawn, as an RGB image."""
        return self._image.reduce(_OVERSAMPLING)

    @property
    def _draw(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self._image, "RGBA")

    def _pixels(self, points: Floats) -> list[float]:
        placed = self._size / 2 + (points[..., :2] - self._middle) * self._px_per_m * [1, -1]
        return list(map(float, placed.ravel()))
