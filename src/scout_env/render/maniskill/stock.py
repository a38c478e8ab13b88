"""Shows an official scene as stock ManiSkill does, for our renderers to be compared with.

ManiSkill's own builders place and light it, and SAPIEN reads the files. None of our readers has a
part in it. Physics is never stepped, so collision shapes are left out, as `pull` leaves them out.
"""

import re
from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
import sapien
from mani_skill.envs.sapien_env import BaseEnv
from mani_skill.sensors.camera import CameraConfig
from mani_skill.utils.building import ActorBuilder, URDFLoader
from mani_skill.utils.scene_builder.ai2thor import constants as thor_constants
from mani_skill.utils.scene_builder.ai2thor import scene_builder as thor_builder
from mani_skill.utils.scene_builder.ai2thor import variants as thor_variants
from mani_skill.utils.scene_builder.replicacad import scene_builder as replicacad_builder
from PIL import Image

from scout_env.arrays import Floats, Pixels
from scout_env.scenes.official import OFFICIAL_SCENES, OfficialScene
from scout_env.task.camera import FAR_M, FIELD_OF_VIEW_RAD, NEAR_M

NAME_PREFIX = "scs-[0]_"
"""What the builders put before an object's id."""
STAGE = "scene_background"


class StockTask(BaseEnv):  # type: ignore[misc]
    """A ManiSkill task with one camera and no robot, as in the benchmark's harness."""

    SUPPORTED_REWARD_MODES = ("none",)

    def __init__(self, image_size: int, render_size: int) -> None:
        self._image_size, self._render_size = image_size, render_size
        super().__init__(robot_uids="none", obs_mode="rgb", sim_backend="cpu", render_backend="cpu")

    def capture(self, camera_to_world: Floats) -> Pixels:
        """Draws a view with the `minimal` shader, and scales it with Pillow to uint8 RGB."""
        camera = self._sensors["camera"]
        camera.camera.set_local_pose(sapien.Pose(camera_to_world.astype(np.float32)))
        self.scene.update_render(update_sensors=True, update_human_render_cameras=False)
        camera.capture()
        rgb = camera.get_obs(rgb=True, depth=False, position=False, segmentation=False)["rgb"]
        frame: Pixels = rgb[0].numpy()
        if self._image_size == self._render_size:
            return frame
        size = self._image_size, self._image_size
        return np.asarray(Image.fromarray(frame).resize(size, Image.Resampling.BICUBIC))

    @property
    def _default_sensor_configs(self) -> Any:
        size = self._render_size
        optics = {"fov": FIELD_OF_VIEW_RAD, "near": NEAR_M, "far": FAR_M}
        return CameraConfig("camera", sapien.Pose(), size, size, shader_pack="minimal", **optics)

    # BaseEnv expects a robot in these two.
    def _get_obs_agent(self) -> Any:
        return {}

    def get_state_dict(self) -> Any:
        """Returns no state, where `BaseEnv` would read a robot's."""
        return {}


class OfficialTask(StockTask):
    """Shows an official scene's stage and the objects of `target_ids`, or with None all objects."""

    def __init__(
        self,
        name: str,
        scene_datasets: Path,
        target_ids: Container[str] | None,
        image_size: int,
        render_size: int,
    ) -> None:
        self._entry, self._target_ids = OFFICIAL_SCENES[name], target_ids
        self._scene_datasets = scene_datasets.absolute()
        super().__init__(image_size, render_size)

    def _load_scene(self, options: dict[str, Any]) -> None:
        # The builders take the folder from $MS_ASSET_DIR/data on import, and have no argument.
        for module in (replicacad_builder, thor_builder, thor_constants):
            module.ASSET_DIR = self._scene_datasets.parent
        thor_builder.tqdm = iter  # No progress bar.
        self.scene.create_actor_builder = lambda: _ActorBuilder().set_scene(self.scene)
        self.scene.create_urdf_loader = lambda: _UrdfLoader(self.scene)
        self.scene.shows = self._shows
        if self._entry.source == "ReplicaCAD":
            self.builder = replicacad_builder.ReplicaCADSceneBuilder(self)
            self.builder.build_configs = [self._entry.config_file]
        else:
            self.builder = _thor_builder(self, self._entry, self._scene_datasets)
        self.builder.build(0)

    def _load_lighting(self, options: dict[str, Any]) -> None:
        if self._entry.source != "ReplicaCAD":  # Its builder brings lights of its own.
            super()._load_lighting(options)

    def _shows(self, name: str) -> bool:
        name = name.removeprefix(NAME_PREFIX)
        return name == STAGE or self._target_ids is None or name in self._target_ids


def _thor_builder(task: OfficialTask, entry: OfficialScene, scene_datasets: Path) -> Any:
    builder = getattr(thor_variants, f"{entry.source}SceneBuilder")(task)
    config = (
        scene_datasets / "ai2thor/ai2thor-hab/configs/scenes" / entry.source / entry.config_file
    )
    builder.build_configs = [thor_constants.AI2BuildConfig(str(config), entry.source)]
    is_static = builder._should_be_static

    def is_static_or_unknown(template: str) -> bool:
        try:
            return bool(is_static(template))
        except KeyError:  # The benchmark has objects with no category, and ManiSkill expects one.
            return True

    builder._should_be_static = is_static_or_unknown
    return builder


def _strip(body_builder: Any, shown: bool) -> None:
    body_builder.collision_records.clear()
    if not shown:
        body_builder.visual_records.clear()


class _ActorBuilder(ActorBuilder):  # type: ignore[misc]
    def build(self, name: str) -> Any:
        """Builds the actor with no collision shapes, and with no visuals if it is hidden."""
        _strip(self, self.scene.shows(name))
        return super().build(name)


class _UrdfLoader(URDFLoader):  # type: ignore[misc]
    def __init__(self, scene: Any) -> None:
        super().__init__()
        self.set_scene(scene)

    def parse(self, urdf_file: str) -> Any:
        """Parses a URDF, and drops its collision shapes, and its visuals if it is hidden."""
        usual = Path(urdf_file)
        # One distribution does not name each folder for its template.
        namesakes = [path for path in usual.parents[1].glob("*/*.urdf") if path.name == usual.name]
        parsed = super().parse(str(usual if usual.is_file() else min(namesakes, default=usual)))
        for articulation in parsed["articulation_builders"]:
            for link in articulation.link_builders:
                _strip(link, self.scene.shows(self.name))
        return parsed

    def _parse_urdf(self, urdf_string: str) -> Any:
        """Removes commas between numbers, which crash SAPIEN 3.0.3 on NumPy 2.4."""
        return super()._parse_urdf(re.sub(r"(?<=[\d.])\s*,\s*(?=[-+.\d])", " ", urdf_string))
