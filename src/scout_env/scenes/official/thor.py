"""iTHOR, RoboTHOR, ArchitecTHOR and ProcTHOR, placed and lit as ManiSkill's builders do it."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, RootModel

from scout_env.files import errors_naming, read_json
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.official.catalog import OfficialScene
from scout_env.scenes.official.confine import inside
from scout_env.scenes.official.habitat import Instance, SceneConfig
from scout_env.scenes.official.models import read_model
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.user.formats.gltf import read_gltf

FOLDER = "ai2thor"
CATEGORIES_FILE = Path(FOLDER, "ai2thor-hab/configs/object_semantic_id_mapping.json")
UNDEFINED = "Undefined"

PROCTHOR_STAGE_TURN = np.array([[0.0, 0, -1, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
"""By -90 degrees about y."""

# ManiSkill builds an object as dynamic, and lifts it clear of its support, if its category is a
# movable one and its name also has one of these words in it.
DYNAMIC_WORDS = ("apple", "book", "lettuce", "plate", "potato", "soap", "sponge", "tomato")
MOVABLE = frozenset(Path(__file__).with_name("thor_movable.txt").read_text("utf-8").split())
DYNAMIC_LIFT_M = 0.005


class Semantics(BaseModel):
    """What we read of an `*.object_config.json`."""

    semantic_id: int | None = None


class Template(NamedTuple):
    model: Path
    config: Path


class Contents(NamedTuple):
    stage: Path
    instances: tuple[Instance, ...]
    templates: dict[str, Template]


def scene_file(entry: OfficialScene) -> Path:
    """Relative to `scene_datasets`."""
    return Path(FOLDER, "ai2thor-hab/configs/scenes", entry.source, entry.config_file)


def needed_files(
    entry: OfficialScene, scene_datasets: Path, _offered: Collection[Path]
) -> Iterator[list[Path]]:
    """What `load` reads, in rounds. Each round must be on the disk before the next is asked for."""
    yield [scene_datasets / scene_file(entry), scene_datasets / CATEGORIES_FILE]
    contents = _contents(entry, scene_datasets)
    yield [contents.stage, *(path for template in contents.templates.values() for path in template)]


def load(
    entry: OfficialScene,
    scene_datasets: Path,
    read_stage: Callable[[Path], tuple[Mesh, ...]] = read_gltf,
) -> Scene:
    """The scene with all its objects. No other scene has its stage, so that is not kept."""
    stage, instances, templates = _contents(entry, scene_datasets)
    categories = _categories(templates, scene_datasets)
    stage_to_world = Y_UP_TO_Z_UP
    if entry.source == "ProcTHOR":
        stage_to_world = Y_UP_TO_Z_UP @ PROCTHOR_STAGE_TURN
    return Scene(
        name=entry.name,
        source=entry.source,
        start=entry.start,
        objects=tuple(
            _scene_object(
                each, index, templates[each.template_name], categories[each.template_name]
            )
            for index, each in enumerate(instances)
        ),
        stage=tuple(mesh.transformed(stage_to_world) for mesh in read_stage(stage)),
        config_file=entry.config_file,
    )


def _contents(entry: OfficialScene, scene_datasets: Path) -> Contents:
    root, path = scene_datasets / FOLDER, scene_datasets / scene_file(entry)
    config = read_json(path, SceneConfig)
    with errors_naming(path):
        stage = inside(root, "ai2thor-hab/assets", f"{config.stage_instance.template_name}.glb")
        templates = {
            name: Template(
                model=inside(root, "ai2thorhab-uncompressed/assets", f"{name}.glb"),
                config=inside(
                    root, "ai2thorhab-uncompressed/configs", f"{name}.object_config.json"
                ),
            )
            for name in (instance.template_name for instance in config.object_instances)
        }
    return Contents(stage, config.object_instances, templates)


def _categories(templates: dict[str, Template], scene_datasets: Path) -> dict[str, str]:
    """Each template's category, or `UNDEFINED`."""
    id_of = read_json(scene_datasets / CATEGORIES_FILE, RootModel[dict[str, int]]).root
    category_of: dict[int | None, str] = {number: name for name, number in id_of.items()}
    return {
        name: category_of.get(read_json(template.config, Semantics).semantic_id) or UNDEFINED
        for name, template in templates.items()
    }


def _scene_object(instance: Instance, index: int, template: Template, category: str) -> SceneObject:
    model_to_world = instance.model_to_world
    name = instance.template_name.lower()
    if category in MOVABLE and any(word in name for word in DYNAMIC_WORDS):
        model_to_world[2, 3] += DYNAMIC_LIFT_M
    known = category != UNDEFINED
    return SceneObject(
        id=f"{instance.template_name}_{index}",
        category=category if known else re.sub(r"_[0-9a-f]+$", "", instance.short_name),
        meshes=read_model(template.model),
        model_to_world=model_to_world,
        category_known=known,
    )
