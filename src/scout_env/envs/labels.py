"""A cache of the labels of each slot's latest frame, on the device that drew them."""

import numpy as np

from scout_env.arrays import Bools, DeviceArray, Ints, indices_of
from scout_env.render.protocol import Labels

_NO_FRAME = -1


class LatestLabels:
    """The depth and instance ids of one frame for each slot."""

    def __init__(self, slot_count: int) -> None:
        self._frames = np.full(slot_count, _NO_FRAME)
        self._labels: Labels | None = None

    def put(self, rows: Ints, frames: Ints, labels: Labels, chosen: Bools) -> None:
        """Stores the labels of the views in the mask `chosen`, at most one for each row."""
        if self._labels is None:
            self._labels = Labels(*(_room_for(len(self._frames), part) for part in labels))
        views = slice(None) if chosen.all() else indices_of(chosen)
        for kept, part in zip(self._labels, labels, strict=True):
            kept[_beside(kept, rows[views])] = part[views]
        self._frames[rows[views]] = frames[views]

    def get(self, rows: Ints, frames: Ints) -> Labels | None:
        """Returns a copy of the labels of one frame for each row, or None if any is not stored."""
        if self._labels is None or (self._frames[rows] != frames).any():
            return None
        return Labels(*(kept[_beside(kept, rows)] for kept in self._labels))


def _room_for(count: int, views: DeviceArray) -> DeviceArray:
    """Allocates `count` uninitialised rows with the shape, dtype and device of `views`."""
    if isinstance(views, np.ndarray):
        return np.empty((count, *views.shape[1:]), views.dtype)
    import torch

    # A tensor made under inference mode could not be written to outside it.
    with torch.inference_mode(False):
        return torch.empty((count, *views.shape[1:]), dtype=views.dtype, device=views.device)


def _beside(array: DeviceArray, indices: Ints) -> DeviceArray:
    """Moves `indices` to the array's device, without waiting for the GPU."""
    if isinstance(array, np.ndarray):
        return indices
    import torch

    return torch.from_numpy(indices).to(array.device, non_blocking=True)
