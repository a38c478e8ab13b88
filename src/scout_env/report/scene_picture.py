"""One picture of a scene: its floor plan, its targets and a few views."""

import colorsys
import unicodedata
from contextlib import closing
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scout_env.render.raster import RasterRenderer
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.plan_picture import INK, PlanPicture
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FIELD_OF_VIEW_RAD, camera_pose
from scout_env.task.truth import GroundTruth

VIEW_PX = 384
_PLAN_PX = 2 * VIEW_PX
_KEY_PX, _KEY_ROWS = 230, 44


def scene_picture(scene: Scene) -> Image.Image:
    """Draws a scene's floor plan, a key to its targets and six rendered views, side by side."""
    picture = Image.new("RGB", (_PLAN_PX + _KEY_PX + 3 * VIEW_PX, _PLAN_PX), "white")
    picture.paste(_plan(scene), (0, 0))
    _draw_key(ImageDraw.Draw(picture), scene)
    font = ImageFont.load_default(14)
    for index, (caption, view) in enumerate(scene_views(scene).items()):
        ImageDraw.Draw(view).text((8, 6), caption, "white", font, stroke_width=2, stroke_fill=INK)
        picture.paste(view, (_PLAN_PX + _KEY_PX + index % 3 * VIEW_PX, index // 3 * VIEW_PX))
    return picture


def _plan(scene: Scene) -> Image.Image:
    plan, start = PlanPicture(scene, _PLAN_PX), scene.start
    plan.draw_targets([group_color(scene.truth, each) for each in range(len(scene.objects))])
    plan.draw_numbers()
    plan.draw_camera(np.array(start.position), np.radians(start.yaw_deg), FIELD_OF_VIEW_RAD)
    return plan.image()


def _draw_key(draw: ImageDraw.ImageDraw, scene: Scene) -> None:
    ids, font = scene.truth.ids, ImageFont.load_default(13)
    title = f"{scene.name[-70:]}: {len(ids)} targets within {scene.truth.radius_m:.1f} m"
    draw.text((15, 10), _printable(title), INK, ImageFont.load_default(16))
    for target, target_id in enumerate(ids[:_KEY_ROWS]):
        top = 20 + 16 * target
        color = group_color(scene.truth, target)
        draw.rectangle((_PLAN_PX, top + 3, _PLAN_PX + 9, top + 12), color)
        label = target_id if len(target_id) <= 26 else "..." + target_id[-23:]
        draw.text((_PLAN_PX + 15, top), f"{target}  {_printable(label)}", INK, font)
    if len(ids) > _KEY_ROWS:
        draw.text((_PLAN_PX, 20 + 16 * _KEY_ROWS), f"and {len(ids) - _KEY_ROWS} more", INK, font)


def scene_views(scene: Scene) -> dict[str, Image.Image]:
    """Renders four views around the start, and two of all targets from above with no ceiling.

    Returns:
        Images of `VIEW_PX` a side, by their captions, such as "first frame" and "from above".
    """
    start, boxes = scene.start, scene.truth.boxes
    poses = {
        caption: camera_pose(start.position, start.yaw_deg + turn_deg, start.pitch_deg)
        for caption, turn_deg in (("first frame", 0), ("left", 90), ("behind", 180), ("right", 270))
    }
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    for caption, yaw_deg in (("from above", 70), ("from above, the other side", 250)):
        poses[caption] = pose = camera_pose((low + high) / 2, yaw_deg, -58)
        pose[:3, 3] -= 1.05 * np.linalg.norm(high - low) * pose[:3, 0]
    with closing(RasterRenderer(VIEW_PX, 2 * VIEW_PX)) as renderer:
        renderer.load(0, scene)
        opened = without_ceiling(scene)
        slots = np.zeros(len(poses), int)
        if opened is not scene:
            renderer.load(1, opened)
            slots[-2:] = 1
        frames = renderer.draw(slots, np.array(list(poses.values())))
    return dict(zip(poses, map(Image.fromarray, frames), strict=True))


def without_ceiling(scene: Scene) -> Scene:
    """Returns a scene without what would hide its rooms from above, or itself if nothing would."""
    stage = tuple(filter(None, (_below(mesh, scene.start.position[2]) for mesh in scene.stage)))
    return scene if stage == scene.stage else replace(scene, stage=stage)


def _below(mesh: Mesh, z: float) -> Mesh | None:
    """Removes the triangles above `z` that show from above: level, sloping or bumpy, not walls."""
    high = np.flatnonzero(sum(mesh.vertices[:, 2][corner] for corner in mesh.triangles.T) > 3 * z)
    a, b, c = (mesh.vertices.take(corner, axis=0) for corner in mesh.triangles[high].T)
    normals = np.cross(b - a, c - a)
    upwards = abs(normals[:, 2]) if mesh.material.double_sided else normals[:, 2]
    hiding = high[upwards > 0.3 * np.linalg.norm(normals, axis=1)]
    if not len(hiding):
        return mesh
    kept = np.delete(mesh.triangles, hiding, axis=0)
    return replace(mesh, triangles=kept) if len(kept) else None


def group_color(truth: GroundTruth, target: int) -> tuple[int, int, int]:
    """Returns the RGB colour, from 0 to 255, of the group of the target with this index."""
    hue = truth.group_indices[target] * 0.382 % 1  # The golden angle keeps neighbours apart.
    red, green, blue = (round(255 * value) for value in colorsys.hsv_to_rgb(hue, 0.6, 0.8))
    return red, green, blue


def _printable(text: str) -> str:
    """Reduces text to ASCII, since Pillow's built-in font has no accented letters."""
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
