"""The ManiSkill task: a sub-scene for each of our scenes, a mounted camera in each, no robot."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sapien
import torch
from mani_skill.envs.sapien_env import BaseEnv
from mani_skill.sensors.camera import CameraConfig
from mani_skill.utils.structs import Pose
from scipy.spatial.transform import Rotation

from scout_env.arrays import Floats, Ints
from scout_env.render.maniskill.runtime import silence_sapien
from scout_env.render.maniskill.scaling import scale_bicubic
from scout_env.render.maniskill.shapes import making_shapes
from scout_env.render.protocol import NO_TARGET
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FAR_M, NEAR_M


class ScoutTask(BaseEnv):  # type: ignore[misc]
    """Its scenes are fixed, and on the CPU there is only one. Physics is never stepped.

    `draw` and `labels` take distinct sub-scenes, and return new tensors on the device.
    """

    SUPPORTED_REWARD_MODES = ("none",)

    def __init__(
        self,
        scenes: Sequence[Scene],
        device: str,
        image_size: int,
        render_size: int,
        fov_deg: float,
    ) -> None:
        self._scenes, self._image_size, self._render_size = scenes, image_size, render_size
        self._fov_rad = float(np.radians(fov_deg))
        super().__init__(
            num_envs=len(scenes),
            robot_uids="none",
            obs_mode="none",
            sim_backend=device,
            render_backend=device,
        )

    def draw(self, sub_scenes: Ints, camera_to_world: Floats) -> tuple[torch.Tensor]:
        self._move_cameras(sub_scenes, camera_to_world)
        self.scene.update_render(update_sensors=True, update_human_render_cameras=False)
        (rgba,) = self._capture(self._sensors["color"], sub_scenes, ["Color"])
        return (scale_bicubic(rgba[..., :3], self._image_size),)

    def labels(self, sub_scenes: Ints, camera_to_world: Floats) -> tuple[torch.Tensor, ...]:
        self._move_cameras(sub_scenes, camera_to_world)
        self.scene.update_render(update_sensors=False, update_human_render_cameras=True)
        camera, names = self._human_render_cameras["labels"], ["Segmentation", "Position"]
        segmentation, position = self._capture(camera, sub_scenes, names)
        entities = segmentation[..., 1].long()
        tables = self._object_of_entity[sub_scenes]
        instance_ids = tables.gather(1, entities.flatten(1)).view_as(entities)
        # SAPIEN's camera space looks along -z.
        return instance_ids, torch.where(entities > 0, -position[..., 2], 0)

    def _move_cameras(self, sub_scenes: Ints, camera_to_world: Floats) -> None:
        poses = np.tile(np.array([0, 0, 0, 1, 0, 0, 0], np.float32), (self.num_envs, 1))
        poses[sub_scenes, :3] = camera_to_world[:, :3, 3]
        turns = Rotation.from_matrix(camera_to_world[:, :3, :3])
        poses[sub_scenes, 3:] = turns.as_quat(scalar_first=True)
        self._mount.set_pose(Pose.create(torch.from_numpy(poses), device=self.device))
        if self.gpu_sim_enabled:
            self.scene._gpu_apply_all()
            self.scene._gpu_fetch_all()

    def _capture(self, camera: Any, sub_scenes: Ints, names: list[str]) -> list[torch.Tensor]:
        camera.capture()
        # Indexing copies, as it must: the next capture overwrites SAPIEN's buffers.
        pictures = [picture[sub_scenes] for picture in camera.camera.get_picture(names)]
        if self.gpu_sim_enabled:
            torch.cuda.synchronize(self.device)
        return pictures

    # The rest is what BaseEnv calls.

    @property
    def _default_sensor_configs(self) -> Any:
        return self._camera("color", self._render_size, "minimal")

    @property
    def _default_human_render_camera_configs(self) -> Any:
        """These take device memory only once used. `minimal` has no depth beyond 32 m."""
        return self._camera("labels", self._image_size, "default")

    def _camera(self, name: str, size: int, shader: str) -> Any:
        optics = {"fov": self._fov_rad, "near": NEAR_M, "far": FAR_M}
        return CameraConfig(
            name, sapien.Pose(), size, size, mount=self._mount, shader_pack=shader, **optics
        )

    def _setup_scene(self) -> None:
        silence_sapien()  # BaseEnv has just turned the log on.
        super()._setup_scene()

    def _load_scene(self, options: dict[str, Any]) -> None:
        builder = self.scene.create_actor_builder()
        builder.initial_pose = sapien.Pose()
        self._mount = builder.build_kinematic("camera_mount")

        # Ids count up from 1 in each sub-scene: the mount, the stage, the targets, the scenery.
        id_count = 3 + max(len(scene.objects) + len(scene.scenery) for scene in self._scenes)
        object_of_entity = np.full((self.num_envs, id_count), NO_TARGET, np.int16)
        with making_shapes() as shapes:
            for n, (scene, sub_scene) in enumerate(self._pairs()):
                add_body(sub_scene, shapes.of(scene.stage), np.eye(4))
                for index, obj in enumerate(scene.objects):
                    entity_id = add_body(sub_scene, shapes.of(obj.meshes), obj.model_to_world)
                    object_of_entity[n, entity_id] = index
                for obj in scene.scenery:
                    add_body(sub_scene, shapes.of(obj.meshes), obj.model_to_world)
        self._object_of_entity = torch.from_numpy(object_of_entity).to(self.device)

    def _load_lighting(self, options: dict[str, Any]) -> None:
        for scene, sub_scene in self._pairs():
            sub_scene.ambient_light = scene.lights.ambient
            for point in scene.lights.points:
                sub_scene.add_point_light(point.position, point.color)
            for directional in scene.lights.directionals:
                sub_scene.add_directional_light(directional.direction, directional.color)

    def _pairs(self) -> Iterable[tuple[Scene, Any]]:
        return zip(self._scenes, self.scene.sub_scenes, strict=True)

    def _clear(self) -> None:
        """Cuts the scene's reference cycles, so that its memory goes as soon as the task does.

        BaseEnv would collect all garbage, which takes longer than building a small scene.
        """
        if scene := self.__dict__.pop("scene", None):
            vars(scene).clear()

    def get_state_dict(self) -> Any:
        """BaseEnv's expects a robot."""
        return self.scene.get_sim_state()


def add_body(sub_scene: Any, shapes: list[Any], model_to_world: Floats) -> int:
    """Returns the id that the segmentation gives it."""
    entity = sapien.Entity()
    if shapes:
        body = sapien.render.RenderBodyComponent()
        for shape in shapes:
            body.attach(shape)
        entity.add_component(body)
    entity.pose = sapien.Pose(model_to_world.astype(np.float32))
    sub_scene.add_entity(entity)
    return int(entity.per_scene_id)
