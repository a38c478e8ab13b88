"""Cuts one mesh file into pieces: a modelled room by its tree of names, a scan by its instances."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import RootModel

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import read_json
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.formats.parts import ITSELF, UNNAMED, PartPath, Parts
from scout_env.scenes.user.formats.ply.labels import axis_alignment, instance_names
from scout_env.scenes.user.formats.poses import rpy_deg_of
from scout_env.scenes.user.importing.pieces import Choices, Piece, Source, matches
from scout_env.scenes.user.importing.words import (
    category_of,
    is_a_room,
    is_building,
    may_be_either,
    singular,
)
from scout_env.scenes.user.schema import Placement
from scout_env.scenes.user.shapes import Shapes

_MOST_OF_THE_ROOM = 0.7
_OF_A_SKETCHUP_GROUP = re.compile(r"Mesh\d+ (.+) Model")


@dataclass
class _Node:
    path: PartPath
    name: str
    children: dict[str, "_Node"] = field(default_factory=dict)
    own_box: Floats | None = None

    @cached_property
    def box(self) -> Floats:
        """In the file's axes."""
        if self.own_box is not None:
            return self.own_box
        boxes = np.array([child.box for child in self.children.values()])
        return np.stack([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])

    def below(self) -> Iterator["_Node"]:
        for child in self.children.values():
            yield child
            yield from child.below()


def cut_room(path: Path, mesh: str, shapes: Shapes, choices: Choices) -> Source:
    """`mesh` is what the scene file calls `path`."""
    is_ply = path.suffix.lower() == ".ply"
    whole = Placement(mesh=mesh, labels=choices.labels)
    shapes.require_few_triangles([whole])
    names = instance_names(path) if is_ply else {}
    names |= read_json(choices.names, RootModel[dict[str, str]]).root if choices.names else {}
    root = _tree(shapes.model(whole).parts, names)

    known_up = choices.up or _up_of_floor(root)
    up = known_up or ("z" if is_ply else "y")
    keys: dict[str, Any] = {"up": up, "scale": choices.scale or 1.0}
    guess = f"No floor tells what is up, so {up} is: if it lies on its side, give --up."
    notes = [f"{up} is up." if known_up else guess]
    if is_ply and choices.align and (turn := axis_alignment(path)) is not None:
        keys |= {"rotation_deg": rpy_deg_of(turn), "position": tuple(turn[:3, 3].tolist())}
        notes.append("It is turned by its axisAlignment.")
    cutter = _Cutter(root, "xyz".index(up), choices)
    pieces = [
        Piece(
            name, category, building, whole.model_copy(update=keys | {"parts": ("/".join(part),)})
        )
        for part, name, category, building in cutter.pieces(root, "")
    ]
    return Source(
        "a labelled scan" if is_ply else "a whole room", _joined(pieces, choices.join), notes
    )


def _joined(pieces: Sequence[Piece], patterns: Sequence[str]) -> list[Piece]:
    """One for all that match a pattern, and one for the meshes of each of SketchUp's groups."""
    wholes: dict[object, list[Piece]] = {}
    for at, piece in enumerate(pieces):
        told = (each for each in patterns if matches(each, piece.name, piece.category))
        group = None if piece.is_building else _OF_A_SKETCHUP_GROUP.fullmatch(piece.name)
        wholes.setdefault(next(told, (group[1],) if group else at), []).append(piece)
    for pattern in sorted(set(patterns) - wholes.keys()):
        raise InputError(f"--join {pattern!r} matches no name or category.")
    joined = []
    for key, members in wholes.items():
        whole, parts = members[0], [part for each in members for part in each.placement.parts or ()]
        if isinstance(key, str):
            whole = Piece(key.strip("*_ ") or key, category_of(key), False, whole.placement)
        joined.append(
            whole._replace(placement=whole.placement.model_copy(update={"parts": tuple(parts)}))
        )
    return joined


def _tree(parts: Parts, names: dict[str, str]) -> _Node:
    root = _Node((), "")
    for path, meshes in parts.items():
        node = root
        for name in path:
            child = _Node(
                (*node.path, name), node.name if name == ITSELF else names.get(name, name)
            )
            node = node.children.setdefault(name, child)
        node.own_box = SceneObject("", "", meshes).box
    return root


def _up_of_floor(root: _Node) -> Literal["y", "z"] | None:
    floors = (node.box for node in root.below() if category_of(node.name) in ("floor", "floors"))
    _, along_y, along_z = sum((np.ptp(box, axis=0) for box in floors), np.zeros(3))
    return "y" if 3 * along_y < along_z else "z" if 3 * along_z < along_y else None


class _Cutter:
    def __init__(self, root: _Node, up_axis: int, choices: Choices) -> None:
        self._size, self._up, self._choices = np.ptp(root.box, axis=0), up_axis, choices
        self._wrappers = {root.path}
        """Nodes with the whole file inside them. Their names say nothing of any one thing."""
        while len(root.children) == 1 and (root := next(iter(root.children.values()))).children:
            self._wrappers.add(root.path)

    def pieces(self, node: _Node, heading: str) -> Iterator[tuple[PartPath, str, str | None, bool]]:
        """Each one's path, name and category, and whether it is of the building.

        `heading` is the nearest name above that says something, such as `Chairs` or `Walls`.
        """
        is_group = bool(node.children) and (not node.path or self._is_group(node))
        is_a_place = node.path in self._wrappers or not is_building(node.name)
        if category_of(node.name) and not (is_group and is_a_place and self._holds_the_room(node)):
            heading = node.name
        if is_group:
            for child in node.children.values():
                yield from self.pieces(child, heading)
            return
        category = None if is_a_room(heading) else category_of(heading)
        if category and heading != node.name:
            category = singular(category)
        # A scan's unlabelled rest is one part, from wall to wall.
        unlabelled = node.path == (UNNAMED,)
        is_nameless = not category or not category_of(node.name)
        by_shape = self._holds_the_room(node) or (is_nameless and self._is_wall_or_floor(node))
        yield (
            node.path,
            node.name,
            category,
            self._is_building(node, heading) or unlabelled or by_shape,
        )

    def _is_building(self, node: _Node, name: str) -> bool:
        if not may_be_either(name):
            return is_building(name)
        size = np.ptp(node.box, axis=0) / self._size[self._up]
        wide = np.delete(size, self._up).max()
        return bool(wide > 0.9 or (wide > 0.3 and size[self._up] > 0.85))

    def _is_group(self, node: _Node) -> bool:
        """Of things, and not one thing with parts."""
        choices, own, inside = self._choices, category_of(node.name), list(node.below())
        if any(matches(pattern, node.name) for pattern in choices.split):
            return True
        if any(matches(p, node.name) for p in (*choices.target, *choices.stage, *choices.drop)):
            return False
        named = (*choices.split, *choices.target, *choices.stage, *choices.drop)
        if any(matches(p, each.name, category_of(each.name)) for p in named for each in inside):
            return True
        if is_a_room(node.name) or self._is_building(node, node.name) or self._holds_the_room(node):
            # A picture may hang on its wall in the tree too, but a door's handle is the door's.
            return "door" not in (own or "") and "window" not in (own or "")
        if not own:
            # Sketchfab names a mesh of each material after its object.
            if all(each.name.startswith(f"{node.name}_") for each in node.children.values()):
                return False
            return any(category_of(each.name) for each in inside)
        are_its_kind = (
            category_of(each.name) in (own, singular(own)) for each in node.children.values()
        )
        are_instances = all(name.startswith(f"{node.path[-1]} #") for name in node.children)
        return are_instances or (own.endswith("s") and all(are_its_kind))

    def _holds_the_room(self, node: _Node) -> bool:
        return bool((np.ptp(node.box, axis=0) > _MOST_OF_THE_ROOM * self._size).all())

    def _is_wall_or_floor(self, node: _Node) -> bool:
        size, height = np.ptp(node.box, axis=0), self._size[self._up]
        thin, wide = np.sort(np.delete(size, self._up)) / height
        tall = size[self._up] / height
        return bool((tall > 0.85 and thin < 0.13 and wide > 0.3) or (tall < 0.13 and thin > 0.9))
