"""What a source is cut into, and the user's say in that."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from scout_env.scenes.user.schema import Placement


class Piece(NamedTuple):
    name: str
    """As the source has it."""
    category: str | None
    is_building: bool
    placement: Placement


class Source(NamedTuple):
    kind: str
    pieces: list[Piece]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Choices:
    """The flags. `docs/importing.md` explains each."""

    up: Literal["y", "z"] | None = None
    scale: float | None = None
    """With None it is 1, and an unlikely size is refused."""
    align: bool = True
    labels: str | None = None
    names: Path | None = None
    dataset: Path | None = None
    scene: str | None = None
    split: Sequence[str] = ()
    join: Sequence[str] = ()
    target: Sequence[str] = ()
    stage: Sequence[str] = ()
    drop: Sequence[str] = ()
    category: Mapping[str, str] = field(default_factory=dict)
    scan: bool | None = None
    one_sided: bool | None = None
    start: tuple[float, float, float] | None = None
    yaw_deg: float | None = None
    target_count: int | None = None
    seed: int = 0


def matches(pattern: str, *names: str | None) -> bool:
    """As a shell matches files, but in any case and any Unicode normal form.

    A name with brackets in it matches itself.
    """
    pattern = _folded(pattern)
    folded = (_folded(name) for name in names if name)
    return any(name == pattern or fnmatchcase(name, pattern) for name in folded)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())
