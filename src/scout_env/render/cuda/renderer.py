"""The CUDA renderer's Python side: slots, buffers, and the order of the kernels."""

from typing import Any

import numpy as np
import torch

from scout_env.arrays import Floats, Ints
from scout_env.render import devices
from scout_env.render.base import BaseRenderer
from scout_env.render.cuda.launching import Launcher, launching, require_compiler
from scout_env.render.cuda.layout import JOB, MAX_LAYERS, QUEUE_ROOM, QUEUED, VIEW
from scout_env.render.cuda.memory import Block, DeviceScenes
from scout_env.render.cuda.scalars import SIMULATED
from scout_env.render.cuda.scaling import scale_across, scale_down
from scout_env.render.cuda.shading import label, shade
from scout_env.render.cuda.visibility import fill_large, fill_small
from scout_env.render.protocol import NO_TARGET
from scout_env.render.raster.lanes import LANES
from scout_env.render.raster.layout import Records
from scout_env.render.raster.packing import pack_scene
from scout_env.render.raster.renderer import lens_of
from scout_env.render.raster.scaling import bicubic_filter
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FIELD_OF_VIEW_DEG

_BYTES_AT_ONCE = 2**29
_MOST_VIEWS_AT_ONCE = 1024
_LARGE_TRIANGLE_THREADS = 64 * 256


class CudaRenderer(BaseRenderer[torch.Tensor]):
    """A `Renderer` that returns torch tensors, in order on the current stream, without waiting.

    Args:
        device: "cuda" or like "cuda:1".
        image_size: The side of the returned images, in pixels.
        render_size: The side at which an image is drawn before it is scaled, in pixels.
        fov_deg: The field of view, which is the same across and down.

    Raises:
        UnavailableError: The GPU or its compiler is missing, or the process is a fork.
    """

    def __init__(
        self, device: str, image_size: int, render_size: int, fov_deg: float = FIELD_OF_VIEW_DEG
    ) -> None:
        super().__init__(image_size, render_size, fov_deg)
        if not SIMULATED:
            devices.refuse_fork()
            devices.require_gpu(device)
            require_compiler()
        self.device = "cpu" if SIMULATED else device
        bicubic = bicubic_filter(self.render_size, self.image_size)
        self._bicubic = np.column_stack([bicubic.first, bicubic.weights]).astype(np.float32)
        self.close()

    def prepare(self, scene: Scene) -> None:
        """Packs the scene on the host. Any thread may call it."""
        pack_scene(scene)

    def load(self, slot: int, scene: Scene) -> None:
        """Puts `scene` in `slot`. It is uploaded at the next frame."""
        super().load(slot, scene)
        self._changed_slots.add(slot)

    def close(self) -> None:
        """Frees the device's memory. The next frame uploads the scenes again."""
        self._on_device: DeviceScenes | None = None
        self._slot_views = np.zeros(0, VIEW)
        self._changed_slots = set(self._scenes)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.device, self.image_size, self.render_size, self.fov_deg
        state = {"_scenes": dict(self._scenes), "_changed_slots": set(self._scenes)}
        return type(self), arguments, state

    def _render(
        self, slots: Ints, camera_to_world: Floats, with_images: bool, with_labels: bool
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        devices.refuse_fork()
        if self.device == "cuda":
            self.device = f"cuda:{torch.cuda.current_device()}"
        count, side = len(slots), self.image_size
        with (
            devices.explain_out_of_memory(self.device, count, self.render_size),
            launching(self.device) as launch,
        ):
            images = self._new(torch.uint8, count if with_images else 0, side, side, 3)
            label_shape = count if with_labels else 0, side, side
            instance_ids = self._new(torch.int16, *label_shape).fill_(NO_TARGET)
            depth_m = self._new(torch.float32, *label_shape).zero_()
            views = self._views(slots, camera_to_world)
            size = self.render_size if with_images else side
            layers = MAX_LAYERS if with_images and views["see_through"].any() else 1
            # Views are drawn a few at a time, so that the keys' memory stays bounded.
            bytes_a_view = 8 * layers * size**2 + QUEUE_ROOM * QUEUED.itemsize
            at_once = min(max(_BYTES_AT_ONCE // bytes_a_view, 1), _MOST_VIEWS_AT_ONCE)
            for start in range(0, count, at_once):
                part = slice(start, start + at_once)
                outputs = images[part], instance_ids[part], depth_m[part]
                self._render_part(launch, views[part], size, layers, outputs)
        return images, instance_ids, depth_m

    def _views(self, slots: Ints, camera_to_world: Floats) -> Records:
        """Returns a `VIEW` for each slot and pose, and uploads scenes that the device lacks."""
        self._on_device = self._on_device or DeviceScenes(self.device)
        if not SIMULATED:
            self._on_device.use_on(torch.cuda.current_stream())
        count = max(self._changed_slots, default=0) + 1
        if count > len(self._slot_views):
            self._slot_views = np.resize(self._slot_views, count)
        for slot in self._changed_slots:
            self._slot_views[slot] = self._on_device.view_of(self._scenes[slot])
        self._changed_slots.clear()
        views = self._slot_views.take(slots)
        views["camera_to_world"] = np.asarray(camera_to_world)
        return views

    def _render_part(
        self, launch: Launcher, views: Records, size: int, layers: int, outputs: tuple[Any, ...]
    ) -> None:
        """Draws `views` at `size` into those of the images, ids and depths that are not empty."""
        count, (images, instance_ids, depth_m) = len(views), outputs
        uploaded_views = Block([views], self.device)
        buffers = (
            self._new(torch.int64, layers, count, size, size).zero_(),
            *self._new(torch.int32, 2, layers, count).zero_(),
            self._new(torch.uint8, count, QUEUE_ROOM, QUEUED.itemsize),
        )
        addresses = *uploaded_views.addresses, *(each.data_ptr() for each in buffers)
        record = np.array((*addresses, count, layers, *lens_of(size, self.fov_deg)), JOB)
        uploaded = Block([record, self._bicubic], self.device)
        job, bicubic = uploaded.addresses
        triangles = LANES * int(views["group_count"].max())
        for layer in range(layers):
            launch(fill_small, count, triangles, job, layer)
            launch(fill_large, count, _LARGE_TRIANGLE_THREADS, job, layer, rows=8)
        if len(images):
            self._shade(launch, job, bicubic, images)
        if len(depth_m):
            launch(label, count, size * size, job, instance_ids, depth_m)

    def _shade(self, launch: Launcher, job: int, bicubic: int, images: torch.Tensor) -> None:
        """Fills `images`. `job` and `bicubic` are the addresses of the `JOB` and the filter."""
        large, size, count = self.render_size, self.image_size, len(images)
        scaling = large, size, self._bicubic.shape[1] - 1, bicubic
        colors = narrow = self._new(torch.int32, count, large, large)
        launch(shade, count, large * large, job, colors)
        if size != large:
            narrow = self._new(torch.int32, count, large, size)
            launch(scale_across, count, large * size, colors, narrow, *scaling)
        launch(scale_down, count, size * size, narrow, images, *scaling)

    def _new(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.empty(shape, dtype=dtype, device=self.device)
