"""What an agent must not know. A result that used it is no benchmark score."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from scout_env.arrays import Bools, Ints, to_numpy
from scout_env.envs.batch import Batch
from scout_env.envs.documents import ground_truth_document, predictions_document
from scout_env.envs.marking.masks import Detections, detect
from scout_env.errors import InputError
from scout_env.render.protocol import Labels
from scout_env.task.parsing import quote
from scout_env.task.scoring import METRICS
from scout_env.task.tools import frame_index
from scout_env.task.truth import Targets


class VectorPrivileged:
    """The vector env's. Each answer has a row for each env in `slots`: indices, a mask, or all.

    `frames` holds a captured frame's number for each of those, or is None for their latest.
    Arrays are of the env's `output` kind.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    @property
    def batched(self) -> Self:
        """Itself, so that one wrapper can serve both envs."""
        return self

    @property
    def used(self) -> Bools:
        """Whether each slot's episode counts as privileged. Reading any truth makes it so."""
        return self._batch.truth_read.copy()

    def mark_used(self, *, slots: Any = None) -> None:
        self._reveal(slots)

    @contextmanager
    def unmarked(self) -> Iterator[None]:
        """For a recorder, which tells the agent nothing: reading inside leaves `used` alone."""
        before = self.used
        try:
            yield
        finally:
            self._batch.truth_read[:] = before

    def targets(self, *, slots: Any = None) -> Targets:
        """The groups, centres and boxes of `ground_truth`, as NumPy arrays."""
        rows = self._reveal(slots)
        return Targets._make(part[rows] for part in self._batch.targets)

    def ground_truth(self, *, slots: Any = None) -> list[dict[str, Any]]:
        return [ground_truth_document(self._batch.scenes[row]) for row in self._reveal(slots)]

    def predictions(self, *, slots: Any = None) -> list[dict[str, Any]]:
        scenes, episodes = self._batch.scenes, self._batch.episodes
        return [
            predictions_document(scenes[row], episodes.submitted[row], episodes.submitted_mask[row])
            for row in self._batch.rows_in(slots)
        ]

    def metrics(self, *, slots: Any = None) -> dict[str, Any]:
        scores = [self._batch.metrics(row) for row in self._reveal(slots)]
        convert = self._batch.output.convert
        return {name: convert(np.array([each[name] for each in scores])) for name in METRICS}

    def instance_ids(self, *, frames: Any = None, slots: Any = None) -> Any:
        return self.labels(frames=frames, slots=slots).instance_ids

    def depth(self, *, frames: Any = None, slots: Any = None) -> Any:
        return self.labels(frames=frames, slots=slots).depth_m

    def labels(self, *, frames: Any = None, slots: Any = None) -> Labels:
        """Both `instance_ids` and `depth`, for the price of one."""
        return Labels(*map(self._batch.output.convert, self._labels(frames, slots)))

    def detections(
        self, pixel_grid: int | None = None, *, frames: Any = None, slots: Any = None
    ) -> Detections:
        """Each target's mask centroid and area, as NumPy arrays. The masks stay on their device.

        Lengths are in the pixels that the tools take, or in those of an image of `pixel_grid`.
        """
        rules, instance_ids = self._batch.rules, self._labels(frames, slots).instance_ids
        return detect(instance_ids, rules.max_targets, pixel_grid or rules.pixel_grid)

    def expect_labels(self) -> None:
        """From now on, draws each frame's labels along with it. It is quicker if all are read."""
        self._batch.keeps_labels = True

    def _labels(self, frames: Any, slots: Any) -> Labels:
        batch, rows = self._batch, self._reveal(slots)
        latest = batch.episodes.frame_count[rows] - 1
        numbers = latest if frames is None else to_numpy(frames).ravel()
        if numbers.dtype.kind not in "iu" or len(numbers) not in (1, len(rows)):
            raise InputError(f"frames must be one frame number, or {len(rows)} of them.")
        numbers = np.broadcast_to(numbers, rows.shape)
        for at in np.flatnonzero((numbers < 0) | (numbers > latest))[:1]:
            raise InputError(f"There is no frame {numbers[at]}. The latest is number {latest[at]}.")
        return batch.labels(rows, numbers)

    def _reveal(self, slots: Any) -> Ints:
        self._batch.truth_read[rows := self._batch.rows_in(slots)] = True
        return rows


class Privileged:
    """The single env's. A `frame` is a captured frame's name or number, or None for the latest."""

    def __init__(self, batch: Batch) -> None:
        self.batched = VectorPrivileged(batch)
        """The vector env's methods, with one row."""
        self.rules = batch.rules
        """Those in force. A model's prompt tells them, so reading them marks nothing."""

    def ground_truth(self) -> dict[str, Any]:
        """The content of the episode's `ground_truth.json`."""
        return self.batched.ground_truth()[0]

    def predictions(self) -> dict[str, Any]:
        """The content of the episode's `predictions.json`: the map as it stands."""
        return self.batched.predictions()[0]

    def metrics(self) -> dict[str, float]:
        """The eight metrics of the map as it stands."""
        return {name: float(values[0]) for name, values in self.batched.metrics().items()}

    def instance_ids(self, frame: str | int | None = None) -> Any:
        """For each pixel of the frame, its target's index in the inventory, or -1."""
        return self.labels(frame).instance_ids

    def depth(self, frame: str | int | None = None) -> Any:
        """For each pixel of the frame, metres along the camera's forward axis; 0 for the void."""
        return self.labels(frame).depth_m

    def labels(self, frame: str | int | None = None) -> Labels:
        """Both `instance_ids` and `depth`, for the price of one."""
        number = frame_index(frame) if isinstance(frame, str) else frame
        if number is None and frame is not None:
            raise InputError(f"There is no frame {quote(frame)}. Names look like frame_0000.png.")
        return Labels(*(part[0] for part in self.batched.labels(frames=number)))
