"""Turns a Habitat scene's instances into pieces, placed and scaled as Habitat does it."""

from functools import cache
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_json
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, unit
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.formats.habitat import (
    DATASET_SUFFIX,
    NO_STAGE,
    Dataset,
    Instance,
    SceneConfig,
    Template,
    dataset_above,
)
from scout_env.scenes.user.formats.paths import referred_path
from scout_env.scenes.user.formats.poses import rpy_deg_of
from scout_env.scenes.user.importing.pieces import Choices, Piece
from scout_env.scenes.user.importing.words import category_of, is_building
from scout_env.scenes.user.schema import MAX_COORDINATE_M, Placement
from scout_env.scenes.user.shapes import Shapes


def cut_habitat(path: Path, shapes: Shapes, choices: Choices) -> list[Piece]:
    """Makes a piece of each instance in a Habitat scene.

    Args:
        path: The config of a scene, or of a data set from which `choices.scene` picks one.
        shapes: The meshes of the scene file that is being written.
        choices: The user's options.
    """
    if path.name.endswith(DATASET_SUFFIX):
        dataset = Dataset(path)
        path = _chosen_scene(path, dataset.scenes, choices.scene)
    else:
        dataset = Dataset(choices.dataset.expanduser() if choices.dataset else dataset_above(path))
    scene = read_json(path, SceneConfig)
    categories, template_of = dataset.categories(), cache(dataset.template)
    instances = [("stages", scene.stage)] if scene.stage.template_name != NO_STAGE else []
    instances += [("objects", each) for each in scene.object_instances]
    instances += [("articulated_objects", each) for each in scene.articulated_object_instances]
    pieces = []
    for kind, instance in instances:
        template, name = template_of(kind, instance.template_name), instance.short_name
        with errors_naming(f"{path}: {name}"):
            mesh = shapes.name_of(referred_path(Path(), template.asset))
            pivot: Floats = np.zeros(3)
            origins = instance.translation_origin.lower(), scene.translation_origin.lower()
            if kind == "objects" and (origins[0] == "com" or "asset_local" not in origins):
                pivot = _centre_of_mass(template, Placement(mesh=mesh, up="z"), shapes)
            placement = _placement(mesh, instance, template, pivot, choices.scale or 1.0)
        known = categories.get(template.semantic_id, "")
        label = name if known.lower() in ("", "unknown", "undefined") else known
        in_stage = kind == "stages" or is_building(label)
        pieces.append(Piece(name, category_of(label), in_stage, placement))
    return pieces


def _chosen_scene(dataset: Path, scenes: dict[str, Path], name: str | None) -> Path:
    if name in scenes or (name is None and len(scenes) == 1):
        return scenes[name or min(scenes)]
    some = ", ".join(sorted(scenes)[:8]) or "none"
    raise InputError(f"{dataset} has {len(scenes):,} scenes. Choose with --scene, such as: {some}.")


def _centre_of_mass(template: Template, raw: Placement, shapes: Shapes) -> Floats:
    """Returns the point (3,) in Habitat's axes. By default it is the middle of the asset's box."""
    if template.centre_of_mass:
        return np.array(template.centre_of_mass)
    middle: Floats = _facing(template) @ SceneObject("", "", shapes[raw]).box.mean(axis=0)
    return middle


def _facing(template: Template) -> Floats:
    """Returns the rotation (3, 3) that turns an asset's `up` to +y and its `front` to -z."""
    up, back = unit(np.array(template.up, float)), -unit(np.array(template.front, float))
    right = np.cross(up, back)
    if abs(np.linalg.norm(right) - 1) > 1e-3:
        raise InputError("its up and its front are not at right angles")
    return np.stack([right, up, back])


def _placement(
    mesh: str, instance: Instance, template: Template, pivot: Floats, scale: float
) -> Placement:
    """Converts Habitat's order (orient, scale, rotate) to a scene file's (scale, then rotate)."""
    factors = np.multiply(template.scale, instance.non_uniform_scale) * scale
    factors *= template.units_to_meters * template.uniform_scale * instance.uniform_scale
    facing, turn = _facing(template) @ Y_UP_TO_Z_UP[:3, :3].T, instance.model_to_world[:3, :3]
    stretch = facing.T * factors @ facing
    if not np.allclose(stretch, np.diag(np.diag(stretch)), atol=1e-5) or not factors.all():
        raise InputError("its scale is 0, or is not along its asset's axes")
    position = scale * instance.model_to_world[:3, 3] - turn @ (factors * pivot)
    if not np.abs([*position, *factors]).max() <= MAX_COORDINATE_M:
        raise InputError(f"its translation or its scale is past {MAX_COORDINATE_M:,}")
    x, y, z = (float(f"{each:.9g}") for each in np.diag(stretch))
    return Placement(
        mesh=mesh,
        scale=x if x == y == z else (x, y, z),
        rotation_deg=rpy_deg_of(turn @ facing),
        position=(position.round(7) + 0.0).tolist(),
    )
