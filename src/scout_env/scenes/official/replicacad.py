"""ReplicaCAD's apartments, placed, named and lit as ManiSkill's scene builder does it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from scout_env.scenes.formats.files import read_json
from scout_env.scenes.formats.gltf import read_gltf
from scout_env.scenes.formats.urdf import read_urdf
from scout_env.scenes.lights import Lights, PointLight
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.official.catalog import OfficialScene
from scout_env.scenes.official.habitat import (
    ArticulatedInstance,
    Instance,
    ObjectConfig,
    SceneConfig,
)
from scout_env.scenes.scene import Scene, SceneObject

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


def load(entry: OfficialScene, scene_datasets: Path) -> Scene:
    """The scene with all its objects."""
    config = read_json(scene_datasets / scene_file(entry), SceneConfig)
    models = _Models(scene_datasets / FOLDER)
    return Scene(
        name=entry.name,
        source=entry.source,
        start=entry.start,
        objects=(
            *_rigid_objects(config.object_instances, models),
            *_articulated_objects(config.articulated_object_instances, models),
        ),
        stage=tuple(mesh.transformed(Y_UP_TO_Z_UP) for mesh in models.stage(config.stage_instance)),
        lights=LIGHTS,
        config_file=entry.config_file,
    )


class _Models:
    """The meshes of each template, with y up. Every mesh file is read once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read_gltf = cache(read_gltf)

    def stage(self, instance: Instance) -> tuple[Mesh, ...]:
        return self._read_gltf(self._root / "stages" / f"{instance.short_name}.glb")

    def rigid(self, instance: Instance) -> tuple[Mesh, ...]:
        configs = self._root / "configs" / "objects"
        config = read_json(configs / f"{instance.short_name}.object_config.json", ObjectConfig)
        return self._read_gltf(configs / config.render_asset)

    def articulated(self, instance: ArticulatedInstance) -> tuple[Mesh, ...]:
        name = instance.short_name
        path = self._root / "urdf" / name / f"{name}.urdf"
        if not path.is_file():
            # ManiSkill's distribution names each folder for its template. The original does not.
            path = min(self._root.glob(f"urdf/*/{name}.urdf"), default=path)
        return read_urdf(path, instance.uniform_scale, self._read_gltf)


def _rigid_objects(instances: Iterable[Instance], models: _Models) -> Iterator[SceneObject]:
    for index, instance in enumerate(instances):
        yield _scene_object(instance, index, models.rigid(instance))


def _articulated_objects(
    instances: Iterable[ArticulatedInstance], models: _Models
) -> Iterator[SceneObject]:
    placed: Counter[str] = Counter()
    for instance in instances:
        template = instance.template_name
        if "door" not in template:
            yield _scene_object(instance, placed[template], models.articulated(instance))
            placed[template] += 1


def _scene_object(instance: Instance, number: int, meshes: tuple[Mesh, ...]) -> SceneObject:
    return SceneObject(
        id=f"{instance.template_name}-{number}",
        category=instance.short_name.removeprefix("frl_apartment_"),
        meshes=meshes,
        model_to_world=instance.model_to_world,
    )
