"""Where a glTF file's default scene puts each primitive."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.user.formats.gltf.primitives import triangle_count
from scout_env.scenes.user.formats.gltf.schema import Document, Node, Primitive, item
from scout_env.scenes.user.formats.parts import PartPath, part_name
from scout_env.scenes.user.formats.poses import quaternion_pose, scaling

IDENTITY = np.eye(4)
MAX_NODES = 1_000_000
"""With each GPU instance counted as one."""
_DEEPEST_PART = 24


class Placement(NamedTuple):
    primitive: Primitive
    morph_weights: tuple[float, ...]
    node: Node
    node_to_scene: Floats
    path: PartPath


def node_to_parent(node: Node) -> Floats:
    if node.matrix is not None:
        return np.reshape(node.matrix, (4, 4), order="F")
    x, y, z, w = node.rotation
    return quaternion_pose(node.translation, (w, x, y, z)) @ scaling(node.scale)


def placements(
    document: Document,
    pose_of: Callable[[Node], Floats] = node_to_parent,
    most_repeats: int = 0,
    children_first: bool = False,
) -> Iterator[Placement]:
    """Of the primitives with triangles, depth first. A repeat is a node's further parent."""
    nodes = list(_walk(document, pose_of, most_repeats, backwards=children_first))
    for node, node_to_scene, path in reversed(nodes) if children_first else nodes:
        if node.mesh is None:
            continue
        mesh = item(document.meshes, node.mesh, "mesh")
        for primitive in mesh.primitives:
            if triangle_count(document, primitive):
                yield Placement(primitive, node.weights or mesh.weights, node, node_to_scene, path)


def node_poses(document: Document) -> dict[int, Floats]:
    """Of every node, in the default scene or not: a skin's joints may be anywhere."""
    children = {child for node in document.nodes for child in node.children}
    roots = [index for index in range(len(document.nodes)) if index not in children]
    poses = {id(node): pose for node, pose, _ in _walk(document, node_to_parent, 0, False, roots)}
    return {
        index: poses[id(node)] for index, node in enumerate(document.nodes) if id(node) in poses
    }


def _walk(
    document: Document,
    pose_of: Callable[[Node], Floats],
    most_repeats: int,
    backwards: bool,
    roots: Sequence[int] = (),
) -> Iterator[tuple[Node, Floats, PartPath]]:
    step = 1 if backwards else -1
    roots = roots or (
        item(document.scenes, document.scene, "scene").nodes if document.scenes else ()
    )
    pending: list[tuple[int, Floats, PartPath]] = [(root, IDENTITY, ()) for root in roots[::step]]
    seen, repeats, namesakes = set(), 0, Counter[PartPath]()
    while pending:
        index, parent_to_scene, path = pending.pop()
        if index in seen and (repeats := repeats + 1) > most_repeats:
            raise InputError(f"node {index} has two parents, or is its own ancestor")
        seen.add(index)
        node = item(document.nodes, index, "node")
        node_to_scene = parent_to_scene @ pose_of(node)
        if len(path) < _DEEPEST_PART:
            name = _name_of(document, node)
            namesakes[*path, name] += 1
            path = (*path, name if (n := namesakes[*path, name]) == 1 else f"{name} #{n}")
        yield node, node_to_scene, path
        pending += [(child, node_to_scene, path) for child in node.children[::step]]


def _name_of(document: Document, node: Node) -> str:
    mesh = None if node.name or node.mesh is None else item(document.meshes, node.mesh, "mesh")
    return part_name(mesh.name if mesh else node.name)
