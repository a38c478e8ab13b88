"""What the single env and the vector env both offer to wrappers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scout_env.envs.batch import Batch
from scout_env.envs.config import EnvConfig
from scout_env.envs.frames import FrameTransform
from scout_env.envs.listeners import StepListener
from scout_env.envs.privileged import Privileged, VectorPrivileged
from scout_env.scenes.digests import digests_of


class BaseEnv:
    """`env.unwrapped`. Its arrays have a row for each slot, and the single env has one slot.

    Attributes:
        config: The arguments that it was made with.
        rules: The sizes and budgets in force, `pixel_grid` and `intrinsics`.
        most_targets: The most targets that any of its scenes is played with.
        output: Its `convert` turns an array into the kind that the env hands out.
        episodes: The state of play, to read and never to change. No target's position is in it.
        privileged: What an agent must not know.
        notes: JSON that wrappers want kept in a run folder's `run.json`.
        memos: By slot, what to record along with the next turn, such as a model's `text`.
        intended_calls: By slot, the next turn's calls as a model gave them. They are recorded if
            a wrapper changes them on their way to the env.
    """

    privileged: Privileged | VectorPrivileged
    _batch_type = Batch

    def __init__(self, slot_count: int, arguments: dict[str, Any]) -> None:
        self.config = EnvConfig.from_arguments(arguments)
        self._batch = batch = self._batch_type(slot_count, self.config)
        self.slot_count, self.rules, self.output = slot_count, batch.rules, batch.output
        self.episodes, self.memos = batch.episodes, batch.memos
        self.most_targets = batch.pool.most_targets
        self.intended_calls = batch.intended_calls
        self.notes: dict[str, Any] = {}

    def add_listener(self, listener: StepListener) -> None:
        """Listeners are called in the order in which they were added."""
        self._batch.listeners.append(listener)

    def add_frame_transform(
        self, transform: FrameTransform, size: tuple[int, int] | None = None
    ) -> None:
        """It comes after those added before. `size` is (height, width), if it changes that."""
        batch = self._batch
        if size and size != batch.rgb.shape[1:3]:
            batch.rgb = self.output.blank_frames(self.slot_count, *size)
        batch.frame_transforms.append((transform, tuple(batch.rgb.shape[1:])))

    def slot_array(self, name: str, initial: ArrayLike | None) -> NDArray[Any]:
        """For a wrapper's own state: an array with a row for each slot, to change in place.

        A reset puts `initial` in a slot's row, and `get_state` and `set_state` carry the row.
        With None for `initial`, a row is any object: replace it, and never change it.
        """
        return self._batch.slot_arrays.add(name, np.asarray(initial))

    def latest_frame(self, slot: int = 0) -> Any:
        """As in the env's own `obs["rgb"]`. The next capture overwrites it."""
        return self._batch.rgb[slot]

    def frames_so_far(self, slot: int = 0) -> list[Any]:
        """All of the episode's frames. Those before the latest are drawn again."""
        earlier = np.arange(self.episodes.frame_count[slot] - 1)
        redrawn = self._batch.draw(np.full_like(earlier, slot), earlier) if len(earlier) else []
        return [*redrawn, self.latest_frame(slot)]

    def scene_name(self, slot: int = 0) -> str:
        return self._batch.scenes[slot].name

    def scene_digests(self, slot: int = 0) -> dict[str, str]:
        """Returns checksums of the parts of the slot's scene, which change when it is edited."""
        return digests_of(self._batch.scenes[slot])

    def scene_doubts(self, slot: int = 0) -> tuple[str, ...]:
        """Returns what may be wrong with the slot's scene, such as a missing texture."""
        return self._batch.scenes[slot].doubts

    def reset_options(self, slot: int = 0) -> dict[str, Any]:
        """With its scene, these begin the slot's episode again. A `start` is in the world."""
        return self._batch.starts[slot].options.copy()

    def rng(self, slot: int = 0) -> np.random.Generator:
        """The stream that the slot's seed began. It draws the scenes, so `spawn` your own."""
        raise NotImplementedError
