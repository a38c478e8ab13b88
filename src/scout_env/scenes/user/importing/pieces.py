"""The pieces that a source is cut into, and the user's options for cutting it."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from scout_env.arrays import Floats
from scout_env.scenes.user.schema import Placement


class Piece(NamedTuple):
    """One thing in the source, under its name there. It becomes a target or part of the stage."""

    name: str
    category: str | None
    is_building: bool
    placement: Placement
    is_outdoors: bool = False
    """Whether it is a backdrop, a wide ground or the like, which is no part of the room's size."""


class Choices(BaseModel, extra="forbid", frozen=True):
    """The options of `scout scenes import`, which `docs/importing.md` explains.

    With no `scale`, the units are taken to be metres and an unlikely size is refused.
    """

    up: Literal["y", "z"] | None = None
    scale: float | None = None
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
    category: Mapping[str, str] = {}
    scan: bool | None = None
    one_sided: bool | None = None
    start: tuple[float, float, float] | None = None
    yaw_deg: float | None = None
    target_count: int | None = None
    seed: int = 0


def joined(members: Sequence[Piece]) -> Piece:
    """Returns the first of several pieces of one mesh file, with the parts of them all."""
    parts = tuple(part for each in members for part in each.placement.parts or ())
    return members[0]._replace(placement=members[0].placement.model_copy(update={"parts": parts}))


def box_around(boxes: Iterable[Floats]) -> Floats:
    """Returns the smallest box (2, 3) that holds all of `boxes`, each a low and a high corner."""
    corners = np.concatenate(list(boxes))
    return np.stack([corners.min(axis=0), corners.max(axis=0)])


def matches(pattern: str, *names: str | None) -> bool:
    """Returns whether a shell pattern matches any name, ignoring case and Unicode normal form.

    A name with brackets in it also matches itself.
    """
    pattern = _folded(pattern)
    folded = (_folded(name) for name in names if name)
    return any(name == pattern or fnmatchcase(name, pattern) for name in folded)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())
