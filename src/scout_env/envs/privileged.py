"""The truth, which an agent must not know. A result that used it is not a benchmark score."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from scout_env.arrays import Bools, Ints, to_numpy
from scout_env.envs.batch import Batch
from scout_env.envs.documents import ground_truth_document, predictions_document
from scout_env.envs.marking import Detections, detect
from scout_env.errors import InputError
from scout_env.render.protocol import Labels
from scout_env.task.parsing import quote
from scout_env.task.scoring import METRICS
from scout_env.task.tools import frame_index
from scout_env.task.truth import Targets


class VectorPrivileged:
    """The truth about a vector env's episodes, as `envs.unwrapped.privileged`.

    Reading any truth marks those episodes as privileged in their records. The methods share two
    keywords:

    - `slots` chooses the envs, as indices or a mask, or None for all. A result has a row for each
      of them, and N below is their number.
    - `frames` is one captured frame's number for all of them, a number for each, or None for each
      one's latest. A frame that has not been captured raises `ScoutError`.

    Arrays are of the env's `output` kind, unless a method says otherwise. H and W are `image_size`,
    and T is `max_targets`.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    @property
    def batched(self) -> Self:
        """This object itself, so that `privileged.batched` works on both envs."""
        return self

    @property
    def used(self) -> Bools:
        """Whether each slot's episode counts as privileged, as NumPy booleans, (num_envs,)."""
        return self._batch.truth_read.copy()

    def mark_used(self, *, slots: Any = None) -> None:
        """Marks the episodes in `slots` as privileged."""
        self._reveal(slots)

    @contextmanager
    def unmarked(self) -> Iterator[None]:
        """Returns a context in which reading the truth does not mark an episode.

        It is for code that tells the agent nothing, such as a recorder.
        """
        before = self.used
        try:
            yield
        finally:
            self._batch.truth_read[:] = before

    def targets(self, *, slots: Any = None) -> Targets:
        """Returns the targets' groups, world centres and boxes, as NumPy arrays padded to T."""
        rows = self._reveal(slots)
        return Targets._make(part[rows] for part in self._batch.targets)

    def ground_truth(self, *, slots: Any = None) -> list[dict[str, Any]]:
        """Returns the content of each episode's `ground_truth.json`."""
        return [ground_truth_document(self._batch.scenes[row]) for row in self._reveal(slots)]

    def predictions(self, *, slots: Any = None) -> list[dict[str, Any]]:
        """Returns the content of each episode's `predictions.json`. This marks no episode."""
        scenes, episodes = self._batch.scenes, self._batch.episodes
        return [
            predictions_document(scenes[row], episodes.submitted[row], episodes.submitted_mask[row])
            for row in self._batch.rows_in(slots)
        ]

    def metrics(self, *, slots: Any = None) -> dict[str, Any]:
        """Returns the eight metrics of the maps as they stand, by name, each of shape (N,)."""
        scores = [self._batch.metrics(row) for row in self._reveal(slots)]
        convert = self._batch.output.convert
        return {name: convert(np.array([each[name] for each in scores])) for name in METRICS}

    def instance_ids(self, *, frames: Any = None, slots: Any = None) -> Any:
        """Returns each pixel's index in the inventory, or -1 where no target shows, (N, H, W)."""
        return self.labels(frames=frames, slots=slots).instance_ids

    def depth(self, *, frames: Any = None, slots: Any = None) -> Any:
        """Returns metres along the camera's forward axis, (N, H, W); 0 where nothing is drawn."""
        return self.labels(frames=frames, slots=slots).depth_m

    def labels(self, *, frames: Any = None, slots: Any = None) -> Labels:
        """Returns the named tuple (`instance_ids`, `depth_m`), at the cost of drawing one."""
        return Labels(*map(self._batch.output.convert, self._labels(frames, slots)))

    def detections(
        self, pixel_grid: int | None = None, *, frames: Any = None, slots: Any = None
    ) -> Detections:
        """Measures each target's mask, on the device that drew it.

        Args:
            pixel_grid: The image size that the results refer to. By default they are in the pixels
                that the tools take.
            frames: The frame of each env, or None for its latest.
            slots: Indices, a mask, or None for all envs.

        Returns:
            A named tuple of NumPy arrays: the centroids `pixels`, (N, T, 2); `areas` in square
            pixels, (N, T); and `cut_off`, (N, T), which is true for a mask that touches the image's
            border.
        """
        rules, instance_ids = self._batch.rules, self._labels(frames, slots).instance_ids
        return detect(instance_ids, rules.max_targets, pixel_grid or rules.pixel_grid)

    def expect_labels(self) -> None:
        """Draws each later frame's labels along with it, which is faster if all are read."""
        self._batch.keeps_labels = True

    def _labels(self, frames: Any, slots: Any) -> Labels:
        batch, rows = self._batch, self._reveal(slots)
        latest = batch.episodes.frame_count[rows] - 1
        numbers = latest if frames is None else to_numpy(frames).ravel()
        if numbers.dtype.kind not in "iu" or len(numbers) not in (1, len(rows)):
            raise InputError(f"frames must be one frame number, or {len(rows)} of them.")
        numbers = np.broadcast_to(numbers, rows.shape)
        missing = (numbers < 0) | (numbers > latest)
        if missing.any():
            at = missing.argmax()
            raise InputError(f"There is no frame {numbers[at]}. The latest is number {latest[at]}.")
        return batch.labels(rows, numbers)

    def _reveal(self, slots: Any) -> Ints:
        """Marks the episodes in `slots` as privileged, and returns their rows."""
        rows = self._batch.rows_in(slots)
        self._batch.truth_read[rows] = True
        return rows


class Privileged:
    """The truth about a single env's episode, as `env.unwrapped.privileged`.

    Reading any truth marks the episode as privileged in its record, and a score that used it is not
    a benchmark result. A `frame` is a captured frame's name or number, or None for the latest; any
    other raises `ScoutError`. H and W are `image_size`.
    """

    def __init__(self, batch: Batch) -> None:
        self.batched = VectorPrivileged(batch)
        """The vector env's methods, whose results have one row here."""
        self.rules = batch.rules
        """The env's `rules`. A model's prompt states them, so reading them marks nothing."""

    def ground_truth(self) -> dict[str, Any]:
        """Returns the content of the episode's `ground_truth.json`."""
        return self.batched.ground_truth()[0]

    def predictions(self) -> dict[str, Any]:
        """Returns the map so far, as the content of `predictions.json`. This marks nothing."""
        return self.batched.predictions()[0]

    def metrics(self) -> dict[str, float]:
        """Returns the eight metrics of the map as it stands, by name."""
        return {name: float(values[0]) for name, values in self.batched.metrics().items()}

    def instance_ids(self, frame: str | int | None = None) -> Any:
        """Returns each pixel's index in the inventory, or -1 where no target shows, (H, W)."""
        return self.labels(frame).instance_ids

    def depth(self, frame: str | int | None = None) -> Any:
        """Returns metres along the camera's forward axis, or 0 where nothing is drawn, (H, W)."""
        return self.labels(frame).depth_m

    def labels(self, frame: str | int | None = None) -> Labels:
        """Returns the named tuple (`instance_ids`, `depth_m`), at the cost of drawing one."""
        number = frame_index(frame) if isinstance(frame, str) else frame
        if number is None and frame is not None:
            raise InputError(f"There is no frame {quote(frame)}. Names look like frame_0000.png.")
        return Labels(*(part[0] for part in self.batched.labels(frames=number)))
