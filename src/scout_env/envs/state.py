"""State that belongs to an episode, and lies outside the rules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import Ints


class SlotArrays:
    """The wrappers' arrays, by name."""

    def __init__(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self._arrays: dict[str, NDArray[Any]] = {}
        self._initial: dict[str, NDArray[Any]] = {}

    def add(self, name: str, initial: NDArray[Any]) -> NDArray[Any]:
        while name in self._arrays:  # One wrapper may be stacked twice.
            name += "'"
        self._initial[name] = initial[None].copy()
        self._arrays[name] = np.repeat(initial[None], self._slot_count, axis=0)
        return self._arrays[name]

    def reset(self, rows: Ints) -> None:
        for name, array in self._arrays.items():
            array[rows] = self._initial[name]
