"""`Homes`: an order for generated homes, and the names that say all of it.

An order is named like `homes-3rooms-60targets-seen-first20`, and the home of its seed 7
`homes_7-3rooms-60targets-seen`. So a name alone builds a home again, on any machine.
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
    Shapes,
    home_of,
    room_for,
    usual_homes,
)
from scout_env.scenes.homes.layout import RoomKind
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
    """Generated homes to order, a new one for every seed. `scenes=` takes it.

    An order that cannot be met on every seed raises `ScoutError` here, and says what to lower.
    """

    rooms: int | str | Sequence[str] | None = None
    """How many, up to 8, or the kind of each: `living_room`, `kitchen`, `bedroom`, `office` or
    `bathroom`. By default they vary as in `train`."""
    targets: int | None = None
    """Exactly so many in each home. By default 35 or 40, and 10 a room from five rooms on."""
    shapes: Shapes = "all"
    """`"unseen"` has one shape of each category, and `"seen"` has the others."""
    count: int | None = None
    """Only the homes of the first so many seeds, as a fixed suite. By default there is no end."""

    def __post_init__(self) -> None:
        checked = {
            "rooms": _checked_rooms(self.rooms),
            "targets": _checked_number("targets", self.targets),
            "count": _checked_number("count", self.count, MAX_HOMES),
        }
        vars(self).update(checked)
        if not isinstance(self.shapes, str) or self.shapes not in get_args(Shapes):
            raise InputError(f'shapes is "all", "seen" or "unseen", not {quote(self.shapes)}.')
        if not kinds_in(self):
            raise self._too_many_targets()

    @cached_property
    def name(self) -> str:
        """Stands for this order in `scenes=` and on the command line."""
        return "-".join([_PREFIX, *self._parts, *([f"first{self.count}"] if self.count else [])])

    def home_name(self, seed: int) -> str:
        """The name of one home, for `scenes=` or a reset's option `scene`. `count` is not in it."""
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
            parts = [
                kind if n == 1 else _counted(n, kind) for kind, n in Counter(self.rooms).items()
            ]
        parts += [_counted(self.targets, "target")] if self.targets else []
        return parts + ([self.shapes] if self.shapes != "all" else [])

    def _too_many_targets(self) -> InputError:
        rooms = max((kind.rooms for kind in _with_its_rooms(self)), key=room_for)
        if isinstance(self.rooms, tuple):
            where = ", ".join(f"{n} {kind}{'s' * (n > 1)}" for kind, n in Counter(rooms).items())
        else:
            where = f"{'up to ' * (self.rooms is None)}{len(rooms)} room{'s' * (len(rooms) > 1)}"
        more = ", or order more rooms" if len(rooms) < MAX_ROOMS else ""
        return InputError(
            f"{quote(self.targets)} targets do not fit in a home of {where}. "
            f"Lower targets to {room_for(rooms)} or fewer{more}."
        )


@lru_cache
def kinds_in(order: Homes) -> tuple[HomeKind, ...]:
    """What a seed draws from: the homes with its rooms that hold its targets."""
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
    """Whether it is meant as the name of an order or of one of its homes, valid or not."""
    return bool(_NAME.fullmatch(name)) and not name.lower().endswith(".json")


def read_name(name: str) -> tuple[Homes, int | None]:
    """The order, and the seed if the name is one home's. It must be one that `is_ordered`."""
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
    """Kinds are sorted, so that one order has one name."""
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
    return f"{number}{word}{'s' * (number > 1)}"
