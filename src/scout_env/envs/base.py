"""What the single env and the vector env both offer to wrappers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scout_env.envs.batch import Batch
from scout_env.envs.config import EnvConfig
from scout_env.envs.frames import FrameTransform
from scout_env.envs.listeners import StepListener
from scout_env.envs.privileged import Privileged, VectorPrivileged
from scout_env.errors import InputError
from scout_env.scenes.digests import digests_of
from scout_env.task.parsing import quote


class BaseEnv:
    """What `env.unwrapped` offers to wrappers, on both the single env and the vector env.

    Its arrays have a row for each slot, and the single env has one slot.

    Attributes:
        config: The validated arguments that the env was made with.
        rules: The sizes and budgets in force, with `pixel_grid` and `intrinsics`.
        slot_count: The number of envs in the batch.
        most_targets: The largest number of targets among its scenes.
        output: Its `convert(array)` gives an array or a tensor, whichever the env returns.
        episodes: The state of play as arrays, which must only be read: `position`, `frame_poses`,
            `submitted`, `turns_left`, `end` and so on. It also has the tools' own checks, such as
            `in_bounds`. No target's position is in it.
        privileged: The truth, which an agent must not know. `privileged.batched` has the vector
            env's methods on both envs.
        notes: A dict for JSON that a wrapper wants recorded once, in a run folder's `run.json`.
        memos: By slot, JSON to record with that slot's next turn, such as a model's `text`.
        intended_calls: By slot, the next turn's calls as a model gave them. They are recorded if a
            wrapper changes them on their way to the env.
        recalled_turns: By slot, a record of the next turn, which answers its calls to extra tools.
    """

    privileged: Privileged | VectorPrivileged
    _batch_type = Batch

    def __init__(self, slot_count: int, render_mode: str | None, arguments: dict[str, Any]) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f'render_mode is "rgb_array" or None, not {quote(render_mode)}.')
        self.render_mode = render_mode
        self.config = EnvConfig.from_arguments(arguments)
        self._batch = batch = self._batch_type(slot_count, self.config)
        self.slot_count, self.rules, self.output = slot_count, batch.rules, batch.output
        self.episodes, self.memos = batch.episodes, batch.memos
        self.most_targets = batch.pool.most_targets
        self.intended_calls, self.recalled_turns = batch.intended_calls, batch.recalled_turns
        self.notes: dict[str, Any] = {}

    def add_listener(self, listener: StepListener) -> None:
        """Adds a listener, which hears of every reset and step below all wrappers.

        Listeners are called in the order in which they were added. They see an ended episode before
        an autoreset replaces it.
        """
        self._batch.listeners.append(listener)

    def add_frame_transform(
        self, transform: FrameTransform, size: tuple[int, int] | None = None
    ) -> None:
        """Applies a function to every frame as it is drawn, after the functions added before.

        Args:
            transform: A function of an image and its `View` that returns a uint8 RGB image.
            size: The (height, width) of its results, if it changes the size.
        """
        batch = self._batch
        if size and size != batch.rgb.shape[1:3]:
            batch.rgb = self.output.blank_frames(self.slot_count, *size)
        batch.frame_transforms.append((transform, tuple(batch.rgb.shape[1:])))

    def slot_array(self, name: str, initial: ArrayLike | None) -> NDArray[Any]:
        """Allocates an array for a wrapper's state in each episode.

        A reset puts `initial` in the slot's row, and `get_state` and `set_state` carry the row.

        Args:
            name: The name under which a state holds the row.
            initial: One slot's value. With None, a row holds any object, which must be replaced and
                never changed in place.

        Returns:
            An array of shape (slot_count, *initial.shape), to be changed in place.
        """
        return self._batch.slot_arrays.add(name, np.asarray(initial))

    def latest_frame(self, slot: Any = 0) -> Any:
        """Returns the slot's latest frame, (H, W, 3). The next capture overwrites it.

        For an array of slots, it returns a copy of their frames, (slots, H, W, 3).
        """
        return self._batch.rgb[slot]

    def frames_so_far(self, slot: int = 0) -> list[Any]:
        """Returns all frames of the slot's episode. All but the latest are drawn again."""
        earlier = np.arange(self.episodes.frame_count[slot] - 1)
        redrawn = self._batch.draw(np.full_like(earlier, slot), earlier) if len(earlier) else []
        return [*redrawn, self.latest_frame(slot)]

    def scene_name(self, slot: int = 0) -> str:
        """Returns the name of the scene that the slot is playing."""
        return self._batch.scenes[slot].name

    def scene_digests(self, slot: int = 0) -> dict[str, str]:
        """Returns checksums of the parts of the slot's scene, which change when it is edited."""
        return digests_of(self._batch.scenes[slot])

    def scene_doubts(self, slot: int = 0) -> tuple[str, ...]:
        """Returns what may be wrong with the slot's scene, such as a missing texture."""
        return self._batch.scenes[slot].doubts

    def reset_options(self, slot: int = 0) -> dict[str, Any]:
        """Returns the reset options that, with its `scene`, begin the slot's episode again.

        They may hold `target_count`, and `start` as a world (x, y, yaw_deg).
        """
        return self._batch.starts[slot].options.copy()

    def rng(self, slot: int = 0) -> np.random.Generator:
        """Returns the slot's seeded random generator.

        It also draws the scenes, so do not draw from it: make your own with its `spawn`.
        """
        raise NotImplementedError
