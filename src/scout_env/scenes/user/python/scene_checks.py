"""Checks a user's scene against a scene file's limits, and makes a copy that is safe to play."""

import json
import re
from collections.abc import Sized
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import Model, errors_naming, parse_json
from scout_env.scenes.lights import Lights
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.names import is_made_in_python
from scout_env.scenes.scene import MAX_TARGETS, GrowingBounds, Scene, SceneObject, mark_checked
from scout_env.scenes.user import schema
from scout_env.scenes.user.formats.baking import opaque_first
from scout_env.scenes.user.formats.polygons import require_few_triangles
from scout_env.scenes.user.limits import refuse_duplicate_ids, require_near_origin, require_within
from scout_env.scenes.user.load import lights_of
from scout_env.scenes.user.python.mesh_checks import MeshChecker, kind_of, numbers, of_kind
from scout_env.scenes.user.targets import settled
from scout_env.task.camera import CameraStart
from scout_env.task.parsing import quote

Part = TypeVar("Part")

_GROWTH_STEP_M = 5
"""Bounds grow in coarse steps, since a refused jump tells an agent where they are."""
_UNITS_HINT = "if its meshes are not in metres, scale them"


def checked_scene(scene: Scene) -> Scene:
    """Checks a scene that a user built, and copies it into the form that the env relies on.

    Returns:
        A copy that shares no array with `scene`, or `scene` itself if it is already checked.

    Raises:
        InputError: Something in the scene is malformed or over a limit. The message names it.
    """
    if scene.is_checked:
        return scene
    _check_name(scene.name)
    # A scale that overflows ends as infinity or NaN, and `require_near_origin` refuses it.
    with errors_naming(f'The scene "{scene.name}"'), np.errstate(over="ignore", invalid="ignore"):
        if not isinstance(scene.source, str):
            raise InputError("its source must be text; give objects as Scene(name, objects=[...])")
        objects, scenery = _objects(scene.objects, "objects"), _objects(scene.scenery, "scenery")
        if not 0 < len(objects) <= MAX_TARGETS:
            raise InputError(
                f"it has {len(objects):,} objects, and needs from 1 to {MAX_TARGETS:,}"
            )
        refuse_duplicate_ids(obj.id for obj in objects)
        stage, doubts = _parts(scene.stage, Mesh, "stage"), _parts(scene.doubts, str, "doubts")
        meshes = [*stage, *(mesh for obj in objects + scenery for mesh in obj.meshes)]
        sized = (mesh.triangles for mesh in meshes if isinstance(mesh.triangles, Sized))
        require_few_triangles(sum(map(len, sized)))

        checker = MeshChecker()
        objects = tuple(_placed(obj, checker) for obj in objects)
        scenery = tuple(_placed(obj, checker) for obj in scenery)
        boxes = [obj.box for obj in objects + scenery]
        if stage:
            building = _placed(SceneObject("stage", "stage", stage), checker)
            stage, boxes = building.meshes, [*boxes, building.box]
        start, bounds = _camera(scene, np.concatenate(boxes))
        lighting = _parsed(of_kind(scene.lights, Lights, "lights"), schema.Lighting, "lights")
        copy = Scene(
            scene.name,
            scene.source,
            start=start,
            objects=objects,
            stage=stage,
            lights=lights_of(lighting),
            camera_bounds=(bounds.min, bounds.max),
            removed_count=len(scenery),
            scenery=scenery,
            keeps_scenery=bool(scene.keeps_scenery),
            doubts=doubts,
        )
        checked = settled(copy)
        for obj in checked.objects:
            require_within(
                bounds, obj.box.mean(axis=0), f'the centre of "{obj.id}"', "camera_bounds"
            )
    return mark_checked(checked)


def _check_name(name: object) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"\w.{0,99}", name) and name.isprintable()):
        raise InputError(
            "A scene's name is up to 100 characters, of which the first is a letter or a digit, "
            f"not {quote(name) if isinstance(name, str) else kind_of(name)}."
        )
    if not is_made_in_python(name):
        raise InputError(
            f'"{name}" is the name of a suite, a built-in scene or a scene file, and records would '
            "mix the two up. Give your scene a name of its own."
        )


def _parts(given: object, kind: type[Part], name: str) -> tuple[Part, ...]:
    """Checks the type of each item of a list. A single item counts as a list of one."""
    parts = given if isinstance(given, list | tuple) else [given]
    return tuple(of_kind(part, kind, f"each of {name}") for part in parts)


def _objects(given: object, name: str) -> tuple[SceneObject, ...]:
    parts = enumerate(_parts(given, SceneObject, name))
    return tuple(_named(obj, f"{name}.{index}") for index, obj in parts)


def _named(obj: SceneObject, place: str) -> SceneObject:
    with errors_naming(place):
        if not all(isinstance(text, str) and text for text in (obj.id, obj.category)):
            raise InputError("its id and its category must be text, and not empty")
        if not (meshes := _parts(obj.meshes, Mesh, "its meshes")):
            raise InputError("it has no meshes")
    return replace(obj, id=str(obj.id), category=str(obj.category), meshes=meshes)


def _placed(obj: SceneObject, checker: MeshChecker) -> SceneObject:
    """Copies an object with a rigid pose. Any scale, shear or mirror moves into its meshes."""
    with errors_naming(f'"{obj.id}"'):
        meshes = opaque_first(map(checker.checked, obj.meshes))
        pose = numbers(obj.model_to_world, "model_to_world", 4, 4)
        if not np.allclose(pose[3], (0, 0, 0, 1)):
            raise InputError("the last row of model_to_world must be 0, 0, 0, 1; is it transposed?")
        linear = pose[:3, :3]
        if np.linalg.matrix_rank(linear) < 3:
            raise InputError("model_to_world has a scale of 0")
    if np.linalg.det(linear) < 0 or not np.allclose(linear @ linear.T, np.eye(3), 0, 1e-6):
        shaping = np.eye(4)
        shaping[:3, :3], pose[:3, :3] = linear, np.eye(3)
        meshes = tuple(mesh.transformed(shaping) for mesh in meshes)
    # Vertices far from the origin lose precision, even if the pose brings them back.
    require_near_origin(SceneObject(obj.id, obj.category, meshes), _UNITS_HINT)
    placed = replace(obj, meshes=meshes, model_to_world=pose)
    require_near_origin(placed, _UNITS_HINT)
    return placed


def _camera(scene: Scene, corners: Floats) -> tuple[CameraStart, schema.Bounds]:
    """Checks the start and the bounds. Default bounds grow to hold `corners`, (n, 3)."""
    start = _parsed(of_kind(scene.start, CameraStart, "start"), schema.Camera, "start")
    low, high = numbers(scene.camera_bounds, "camera_bounds", 2, 3)
    if isinstance(scene.camera_bounds, GrowingBounds):
        steps = np.vstack([corners, start.position]) / _GROWTH_STEP_M
        limit_m = schema.MAX_COORDINATE_M
        low = (_GROWTH_STEP_M * np.floor(steps.min(axis=0) - 0.5)).clip(-limit_m, low)
        high = (_GROWTH_STEP_M * np.ceil(steps.max(axis=0) + 0.5)).clip(high, limit_m)
    bounds = _parsed({"min": low, "max": high}, schema.Bounds, "camera_bounds")
    require_within(bounds, start.position, "the start", "camera_bounds")
    return CameraStart(start.position, start.yaw_deg, start.pitch_deg), bounds


def _parsed(given: object, section: type[Model], name: str) -> Model:
    """Validates `given` as if it were that section of a scene file."""
    with errors_naming(name):
        return parse_json(json.dumps(given, default=_as_json).encode(), section)


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        return vars(value)
    return value.tolist() if hasattr(value, "tolist") else None
