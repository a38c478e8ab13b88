"""The list of categories, and the look-up of their models by shape and finish."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cache
from typing import TypeAlias, TypeVar

from scout_env.errors import InputError
from scout_env.scenes.homes.catalog.models import Model
from scout_env.scenes.homes.kit import Part, join
from scout_env.scenes.homes.layout import Shapes

FINISH_COUNT = 4
"""Every shape comes in this many finishes."""

Option = TypeVar("Option")


class Finish:
    """Chooses a model's swatches. Its choices must never decide a size, a count or a position.

    Args:
        number: Which finish it is, below `FINISH_COUNT`.
        shape_name: Seeds `pick`, so that shapes differ in their colours.
    """

    def __init__(self, number: int, shape_name: str) -> None:
        self._number = number
        self._state = zlib.crc32(shape_name.encode())

    def pick(self, options: Sequence[Option]) -> Option:
        """Returns one of `options`, such as swatches, colours or a `range` of seeds.

        Each call starts at a pseudo-random option, and successive finishes take successive options
        from there. So the order of a shape's calls decides its looks.
        """
        self._state = zlib.crc32(b"next", self._state)
        return options[(self._state + self._number) % len(options)]

    def match(self, options: Sequence[Option]) -> Option:
        """Returns the option that every shape gets in this finish, so that they form a set."""
        return options[self._number % len(options)]


Builder: TypeAlias = Callable[[Finish], Iterable[Part]]

_BUILDERS: dict[str, tuple[Builder, ...]] = {}


def register(category: str, *builders: Builder) -> None:
    """Adds a category to the catalog.

    Args:
        category: Its name, in lower-case words joined by underscores.
        builders: Its shapes, from shape 0 on. Each takes a `Finish` and yields parts. Stored
            layouts refer to shapes by number, so add new ones last and change no old one.

    Raises:
        ValueError: If the name is malformed or taken.
    """
    if not re.fullmatch(r"[a-z]+(_[a-z]+)*", category):
        raise ValueError(f"a category is lower-case words joined by underscores, not {category!r}")
    if category in _BUILDERS:
        raise ValueError(f"{category!r} is already a category")
    _BUILDERS[category] = builders


def categories() -> tuple[str, ...]:
    """Returns the names of all categories, sorted."""
    return tuple(sorted(_BUILDERS))


def shape_count(category: str) -> int:
    """Returns how many shapes a category has.

    Raises:
        InputError: If there is no such category.
    """
    if category not in _BUILDERS:
        nearest = ", ".join(get_close_matches(category, _BUILDERS, cutoff=0))
        raise InputError(f"no category is called {category!r}; the nearest are {nearest}")
    return len(_BUILDERS[category])


@cache
def shapes_in(category: str, split: Shapes) -> tuple[int, ...]:
    """Returns the numbers of a category's shapes that are in a split.

    One shape of every category is `unseen` and the rest are `seen`, so both have all categories.
    """
    # It is among the first three, which every category has, so that a new shape never changes it.
    unseen = zlib.crc32(category.encode()) % 3
    shapes = range(shape_count(category))
    if split == "unseen":
        return (unseen,)
    return tuple(shape for shape in shapes if split == "all" or shape != unseen)


@cache
def model(category: str, shape: int, finish: int, /) -> Model:
    """Returns a model, which is built on first use and then shared by all homes.

    Args:
        category: One of `categories()`.
        shape: A number below `shape_count(category)`.
        finish: A number below `FINISH_COUNT`. All finishes have the same geometry.

    Raises:
        InputError: If there is no such category, shape or finish.
    """
    if not (0 <= shape < shape_count(category) and 0 <= finish < FINISH_COUNT):
        raise InputError(
            f"{category} has shapes 0 to {shape_count(category) - 1} and finishes 0 to "
            f"{FINISH_COUNT - 1}, not shape {shape} in finish {finish}"
        )
    parts = _BUILDERS[category][shape](Finish(finish, f"{category} {shape}"))
    return Model.from_part(category, join(parts))
