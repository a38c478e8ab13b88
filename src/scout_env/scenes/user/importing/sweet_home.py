"""Puts the furniture of a Sweet Home 3D export back together.

The export has a group for each part of each model, named `PART_N`, where N counts through the
file. Nothing marks where a model ends. But a model's parts are consecutive, touch each other, and
have different names.

Shapes are compared by their *spans*, (2, directions): the least and the most that they reach along
level directions 5 degrees apart, and last along z, in metres. Unlike a box, these stay tight
around furniture that is turned.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.scenes.homes.catalog import categories
from scout_env.scenes.user.importing.pieces import Piece, box_around, joined, matches
from scout_env.scenes.user.importing.words import category_of, is_a_part, is_building
from scout_env.scenes.user.shapes import Shapes

_NUMBERED = re.compile(r"(?:(.*)_)?(\d{1,9})")
_OF_THE_PLAN = re.compile(r"ground_\d+|(wall|room|label|polyline|dimensionline)_\d+_\d+")
_TELLTALE = re.compile(r"(wall|room)_\d+_\d+$|sweethome3d_")
_OPENS = re.compile(r"door|sweethome3d_(hinge|rail|opening)", re.IGNORECASE)
_GLAZED = re.compile(r"window(?!_mirror)", re.IGNORECASE)
_ANGLES = np.radians(np.arange(0, 180, 5))
_DIRECTIONS = np.array([*([np.cos(angle), np.sin(angle), 0] for angle in _ANGLES), [0, 0, 1]])
_TOUCHING_M, _RESTING_M, _LOOSE_M = 0.01, 0.002, 0.05
_BULKY_M, _THIN_M = 0.25, 0.03
_LOOK_BACK = 30


class _Part(NamedTuple):
    piece: Piece
    stem: str
    """The name that the part has in its model, which may be empty."""
    span: Floats


def is_sweet_home(path: Path, pieces: Sequence[Piece]) -> bool:
    """Returns whether a file's pieces are numbered and named as Sweet Home 3D does it."""
    numbers = {found[2] for each in pieces if (found := _NUMBERED.fullmatch(each.name))}
    if len(numbers) < len(pieces):
        return False
    with path.open("rb") as file:
        says_so = b"Sweet Home 3D" in file.read(300)
    return says_so or any(_TELLTALE.match(each.name) for each in pieces)


def assembled(pieces: Sequence[Piece], shapes: Shapes, split: Sequence[str]) -> list[Piece]:
    """Joins the parts of each piece of furniture, door and window. Each takes its first's name.

    Args:
        pieces: A piece for each group of a file that passes `is_sweet_home`.
        shapes: The meshes of the scene file that is being written.
        split: Patterns. A thing with a part that matches one is left in parts.
    """
    done, parts, of_walls = [], [], defaultdict[str, list[Floats]](list)
    for piece in sorted(pieces, key=lambda each: int(each.name.rpartition("_")[2])):
        reaches = [_DIRECTIONS @ mesh.vertices.T for mesh in shapes[piece.placement]]
        span = box_around(np.array([each.min(1), each.max(1)]) for each in reaches)
        stem = piece.name.rpartition("_")[0]
        if found := _OF_THE_PLAN.fullmatch(piece.name):
            done.append(piece._replace(is_building=True))
            if found[1] == "wall":
                of_walls[stem].append(span)
        else:
            parts.append(_Part(piece, stem, span))
    walls = [span for span in map(box_around, of_walls.values()) if _widths(span).min() < 0.6]
    for thing in (each for run in _touching_runs(parts) for each in _divided(run)):
        members = [part.piece for part in thing]
        if any(matches(pattern, each.name) for pattern in split for each in members):
            done += members
            continue
        # The plan's walls are named, so a thing that only has a wall's shape is furniture.
        is_fixed = all(part.piece.is_outdoors or is_building(part.stem) for part in thing)
        in_stage = is_fixed or _is_door_or_window(thing, walls)
        done.append(joined(members)._replace(category=_category(thing), is_building=in_stage))
    return done


def _touching_runs(parts: Sequence[_Part]) -> list[list[_Part]]:
    """Divides parts into consecutive runs that hang together."""
    runs: list[list[_Part]] = []
    spans: list[Floats] = []
    for part in parts:
        runs.append([part])
        spans.append(part.span)
        while (first := _start_of_last_thing(runs, spans)) is not None:
            runs[first:] = [[each for run in runs[first:] for each in run]]
            spans[first:] = [box_around(spans[first:])]
    return runs


def _start_of_last_thing(runs: Sequence[list[_Part]], spans: Sequence[Floats]) -> int | None:
    """Finds an earlier run that the last one belongs to, along with all the runs between them."""
    for at in reversed(range(max(len(runs) - 1 - _LOOK_BACK, 0), len(runs) - 1)):
        if not _touch(spans[at], spans[-1]):
            continue
        both = box_around([spans[at], spans[-1]])
        if not all(_holds(both, span) for span in spans[at + 1 : -1]):
            continue
        fewer, more = sorted((runs[at], runs[-1]), key=len)
        others = np.array([part.span for part in more])
        if any(_touch(part.span, others).any() for part in fewer):
            return at
        if _floats_in(spans[at], spans[-1]) or _floats_in(spans[-1], spans[at]):
            return at
    return None


def _divided(run: list[_Part]) -> Iterator[list[_Part]]:
    """Divides a run into things, since neighbours in the file may touch in the room as well."""
    pending = [run]
    while pending:
        run = pending.pop()
        if cut := _cut(run):
            pending += [run[cut:], run[:cut]]
        else:
            yield run


def _cut(run: list[_Part]) -> int | None:
    """Returns an index at which another thing begins, or None if the run is one thing."""
    spans = np.array([part.span for part in run])
    heads, tails = _growing(spans), _growing(spans[::-1])[::-1]
    overlaps = {at: _overlap(heads[at - 1], tails[at]) for at in range(1, len(run))}
    for at in sorted(overlaps, key=overlaps.__getitem__):
        head, tail = heads[at - 1], tails[at]
        rests = _rests_on(run[at:], tail, head) or _rests_on(run[:at], head, tail)
        if rests or _stand_side_by_side(head, tail):
            return at
    seen: dict[str, int] = {}
    for again, part in enumerate(run):
        if part.stem and part.stem in seen:
            at = min(range(seen[part.stem] + 1, again + 1), key=overlaps.__getitem__)
            if overlaps[at] < 0.5:
                return at
        seen[part.stem] = again
    return None


def _rests_on(parts: list[_Part], span: Floats, support: Floats) -> bool:
    """Returns whether the parts stand on the support as a lamp does, unlike a chair's back."""
    if support[1, -1] < _THIN_M:  # Furniture is often left at floor level, through its rug.
        widths = _widths(support)
        return bool(widths.min() > 0.8 and (widths > 1.2 * _widths(span)).any())
    is_bulky = min(_widths(support).min(), _height(support)) >= _BULKY_M
    if not is_bulky or span[0, -1] < support[1, -1] - _RESTING_M:
        return False
    things = [_span_of(run) for run in _touching_runs(parts)]
    return all(
        (_widths(thing) < 0.9 * _widths(support)).all()
        and _widths(thing).min() > _LOOSE_M
        and _height(thing) > _TOUCHING_M
        for thing in things
    )


def _stand_side_by_side(one: Floats, other: Floats) -> bool:
    """Tells a cabinet beside a bed from a headboard, which is thin, or a leg, which is under it."""
    are_bulky = all(min(_widths(each).min(), _height(each)) >= _BULKY_M for each in (one, other))
    return are_bulky and abs(one[0, -1] - other[0, -1]) < _THIN_M and _overlap(one, other) < 0.8


def _is_door_or_window(thing: Sequence[_Part], walls: Sequence[Floats]) -> bool:
    """Returns whether it is a door or a window. A wardrobe is deep, and stands clear of walls."""
    span, stems = _span_of(thing), " ".join(part.stem for part in thing)
    opens, is_glazed = bool(_OPENS.search(stems)), bool(_GLAZED.search(stems))
    middles = [span.mean(axis=0)]
    if opens or is_glazed:  # An open leaf takes the middle of the whole out of the wall.
        middles += [part.span.mean(axis=0) for part in thing if _height(part.span) > 1.8]
    if any(((wall[0] < each) & (each < wall[1])).all() for wall in walls for each in middles):
        return opens or is_glazed or _height(span) > 0.6
    is_tall = (opens and _height(span) > 1.7) or (is_glazed and _height(span) > 0.5)
    return bool(is_tall and _widths(span).min() < _BULKY_M)


def _category(thing: Sequence[_Part]) -> str | None:
    """Takes the words that all parts begin with, or else a main part's name if it is a thing's."""
    names = [(category_of(part.stem) or "").split("_") for part in thing]
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*names, strict=False))
    shared = "_".join(column[0] for column in columns)
    if shared and not is_a_part(shared) and "sweethome" not in shared:
        return shared
    half = _widths(_span_of(thing)).max() / 2
    main = sorted(thing, key=lambda part: -_widths(part.span).prod() * _height(part.span))
    kinds = (category_of(part.stem) for part in main if _widths(part.span).max() > half)
    known = (kind for kind in kinds if kind and kind in categories())
    return next((kind for kind in known if not is_a_part(kind) and not is_building(kind)), None)


def _span_of(parts: Sequence[_Part]) -> Floats:
    return box_around(part.span for part in parts)


def _growing(spans: Floats) -> Floats:
    """Returns the span of the first one, of the first two, and so on."""
    return np.stack([np.minimum.accumulate(spans[:, 0]), np.maximum.accumulate(spans[:, 1])], 1)


def _widths(span: Floats) -> Floats:
    widths: Floats = span[1, :-1] - span[0, :-1]
    return widths


def _height(span: Floats) -> float:
    return float(span[1, -1] - span[0, -1])


def _touch(span: Floats, others: Floats) -> Bools:
    gaps = np.maximum(others[..., 0, :] - span[1], span[0] - others[..., 1, :])
    touching: Bools = gaps.max(axis=-1) <= _TOUCHING_M
    return touching


def _holds(outer: Floats, inner: Floats) -> bool:
    return bool(((outer[0] - _LOOSE_M <= inner[0]) & (inner[1] <= outer[1] + _LOOSE_M)).all())


def _floats_in(inner: Floats, outer: Floats) -> bool:
    """A loose shelf is a part of what is around it, and a stool under a table is not."""
    return _holds(outer, inner) and inner[0, -1] > outer[0, -1] + _THIN_M


def _overlap(one: Floats, other: Floats) -> float:
    """Returns the share of the narrower span that is in the other, in the direction with least."""
    shared = np.minimum(one[1], other[1]) - np.maximum(one[0], other[0])
    narrower = np.minimum(one[1] - one[0], other[1] - other[0])
    return float(((shared + _RESTING_M) / (narrower + _RESTING_M)).min())
