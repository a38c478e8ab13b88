"""The stack that the benchmark's own harness draws with: ManiSkill, `minimal` shader, Pillow.

An official scene comes from its files, by ManiSkill's own builder, with only the stage and the
targets shown. A built-in home has no files, and is handed over as meshes. No physics is stepped,
so that all of its time goes to the frame.
"""

from pathlib import Path

from scout_env.render.maniskill.shapes import Shapes
from scout_env.render.maniskill.stock import OfficialTask, StockTask
from scout_env.render.maniskill.sub_scene import fill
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

    def _load_scene(self, options: dict) -> None:
        fill(self.scene.sub_scenes[0], self._home, Shapes())

    def _load_lighting(self, options: dict) -> None:
        """The home has brought its own."""
