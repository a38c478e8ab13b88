"""The stack that the benchmark's own harness draws with: ManiSkill, `minimal` shader, Pillow.

An official scene comes from its files, by ManiSkill's own builder, with only the stage and the
targets shown. A built-in home has no files, and is handed over as meshes. No physics is stepped,
so that all of its time goes to the frame.
"""

from pathlib import Path

import numpy as np

from scout_env.render.maniskill.shapes import making_shapes
from scout_env.render.maniskill.stock import OfficialTask, StockTask
from scout_env.render.maniskill.task import add_body
from scout_env.scenes.official import find_official
from scout_env.scenes.scene import Scene


def reference_stack(scene: Scene, data_dir: Path | None, *sizes: int) -> StockTask:
    """Of an official scene, `scene` gives only the name and the ids."""
    if not scene.config_file:
        return HomeTask(scene, *sizes)
    ids = {obj.id for obj in scene.objects}
    return OfficialTask(scene.name, find_official(scene.name, data_dir), ids, *sizes)


class HomeTask(StockTask):
    def __init__(self, home: Scene, image_size: int, render_size: int) -> None:
        self._home = home
        super().__init__(image_size, render_size)

    def _load_lighting(self, options: dict) -> None:
        self.scene.set_ambient_light(self._home.lights.ambient)
        for light in self._home.lights.points:
            self.scene.add_point_light(light.position, light.color)
        for light in self._home.lights.directionals:
            self.scene.add_directional_light(light.direction, light.color)

    def _load_scene(self, options: dict) -> None:
        with making_shapes() as shapes:
            add_body(self.scene.sub_scenes[0], shapes.of(self._home.stage), np.eye(4))
            for obj in self._home.objects:
                add_body(self.scene.sub_scenes[0], shapes.of(obj.meshes), obj.model_to_world)
