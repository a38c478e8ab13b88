"""Where a glTF file's default scene puts each primitive."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.formats.gltf.primitives import triangle_count
from scout_env.scenes.formats.gltf.schema import Document, Node, Primitive, item
from scout_env.scenes.formats.poses import quaternion_pose, scaling

IDENTITY = np.eye(4)


class Placement(NamedTuple):
    primitive: Primitive
    morph_weights: tuple[float, ...]
    node: Node
    node_to_scene: Floats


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
    for node, node_to_scene in reversed(nodes) if children_first else nodes:
        if node.mesh is None:
            continue
        mesh = item(document.meshes, node.mesh, "mesh")
        for primitive in mesh.primitives:
            if triangle_count(document, primitive):
                yield Placement(primitive, node.weights or mesh.weights, node, node_to_scene)


def _walk(
    document: Document, pose_of: Callable[[Node], Floats], most_repeats: int, backwards: bool
) -> Iterator[tuple[Node, Floats]]:
    step = 1 if backwards else -1
    roots = item(document.scenes, document.scene, "scene").nodes if document.scenes else ()
    pending: list[tuple[int, Floats]] = [(root, IDENTITY) for root in roots[::step]]
    seen, repeats = set(), 0
    while pending:
        index, parent_to_scene = pending.pop()
        if index in seen and (repeats := repeats + 1) > most_repeats:
            raise InputError(f"node {index} has two parents, or is its own ancestor")
        seen.add(index)
        node = item(document.nodes, index, "node")
        node_to_scene = parent_to_scene @ pose_of(node)
        yield node, node_to_scene
        pending += [(child, node_to_scene) for child in node.children[::step]]
