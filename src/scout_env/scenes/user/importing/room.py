"""Cuts one mesh file into pieces: a modelled room by its tree of names, a scan by its instances."""

import re
from collections import defaultdict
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
from scout_env.scenes.user.formats.poses import rpy_deg_of, rpy_pose
from scout_env.scenes.user.importing import layout, sweet_home, words
from scout_env.scenes.user.importing.pieces import Choices, Piece, box_around, joined, matches
from scout_env.scenes.user.importing.words import category_of, is_a_room, is_building, singular
from scout_env.scenes.user.schema import Placement
from scout_env.scenes.user.shapes import UPRIGHT, Shapes

_OF_A_SKETCHUP_GROUP = re.compile(r"Mesh\d+ (.+) Model")
_USUAL_UNITS_M = 1, 0.01, 0.001


@dataclass
class _Node:
    path: PartPath
    name: str
    children: dict[str, "_Node"] = field(default_factory=dict)
    own_box: Floats | None = None

    @cached_property
    def box(self) -> Floats:
        """The box (2, 3) around the node and all that is below it, in the file's units."""
        if self.own_box is not None:
            return self.own_box
        return box_around(child.box for child in self.children.values())

    def below(self) -> Iterator["_Node"]:
        """Yields every descendant, depth first."""
        for child in self.children.values():
            yield child
            yield from child.below()


def cut_room(
    path: Path, shapes: Shapes, choices: Choices, is_scan: bool
) -> tuple[list[Piece], list[str]]:
    """Cuts a room or a scan into pieces.

    Args:
        path: The mesh file.
        shapes: The meshes of the scene file that is being written.
        choices: The user's options.
        is_scan: Whether it is treated as a scan, whose walls may be off the axes.

    Returns:
        The pieces, and sentences that tell the user how the file was oriented.
    """
    is_ply = path.suffix.lower() == ".ply"
    whole = Placement(mesh=shapes.name_of(path), labels=choices.labels)
    shapes.require_few_triangles([whole])
    listed = instance_names(path) if is_ply else None
    names = dict(listed or {})
    if choices.names:
        names |= read_json(choices.names.expanduser(), RootModel[dict[str, str]]).root
    parts = shapes.model(whole).parts
    labels = {part: names.get(part[-1], part[-1]) for part in parts}

    known_up = choices.up or _up_of_floor(parts, labels)
    up = known_up or ("z" if is_ply else "y")
    keys: dict[str, Any] = {"up": up, "scale": choices.scale or 1.0}
    guess = f"No part is named floor, so {up} is taken as up. If it lies on its side, give --up."
    notes, pose = [f"{up} is up." if known_up else guess], UPRIGHT[up]
    if is_ply and choices.align and (turn := axis_alignment(path)) is not None:
        keys |= {"rotation_deg": rpy_deg_of(turn), "position": tuple(turn[:3, 3].tolist())}
        notes.append("It is turned by its axisAlignment.")
    elif is_scan and choices.align and (turn_deg := _squaring_turn_deg(parts, labels, pose)):
        keys["rotation_deg"] = 0, 0, turn_deg
        pose = rpy_pose((0, 0, 0), (0, 0, np.radians(turn_deg))) @ pose
        notes.append(f"It is turned by {turn_deg:.1f} degrees to square its walls; see --no-align.")

    root = _tree(parts, names, pose)
    # A scan's unlabelled rest is one part, from wall to wall.
    unlabelled = {(UNNAMED,)}
    if listed is not None and (choices.labels or "objectid").lower().replace("_", "") == "objectid":
        unlabelled |= {(part[0],) for part in parts if part[0] not in names}
    cutter = _Cutter(root, whole.model_copy(update=keys), choices, unlabelled)
    pieces = list(cutter.pieces(root, ""))
    if not is_ply and sweet_home.is_sweet_home(path, pieces):
        pieces = sweet_home.assembled(pieces, shapes, choices.split)
        notes.append("It is from Sweet Home 3D, so each thing's parts are joined; see --split.")
    elif not is_ply:
        pieces = _with_namespaces_joined(pieces, shapes, choices.split)
    with errors_naming(path):
        return _joined(pieces, choices.join), notes


def _squaring_turn_deg(parts: Parts, labels: dict[PartPath, str], upright: Floats) -> float:
    """Goes by the building alone if its parts are named, since furniture may stand at any angle."""
    has_walls = any(category_of(label) in ("wall", "walls") for label in labels.values())
    chosen = [part for part in parts if not has_walls or is_building(labels[part])]
    return layout.squaring_turn_deg([SceneObject("", "", parts[each], upright) for each in chosen])


def _with_namespaces_joined(
    pieces: Sequence[Piece], shapes: Shapes, split: Sequence[str]
) -> list[Piece]:
    """Joins a Maya namespace that holds only the touching parts of one thing, like `chair:leg1`."""
    by_namespace = defaultdict[str, list[Piece]](list)
    for piece in pieces:
        by_namespace[words.namespace_of(piece.name)].append(piece)
    done = by_namespace.pop("", [])
    for namespace, members in by_namespace.items():
        names = [namespace, *(each.name for each in members)]
        is_one = all(words.is_a_part(each.name) for each in members) and len(members) <= 1_000
        is_one &= not (is_a_room(namespace) or any(matches(each, *names) for each in split))
        if is_one and not all(each.is_building for each in members):
            boxes = np.array([SceneObject("", "", shapes[each.placement]).box for each in members])
            holds_a_wall = layout.is_larger_than_furniture(box_around(boxes))
            if not holds_a_wall and not layout.clusters(boxes, 0.02).any():
                whole = joined(members).placement
                members = [Piece(namespace, category_of(namespace), is_building(namespace), whole)]
        done += members
    return done


def _joined(pieces: Sequence[Piece], patterns: Sequence[str]) -> list[Piece]:
    """Joins the pieces that match each `--join` pattern, and the meshes of each SketchUp group."""
    wholes: dict[object, list[Piece]] = {}
    for at, piece in enumerate(pieces):
        told = (each for each in patterns if matches(each, piece.name, piece.category))
        group = None if piece.is_building else _OF_A_SKETCHUP_GROUP.fullmatch(piece.name)
        wholes.setdefault(next(told, (group[1],) if group else at), []).append(piece)
    if unused := set(patterns) - wholes.keys():
        raise InputError(f"--join {min(unused)!r} matches no name or category.")
    done = []
    for key, members in wholes.items():
        whole = joined(members)
        if isinstance(key, str):
            whole = Piece(key.strip("*_ ") or key, category_of(key), False, whole.placement)
        done.append(whole)
    return done


def _tree(parts: Parts, names: dict[str, str], pose: Floats) -> _Node:
    """Builds the tree of names, with boxes around the meshes as `pose` stands them up."""
    root = _Node((), "")
    for path, meshes in parts.items():
        node = root
        for name in path:
            label = node.name if name == ITSELF else names.get(name, name)
            node = node.children.setdefault(name, _Node((*node.path, name), label))
        node.own_box = SceneObject("", "", meshes, pose).box
    return root


def _up_of_floor(parts: Parts, labels: dict[PartPath, str]) -> Literal["y", "z"] | None:
    floors = (
        SceneObject("", "", meshes).box
        for part, meshes in parts.items()
        if any(category_of(name) in ("floor", "floors") for name in (*part[:-1], labels[part]))
    )
    _, along_y, along_z = sum((np.ptp(box, axis=0) for box in floors), np.zeros(3))
    return "y" if 3 * along_y < along_z else "z" if 3 * along_z < along_y else None


def _room_in(root: _Node, scale: float | None) -> tuple[Floats, float | None]:
    """Returns the room's box without its surroundings, and the unit in which it is room-sized.

    If no room is found, the box is the whole file's and the unit is None. With no scale, other
    units than metres are tried too, so that the refusal of the size can name the right one.
    """
    for unit_m in [scale] if scale else _USUAL_UNITS_M:
        boxes, may_be_wall = zip(*_meshes(root, unit_m), strict=True)
        room_m = layout.find_room(unit_m * np.array(boxes), np.array(may_be_wall))
        if room_m is not None:
            return room_m / unit_m, unit_m
    return root.box, None


def _meshes(node: _Node, unit_m: float, may_be_wall: bool = True) -> Iterator[tuple[Floats, bool]]:
    """Yields each mesh's box, and whether it may be a wall, being in no furniture by name."""
    name = node.name
    if may_be_wall and category_of(name) and not (is_building(name) or is_a_room(name)):
        may_be_wall = words.may_be_either(name) or layout.is_larger_than_furniture(
            unit_m * node.box
        )
    if not node.children:
        yield node.box, may_be_wall
    for child in node.children.values():
        yield from _meshes(child, unit_m, may_be_wall)


class _Cutter:
    """Walks a file's tree of names, and decides which nodes are single things."""

    def __init__(
        self, root: _Node, whole: Placement, choices: Choices, unlabelled: set[tuple[str]]
    ) -> None:
        is_ply = whole.mesh.lower().endswith(".ply")
        self._whole, self._choices, self._unlabelled = whole, choices, unlabelled
        self._room, self._unit_m = (root.box, None) if is_ply else _room_in(root, choices.scale)
        self._size = np.ptp(self._room, axis=0)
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
        is_fitting = is_building(heading) and words.is_a_fitting(node.name)
        is_a_place = node.path in self._wrappers or not is_building(node.name)
        if category_of(node.name) and not (is_group and is_a_place and self._holds_the_room(node)):
            heading = node.name
        if is_group:
            for child in node.children.values():
                yield from self.pieces(child, heading)
            return
        category = None if is_a_room(heading) or words.is_several(heading) else category_of(heading)
        if category and heading != node.name:
            category = singular(category)
        is_nameless = not category or not category_of(words.own_name(node.name))
        by_shape = self._holds_the_room(node) or (is_nameless and self._is_wall_or_floor(node))
        by_name = is_fitting or words.is_several(node.name) or self._is_building(node, heading)
        outdoors = self._is_outdoors(node)
        in_stage = by_name or by_shape or outdoors or node.path in self._unlabelled
        placement = self._whole.model_copy(update={"parts": ("/".join(node.path),)})
        yield Piece(node.name, category, in_stage, placement, outdoors)

    def _is_outdoors(self, node: _Node) -> bool:
        unit_m = self._unit_m
        return bool(unit_m and layout.is_outdoors(unit_m * node.box, unit_m * self._room))

    def _is_building(self, node: _Node, name: str) -> bool:
        if not words.may_be_either(name):
            return is_building(name)
        size = np.ptp(node.box, axis=0) / self._size[2]
        wide = size[:2].max()
        return bool(wide > 0.9 or (wide > 0.3 and size[2] > 0.85))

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
        if words.is_several(node.name):
            return len(node.children) > 1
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
        shared = np.minimum(node.box[1], self._room[1]) - np.maximum(node.box[0], self._room[0])
        return bool((shared > layout.MOST_OF_THE_ROOM * self._size).all())

    def _is_wall_or_floor(self, node: _Node) -> bool:
        *level, tall = np.ptp(node.box, axis=0) / self._size[2]
        thin, wide = sorted(level)
        return bool((tall > 0.85 and thin < 0.13 and wide > 0.3) or (tall < 0.13 and thin > 0.9))
