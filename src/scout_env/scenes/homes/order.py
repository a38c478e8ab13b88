"""`Homes`, which orders generated homes, and the names of orders and of their homes.

An order is named like `homes-3rooms-60targets-seen-first20`, and the home of its seed 7
`homes_7-3rooms-60targets-seen`. So a name alone is enough to build a home again, on any machine.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any, cast, get_args

from scout_env.errors import InputError
from scout_env.scenes.homes.kinds import (
    HOME_KINDS,
    MAX_ROOMS,
    MOST_TARGETS,
    HomeKind,
    home_of,
    room_for,
    usual_homes,
)
from scout_env.scenes.homes.layout import RoomKind, Shapes
from scout_env.task.parsing import quote

MAX_HOMES = 100_000

_PREFIX = "homes"
_NUMBER = "(?:0|[1-9][0-9]{0,19})"
_NAME = re.compile(rf"{_PREFIX}(?:_(?P<seed>{_NUMBER}))?(?P<parts>-.*)?")
_PARTS = {
    "rooms": rf"({_NUMBER})rooms?",
    "targets": rf"({_NUMBER})targets?",
    "shapes": "(seen|unseen)",
    "count": rf"first({_NUMBER})",
}
_KIND = rf"([1-9]?)({'|'.join(MOST_TARGETS)})s?"


@dataclass(frozen=True)
class Homes:
    """An order for generated homes, with a new home for every seed. Pass it as `scenes=`.

    Raises:
        ScoutError: If an argument is invalid, or the targets would not fit on every seed. The
            message says what to lower.
    """

    rooms: int | str | Sequence[str] | None = None
    """The number of rooms, up to 8, or the kind of each: `living_room`, `kitchen`, `bedroom`,
    `office` or `bathroom`. By default they vary as in `train`."""
    targets: int | None = None
    """The exact number of targets in each home. By default it is 35 or 40, or 10 for each room
    from five rooms on."""
    shapes: Shapes = "all"
    """Which shapes to use: `"unseen"` is one of each category, and `"seen"` is the others."""
    count: int | None = None
    """Makes a fixed suite of the homes of the first `count` seeds. By default there is no end."""

    def __post_init__(self) -> None:
        # The dataclass is frozen, so the normalised values go straight into its dict.
        vars(self)["rooms"] = _checked_rooms(self.rooms)
        vars(self)["targets"] = _checked_number("targets", self.targets)
        vars(self)["count"] = _checked_number("count", self.count, MAX_HOMES)
        if not isinstance(self.shapes, str) or self.shapes not in get_args(Shapes):
            raise InputError(f'shapes is "all", "seen" or "unseen", not {quote(self.shapes)}.')
        if not kinds_in(self):
            raise self._too_many_targets()

    @cached_property
    def name(self) -> str:
        """The name that stands for this order in `scenes=` and on the command line."""
        name = "-".join([_PREFIX, *self._parts])
        return f"{name}-first{self.count}" if self.count else name

    def home_name(self, seed: int) -> str:
        """Returns the name of one of the order's homes.

        Args:
            seed: A whole number from 0, of up to 20 digits.

        Returns:
            A name for `scenes=` or a reset's option `scene`. It does not depend on `count`.

        Raises:
            ScoutError: If the seed is not such a number.
        """
        if not _is_whole(seed) or not 0 <= seed < 10**20:
            raise InputError(
                f"A seed is a whole number of up to 20 digits, from 0, not {quote(seed)}."
            )
        return "-".join([f"{_PREFIX}_{seed}", *self._parts])

    @cached_property
    def _parts(self) -> list[str]:
        if isinstance(self.rooms, int):
            parts = [_counted(self.rooms, "room")]
        else:
            counts = Counter(self.rooms)
            parts = [kind if n == 1 else _counted(n, kind) for kind, n in counts.items()]
        if self.targets:
            parts.append(_counted(self.targets, "target"))
        return parts if self.shapes == "all" else [*parts, self.shapes]

    def _too_many_targets(self) -> InputError:
        rooms = max((kind.rooms for kind in _with_its_rooms(self)), key=room_for)
        if isinstance(self.rooms, tuple):
            where = ", ".join(_counted(n, f" {kind}") for kind, n in Counter(rooms).items())
        else:
            where = _counted(len(rooms), " room") if self.rooms else f"up to {len(rooms)} rooms"
        more = ", or order more rooms" if len(rooms) < MAX_ROOMS else ""
        return InputError(
            f"{quote(self.targets)} targets do not fit in a home of {where}. "
            f"Lower targets to {room_for(rooms)} or fewer{more}."
        )


@lru_cache
def kinds_in(order: Homes) -> tuple[HomeKind, ...]:
    """Returns the kinds of home that have the order's rooms and can hold its targets.

    Each seed draws one of them uniformly, so a kind that is repeated is more likely.
    """
    asked = (
        HomeKind(kind.rooms, order.targets or kind.target_count, order.shapes)
        for kind in _with_its_rooms(order)
    )
    return tuple(kind for kind in asked if kind.target_count <= room_for(kind.rooms))


def _with_its_rooms(order: Homes) -> Sequence[HomeKind]:
    if order.rooms is None:
        return HOME_KINDS
    if isinstance(order.rooms, int):
        return usual_homes(order.rooms)
    return [home_of(cast(Sequence[RoomKind], order.rooms))]


def is_ordered(name: str) -> bool:
    """Returns whether `name` is meant as an order or one of its homes, even if it is invalid."""
    return bool(_NAME.fullmatch(name)) and not name.lower().endswith(".json")


def read_name(name: str) -> tuple[Homes, int | None]:
    """Parses the name of an order or of one of its homes.

    Args:
        name: A name for which `is_ordered` is true.

    Returns:
        The order, and the home's seed, which is None if the name is the whole order's.

    Raises:
        InputError: If a part of the name is unknown or conflicts with another, or if the order
            cannot be met.
    """
    match = _NAME.fullmatch(name)
    assert match
    order, seed = _read_parts(match["parts"] or ""), match["seed"]
    if seed and order.count:
        raise InputError(f"{quote(name)} is one home, so leave out first{order.count}.")
    return order, int(seed) if seed else None


@lru_cache
def _read_parts(parts: str) -> Homes:
    arguments: dict[str, Any] = {}
    kinds: list[str] = []
    for part in parts.split("-")[1:]:
        if match := re.fullmatch(_KIND, part):
            kinds += [match[2]] * int(match[1] or 1)
            continue
        key, value = _read_part(part)
        if arguments.setdefault(key, value) != value:
            raise InputError(f"{quote(_PREFIX + parts)} gives {key} twice.")
    if kinds and arguments.pop("rooms", len(kinds)) != len(kinds):
        raise InputError(f"{quote(_PREFIX + parts)}: give the number of rooms or each one's kind.")
    return Homes(kinds or arguments.pop("rooms", None), **arguments)


def _read_part(part: str) -> tuple[str, int | str]:
    for key, pattern in _PARTS.items():
        if match := re.fullmatch(pattern, part):
            return key, match[1] if key == "shapes" else int(match[1])
    raise InputError(
        f"{quote(part)} is no part of an order of homes. Parts are like 3rooms, kitchen, "
        f"2bedrooms, 60targets, seen, unseen and first20. The kinds are {', '.join(MOST_TARGETS)}."
    )


def _checked_rooms(rooms: Any) -> int | tuple[str, ...] | None:
    """Checks the argument `rooms`, and sorts its kinds so that an order has only one name."""
    if not isinstance(rooms, str | list | tuple):
        return _checked_number("rooms", rooms, MAX_ROOMS)
    kinds: Sequence[Any] = [rooms] if isinstance(rooms, str) else rooms
    for kind in kinds:
        if not isinstance(kind, str) or kind not in MOST_TARGETS:
            raise InputError(
                f"There is no kind of room {quote(kind)}. They are: {', '.join(MOST_TARGETS)}."
            )
    _checked_number("rooms", len(kinds), MAX_ROOMS)
    return home_of(kinds).rooms


def _checked_number(name: str, number: Any, most: int | None = None) -> int | None:
    if number is None:
        return None
    if not _is_whole(number) or number < 1:
        raise InputError(f"{name} must be a whole number, at least 1, not {quote(number)}.")
    if most and number > most:
        raise InputError(f"{name} is {quote(number)}. Lower it to {most:,} or fewer.")
    return int(number)


def _is_whole(number: object) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)


def _counted(number: int, word: str) -> str:
    return f"{number}{word}s" if number > 1 else f"{number}{word}"
