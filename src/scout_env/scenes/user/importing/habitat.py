"""A Habitat scene's instances as pieces, placed and scaled as Habitat does it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_json
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, unit
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.formats.models import check_model_path
from scout_env.scenes.user.formats.paths import referred_path
from scout_env.scenes.user.formats.poses import rpy_deg_of
from scout_env.scenes.user.importing.habitat_files import (
    DATASET_SUFFIX,
    Dataset,
    Kind,
    ScaledInstance,
    SceneInstance,
    Template,
    dataset_above,
)
from scout_env.scenes.user.importing.pieces import Choices, Piece, Source
from scout_env.scenes.user.importing.words import category_of, is_building
from scout_env.scenes.user.schema import MAX_COORDINATE_M, Placement
from scout_env.scenes.user.shapes import Shapes

_Z_UP = Y_UP_TO_Z_UP[:3, :3]


def cut_habitat(
    path: Path, name_of: Callable[[Path], str], shapes: Shapes, choices: Choices
) -> Source:
    """`path` is a scene's config or its data set's. `name_of` gives a mesh's in the scene file."""
    is_dataset = path.name.endswith(DATASET_SUFFIX)
    dataset = Dataset(path if is_dataset else choices.dataset or dataset_above(path))
    path = _chosen(dataset.scenes(), choices.scene) if is_dataset else path
    scene, categories, template_of = (
        read_json(path, SceneInstance),
        dataset.categories(),
        cache(dataset.template),
    )
    stages = [scene.stage_instance] if scene.stage_instance else []
    instances: dict[Kind, list[ScaledInstance]] = {
        "stages": [each for each in stages if each.template_name != "NONE"],
        "objects": scene.object_instances,
        "articulated_objects": scene.articulated_object_instances,
    }
    pieces = []
    for kind, instance in ((kind, each) for kind, listed in instances.items() for each in listed):
        template, name = template_of(kind, instance.template_name), instance.short_name
        with errors_naming(f"{path}: {name}"):
            check_model_path(asset := referred_path(Path(), template.asset))
            mesh = name_of(asset)
            pivot: Floats = np.zeros(3)
            origins = instance.translation_origin.lower(), scene.translation_origin.lower()
            if kind == "objects" and (origins[0] == "com" or "asset_local" not in origins):
                pivot = _centre_of_mass(template, Placement(mesh=mesh, up="z"), shapes)
            placement = _placement(mesh, instance, template, pivot, choices.scale or 1.0)
        known = categories.get(template.semantic_id, "")
        said = known if known.lower() not in ("", "unknown", "undefined") else name
        pieces.append(
            Piece(name, category_of(said), kind == "stages" or is_building(said), placement)
        )
    return Source("a Habitat scene", pieces)


def _chosen(scenes: dict[str, Path], name: str | None) -> Path:
    if name in scenes or (name is None and len(scenes) == 1):
        return scenes[name] if name else next(iter(scenes.values()))
    some = ", ".join(list(scenes)[:8]) or "none"
    raise InputError(f"Choose one of its {len(scenes):,} scenes with --scene, such as: {some}.")


def _centre_of_mass(template: Template, raw: Placement, shapes: Shapes) -> Floats:
    """In Habitat's axes. Where a config has none, Habitat takes the middle of the box."""
    if template.centre_of_mass:
        return np.array(template.centre_of_mass)
    middle: Floats = _facing(template) @ SceneObject("", "", shapes[raw]).box.mean(axis=0)
    return middle


def _facing(template: Template) -> Floats:
    """Turns an asset so that its `up` is +y, and its `front` -z."""
    up, back = unit(np.array(template.up, float)), -unit(np.array(template.front, float))
    if abs(np.linalg.norm(right := np.cross(up, back)) - 1) > 1e-3:
        raise InputError("its up and its front are not at right angles")
    return np.stack([right, up, back])


def _placement(
    mesh: str, instance: ScaledInstance, template: Template, pivot: Floats, scale: float
) -> Placement:
    """Habitat faces an asset, scales it and turns it. A scene file scales first."""
    factors = np.multiply(template.scale, instance.non_uniform_scale) * scale
    factors *= template.units_to_meters * template.uniform_scale * instance.uniform_scale
    facing, turn = _facing(template) @ _Z_UP.T, instance.model_to_world[:3, :3]
    stretch = facing.T * factors @ facing
    if not np.allclose(stretch, np.diag(np.diag(stretch)), atol=1e-5) or not factors.all():
        raise InputError("its scale is 0, or lies askew to its asset's axes")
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
