"""What the built-in renderers share: their sizes, their slots and the checks of their arguments."""

from abc import abstractmethod
from typing import Any, Generic, TypeVar, cast

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.render.protocol import MAX_RENDER_SIZE, Labels, Renderer
from scout_env.scenes.scene import Scene

Images = TypeVar("Images")


class BaseRenderer(Renderer, Generic[Images]):
    """A `Renderer` that makes both images and labels in one method, `_render`.

    Args:
        image_size: The side of the returned images, in pixels.
        render_size: The side at which an image is drawn before it is scaled, in pixels.
        fov_deg: The field of view, which is the same across and down.

    Raises:
        InputError: A size is not from 1 to `MAX_RENDER_SIZE`.
    """

    def __init__(self, image_size: int, render_size: int, fov_deg: float) -> None:
        for name, size in (("image_size", image_size), ("render_size", render_size)):
            if not 1 <= size <= MAX_RENDER_SIZE:
                raise InputError(f"{name} must be from 1 to {MAX_RENDER_SIZE}, not {size}.")
        self.image_size, self.render_size, self.fov_deg = int(image_size), int(render_size), fov_deg
        self._scenes: dict[int, Scene] = {}

    def load(self, slot: int, scene: Scene) -> None:
        """Prepares `scene` and puts it in `slot`."""
        self.prepare(scene)
        self._scenes[slot] = scene

    def draw(self, slots: Ints, camera_to_world: Floats) -> Images:
        """Draws a uint8 RGB image for each slot and pose, as `Renderer.draw` describes."""
        self._check_views(slots, camera_to_world)
        images, _, _ = self._render(slots, camera_to_world, with_images=True, with_labels=False)
        return cast(Images, images)

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        """Returns the instance ids and the depth that each slot shows from its pose."""
        self._check_views(slots, camera_to_world)
        _, *parts = self._render(slots, camera_to_world, with_images=False, with_labels=True)
        return Labels(*parts)

    def draw_with_labels(self, slots: Ints, camera_to_world: Floats) -> tuple[Images, Labels]:
        """Returns the images and their labels, from one pass if the images are not scaled."""
        if self.render_size != self.image_size:
            # Labels come first, because ManiSkill builds its scenes again for the first ones.
            labels = self.labels(slots, camera_to_world)
            return self.draw(slots, camera_to_world), labels
        self._check_views(slots, camera_to_world)
        images, *parts = self._render(slots, camera_to_world, with_images=True, with_labels=True)
        return images, Labels(*parts)

    @abstractmethod
    def _render(
        self, slots: Ints, camera_to_world: Floats, with_images: bool, with_labels: bool
    ) -> tuple[Any, ...]:
        """Returns images, instance ids and depths. Those that are not asked for may be anything.

        Images and labels are asked for together only if `render_size` equals `image_size`.
        """

    def _check_views(self, slots: Ints, camera_to_world: Floats) -> None:
        shape = np.asarray(camera_to_world).shape
        if shape != (len(slots), 4, 4):
            raise InputError(f"Poses must have the shape ({len(slots)}, 4, 4), not {shape}.")
        for slot in np.asarray(slots).tolist():
            if slot not in self._scenes:
                raise InputError(f"Slot {slot} holds no scene. Call load first.")
