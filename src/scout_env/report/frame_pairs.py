"""Compares our frames of an official scene with those of ManiSkill's own scene builder."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scout_env.arrays import Floats, Pixels
from scout_env.render.maniskill.stock_process import stock_frames
from scout_env.render.raster import RasterRenderer
from scout_env.scenes.scene import Scene
from scout_env.task.camera import camera_pose, heading_deg

LEAST_PSNR_DB = 38
IMAGE_SIZE, RENDER_SIZE = 384, 512
CLOSE_UPS = 4
DIFFERENCE_GAIN = 8
_MARGIN_PX, _HEADER_PX = 8, 56


@dataclass(frozen=True, eq=False)
class FramePair:
    """One view of a scene from both renderers, each (height, width, 3)."""

    scene_name: str
    view: str
    ours: Pixels
    theirs: Pixels

    @cached_property
    def psnr_db(self) -> float:
        """The peak signal-to-noise ratio between the two frames, in decibels."""
        return psnr_db(self.ours, self.theirs)

    def picture(self) -> Image.Image:
        """Draws both frames and their amplified difference side by side."""
        gaps = np.abs(self.ours.astype(int) - self.theirs)
        panels = {
            "scout-env": self.ours,
            "ManiSkill": self.theirs,
            f"difference, times {DIFFERENCE_GAIN}": np.minimum(DIFFERENCE_GAIN * gaps, 255),
        }
        step = IMAGE_SIZE + _MARGIN_PX
        picture = Image.new("RGB", (_MARGIN_PX + 3 * step, _HEADER_PX + step), "white")
        draw = ImageDraw.Draw(picture)
        title = f"{self.scene_name}, {self.view}: {self.psnr_db:.1f} dB"
        draw.text((_MARGIN_PX, _MARGIN_PX), title, "black", ImageFont.load_default(17))
        for index, (label, pixels) in enumerate(panels.items()):
            left = _MARGIN_PX + index * step
            draw.text((left, _HEADER_PX - 20), label, "black", ImageFont.load_default(14))
            picture.paste(Image.fromarray(pixels.astype(np.uint8)), (left, _HEADER_PX))
        return picture


def frame_pairs(scene: Scene, scene_datasets: Path) -> list[FramePair]:
    """Draws the `compared_views` of an official scene with our rasteriser and with ManiSkill.

    Args:
        scene: The scene, from `load_official`.
        scene_datasets: The folder that it was loaded from.

    Raises:
        InputError: ManiSkill fails on this scene.
        UnavailableError: ManiSkill cannot start.
    """
    views = compared_views(scene)
    poses, sizes = np.array(list(views.values())), (IMAGE_SIZE, RENDER_SIZE)
    theirs = stock_frames(scene.name, scene_datasets, scene.truth.ids, poses, sizes)
    with closing(RasterRenderer(*sizes)) as renderer:
        renderer.load(0, scene)
        ours = np.asarray(renderer.draw(np.zeros(len(poses), int), poses))
    return [FramePair(scene.name, *pair) for pair in zip(views, ours, theirs, strict=True)]


def compared_views(scene: Scene) -> dict[str, Floats]:
    """Returns camera poses (4, 4) by name: a full turn at the start, then close-ups of targets."""
    start, truth, views = scene.start, scene.truth, {}
    for yaw_deg in range(0, 360, 45):
        pitch_deg = -20 if yaw_deg % 90 else 0
        views[f"yaw {yaw_deg} and pitch {pitch_deg} from the start"] = camera_pose(
            start.position, start.yaw_deg + yaw_deg, start.pitch_deg + pitch_deg
        )
    for target in np.linspace(0, len(truth.ids) - 1, CLOSE_UPS).astype(int):
        centre, (low, high) = truth.centres[target], truth.boxes[target]
        pose = camera_pose(centre, *heading_deg(centre - start.position))
        distance_m = min(0.5 + np.linalg.norm(high - low), np.linalg.norm(centre - start.position))
        pose[:3, 3] -= distance_m * pose[:3, 0]
        views[f"close to {truth.ids[target]}"] = pose
    return views


def psnr_db(a: Pixels, b: Pixels) -> float:
    """Returns the PSNR of two images in decibels. Equal images give 100, so means stay finite."""
    squared_error = np.mean((a.astype(float) - b) ** 2) / 255**2
    return float(-10 * np.log10(max(squared_error, 1e-10)))
