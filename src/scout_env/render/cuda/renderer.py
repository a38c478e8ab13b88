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
from scout_env.render.cuda.memory import DeviceScenes, upload
from scout_env.render.cuda.scalars import SIMULATED
from scout_env.render.cuda.scaling import scale_across, scale_down
from scout_env.render.cuda.shading import label, shade
from scout_env.render.cuda.visibility import fill_large, fill_small
from scout_env.render.protocol import NO_TARGET, Labels, Renderer, check_sizes, check_views
from scout_env.render.raster.lanes import LANES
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
    """Its address."""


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
        self._on_device: DeviceScenes | None = None

    def load(self, slot: int, scene: Scene) -> None:
        pack_scene(scene)
        self._scenes[slot] = scene

    def draw(self, slots: Ints, camera_to_world: Floats) -> torch.Tensor:
        large, size = self.render_size, self.image_size
        with self._launching(len(slots)) as launch:
            images = self._new(torch.uint8, len(slots), size, size, 3)
            bicubic = upload({"table": self._bicubic}, self.device, wait=False)
            scaling = large, size, self._bicubic.shape[1] - 1, bicubic.addresses["table"]
            for views, count, job in self._visible(launch, slots, camera_to_world, large, True):
                colors = narrow = self._new(torch.int32, count, large, large)
                launch(shade, count, large * large, job, colors)
                if size != large:
                    narrow = self._new(torch.int32, count, large, size)
                    launch(scale_across, count, large * size, colors, narrow, *scaling)
                launch(scale_down, count, size * size, narrow, images[views], *scaling)
        return images

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        size = self.image_size
        with self._launching(len(slots)) as launch:
            ids = self._new(torch.int16, len(slots), size, size).fill_(NO_TARGET)
            depth_m = self._new(torch.float32, len(slots), size, size).zero_()
            for views, count, job in self._visible(launch, slots, camera_to_world, size, False):
                launch(label, count, size * size, job, ids[views], depth_m[views])
        return Labels(ids, depth_m)

    def close(self) -> None:
        self._on_device = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_on_device": None}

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

    def _visible(
        self, launch: Launcher, slots: Ints, camera_to_world: Floats, size: int, layered: bool
    ) -> Iterator[Visible]:
        """A few views at a time, so that the keys' memory stays bounded."""
        poses = np.asarray(camera_to_world)
        check_views(self._scenes, slots, poses)
        self._on_device = self._on_device or DeviceScenes(self.device)
        scenes = [self._on_device[self._scenes[slot]] for slot in slots]
        if not SIMULATED:
            stream = torch.cuda.current_stream()
            for scene in scenes:
                scene.keep_for(stream)
        views = np.frombuffer(bytearray().join(scene.view for scene in scenes), VIEW)
        views["camera_to_world"] = poses
        layers = MAX_LAYERS if layered and any(scene.see_through for scene in scenes) else 1
        bytes_a_view = 8 * layers * size**2 + QUEUE_ROOM * QUEUED.itemsize
        at_once = min(max(_BYTES_AT_ONCE // bytes_a_view, 1), _MOST_VIEWS_AT_ONCE)
        for start in range(0, len(views), at_once):
            some, count = slice(start, start + at_once), min(at_once, len(views) - start)
            buffers = (
                self._new(torch.int64, layers, count, size, size).zero_(),
                *self._new(torch.int32, 2, layers, count).zero_(),
                self._new(torch.uint8, count, QUEUE_ROOM, QUEUED.itemsize),
            )
            uploaded = upload({"views": views[some]}, self.device, wait=False)
            addresses = uploaded.addresses["views"], *(each.data_ptr() for each in buffers)
            record = np.array((*addresses, count, layers, *lens_of(size, self.fov_deg)), JOB)
            job = upload({"job": record}, self.device, wait=False)
            triangles = LANES * max(scene.group_count for scene in scenes[some])
            for layer in range(layers):
                arguments = job.addresses["job"], layer
                launch(fill_small, count, triangles, *arguments)
                launch(fill_large, count, _LARGE_TRIANGLE_THREADS, *arguments, rows=8)
            yield Visible(some, count, job.addresses["job"])
            del buffers  # The next views reuse their memory.

    def _new(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.empty(shape, dtype=dtype, device=self.device)
