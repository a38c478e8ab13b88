"""The raster renderer's Python side: slots, and the sharing of work between threads."""

import threading
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.errors import InputError
from scout_env.render.protocol import NO_TARGET, Labels, check_sizes
from scout_env.render.raster.frame import View, Workspace, draw_strip, label_strip
from scout_env.render.raster.layout import BAND_ROWS, Lens
from scout_env.render.raster.packing import pack_scene
from scout_env.render.raster.scaling import bicubic_filter
from scout_env.render.raster.workers import Workers, available_cores
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FAR_M, NEAR_M, intrinsic_matrix

_JOBS_PER_THREAD = 3
"""Strips differ in cost. With several each, the threads finish close together."""


class RasterRenderer:
    """A `Renderer` on the CPU. `threads` is all cores by default, and never changes a pixel."""

    def __init__(self, image_size: int, render_size: int, threads: int | None = None) -> None:
        check_sizes(image_size, render_size)
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, or None for all cores, not {threads}.")
        self.image_size, self.render_size, self.threads = int(image_size), int(render_size), threads
        self._image_lens, self._render_lens = _lens(self.image_size), _lens(self.render_size)
        self._bicubic = bicubic_filter(self.render_size, self.image_size)
        self._scenes: dict[int, Scene] = {}
        self._workers = Workers(threads or available_cores())
        self._per_thread = threading.local()

    def load(self, slot: int, scene: Scene) -> None:
        pack_scene(scene)
        self._scenes[slot] = scene

    def draw(self, slots: Ints, camera_to_world: Floats) -> Pixels:
        views = self._views(slots, camera_to_world, self._render_lens)
        size = self.image_size
        images = np.empty((len(views), size, size, 3), np.uint8)

        def draw(n: int, start: int, stop: int) -> None:
            image = images[n].reshape(size, 3 * size)
            draw_strip(views[n], self._bicubic, self._workspace(), start, stop, image)

        self._in_strips(draw, len(views))
        return images

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        views = self._views(slots, camera_to_world, self._image_lens)
        shape = len(views), self.image_size, self.image_size
        ids, depth_m = np.full(shape, NO_TARGET, np.int16), np.zeros(shape, np.float32)

        def label(n: int, start: int, stop: int) -> None:
            label_strip(views[n], self._workspace(), start, stop, ids[n], depth_m[n])

        self._in_strips(label, len(views))
        return Labels(ids, depth_m)

    def close(self) -> None:
        self._workers.close()
        self._per_thread = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.image_size, self.render_size, self.threads
        return type(self), arguments, {"_scenes": self._scenes}

    def _views(self, slots: Ints, camera_to_world: Floats, lens: Lens) -> list[View]:
        poses = np.array(camera_to_world, np.float32, order="C")
        if poses.shape != (len(slots), 4, 4):
            raise InputError(f"Poses must have the shape ({len(slots)}, 4, 4), not {poses.shape}.")
        views = []
        for slot, pose in zip(slots, poses, strict=True):
            if slot not in self._scenes:
                raise InputError(f"Slot {slot} holds no scene. Call load first.")
            scene = pack_scene(self._scenes[slot])
            views.append(View(scene.placements, scene.lights, scene.ambient, pose, lens))
        return views

    def _in_strips(self, work: Callable[[int, int, int], None], view_count: int) -> None:
        """Calls `work(view, start, stop)` for all rows. In a large batch, a strip is a frame."""
        threads, size = self._workers.count, self.image_size
        wanted = -(-_JOBS_PER_THREAD * threads // max(view_count, 1)) if threads > 1 else 1
        count = max(1, min(wanted, size // (BAND_ROWS // 2)))
        strips = list(pairwise(size * n // count for n in range(count + 1)))
        jobs = [(view, *strip) for view in range(view_count) for strip in strips]
        self._workers.run(lambda job: work(*job), jobs)

    def _workspace(self) -> Workspace:
        own = self._per_thread
        if not hasattr(own, "workspace"):
            own.workspace = Workspace.allocate(self.image_size, self.render_size)
        workspace: Workspace = own.workspace
        return workspace


def _lens(size: int) -> Lens:
    return Lens(size, float(intrinsic_matrix(size)[0, 0]), NEAR_M, FAR_M)
