"""The raster renderer's Python side: slots, and the sharing of work between threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from operator import attrgetter
from typing import Any

import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.errors import InputError
from scout_env.render.protocol import NO_TARGET, Labels, Renderer, check_sizes, check_views
from scout_env.render.raster.frame import Outputs, Views, Workspace, draw_views
from scout_env.render.raster.layout import SCENE, Lens
from scout_env.render.raster.packing import pack_scene
from scout_env.render.raster.scaling import bicubic_filter
from scout_env.render.raster.workers import Workers
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FAR_M, FIELD_OF_VIEW_DEG, NEAR_M, intrinsic_matrix

_STRIPS_PER_THREAD = 2.5
"""Strips differ in cost, which argues for more. Scaling makes them overlap, which for fewer."""
_FEWEST_ROWS = 12


class RasterRenderer(Renderer):
    """On the CPU. `threads` is all cores by default, and never changes a pixel."""

    device = "cpu"

    def __init__(
        self,
        image_size: int,
        render_size: int,
        threads: int | None = None,
        fov_deg: float = FIELD_OF_VIEW_DEG,
    ) -> None:
        check_sizes(image_size, render_size)
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, or None for all cores, not {threads}.")
        self.image_size, self.render_size, self.threads = int(image_size), int(render_size), threads
        self.fov_deg = fov_deg
        self._optics = {
            size: (lens_of(size, fov_deg), bicubic_filter(size, self.image_size))
            for size in (self.image_size, self.render_size)
        }
        self._scenes: dict[int, Scene] = {}
        self._workers = Workers(threads)
        self._per_thread = threading.local()

    def prepare(self, scene: Scene) -> None:
        # On all threads, since decoding is most of the time that a THOR scene takes to load.
        if waiting := [texture for texture in scene.textures if texture.awaits_decoding]:
            with ThreadPoolExecutor(self._workers.count) as pool:
                list(pool.map(attrgetter("mipmap"), waiting))
        pack_scene(scene)

    def load(self, slot: int, scene: Scene) -> None:
        self.prepare(scene)
        self._scenes[slot] = scene

    def draw(self, slots: Ints, camera_to_world: Floats) -> Pixels:
        outputs = self._outputs(len(slots), 0)
        self._run(slots, camera_to_world, self.render_size, outputs)
        return outputs.images.reshape(-1, self.image_size, self.image_size, 3)

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        outputs = self._outputs(0, len(slots))
        self._run(slots, camera_to_world, self.image_size, outputs)
        return Labels(outputs.instance_ids, outputs.depth_m)

    def draw_with_labels(self, slots: Ints, camera_to_world: Floats) -> tuple[Pixels, Labels]:
        if self.render_size != self.image_size:
            return super().draw_with_labels(slots, camera_to_world)
        images, *labels = outputs = self._outputs(len(slots), len(slots))
        self._run(slots, camera_to_world, self.image_size, outputs)
        return images.reshape(-1, self.image_size, self.image_size, 3), Labels(*labels)

    def close(self) -> None:
        self._workers.close()
        self._per_thread = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.image_size, self.render_size, self.threads, self.fov_deg
        return type(self), arguments, {"_scenes": self._scenes}

    def _outputs(self, images: int, labels: int) -> Outputs:
        size = self.image_size
        return Outputs(
            np.empty((images, size, 3 * size), np.uint8),
            np.full((labels, size, size), NO_TARGET, np.int16),
            np.zeros((labels, size, size), np.float32),
        )

    def _run(self, slots: Ints, camera_to_world: Floats, size: int, outputs: Outputs) -> None:
        """`size` is the one to rasterise at."""
        lens, bicubic = self._optics[size]
        views = self._views(slots, camera_to_world, lens)
        self._workers.run(
            lambda taken: draw_views(views, taken, self._workspace(), bicubic, outputs),
            len(slots) * views.strips_per_view,
        )

    def _views(self, slots: Ints, camera_to_world: Floats, lens: Lens) -> Views:
        poses = np.array(camera_to_world, np.float32, order="C")
        check_views(self._scenes, slots, poses)
        scenes = b"".join(pack_scene(self._scenes[slot]).record for slot in slots)
        threads = self._workers.count
        wanted = ceil(_STRIPS_PER_THREAD * threads / max(len(slots), 1)) if threads > 1 else 1
        strips = max(1, min(wanted, self.image_size // _FEWEST_ROWS))
        return Views(np.frombuffer(scenes, SCENE), poses, lens, strips)

    def _workspace(self) -> Workspace:
        own = self._per_thread
        if not hasattr(own, "workspace"):
            own.workspace = Workspace.allocate(self.image_size, self.render_size)
        workspace: Workspace = own.workspace
        return workspace


def lens_of(size: int, fov_deg: float) -> Lens:
    focal_px = intrinsic_matrix(size, fov_deg)[0, 0]
    return Lens(size, *np.array([focal_px, NEAR_M, FAR_M], np.float32))
