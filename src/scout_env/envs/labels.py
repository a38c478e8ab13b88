"""The labels of each slot's latest frame, kept where they were drawn."""

import numpy as np

from scout_env.arrays import Bools, DeviceArray, Ints, indices_of
from scout_env.render.protocol import Labels

_NO_FRAME = -1


class LatestLabels:
    def __init__(self, slot_count: int) -> None:
        self._frames = np.full(slot_count, _NO_FRAME)
        self._labels: Labels | None = None

    def put(self, rows: Ints, frames: Ints, labels: Labels, chosen: Bools) -> None:
        """Keeps those of the drawn views that are `chosen`, of which a row has one at most."""
        if self._labels is None:
            first_view = np.zeros(len(self._frames), np.int64)
            self._labels = Labels(*(part[first_view] for part in labels))
        views = slice(None) if chosen.all() else indices_of(chosen)
        for kept, part in zip(self._labels, labels, strict=True):
            kept[_beside(kept, rows[views])] = part[views]
        self._frames[rows[views]] = frames[views]

    def get(self, rows: Ints, frames: Ints) -> Labels | None:
        """Returns copies, or None unless all of these frames are kept."""
        if self._labels is None or (self._frames[rows] != frames).any():
            return None
        return Labels(*(kept[_beside(kept, rows)] for kept in self._labels))


def _beside(array: DeviceArray, indices: Ints) -> DeviceArray:
    """To index a tensor on a GPU with NumPy's indices would wait for the GPU."""
    if isinstance(array, np.ndarray):
        return indices
    import torch

    return torch.from_numpy(indices).to(array.device, non_blocking=True)
