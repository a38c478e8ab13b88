"""Draws the scene as it is, and as the agent mapped it."""

from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from scout_env.arrays import Floats
from scout_env.errors import InputError, ScoutError
from scout_env.records.format import Run
from scout_env.records.reader import Episode
from scout_env.render.raster import RasterRenderer
from scout_env.report.scene_picture import group_color, without_ceiling
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.names import is_made_in_python
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.sources import find_furniture, find_scene
from scout_env.task.camera import FIELD_OF_VIEW_RAD, CameraStart, camera_pose, heading_deg
from scout_env.task.differences import differences
from scout_env.task.scoring import predicted_boxes
from scout_env.task.truth import GroundTruth

_VIEW_PX = 720
_PITCH_DEG = -74


def scene_or_boxes(
    episode: Episode, run: Run | None, data_dir: Path | None
) -> tuple[Scene, str | None]:
    """Returns an episode's scene and None, or else its targets as boxes and the reason."""
    settings = episode.played_as or run
    furniture = settings.env.get("furniture") if settings else None
    try:
        return played_scene(episode, data_dir, furniture), None
    except (ScoutError, OSError) as error:
        return scene_of_boxes(episode.truth), str(error)


def played_scene(episode: Episode, data_dir: Path | None, furniture: str | None = None) -> Scene:
    """Loads an episode's scene. Raises `ScoutError` if it is absent or has changed."""
    if episode.origin and is_made_in_python(episode.scene):
        raise InputError(f"{episode.scene} was made in Python, and a run folder holds no meshes.")
    source = find_scene(episode.scene, data_dir, furniture=find_furniture(furniture))
    scene = source.load().nearest(len(episode.truth.ids))
    if change := next(differences(scene.truth, episode.truth, episode.began_elsewhere), None):
        raise InputError(f"{episode.scene} is not the scene that was played: {change}.")
    return replace(scene, start=_start_of(episode.truth)) if episode.began_elsewhere else scene


def _start_of(truth: GroundTruth) -> CameraStart:
    yaw_deg, pitch_deg = map(float, heading_deg(truth.task_to_world[:3, 0]))
    return CameraStart(tuple(truth.task_to_world[:3, 3]), yaw_deg, pitch_deg)


def scene_of_boxes(truth: GroundTruth) -> Scene:
    """Returns a scene with a coloured box for each target, for when the real one is absent."""
    objects = tuple(
        SceneObject(truth.ids[at], truth.categories[at], (_box(box, group_color(truth, at)),))
        for at, box in enumerate(truth.boxes)
    )
    return Scene("", "", _start_of(truth), objects)


def true_and_mapped(scene: Scene, episode: Episode) -> list[Image.Image]:
    """Returns two views from above: the true scene, and each object where it was submitted."""
    truth, scene = episode.truth, without_ceiling(scene)
    moved = []
    boxes = predicted_boxes(truth, episode.targets, episode.points)
    for target, box in zip(episode.targets, boxes, strict=True):
        pose = scene.objects[target].model_to_world.copy()
        pose[:3, 3] += box[0] - truth.boxes[target, 0]
        moved.append(replace(scene.objects[target], model_to_world=pose))
    with closing(RasterRenderer(_VIEW_PX, 3 * _VIEW_PX // 2)) as renderer:
        renderer.load(0, scene)
        renderer.load(1, replace(scene, objects=tuple(moved)))
        images = renderer.draw(np.arange(2), np.array([_overlook(truth.boxes)] * 2))
    return list(map(Image.fromarray, images))


def _overlook(boxes: Floats) -> Floats:
    """Returns a camera pose that looks steeply down on all the boxes, from as near as it can."""
    corners = np.concatenate([boxes[:, sides, range(3)] for sides in product((0, 1), repeat=3)])
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    pose = camera_pose(middle, 90, _PITCH_DEG)
    local = (corners - middle) @ pose[:3, :3]
    needed_m = 1.12 * abs(local[:, 1:]).max(axis=1) / np.tan(FIELD_OF_VIEW_RAD / 2) - local[:, 0]
    pose[:3, 3] -= max(needed_m.max(), 1) * pose[:3, 0]
    return pose


def _box(box: Floats, color: tuple[int, int, int]) -> Mesh:
    vertices, normals = [], []
    for axis, side in product(range(3), (0, 1)):
        face = [(side, *along) for along in ((0, 0), (1, 0), (1, 1), (0, 1))][:: 2 * side - 1]
        vertices += [box[np.roll(corner, axis), range(3)] for corner in face]
        normals += [np.roll([2 * side - 1, 0, 0], axis)] * 4
    triangles = 4 * np.arange(6)[:, None, None] + [[0, 1, 2], [0, 2, 3]]
    red, green, blue = ((value / 255) ** 2.2 for value in color)
    return Mesh(
        np.array(vertices, np.float32),
        np.array(normals, np.float32),
        np.zeros((24, 2), np.float32),
        triangles.reshape(-1, 3).astype(np.int32),
        Material((red, green, blue, 1.0)),
    )
