"""Snapshots of an episode in play, and the arrays in which wrappers keep their part of it."""

import zlib
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import Ints
from scout_env.errors import InputError
from scout_env.scenes.scene import Scene
from scout_env.task.rules import Rules

Arrays: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """A snapshot of an episode, which `get_state` returns and `set_state` takes.

    It pickles. It holds no frame and no geometry, so with the default budgets it is under 25 kB,
    plus the text of a `Chat`'s history. Any env with the same rules and targets takes it, also in
    another process. For a `Scene` made in Python, that env must have the scene.

    It holds what this package's wrappers keep of the episode, such as `Chat`'s history and a dense
    reward's last value. It does not hold the state of Gymnasium's wrappers, such as a `TimeLimit`'s
    count, or the random stream that draws later scenes.
    """

    scene: str
    """The scene's name."""
    checksum: int
    """A checksum of the scene's targets."""
    rules: Rules
    episode: Arrays
    wrappers: Arrays
    options: dict[str, Any]
    """The reset options that begin its episode again in that scene."""

    def __repr__(self) -> str:
        return f"<State in {self.scene}, with {self.episode['turns_left']} turns left>"

    def require_fit(self, scene: Scene, rules: Rules, wrappers: "SlotArrays") -> None:
        """Raises an `InputError` if an env's targets, rules or wrappers do not fit this state."""
        for name in (field.name for field in fields(Rules)):
            then, now = getattr(self.rules, name), getattr(rules, name)
            if then != now:
                raise InputError(f"The state's env had {name}={then!r}, and this one has {now!r}.")
        if self.checksum != checksum(scene):
            raise InputError(f"{self.scene} had other targets in the state's env than it has here.")
        for name, now in wrappers.get_row(0).items():
            if name not in self.wrappers or self.wrappers[name].shape != now.shape:
                raise InputError(f"This env's wrappers keep {name}, and the state's env did not.")


def checksum(scene: Scene) -> int:
    """Returns a checksum of a scene's target ids, and of their boxes rounded to millimetres."""
    millimetres = (scene.truth.boxes * 1000).round().astype("<i8")
    return zlib.crc32(ascii(scene.truth.ids).encode() + millimetres.tobytes())


class SlotArrays:
    """Named arrays with a row for each slot, which resets clear and states carry."""

    def __init__(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self._arrays: Arrays = {}
        self._initial: Arrays = {}

    def add(self, name: str, initial: NDArray[Any]) -> NDArray[Any]:
        """Allocates and returns an array with a copy of `initial` for each slot."""
        while name in self._arrays:  # The same wrapper may be applied twice.
            name += "'"
        self._initial[name] = initial[None].copy()
        self._arrays[name] = np.repeat(initial[None], self._slot_count, axis=0)
        return self._arrays[name]

    def reset(self, rows: Ints) -> None:
        """Puts the initial values back into these rows of every array."""
        for name, array in self._arrays.items():
            array[rows] = self._initial[name]

    def get_row(self, row: int) -> Arrays:
        """Returns a copy of one row of every array, with a leading axis of length 1."""
        return {name: array[[row]] for name, array in self._arrays.items()}

    def set_row(self, row: int, arrays: Arrays) -> None:
        """Writes the result of `get_row` into a row."""
        for name, array in self._arrays.items():
            array[[row]] = arrays[name]
