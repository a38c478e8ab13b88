"""From a scene file to a `Scene`."""

from pathlib import Path

import numpy as np

from scout_env.files import errors_naming
from scout_env.scenes.formats.poses import rpy_pose
from scout_env.scenes.lights import DEFAULT_LIGHTS, DirectionalLight, Lights, PointLight
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.user import schema
from scout_env.scenes.user.document import placements, read_document
from scout_env.scenes.user.limits import require_near_origin, require_within
from scout_env.scenes.user.shapes import Shapes
from scout_env.task.camera import CameraStart


def count_targets(path: Path) -> int:
    """It checks the JSON, and that the mesh files exist, but opens none of them."""
    return _target_count(read_document(path))


def load_scene_file(path: Path, scenery: bool = False) -> Scene:
    """The scene with its targets chosen. All other objects are removed, or kept as `scenery`.

    Raises:
        MissingDataError: The file is not there, or a mesh, MTL, buffer or texture that it needs.
        InputError: One of those is wrong or damaged, or the scene is past a limit.
    """
    document = read_document(path)
    camera = document.camera
    # A scale that overflows ends as infinity or NaN, and `_place` refuses it.
    with errors_naming(path), np.errstate(over="ignore", invalid="ignore"):
        shapes = Shapes(path.parent, placements(document))
        stage = _place(shapes, document.stage, "stage", "stage") if document.stage else None
        scene = Scene(
            name=str(path),
            source="file",
            start=CameraStart(camera.position, camera.yaw_deg, camera.pitch_deg),
            objects=tuple(_place(shapes, obj, obj.id, obj.category) for obj in document.objects),
            stage=tuple(m.transformed(stage.model_to_world) for m in stage.meshes) if stage else (),
            lights=lights_of(document.lights) if document.lights else DEFAULT_LIGHTS,
            camera_bounds=(camera.bounds.min, camera.bounds.max),
        ).nearest(_target_count(document), scenery)
        for target in scene.objects:
            require_within(camera.bounds, target.box.mean(axis=0), f'the centre of "{target.id}"')
    return scene


def _target_count(document: schema.SceneFile) -> int:
    return min(len(document.objects), document.target_count or len(document.objects))


def _place(shapes: Shapes, placement: schema.Placement, name: str, category: str) -> SceneObject:
    pose = rpy_pose(placement.position, np.radians(placement.rotation_deg).tolist())
    placed = SceneObject(name, category, shapes[placement], pose)
    require_near_origin(placed, f"if {placement.mesh} is not in metres, set its scale")
    return placed


def lights_of(given: schema.Lighting) -> Lights:
    return Lights(
        given.ambient,
        tuple(PointLight(light.position, light.color) for light in given.points),
        tuple(DirectionalLight(light.direction, light.color) for light in given.directionals),
    )
