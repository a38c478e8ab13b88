"""Loads a scene file as a `Scene`."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.errors import InputError
from scout_env.files import errors_naming, parse_json, read_text
from scout_env.scenes.lights import DEFAULT_LIGHTS, DirectionalLight, Lights, PointLight
from scout_env.scenes.scene import MAX_TARGETS, Scene, SceneObject
from scout_env.scenes.user import schema
from scout_env.scenes.user.formats.models import check_model_path
from scout_env.scenes.user.formats.paths import referred_path
from scout_env.scenes.user.formats.ply.labels import OFTEN_A_CLASS
from scout_env.scenes.user.formats.poses import rpy_pose
from scout_env.scenes.user.limits import refuse_duplicate_ids, require_near_origin, require_within
from scout_env.scenes.user.shapes import Shapes, moved
from scout_env.scenes.user.targets import is_scattered, listed, settled
from scout_env.task.camera import CameraStart

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|(//|/\*|#)')


def count_targets(path: Path) -> int:
    """Returns an upper bound on a scene file's number of targets, without opening a mesh.

    It checks the JSON and that the mesh files exist, and raises as `load_scene_file` does.
    """
    return _target_count(_read_document(path))


def load_scene_file(path: Path, scenery: bool = False) -> Scene:
    """Loads a scene file, and chooses its targets.

    Args:
        path: The JSON file. Its meshes are relative to it.
        scenery: Whether the objects that a target count leaves out stay as scenery.

    Raises:
        MissingDataError: The file is not there, or a mesh or a buffer that it needs.
        InputError: One of those is wrong or damaged, or the scene is past a limit.
    """
    document = _read_document(path)
    lights = document.lights
    lit = not lights or bool(lights.points or lights.directionals)
    with errors_naming(path):
        return scene_of(document, Shapes(path.parent, lit), str(path), scenery)


# A scale that overflows ends as infinity or NaN, and `_place` refuses it.
@np.errstate(over="ignore", invalid="ignore")
def scene_of(document: schema.SceneFile, shapes: Shapes, name: str, scenery: bool = False) -> Scene:
    """Builds the scene called `name` from a parsed scene file, with meshes from `shapes`."""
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
    """Returns the object that a placement describes, with `name` as its id."""
    pose = rpy_pose(placement.position, np.radians(placement.rotation_deg).tolist())
    return SceneObject(name, category, shapes[placement], pose)


def _place(shapes: Shapes, placement: schema.Placement, name: str, category: str) -> SceneObject:
    obj = placed(shapes, placement, name, category)
    require_near_origin(obj, f"if {placement.mesh} is not in metres, set its scale")
    return obj


def _target_count(document: schema.SceneFile) -> int:
    return min(len(document.objects), document.target_count or MAX_TARGETS)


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
    """Converts a scene file's `lights` to the `Lights` that renderers take."""
    return Lights(
        given.ambient,
        tuple(PointLight(light.position, light.color) for light in given.points),
        tuple(DirectionalLight(light.direction, light.color) for light in given.directionals),
    )


def _read_document(path: Path) -> schema.SceneFile:
    """Reads a scene file's JSON, and checks all that can be checked without opening a mesh."""
    text = read_text(path)
    with errors_naming(path):
        _refuse_comments(text)
        document = parse_json(text.encode(), schema.SceneFile)
        # Pydantic keeps the last of two equal keys, and says nothing.
        json.loads(text, object_pairs_hook=_refuse_duplicate_keys)
        refuse_duplicate_ids(obj.id for obj in document.objects)
        if document.target_count is None and len(document.objects) > MAX_TARGETS:
            raise InputError(
                f"it has {len(document.objects):,} targets, and the limit is {MAX_TARGETS:,}; "
                "set target_count to keep only the nearest"
            )
        require_within(document.camera.bounds, document.camera.position, "camera.position")
        for mesh in dict.fromkeys(each.mesh for each in [*document.objects, *document.stages]):
            check_model_path(referred_path(path.parent, mesh))
    return document


def _refuse_comments(text: str) -> None:
    for found in _STRING_OR_COMMENT.finditer(text):
        if found[1]:
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"line {line} has a comment, and JSON allows none; remove it")


def _refuse_duplicate_keys(pairs: list[tuple[str, Any]]) -> None:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            owner = f' of "{values["id"]}"' if "id" in values else ""
            raise InputError(f'the key "{key}"{owner} is given twice')
        values[key] = value
