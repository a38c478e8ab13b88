"""The CUDA renderer's Python side: slots, buffers, and the order of the kernels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch

from scout_env.arrays import Floats, Ints
from scout_env.render import devices
from scout_env.render.cuda.launching import Launcher, launching, require_compiler
from scout_env.render.cuda.layout import JOB, MAX_LAYERS, QUEUE_ROOM, QUEUED, VIEW
from scout_env.render.cuda.memory import Block, DeviceScenes
from scout_env.render.cuda.scalars import SIMULATED
from scout_env.render.cuda.scaling import scale_across, scale_down
from scout_env.render.cuda.shading import label, shade
from scout_env.render.cuda.visibility import fill_large, fill_small
from scout_env.render.protocol import NO_TARGET, Labels, Renderer, check_sizes, check_views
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


class Visible(NamedTuple):
    """Some views, with their keys filled in."""

    views: slice
    view_count: int
    job: int
    """The address of their `JOB`."""
    bicubic: int
    """The address of the scaling's table."""


class CudaRenderer(Renderer):
    """A `Renderer` that returns torch tensors, in order on the current stream, without waiting."""

    def __init__(
        self, device: str, image_size: int, render_size: int, fov_deg: float = FIELD_OF_VIEW_DEG
    ) -> None:
        check_sizes(image_size, render_size)
        if not SIMULATED:
            devices.refuse_fork()
            devices.require_gpu(device)
            require_compiler()
        self.device = "cpu" if SIMULATED else device
        self.image_size, self.render_size, self.fov_deg = int(image_size), int(render_size), fov_deg
        bicubic = bicubic_filter(self.render_size, self.image_size)
        self._bicubic = np.column_stack([bicubic.first, bicubic.weights]).astype(np.float32)
        self._scenes: dict[int, Scene] = {}
        self.close()

    def prepare(self, scene: Scene) -> None:
        pack_scene(scene)

    def load(self, slot: int, scene: Scene) -> None:
        self.prepare(scene)
        self._scenes[slot] = scene
        self._changed_slots.add(slot)

    def draw(self, slots: Ints, camera_to_world: Floats) -> torch.Tensor:
        with self._launching(len(slots)) as launch:
            images = self._new_images(len(slots))
            for visible in self._visible(launch, slots, camera_to_world, self.render_size, True):
                self._shade(launch, visible, images)
        return images

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        with self._launching(len(slots)) as launch:
            labels = self._new_labels(len(slots))
            for visible in self._visible(launch, slots, camera_to_world, self.image_size, False):
                self._label(launch, visible, labels)
        return labels

    def draw_with_labels(self, slots: Ints, camera_to_world: Floats) -> tuple[torch.Tensor, Labels]:
        # At different sizes, labels and colours are sampled at different points.
        if self.render_size != self.image_size:
            return super().draw_with_labels(slots, camera_to_world)
        with self._launching(len(slots)) as launch:
            images, labels = self._new_images(len(slots)), self._new_labels(len(slots))
            for visible in self._visible(launch, slots, camera_to_world, self.image_size, True):
                self._shade(launch, visible, images)
                self._label(launch, visible, labels)
        return images, labels

    def close(self) -> None:
        self._on_device: DeviceScenes | None = None
        self._slot_views = np.zeros(0, VIEW)
        self._changed_slots = set(self._scenes)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.device, self.image_size, self.render_size, self.fov_deg
        state = {"_scenes": dict(self._scenes), "_changed_slots": set(self._scenes)}
        return type(self), arguments, state

    @contextmanager
    def _launching(self, view_count: int) -> Iterator[Launcher]:
        devices.refuse_fork()
        if self.device == "cuda":
            self.device = f"cuda:{torch.cuda.current_device()}"
        with (
            devices.explain_out_of_memory(self.device, view_count, self.render_size),
            launching(self.device) as launch,
        ):
            yield launch

    def _views(self, slots: Ints, camera_to_world: Floats) -> Records:
        """A `VIEW` for each. Scenes that are new to the device are uploaded now."""
        poses = np.asarray(camera_to_world)
        check_views(self._scenes, slots, poses)
        self._on_device = self._on_device or DeviceScenes(self.device)
        if not SIMULATED:
            self._on_device.use_on(torch.cuda.current_stream())
        if (count := max(self._changed_slots, default=0) + 1) > len(self._slot_views):
            self._slot_views = np.resize(self._slot_views, count)
        for slot in self._changed_slots:
            self._slot_views[slot] = self._on_device.view_of(self._scenes[slot])
        self._changed_slots.clear()
        views = self._slot_views.take(slots)
        views["camera_to_world"] = poses
        return views

    def _visible(
        self, launch: Launcher, slots: Ints, camera_to_world: Floats, size: int, layered: bool
    ) -> Iterator[Visible]:
        """A few views at a time, so that the keys' memory stays bounded."""
        views = self._views(slots, camera_to_world)
        layers = MAX_LAYERS if layered and views["see_through"].any() else 1
        bytes_a_view = 8 * layers * size**2 + QUEUE_ROOM * QUEUED.itemsize
        at_once = min(max(_BYTES_AT_ONCE // bytes_a_view, 1), _MOST_VIEWS_AT_ONCE)
        for start in range(0, len(views), at_once):
            some, count = slice(start, start + at_once), min(at_once, len(views) - start)
            uploaded_views = Block([views[some]], self.device)
            buffers = (
                self._new(torch.int64, layers, count, size, size).zero_(),
                *self._new(torch.int32, 2, layers, count).zero_(),
                self._new(torch.uint8, count, QUEUE_ROOM, QUEUED.itemsize),
            )
            addresses = *uploaded_views.addresses, *(each.data_ptr() for each in buffers)
            record = np.array((*addresses, count, layers, *lens_of(size, self.fov_deg)), JOB)
            uploaded = Block([record, self._bicubic], self.device)
            job, bicubic = uploaded.addresses
            triangles = LANES * int(views["group_count"][some].max())
            for layer in range(layers):
                launch(fill_small, count, triangles, job, layer)
                launch(fill_large, count, _LARGE_TRIANGLE_THREADS, job, layer, rows=8)
            yield Visible(some, count, job, bicubic)
            del buffers  # The next views reuse their memory.

    def _shade(self, launch: Launcher, visible: Visible, images: torch.Tensor) -> None:
        large, size, count = self.render_size, self.image_size, visible.view_count
        scaling = large, size, self._bicubic.shape[1] - 1, visible.bicubic
        colors = narrow = self._new(torch.int32, count, large, large)
        launch(shade, count, large * large, visible.job, colors)
        if size != large:
            narrow = self._new(torch.int32, count, large, size)
            launch(scale_across, count, large * size, colors, narrow, *scaling)
        launch(scale_down, count, size * size, narrow, images[visible.views], *scaling)

    def _label(self, launch: Launcher, visible: Visible, labels: Labels) -> None:
        own = (part[visible.views] for part in labels)
        launch(label, visible.view_count, self.image_size**2, visible.job, *own)

    def _new_images(self, count: int) -> torch.Tensor:
        return self._new(torch.uint8, count, self.image_size, self.image_size, 3)

    def _new_labels(self, count: int) -> Labels:
        shape = count, self.image_size, self.image_size
        ids, depth_m = self._new(torch.int16, *shape), self._new(torch.float32, *shape)
        return Labels(ids.fill_(NO_TARGET), depth_m.zero_())

    def _new(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.empty(shape, dtype=dtype, device=self.device)
