"""The stack that the benchmark's own harness draws with: ManiSkill, `minimal` shader, Pillow.

It reads the ReplicaCAD files with ManiSkill's loaders, and holds only the stage and the targets. A
built-in home has no files, and is handed over as meshes. No physics is stepped, so that all of its
time goes to the frame.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import sapien
from mani_skill.envs.sapien_env import BaseEnv
from mani_skill.sensors.camera import CameraConfig
from PIL import Image

from scout_env.arrays import Floats, Pixels
from scout_env.render.maniskill.shapes import making_shapes
from scout_env.render.maniskill.task import add_body
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FAR_M, FIELD_OF_VIEW_RAD, NEAR_M

Y_UP_TO_Z_UP = sapien.Pose(q=[np.sqrt(0.5), np.sqrt(0.5), 0, 0])


class ReferenceStack(BaseEnv):
    """Of a ReplicaCAD scene, `targets` gives only the file, the ids and the lights."""

    SUPPORTED_REWARD_MODES = ("none",)

    def __init__(
        self, targets: Scene, data_dir: Path | None, image_size: int, render_size: int
    ) -> None:
        self._targets, self._image_size, self._render_size = targets, image_size, render_size
        if targets.config_file:
            self._root = next(data_dir.glob("**/replica_cad_dataset")).resolve()
        super().__init__(robot_uids="none", obs_mode="rgb", sim_backend="cpu", render_backend="cpu")

    def capture(self, camera_to_world: Floats) -> Pixels:
        camera = self._sensors["camera"]
        camera.camera.set_local_pose(sapien.Pose(camera_to_world.astype(np.float32)))
        self.scene.update_render(update_sensors=True, update_human_render_cameras=False)
        camera.capture()
        rgb = camera.get_obs(rgb=True, depth=False, position=False, segmentation=False)["rgb"]
        if self._image_size == self._render_size:
            return rgb[0].numpy()
        size = self._image_size, self._image_size
        return np.asarray(Image.fromarray(rgb[0].numpy()).resize(size, Image.Resampling.BICUBIC))

    @property
    def _default_sensor_configs(self) -> CameraConfig:
        size = self._render_size
        optics = {"fov": FIELD_OF_VIEW_RAD, "near": NEAR_M, "far": FAR_M}
        return CameraConfig("camera", sapien.Pose(), size, size, shader_pack="minimal", **optics)

    def _load_lighting(self, options: dict) -> None:
        self.scene.set_ambient_light(self._targets.lights.ambient)
        for light in self._targets.lights.points:
            self.scene.add_point_light(light.position, light.color)
        for light in self._targets.lights.directionals:
            self.scene.add_directional_light(light.direction, light.color)

    def _load_scene(self, options: dict) -> None:
        if self._targets.config_file:
            self._load_files()
            return
        with making_shapes() as shapes:
            add_body(self.scene.sub_scenes[0], shapes.of(self._targets.stage), np.eye(4))
            for obj in self._targets.objects:
                add_body(self.scene.sub_scenes[0], shapes.of(obj.meshes), obj.model_to_world)

    def _load_files(self) -> None:
        scene_file = self._root / "configs/scenes" / self._targets.config_file
        config = json.loads(scene_file.read_text())
        ids = {obj.id for obj in self._targets.objects}
        stage = Path(config["stage_instance"]["template_name"]).name
        self._add_rigid("stage", self._root / f"stages/{stage}.glb", Y_UP_TO_Z_UP)

        folder = self._root / "configs/objects"
        for index, instance in enumerate(config["object_instances"]):
            template = instance["template_name"]
            if (name := f"{template}-{index}") in ids:
                text = (folder / f"{Path(template).name}.object_config.json").read_text()
                self._add_rigid(name, folder / json.loads(text)["render_asset"], _pose(instance))

        counts = Counter()
        for instance in config["articulated_object_instances"]:
            template = instance["template_name"]
            if (name := f"{template}-{counts[template]}") in ids:
                self._add_articulated(name, instance)
            counts[template] += 1

    def _add_rigid(self, name: str, path: Path, pose: sapien.Pose) -> None:
        builder = self.scene.create_actor_builder()
        builder.add_visual_from_file(str(path))
        builder.initial_pose = pose
        builder.build_static(name)

    def _add_articulated(self, name: str, instance: dict) -> None:
        loader = self.scene.create_urdf_loader()
        loader.name, loader.scale = name, instance.get("uniform_scale", 1.0)
        with tempfile.TemporaryDirectory() as folder:
            urdf = Path(folder, "model.urdf")
            _visual_urdf(self._urdf_path(instance["template_name"])).write(urdf)
            builder = loader.parse(str(urdf))["articulation_builders"][0]
        builder.initial_pose = _pose(instance)
        builder.build()

    def _urdf_path(self, template: str) -> Path:
        return next(self._root.glob(f"urdf/*/{template}.urdf"))

    # BaseEnv expects a robot in these two.
    def _get_obs_agent(self) -> dict:
        return {}

    def get_state_dict(self) -> dict:
        return self.scene.get_sim_state()


def _pose(instance: dict) -> sapien.Pose:
    rotation = np.array(instance["rotation"]) / np.linalg.norm(instance["rotation"])
    return Y_UP_TO_Z_UP * sapien.Pose(instance["translation"], rotation)


def _visual_urdf(path: Path) -> ElementTree.ElementTree:
    """Without collision shapes, or the commas between numbers that SAPIEN cannot read."""
    robot = ElementTree.fromstring(path.read_text().replace(",", " "))
    for link in robot.iter("link"):
        for collision in link.findall("collision"):
            link.remove(collision)
    for mesh in robot.iter("mesh"):
        mesh.set("filename", str(path.parent / mesh.get("filename")))
    return ElementTree.ElementTree(robot)
