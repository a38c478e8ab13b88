"""Loads iTHOR, RoboTHOR, ArchitecTHOR and ProcTHOR scenes as ManiSkill's builders place them.

ManiSkill ignores an object's scale, `COM` and `translation_origin`, so the benchmark's ground
truth does too.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scout_env.files import errors_naming, read_json
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.official.catalog import OfficialScene, SceneFile
from scout_env.scenes.official.locate import THOR_CONFIGS, inside
from scout_env.scenes.official.models import read_model
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.user.formats.gltf import read_gltf
from scout_env.scenes.user.formats.habitat import Instance, SceneConfig, Template, read_categories

FOLDER = "ai2thor"
CATEGORIES_FILE = Path(FOLDER, "ai2thor-hab/configs/object_semantic_id_mapping.json")
UNDEFINED = "Undefined"

PROCTHOR_STAGE_TURN = np.array([[0.0, 0, -1, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
"""A rotation by -90 degrees about y."""

# ManiSkill builds an object as dynamic, and lifts it clear of its support, if its category is a
# movable one and its name also has one of these words in it.
DYNAMIC_WORDS = ("apple", "book", "lettuce", "plate", "potato", "soap", "sponge", "tomato")
MOVABLE = frozenset(Path(__file__).with_name("thor_movable.txt").read_text("utf-8").split())
DYNAMIC_LIFT_M = 0.005


class TemplateFiles(NamedTuple):
    """The two files of an object's template."""

    model: Path
    config: Path


def scene_file(entry: SceneFile) -> Path:
    """Returns the path of the scene's config, relative to `scene_datasets`."""
    return THOR_CONFIGS / entry.source / entry.config_file


def stage_file(scene_datasets: Path, scene: SceneConfig) -> Path:
    """Returns the path of a scene's building."""
    return inside(scene_datasets / FOLDER, "ai2thor-hab/assets", f"{scene.stage.template_name}.glb")


def template_files(scene_datasets: Path, name: str) -> TemplateFiles:
    """Returns the paths of the model and the config of an object's template."""
    root = scene_datasets / FOLDER
    return TemplateFiles(
        inside(root, "ai2thorhab-uncompressed/assets", f"{name}.glb"),
        inside(root, "ai2thorhab-uncompressed/configs", f"{name}.object_config.json"),
    )


def needed_files(
    entry: OfficialScene, scene_datasets: Path, _offered: Collection[Path]
) -> Iterator[list[Path]]:
    """Yields the files that `load` reads, in rounds, because some files name others.

    Each round must be on the disk before the next is asked for.
    """
    yield [scene_datasets / scene_file(entry), scene_datasets / CATEGORIES_FILE]
    _, stage, files = _contents(entry, scene_datasets)
    yield [stage, *chain.from_iterable(files.values())]


def load(
    entry: OfficialScene,
    scene_datasets: Path,
    read_stage: Callable[[Path], tuple[Mesh, ...]] = read_gltf,
) -> Scene:
    """Loads a scene of the benchmark as `read_scene` does, with the benchmark's start."""
    return replace(read_scene(entry, scene_datasets, read_stage), start=entry.start)


def read_scene(
    entry: SceneFile,
    scene_datasets: Path,
    read_stage: Callable[[Path], tuple[Mesh, ...]] = read_gltf,
) -> Scene:
    """Loads a scene with all its objects and the default start. `read_stage` reads the building.

    By default the stage is not cached, because no other house shares it.
    """
    instances, stage, files = _contents(entry, scene_datasets)
    category_of = read_categories(scene_datasets / CATEGORIES_FILE)
    ids = {name: read_json(each.config, Template).semantic_id for name, each in files.items()}
    objects = []
    for index, instance in enumerate(instances):
        category = category_of.get(ids[instance.template_name]) or UNDEFINED
        objects.append(_scene_object(instance, index, files[instance.template_name], category))
    stage_to_world = Y_UP_TO_Z_UP
    if entry.source == "ProcTHOR":
        stage_to_world = Y_UP_TO_Z_UP @ PROCTHOR_STAGE_TURN
    return Scene(
        name=entry.name,
        source=entry.source,
        objects=tuple(objects),
        stage=tuple(mesh.transformed(stage_to_world) for mesh in read_stage(stage)),
        config_file=entry.config_file,
    )


def _contents(
    entry: SceneFile, scene_datasets: Path
) -> tuple[list[Instance], Path, dict[str, TemplateFiles]]:
    """Returns the scene's instances, its stage's file, and the files of each template."""
    path = scene_datasets / scene_file(entry)
    scene = read_json(path, SceneConfig)
    with errors_naming(path):
        stage = stage_file(scene_datasets, scene)
        names = (instance.template_name for instance in scene.object_instances)
        files = {name: template_files(scene_datasets, name) for name in names}
    return scene.object_instances, stage, files


def _scene_object(
    instance: Instance, index: int, files: TemplateFiles, category: str
) -> SceneObject:
    model_to_world = instance.model_to_world
    name = instance.template_name.lower()
    if category in MOVABLE and any(word in name for word in DYNAMIC_WORDS):
        model_to_world[2, 3] += DYNAMIC_LIFT_M
    known = category != UNDEFINED
    return SceneObject(
        id=f"{instance.template_name}_{index}",
        category=category if known else re.sub(r"_[0-9a-f]+$", "", instance.short_name),
        meshes=read_model(files.model),
        model_to_world=model_to_world,
        category_known=known,
    )
