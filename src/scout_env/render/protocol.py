"""The interface of a renderer. `tests/render/test_conformance.py` checks each one against it."""

from typing import NamedTuple, Protocol

from scout_env.arrays import DeviceArray, Floats, Ints
from scout_env.scenes.scene import Scene

MAX_RENDER_SIZE = 4096
NO_TARGET = -1


class Labels(NamedTuple):
    """What lies at the centre of each pixel. Both arrays are (views, image_size, image_size)."""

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
        """Puts `scene` in `slot`, and frees what only the slot's old scene used."""

    def draw(self, slots: Ints, camera_to_world: Floats) -> DeviceArray:
        """Draws each view at `render_size`, and scales it as Pillow's bicubic filter would.

        Args:
            slots: The slot that each view shows, (views,). A slot may appear any number of times.
            camera_to_world: Camera poses, (views, 4, 4). Their axes are forward, left and up.

        Returns:
            A new uint8 RGB array on `device`, (views, image_size, image_size, 3).

        Raises:
            InputError: A slot holds no scene, or the poses have another shape.
        """

    def labels(self, slots: Ints, camera_to_world: Floats) -> Labels:
        """Returns the instance ids and the depth of the views that `draw` would show."""

    def draw_with_labels(self, slots: Ints, camera_to_world: Floats) -> tuple[DeviceArray, Labels]:
        """Returns the results of `draw` and of `labels`, from one pass where a renderer can."""
        return self.draw(slots, camera_to_world), self.labels(slots, camera_to_world)

    def close(self) -> None:
        """Frees threads and devices. It may be called twice."""
