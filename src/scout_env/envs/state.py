"""An episode in mid-play, to branch from; and the part of it that wrappers keep."""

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
    """What `get_state` returns. It pickles, and holds no picture and no geometry."""

    scene: str
    checksum: int
    """Of the scene's targets."""
    rules: Rules
    episode: Arrays
    wrappers: Arrays
    options: dict[str, Any]
    """The reset options that begin its episode again in that scene."""

    def __repr__(self) -> str:
        return f"<State in {self.scene}, with {self.episode['turns_left']} turns left>"

    def require_fit(self, scene: Scene, rules: Rules, wrappers: "SlotArrays") -> None:
        for name in (field.name for field in fields(Rules)):
            if (then := getattr(self.rules, name)) != (now := getattr(rules, name)):
                raise InputError(f"The state's env had {name}={then!r}, and this one has {now!r}.")
        if self.checksum != checksum(scene):
            raise InputError(f"{self.scene} had other targets in the state's env than it has here.")
        for name, now in wrappers.get_row(0).items():
            if name not in self.wrappers or self.wrappers[name].shape != now.shape:
                raise InputError(
                    f"This env's wrappers keep {name}, and the state's env had none such."
                )


def checksum(scene: Scene) -> int:
    millimetres = (scene.truth.boxes * 1000).round().astype("<i8")
    return zlib.crc32(ascii(scene.truth.ids).encode() + millimetres.tobytes())


class SlotArrays:
    """The wrappers' arrays, by name."""

    def __init__(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self._arrays: Arrays = {}
        self._initial: Arrays = {}

    def add(self, name: str, initial: NDArray[Any]) -> NDArray[Any]:
        while name in self._arrays:  # One wrapper may be stacked twice.
            name += "'"
        self._initial[name] = initial[None].copy()
        self._arrays[name] = np.repeat(initial[None], self._slot_count, axis=0)
        return self._arrays[name]

    def reset(self, rows: Ints) -> None:
        for name, array in self._arrays.items():
            array[rows] = self._initial[name]

    def get_row(self, row: int) -> Arrays:
        return {name: array[[row]] for name, array in self._arrays.items()}

    def set_row(self, row: int, arrays: Arrays) -> None:
        for name, array in self._arrays.items():
            array[[row]] = arrays[name]
