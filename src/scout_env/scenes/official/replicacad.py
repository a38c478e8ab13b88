"""ReplicaCAD's apartments, placed, named and lit as ManiSkill's scene builder does it."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from xml.etree import ElementTree

from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes, read_json
from scout_env.scenes.lights import Lights, PointLight
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.official.catalog import OfficialScene
from scout_env.scenes.official.confine import inside
from scout_env.scenes.official.habitat import (
    ArticulatedInstance,
    Instance,
    ObjectConfig,
    SceneConfig,
)
from scout_env.scenes.official.models import read_model
from scout_env.scenes.scene import Scene, SceneObject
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


def scene_file(entry: OfficialScene) -> Path:
    """Relative to `scene_datasets`."""
    return Path(FOLDER, "configs", "scenes", entry.config_file)


def needed_files(
    entry: OfficialScene, scene_datasets: Path, offered: Collection[Path]
) -> Iterator[list[Path]]:
    """What `load` reads, in rounds. Each round must be on the disk before the next is asked for."""
    root, path = scene_datasets / FOLDER, scene_datasets / scene_file(entry)
    yield [path]
    config = read_json(path, SceneConfig)
    with errors_naming(path):
        stage, templates = _stage(config, root), _object_configs(config, root)
        urdfs = _urdfs(config, root, [file for file in offered if file.suffix == ".urdf"])
    yield [stage, *templates.values(), *urdfs.values()]
    yield [
        *(_render_asset(template, root) for template in templates.values()),
        *(mesh for urdf in urdfs.values() for mesh in _link_meshes(urdf, root)),
    ]


def load(
    entry: OfficialScene,
    scene_datasets: Path,
    read_stage: Callable[[Path], tuple[Mesh, ...]] = read_model,
) -> Scene:
    """The scene with all its objects."""
    root, path = scene_datasets / FOLDER, scene_datasets / scene_file(entry)
    config = read_json(path, SceneConfig)
    with errors_naming(path):
        stage, templates = _stage(config, root), _object_configs(config, root)
        urdfs = _urdfs(config, root, list(root.glob("urdf/*/*.urdf")))
    return Scene(
        name=entry.name,
        source=entry.source,
        start=entry.start,
        objects=(
            *_rigid_objects(config, templates, root),
            *_articulated_objects(config, urdfs, root),
        ),
        stage=tuple(mesh.transformed(Y_UP_TO_Z_UP) for mesh in read_stage(stage)),
        lights=LIGHTS,
        config_file=entry.config_file,
    )


def _rigid_objects(
    config: SceneConfig, templates: dict[str, Path], root: Path
) -> Iterator[SceneObject]:
    models = {name: read_model(_render_asset(path, root)) for name, path in templates.items()}
    for index, instance in enumerate(config.object_instances):
        yield _scene_object(instance, index, models[instance.short_name])


def _articulated_objects(
    config: SceneConfig, urdfs: dict[str, Path], root: Path
) -> Iterator[SceneObject]:
    def read_link(path: Path) -> tuple[Mesh, ...]:
        return read_model(_confined(path, root))

    placed: Counter[str] = Counter()
    for instance in _all_but_doors(config):
        template = instance.template_name
        meshes = read_urdf(urdfs[template], instance.uniform_scale, read_link)
        yield _scene_object(instance, placed[template], meshes)
        placed[template] += 1


def _scene_object(instance: Instance, number: int, meshes: tuple[Mesh, ...]) -> SceneObject:
    return SceneObject(
        id=f"{instance.template_name}-{number}",
        category=instance.short_name.removeprefix("frl_apartment_"),
        meshes=meshes,
        model_to_world=instance.model_to_world,
    )


def _all_but_doors(config: SceneConfig) -> list[ArticulatedInstance]:
    instances = config.articulated_object_instances
    return [instance for instance in instances if "door" not in instance.template_name]


def _stage(config: SceneConfig, root: Path) -> Path:
    return inside(root, "stages", f"{config.stage_instance.short_name}.glb")


def _object_configs(config: SceneConfig, root: Path) -> dict[str, Path]:
    names = (instance.short_name for instance in config.object_instances)
    return {name: inside(root, "configs/objects", f"{name}.object_config.json") for name in names}


def _urdfs(config: SceneConfig, root: Path, present: list[Path]) -> dict[str, Path]:
    """One distribution names each folder for its template, and the other does not."""
    urdfs = {}
    for template in (instance.template_name for instance in _all_but_doors(config)):
        usual = inside(root, "urdf", f"{template}/{template}.urdf")
        namesakes = [path for path in present if path.match(f"{FOLDER}/urdf/*/{usual.name}")]
        urdfs[template] = usual if usual in namesakes else min(namesakes, default=usual)
    return urdfs


def _render_asset(object_config: Path, root: Path) -> Path:
    name = read_json(object_config, ObjectConfig).render_asset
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
