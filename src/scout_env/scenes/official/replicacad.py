"""ReplicaCAD's apartments, placed, named and lit as ManiSkill's scene builder does it."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from scout_env.files import read_json
from scout_env.scenes.formats.urdf import read_urdf
from scout_env.scenes.lights import Lights, PointLight
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.official.catalog import OfficialScene
from scout_env.scenes.official.habitat import Instance, ObjectConfig, SceneConfig
from scout_env.scenes.official.models import read_model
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
    root = scene_datasets / FOLDER
    config = read_json(scene_datasets / scene_file(entry), SceneConfig)
    stage = read_model(root / "stages" / f"{config.stage_instance.short_name}.glb")
    return Scene(
        name=entry.name,
        source=entry.source,
        start=entry.start,
        objects=(*_rigid_objects(config, root), *_articulated_objects(config, root)),
        stage=tuple(mesh.transformed(Y_UP_TO_Z_UP) for mesh in stage),
        lights=LIGHTS,
        config_file=entry.config_file,
    )


def _rigid_objects(config: SceneConfig, root: Path) -> Iterator[SceneObject]:
    folder = root / "configs" / "objects"
    templates = {
        name: read_json(folder / f"{name}.object_config.json", ObjectConfig)
        for name in dict.fromkeys(instance.short_name for instance in config.object_instances)
    }
    for index, instance in enumerate(config.object_instances):
        meshes = read_model(folder / templates[instance.short_name].render_asset)
        yield _scene_object(instance, index, meshes)


def _articulated_objects(config: SceneConfig, root: Path) -> Iterator[SceneObject]:
    placed: Counter[str] = Counter()
    for instance in config.articulated_object_instances:
        template = instance.template_name
        if "door" in template:
            continue
        meshes = read_urdf(_urdf_path(root, template), instance.uniform_scale, read_model)
        yield _scene_object(instance, placed[template], meshes)
        placed[template] += 1


def _urdf_path(root: Path, template: str) -> Path:
    """One distribution names each folder for its template, and the other does not."""
    usual = root / "urdf" / template / f"{template}.urdf"
    return usual if usual.is_file() else min(root.glob(f"urdf/*/{usual.name}"), default=usual)


def _scene_object(instance: Instance, number: int, meshes: tuple[Mesh, ...]) -> SceneObject:
    return SceneObject(
        id=f"{instance.template_name}-{number}",
        category=instance.short_name.removeprefix("frl_apartment_"),
        meshes=meshes,
        model_to_world=instance.model_to_world,
    )
