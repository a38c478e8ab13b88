"""From a scene file to a `Scene`."""

import warnings
from pathlib import Path

import numpy as np

from scout_env.errors import ScoutWarning
from scout_env.files import errors_naming
from scout_env.scenes.formats.poses import rpy_pose
from scout_env.scenes.lights import DEFAULT_LIGHTS, DirectionalLight, Lights, PointLight
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.user import schema
from scout_env.scenes.user.document import read_document
from scout_env.scenes.user.limits import require_near_origin, require_within
from scout_env.scenes.user.shapes import Shapes, moved
from scout_env.task.camera import CameraStart


def count_targets(path: Path) -> int:
    """It checks the JSON, and that the mesh files exist, but opens none of them."""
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
    scene = Scene(
        name=name,
        source="file",
        start=CameraStart(camera.position, camera.yaw_deg, camera.pitch_deg),
        objects=tuple(_place(shapes, obj, obj.id, obj.category) for obj in document.objects),
        stage=tuple(mesh for each in stages for mesh in moved(each.meshes, each.model_to_world)),
        lights=lights_of(document.lights) if document.lights else DEFAULT_LIGHTS,
        camera_bounds=(camera.bounds.min, camera.bounds.max),
        keeps_scenery=document.keep_others,
    ).nearest(_target_count(document), scenery)
    for target in scene.objects:
        require_within(camera.bounds, target.box.mean(axis=0), f'the centre of "{target.id}"')
    if unseen := [f'"{each.id}"' for each in scene.objects if all(map(_is_clear, each.meshes))]:
        message = f"{name}: {', '.join(unseen[:5])} cannot be seen, since its opacity is 0"
        warnings.warn(message, ScoutWarning, stacklevel=1)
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


def _is_clear(mesh: Mesh) -> bool:
    if texture := mesh.material.color_texture:
        return texture.has_alpha and not texture.pixels[..., 3].any()
    return mesh.material.color[3] < 0.01


def lights_of(given: schema.Lighting) -> Lights:
    return Lights(
        given.ambient,
        tuple(PointLight(light.position, light.color) for light in given.points),
        tuple(DirectionalLight(light.direction, light.color) for light in given.directionals),
    )
