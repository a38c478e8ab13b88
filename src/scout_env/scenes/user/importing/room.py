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
from scout_env.files import errors_naming, read_json
from scout_env.scenes.scene import SceneObject
from scout_env.scenes.user.formats.parts import ITSELF, UNNAMED, PartPath, Parts
from scout_env.scenes.user.formats.ply.labels import axis_alignment, instance_names
from scout_env.scenes.user.formats.poses import rpy_deg_of
from scout_env.scenes.user.importing import words
from scout_env.scenes.user.importing.pieces import Choices, Piece, box_around, matches
from scout_env.scenes.user.importing.words import category_of, is_a_room, is_building, singular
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
        """The box (2, 3) around the node and all that is below it, in the file's axes."""
        if self.own_box is not None:
            return self.own_box
        return box_around(child.box for child in self.children.values())

    def below(self) -> Iterator["_Node"]:
        """Yields every descendant, depth first."""
        for child in self.children.values():
            yield child
            yield from child.below()


def cut_room(path: Path, shapes: Shapes, choices: Choices) -> tuple[list[Piece], list[str]]:
    """Cuts a room or a scan into pieces.

    Args:
        path: The mesh file.
        shapes: The meshes of the scene file that is being written.
        choices: The user's options.

    Returns:
        The pieces, and sentences that tell the user how the file was oriented.
    """
    is_ply = path.suffix.lower() == ".ply"
    whole = Placement(mesh=shapes.name_of(path), labels=choices.labels)
    shapes.require_few_triangles([whole])
    names = instance_names(path) if is_ply else {}
    if choices.names:
        names |= read_json(choices.names.expanduser(), RootModel[dict[str, str]]).root
    root = _tree(shapes.model(whole).parts, names)

    known_up = choices.up or _up_of_floor(root)
    up = known_up or ("z" if is_ply else "y")
    keys: dict[str, Any] = {"up": up, "scale": choices.scale or 1.0}
    guess = f"It has no floor to go by, so {up} is taken as up. If it lies on its side, give --up."
    notes = [f"{up} is up." if known_up else guess]
    if is_ply and choices.align and (turn := axis_alignment(path)) is not None:
        keys |= {"rotation_deg": rpy_deg_of(turn), "position": tuple(turn[:3, 3].tolist())}
        notes.append("It is turned by its axisAlignment.")
    cutter = _Cutter(root, whole.model_copy(update=keys), choices)
    with errors_naming(path):
        return _joined(list(cutter.pieces(root, "")), choices.join), notes


def _joined(pieces: Sequence[Piece], patterns: Sequence[str]) -> list[Piece]:
    """Joins the pieces that match each `--join` pattern, and the meshes of each SketchUp group."""
    wholes: dict[object, list[Piece]] = {}
    for at, piece in enumerate(pieces):
        told = (each for each in patterns if matches(each, piece.name, piece.category))
        group = None if piece.is_building else _OF_A_SKETCHUP_GROUP.fullmatch(piece.name)
        wholes.setdefault(next(told, (group[1],) if group else at), []).append(piece)
    if unused := set(patterns) - wholes.keys():
        raise InputError(f"--join {min(unused)!r} matches no name or category.")
    joined = []
    for key, members in wholes.items():
        whole, parts = members[0], [part for each in members for part in each.placement.parts or ()]
        if isinstance(key, str):
            whole = Piece(key.strip("*_ ") or key, category_of(key), False, whole.placement)
        joined.append(whole._replace(placement=_with_parts(whole.placement, parts)))
    return joined


def _with_parts(placement: Placement, parts: Sequence[str]) -> Placement:
    return placement.model_copy(update={"parts": tuple(parts)})


def _tree(parts: Parts, names: dict[str, str]) -> _Node:
    root = _Node((), "")
    for path, meshes in parts.items():
        node = root
        for name in path:
            label = node.name if name == ITSELF else names.get(name, name)
            node = node.children.setdefault(name, _Node((*node.path, name), label))
        node.own_box = SceneObject("", "", meshes).box
    return root


def _up_of_floor(root: _Node) -> Literal["y", "z"] | None:
    floors = (node.box for node in root.below() if category_of(node.name) in ("floor", "floors"))
    _, along_y, along_z = sum((np.ptp(box, axis=0) for box in floors), np.zeros(3))
    return "y" if 3 * along_y < along_z else "z" if 3 * along_z < along_y else None


class _Cutter:
    """Walks a file's tree of names, and decides which nodes are single things."""

    def __init__(self, root: _Node, whole: Placement, choices: Choices) -> None:
        self._whole, self._choices = whole, choices
        self._size, self._up = np.ptp(root.box, axis=0), "xyz".index(whole.up)
        self._wrappers = {root.path}
        """Nodes with the whole file inside them. Their names say nothing of any one thing."""
        while len(root.children) == 1:
            (root,) = root.children.values()
            if root.children:
                self._wrappers.add(root.path)

    def pieces(self, node: _Node, heading: str) -> Iterator[Piece]:
        """Yields the pieces at or below a node.

        `heading` is the nearest meaningful name above it, such as `Chairs` or `Walls`.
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
        in_stage = self._is_building(node, heading) or unlabelled or by_shape
        yield Piece(node.name, category, in_stage, _with_parts(self._whole, ["/".join(node.path)]))

    def _is_building(self, node: _Node, name: str) -> bool:
        if not words.may_be_either(name):
            return is_building(name)
        size = np.ptp(node.box, axis=0) / self._size[self._up]
        wide = np.delete(size, self._up).max()
        return bool(wide > 0.9 or (wide > 0.3 and size[self._up] > 0.85))

    def _is_group(self, node: _Node) -> bool:
        """Returns whether a node holds several things, as opposed to the parts of one."""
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
        kinds = {category_of(each.name) for each in node.children.values()}
        are_instances = all(name.startswith(f"{node.path[-1]} #") for name in node.children)
        return are_instances or (own.endswith("s") and kinds <= {own, singular(own)})

    def _holds_the_room(self, node: _Node) -> bool:
        return bool((np.ptp(node.box, axis=0) > _MOST_OF_THE_ROOM * self._size).all())

    def _is_wall_or_floor(self, node: _Node) -> bool:
        size, height = np.ptp(node.box, axis=0), self._size[self._up]
        thin, wide = np.sort(np.delete(size, self._up)) / height
        tall = size[self._up] / height
        return bool((tall > 0.85 and thin < 0.13 and wide > 0.3) or (tall < 0.13 and thin > 0.9))
