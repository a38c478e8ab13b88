"""The ManiSkill renderer. It imports SAPIEN and starts Vulkan only for its first frame."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from scout_env.arrays import DeviceArray, Floats, Ints
from scout_env.errors import InputError
from scout_env.render import devices
from scout_env.render.maniskill import runtime
from scout_env.render.protocol import Labels, Renderer, check_sizes, check_views
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FIELD_OF_VIEW_DEG

if TYPE_CHECKING:
    from scout_env.render.maniskill.batch import SceneBatch

_inherited: list[object] = []
"""What a fork has from its parent. To free it would wait on threads that the fork lacks."""


class ManiSkillRenderer(Renderer):
    """A `Renderer` that draws with ManiSkill's engine, SAPIEN, and its `minimal` shader."""

    def __init__(
        self,
        device: str,
        slot_count: int,
        image_size: int,
        render_size: int,
        fov_deg: float = FIELD_OF_VIEW_DEG,
    ) -> None:
        check_sizes(image_size, render_size)
        runtime.check(device)
        self.device, self.slot_count, self.fov_deg = device, slot_count, fov_deg
        self.image_size, self.render_size = int(image_size), int(render_size)
        self._scenes: dict[int, Scene] = {}
        self._batch: SceneBatch | None = None

    def load(self, slot: int, scene: Scene) -> None:
        if not 0 <= slot < self.slot_count:
            raise InputError(f"The slot must be from 0 to {self.slot_count - 1}, not {slot}.")
        self._scenes[slot] = scene

    def draw(self, slots: Ints, camera_to_world: Floats) -> DeviceArray:
        with self._drawing(slots, camera_to_world) as batch:
            return _returned(batch.draw(slots, camera_to_world))

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        with self._drawing(slots, camera_to_world) as batch:
            return Labels(*map(_returned, batch.labels(slots, camera_to_world)))

    def draw_with_labels(self, slots: Ints, camera_to_world: Floats) -> tuple[DeviceArray, Labels]:
        with self._drawing(slots, camera_to_world) as batch:
            images, labels = batch.draw_with_labels(slots, camera_to_world)
            return _returned(images), Labels(*map(_returned, labels))

    def close(self) -> None:
        if runtime.is_forked():
            _inherited.append(self._batch)
        self._batch = None

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        # At exit, the modules may already be empty.
        if not is_exiting() and runtime.is_forked():
            _inherited.append(vars(self))

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.device, self.slot_count, self.image_size, self.render_size, self.fov_deg
        return type(self), arguments, {"_scenes": dict(self._scenes)}

    @contextmanager
    def _drawing(self, slots: Ints, camera_to_world: Floats) -> Iterator["SceneBatch"]:
        check_views(self._scenes, slots, np.asarray(camera_to_world))
        runtime.refuse_fork()
        with devices.explain_out_of_memory(self.device, self.slot_count, self.render_size):
            self._batch = self._batch or self._start()
            with devices.on_default_stream(self.device):
                yield self._batch

    def _start(self) -> "SceneBatch":
        self.device = runtime.start(self.device)
        from scout_env.render.maniskill.batch import SceneBatch

        sizes = self.image_size, self.render_size
        return SceneBatch(self._scenes, self.device, *sizes, self.fov_deg)


def _returned(tensor: Any) -> DeviceArray:
    return tensor.numpy() if tensor.is_cpu else tensor
