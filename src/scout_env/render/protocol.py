"""What the envs ask of a renderer. `tests/render/test_conformance.py` holds each one to it."""

from collections.abc import Container
from typing import NamedTuple, Protocol

import numpy as np

from scout_env.arrays import DeviceArray, Floats, Ints
from scout_env.errors import InputError
from scout_env.scenes.scene import Scene

MAX_RENDER_SIZE = 4096
NO_TARGET = -1


class Labels(NamedTuple):
    """What lies at the centre of each pixel of `draw`'s image: (views, image_size, image_size)."""

    instance_ids: DeviceArray
    """int16: an index in `Scene.objects`, or `NO_TARGET` for the stage, scenery and the void."""
    depth_m: DeviceArray
    """float32, along the camera's forward axis; 0 where nothing is drawn."""


class Renderer(Protocol):
    """Draws views of the scenes in its numbered slots.

    It starts threads and devices on first use, and again after `close`, a copy or a pickle.
    """

    device: str
    """Where its frames are."""

    def prepare(self, scene: Scene) -> None:
        """Does the part of `load` that needs no slot, such as packing. Any thread may call it."""
        return

    def load(self, slot: int, scene: Scene) -> None:
        """Puts `scene` in `slot`. What the old scene alone held is freed."""

    def draw(self, slots: Ints, camera_to_world: Floats) -> DeviceArray:
        """A new uint8 RGB array (views, image_size, image_size, 3), for poses (views, 4, 4).

        A slot may come any number of times. Each view is drawn at `render_size`, and scaled as
        Pillow's bicubic filter would.
        """

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        """Instance ids and depth of the same views."""

    def draw_with_labels(self, slots: Ints, camera_to_world: Floats) -> tuple[DeviceArray, Labels]:
        """What those two give, from one pass where a renderer can."""
        return self.draw(slots, camera_to_world), self.labels(slots, camera_to_world)

    def close(self) -> None:
        """Frees threads and devices. It may be called twice."""


def check_sizes(image_size: int, render_size: int) -> None:
    for name, size in (("image_size", image_size), ("render_size", render_size)):
        if not 1 <= size <= MAX_RENDER_SIZE:
            raise InputError(f"{name} must be from 1 to {MAX_RENDER_SIZE}, not {size}.")


def check_views(loaded: Container[int], slots: Ints, poses: Floats) -> None:
    if poses.shape != (len(slots), 4, 4):
        raise InputError(f"Poses must have the shape ({len(slots)}, 4, 4), not {poses.shape}.")
    for slot in np.asarray(slots).tolist():
        if slot not in loaded:
            raise InputError(f"Slot {slot} holds no scene. Call load first.")
