"""Loads ReplicaCAD's apartments, placed, named and lit as ManiSkill's scene builder does it.

ManiSkill ignores a rigid object's scale, `COM` and `translation_origin`, so the benchmark's
ground truth does too.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes, read_json
from scout_env.scenes.lights import Lights, PointLight
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.official.catalog import OfficialScene
from scout_env.scenes.official.locate import inside
from scout_env.scenes.official.models import read_model
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.user.formats.habitat import Instance, SceneConfig, Template
from scout_env.scenes.user.formats.urdf import read_urdf

FOLDER = "replica_cad_dataset"
LAMP_COLOR = (2.0, 1.6, 1.0)
LAMP_POSITIONS = (
    (-1.1, 2.775, 2.3),
    (-0.5, -1.44, 2.3),
    (2.4, -1.6, 2.3),
    (2.5, -6.1, 2.3),
    (3.14, 3.24, 3.0),
)
LIGHTS = Lights(points=tuple(PointLight(position, LAMP_COLOR) for position in LAMP_POSITIONS))


class _Contents(NamedTuple):
    """A scene's instances without its doors, and the files that they name."""

    rigid: list[Instance]
    articulated: list[Instance]
    stage: Path
    object_configs: dict[str, Path]
    urdfs: dict[str, Path]


def scene_file(entry: OfficialScene) -> Path:
    """Returns the path of the scene's config, relative to `scene_datasets`."""
    return Path(FOLDER, "configs", "scenes", entry.config_file)


def needed_files(
    entry: OfficialScene, scene_datasets: Path, offered: Collection[Path]
) -> Iterator[list[Path]]:
    """Yields the files that `load` reads, in rounds, because some files name others.

    Each round must be on the disk before the next is asked for. `offered` are all the files of
    the download.
    """
    root, path = scene_datasets / FOLDER, scene_datasets / scene_file(entry)
    yield [path]
    *_, stage, configs, urdfs = _contents(path, root, [f for f in offered if f.suffix == ".urdf"])
    yield [stage, *configs.values(), *urdfs.values()]
    links = [mesh for urdf in urdfs.values() for mesh in _link_meshes(urdf, root)]
    yield [_render_asset(config, root) for config in configs.values()] + links


def load(
    entry: OfficialScene,
    scene_datasets: Path,
    read_stage: Callable[[Path], tuple[Mesh, ...]] = read_model,
) -> Scene:
    """Loads the scene with all its objects. `read_stage` reads the building's GLB."""
    root, path = scene_datasets / FOLDER, scene_datasets / scene_file(entry)
    rigid, articulated, stage, configs, urdfs = _contents(path, root, [*root.glob("urdf/*/*.urdf")])
    models = {name: read_model(_render_asset(config, root)) for name, config in configs.items()}
    objects = [_scene_object(each, n, models[each.short_name]) for n, each in enumerate(rigid)]
    placed: Counter[str] = Counter()
    for each in articulated:
        urdf = urdfs[each.template_name]
        meshes = read_urdf(urdf, each.uniform_scale, lambda link: read_model(_confined(link, root)))
        objects.append(_scene_object(each, placed[each.template_name], meshes))
        placed[each.template_name] += 1
    return Scene(
        name=entry.name,
        source=entry.source,
        start=entry.start,
        objects=tuple(objects),
        stage=tuple(mesh.transformed(Y_UP_TO_Z_UP) for mesh in read_stage(stage)),
        lights=LIGHTS,
        config_file=entry.config_file,
    )


def _scene_object(instance: Instance, number: int, meshes: tuple[Mesh, ...]) -> SceneObject:
    name = f"{instance.template_name}-{number}"
    category = instance.short_name.removeprefix("frl_apartment_")
    return SceneObject(name, category, meshes, instance.model_to_world)


def _contents(path: Path, root: Path, present_urdfs: list[Path]) -> _Contents:
    scene = read_json(path, SceneConfig)
    articulated = [e for e in scene.articulated_object_instances if "door" not in e.template_name]
    configs, urdfs = {}, {}
    with errors_naming(path):
        stage = inside(root, "stages", f"{scene.stage.short_name}.glb")
        for name in (each.short_name for each in scene.object_instances):
            configs[name] = inside(root, "configs/objects", f"{name}.object_config.json")
        for name in (each.template_name for each in articulated):
            # One distribution names each URDF's folder after its template, and the other does not.
            usual = inside(root, "urdf", f"{name}/{name}.urdf")
            found = [urdf for urdf in present_urdfs if urdf.match(f"{FOLDER}/urdf/*/{usual.name}")]
            urdfs[name] = usual if usual in found else min(found, default=usual)
    return _Contents(scene.object_instances, articulated, stage, configs, urdfs)


def _render_asset(object_config: Path, root: Path) -> Path:
    name = read_json(object_config, Template).asset
    with errors_naming(object_config):
        return _confined(object_config.parent / name, root)


def _link_meshes(urdf: Path, root: Path) -> list[Path]:
    with errors_naming(urdf):
        try:
            meshes = ElementTree.fromstring(read_bytes(urdf)).findall("link/visual/geometry/mesh")
        except ElementTree.ParseError as error:
            raise InputError(f"the XML is corrupt: {error}") from error
        return [_confined(urdf.parent / mesh.get("filename", ""), root) for mesh in meshes]


def _confined(path: Path, root: Path) -> Path:
    return inside(root, os.path.relpath(path, root))
