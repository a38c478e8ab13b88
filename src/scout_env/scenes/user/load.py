"""From a scene file to a `Scene`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from scout_env.files import errors_naming
from scout_env.scenes.lights import DEFAULT_LIGHTS, DirectionalLight, Lights, PointLight
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.user import schema
from scout_env.scenes.user.document import read_document
from scout_env.scenes.user.formats.ply.labels import OFTEN_A_CLASS
from scout_env.scenes.user.formats.poses import rpy_pose
from scout_env.scenes.user.limits import require_near_origin, require_within
from scout_env.scenes.user.shapes import Shapes, moved
from scout_env.scenes.user.targets import is_scattered, listed, settled
from scout_env.task.camera import CameraStart


def count_targets(path: Path) -> int:
    """An upper bound: it checks the JSON, and that the mesh files exist, but opens none."""
    return _target_count(read_document(path))


def load_scene_file(path: Path, scenery: bool = False) -> Scene:
    """The scene with its targets chosen. All other objects are removed, or kept as `scenery`.

    Raises:
        MissingDataError: The file is not there, or a mesh or a buffer that it needs.
        InputError: One of those is wrong or damaged, or the scene is past a limit.
    """
    document = read_document(path)
    lights = document.lights
    lit = not lights or bool(lights.points or lights.directionals)
    with errors_naming(path):
        return scene_of(document, Shapes(path.parent, lit), str(path), scenery)


# A scale that overflows ends as infinity or NaN, and `_place` refuses it.
@np.errstate(over="ignore", invalid="ignore")
def scene_of(document: schema.SceneFile, shapes: Shapes, name: str, scenery: bool = False) -> Scene:
    camera = document.camera
    shapes.require_few_triangles([*document.objects, *document.stages])
    left_over = shapes.left_over(document.stages, document.objects)
    stages = [_place(shapes, each, "stage", "stage") for each in left_over]
    objects = tuple(_place(shapes, obj, obj.id, obj.category) for obj in document.objects)
    models = dict.fromkeys(map(shapes.model, [*document.objects, *document.stages]))
    whole = Scene(
        name=name,
        source="file",
        start=CameraStart(camera.position, camera.yaw_deg, camera.pitch_deg),
        objects=objects,
        stage=tuple(mesh for each in stages for mesh in moved(each.meshes, each.model_to_world)),
        lights=lights_of(document.lights) if document.lights else DEFAULT_LIGHTS,
        camera_bounds=(camera.bounds.min, camera.bounds.max),
        keeps_scenery=document.keep_others,
        doubts=tuple(dict.fromkeys(doubt for model in models for doubt in model.doubts)),
    )
    states_scale = all("scale" in each.model_fields_set for each in document.stages)
    whole = settled(whole, _label_doubts(document, shapes, objects), trust_height=states_scale)
    scene = whole.nearest(_target_count(document), scenery)
    for target in scene.objects:
        require_within(camera.bounds, target.box.mean(axis=0), f'the centre of "{target.id}"')
    return scene


def placed(
    shapes: Shapes, placement: schema.Placement, name: str = "", category: str = ""
) -> SceneObject:
    pose = rpy_pose(placement.position, np.radians(placement.rotation_deg).tolist())
    return SceneObject(name, category, shapes[placement], pose)


def _place(shapes: Shapes, placement: schema.Placement, name: str, category: str) -> SceneObject:
    obj = placed(shapes, placement, name, category)
    require_near_origin(obj, f"if {placement.mesh} is not in metres, set its scale")
    return obj


def _target_count(document: schema.SceneFile) -> int:
    return min(len(document.objects), document.target_count or len(document.objects))


def _label_doubts(
    document: schema.SceneFile, shapes: Shapes, objects: Sequence[SceneObject]
) -> Iterator[str]:
    """Names the objects that may be a whole class of a scan, such as all its chairs."""
    guessed, scattered = [], []
    for placement, obj in zip(document.objects, objects, strict=True):
        model = shapes.model(placement)
        if model.is_ply and placement.parts:
            if is_scattered(obj):
                scattered.append(obj)
            elif model.guessed_labels == OFTEN_A_CLASS:
                guessed.append(obj)
    if scattered:
        yield f"{listed(scattered)} lies in pieces far apart, and may be several things."
    if guessed:
        yield (
            f"{listed(guessed)} is cut by the PLY property `label`, which is often a class. "
            'If it numbers single objects, add "labels": "label" to each placement.'
        )


def lights_of(given: schema.Lighting) -> Lights:
    return Lights(
        given.ambient,
        tuple(PointLight(light.position, light.color) for light in given.points),
        tuple(DirectionalLight(light.direction, light.color) for light in given.directionals),
    )
