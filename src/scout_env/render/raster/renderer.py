"""The CPU rasteriser's Python side, which shares a batch of views between threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from operator import attrgetter
from typing import Any

import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.errors import InputError
from scout_env.render.base import BaseRenderer
from scout_env.render.protocol import NO_TARGET
from scout_env.render.raster.frame import Outputs, Views, Workspace, draw_views
from scout_env.render.raster.layout import SCENE, Lens
from scout_env.render.raster.packing import pack_scene
from scout_env.render.raster.scaling import bicubic_filter
from scout_env.render.raster.workers import Workers
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FAR_M, FIELD_OF_VIEW_DEG, NEAR_M, intrinsic_matrix

_STRIPS_PER_THREAD = 2.5
"""More strips balance the threads' load better, but scaling draws the rows between strips twice."""
_FEWEST_ROWS = 12


class RasterRenderer(BaseRenderer[Pixels]):
    """A `Renderer` that draws on the CPU and returns NumPy arrays.

    Args:
        image_size: The side of the returned images, in pixels.
        render_size: The side at which an image is drawn before it is scaled, in pixels.
        threads: How many threads draw, or None for all usable cores. It never changes a pixel.
        fov_deg: The field of view, which is the same across and down.

    Raises:
        InputError: A size or the thread count is out of range.
    """

    device = "cpu"

    def __init__(
        self,
        image_size: int,
        render_size: int,
        threads: int | None = None,
        fov_deg: float = FIELD_OF_VIEW_DEG,
    ) -> None:
        super().__init__(image_size, render_size, fov_deg)
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, or None for all cores, not {threads}.")
        self.threads = threads
        self._optics = {
            size: (lens_of(size, fov_deg), bicubic_filter(size, self.image_size))
            for size in (self.image_size, self.render_size)
        }
        self._workers = Workers(threads)
        self._per_thread = threading.local()

    def prepare(self, scene: Scene) -> None:
        """Decodes the scene's textures and packs its meshes. Any thread may call it."""
        # On all threads, since decoding is most of the time that a THOR scene takes to load.
        waiting = [texture for texture in scene.textures if texture.awaits_decoding]
        if waiting:
            with ThreadPoolExecutor(self._workers.count) as pool:
                list(pool.map(attrgetter("mipmap"), waiting))
        pack_scene(scene)

    def close(self) -> None:
        """Ends the threads and frees their memory. The next frame starts them again."""
        self._workers.close()
        self._per_thread = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.image_size, self.render_size, self.threads, self.fov_deg
        return type(self), arguments, {"_scenes": dict(self._scenes)}

    def _render(
        self, slots: Ints, camera_to_world: Floats, with_images: bool, with_labels: bool
    ) -> tuple[Pixels, Ints, Floats]:
        size = self.image_size
        lens, bicubic = self._optics[self.render_size if with_images else size]
        views = self._views(slots, camera_to_world, lens)
        label_shape = len(slots) if with_labels else 0, size, size
        outputs = Outputs(
            np.empty((len(slots) if with_images else 0, size, 3 * size), np.uint8),
            np.full(label_shape, NO_TARGET, np.int16),
            np.zeros(label_shape, np.float32),
        )
        self._workers.run(
            lambda taken: draw_views(views, taken, self._workspace(), bicubic, outputs),
            len(slots) * views.strips_per_view,
        )
        return outputs.images.reshape(-1, size, size, 3), outputs.instance_ids, outputs.depth_m

    def _views(self, slots: Ints, camera_to_world: Floats, lens: Lens) -> Views:
        poses = np.array(camera_to_world, np.float32, order="C")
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
    """Returns the lens of a square image with a side of `size` pixels."""
    focal_px = intrinsic_matrix(size, fov_deg)[0, 0]
    return Lens(size, *np.array([focal_px, NEAR_M, FAR_M], np.float32))
