"""The ManiSkill renderer. It imports SAPIEN and starts Vulkan only for its first frame."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from scout_env.arrays import DeviceArray, Floats, Ints
from scout_env.errors import InputError
from scout_env.render import devices
from scout_env.render.base import BaseRenderer
from scout_env.render.maniskill import runtime
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FIELD_OF_VIEW_DEG

if TYPE_CHECKING:
    from scout_env.render.maniskill.batch import SceneBatch

_inherited: list[object] = []
"""Keeps a forked child from freeing its parent's objects, which would wait on missing threads."""


class ManiSkillRenderer(BaseRenderer[DeviceArray]):
    """A `Renderer` that draws with ManiSkill's engine, SAPIEN, and its `minimal` shader.

    Args:
        device: "cpu" for lavapipe and NumPy arrays, or a CUDA device for torch tensors.
        slot_count: How many scenes it holds at once.
        image_size: The side of the returned images, in pixels.
        render_size: The side at which an image is drawn before it is scaled, in pixels.
        fov_deg: The field of view, which is the same across and down.

    Raises:
        UnavailableError: ManiSkill or the GPU is missing, or the process is a fork.
    """

    def __init__(
        self,
        device: str,
        slot_count: int,
        image_size: int,
        render_size: int,
        fov_deg: float = FIELD_OF_VIEW_DEG,
    ) -> None:
        super().__init__(image_size, render_size, fov_deg)
        runtime.check(device)
        self.device, self.slot_count = device, slot_count
        self._batch: SceneBatch | None = None

    def load(self, slot: int, scene: Scene) -> None:
        """Puts `scene` in `slot`. SAPIEN builds it when its group is next drawn."""
        if not 0 <= slot < self.slot_count:
            raise InputError(f"The slot must be from 0 to {self.slot_count - 1}, not {slot}.")
        super().load(slot, scene)

    def close(self) -> None:
        """Frees the sub-scenes. The next frame builds them again."""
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

    def _render(
        self, slots: Ints, camera_to_world: Floats, with_images: bool, with_labels: bool
    ) -> tuple[DeviceArray, ...]:
        runtime.refuse_fork()
        with devices.explain_out_of_memory(self.device, self.slot_count, self.render_size):
            self._batch = self._batch or self._start()
            with devices.on_default_stream(self.device):
                tensors = self._batch.render(slots, camera_to_world, with_images, with_labels)
        return tuple(tensor.numpy() if tensor.is_cpu else tensor for tensor in tensors)

    def _start(self) -> "SceneBatch":
        self.device = runtime.start(self.device)
        from scout_env.render.maniskill.batch import SceneBatch

        sizes = self.image_size, self.render_size
        return SceneBatch(self._scenes, self.device, *sizes, self.fov_deg)
