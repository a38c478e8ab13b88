"""Which categories there are, and their models by shape and finish."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from typing import TypeAlias, TypeVar

from scout_env.errors import InputError
from scout_env.scenes.homes.catalog.models import Model
from scout_env.scenes.homes.kinds import Shapes
from scout_env.scenes.homes.kit import Part, join

FINISH_COUNT = 4
"""Every shape comes in this many finishes."""

Option = TypeVar("Option")


class Finish:
    """Chooses a model's swatches. What it picks must never decide a size, a count or a position."""

    def __init__(self, number: int, shape_name: str) -> None:
        self._number = number
        self._state = zlib.crc32(shape_name.encode())

    def pick(self, options: Sequence[Option]) -> Option:
        """One of `options`, such as swatches, colours or a `range` of seeds.

        Each call starts at a place of its own, and successive finishes take successive options.
        """
        self._state = zlib.crc32(b"next", self._state)
        return options[(self._state + self._number) % len(options)]

    def match(self, options: Sequence[Option]) -> Option:
        """The option that every shape of every category takes in this finish: for a matched set."""
        return options[self._number % len(options)]


Builder: TypeAlias = Callable[[Finish], Iterable[Part]]

_BUILDERS: dict[str, list[Builder]] = {}


def shape_of(category: str) -> Callable[[Builder], Builder]:
    """Registers a function that yields parts as the next shape of `category`.

    Shapes are numbered as they are defined, and released layouts name them by number. So keep a
    category in one module, add new shapes last, and leave released geometry as it is.
    """
    if not re.fullmatch(r"[a-z]+(_[a-z]+)*", category):
        raise ValueError(f"a category is lower-case words joined by underscores, not {category!r}")

    def register(builder: Builder) -> Builder:
        builders = _BUILDERS.setdefault(category, [])
        if builders and builders[0].__module__ != builder.__module__:
            raise ValueError(f"{category!r} is already a category of {builders[0].__module__}")
        builders.append(builder)
        return builder

    return register


def categories() -> tuple[str, ...]:
    """Their names, sorted."""
    return tuple(sorted(_BUILDERS))


def shape_count(category: str) -> int:
    if category not in _BUILDERS:
        nearest = ", ".join(get_close_matches(category, _BUILDERS, cutoff=0))
        raise InputError(f"no category is called {category!r}; the nearest are {nearest}")
    return len(_BUILDERS[category])


@cache
def shapes_in(category: str, split: Shapes) -> tuple[int, ...]:
    """One shape of every category is unseen, so both splits have all categories."""
    # Among the first three, which every category has, so that a new shape leaves it as it is.
    unseen = zlib.crc32(category.encode()) % 3
    shapes = range(shape_count(category))
    return tuple(n for n in shapes if split in ("all", "unseen" if n == unseen else "seen"))


@cache
def model(category: str, shape: int, finish: int, /) -> Model:
    """Built once, so that homes share its meshes. Its geometry is the same in every finish."""
    if not (0 <= shape < shape_count(category) and 0 <= finish < FINISH_COUNT):
        raise InputError(
            f"{category} has shapes 0 to {shape_count(category) - 1} and finishes 0 to "
            f"{FINISH_COUNT - 1}, not shape {shape} in finish {finish}"
        )
    parts = _BUILDERS[category][shape](Finish(finish, f"{category} {shape}"))
    return Model.from_part(category, join(parts))
