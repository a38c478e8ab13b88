"""Places a glTF file's primitives: by their nodes, by GPU instances and by the joints of skins."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.mesh import Mesh, unit
from scout_env.scenes.user.formats.gltf.asset import Asset, read_floats
from scout_env.scenes.user.formats.gltf.primitives import Geometry, triangle_count
from scout_env.scenes.user.formats.gltf.schema import Document, Node, Primitive, Skin, item
from scout_env.scenes.user.formats.parts import PartPath, part_name
from scout_env.scenes.user.formats.poses import quaternion_pose, scaling

IDENTITY = np.eye(4)
MAX_NODES = 1_000_000
"""The limit on nodes, and on GPU instances."""
_DEEPEST_PART = 24
_INSTANCE_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


class Placement(NamedTuple):
    """One primitive as one node draws it. `path` holds the names of the nodes down to that one."""

    primitive: Primitive
    morph_weights: tuple[float, ...]
    node: Node
    node_to_scene: Floats
    path: PartPath


def node_to_parent(node: Node) -> Floats:
    """Returns a node's transform to its parent's frame, (4, 4)."""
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
    """Yields every primitive with triangles that the default scene draws, depth first.

    Args:
        document: The file's JSON.
        pose_of: Gives a node's transform to its parent, (4, 4).
        most_repeats: How often in all a node may be reached again, through another parent.
        children_first: Whether a node comes after its children.
    """
    roots = item(document.scenes, document.scene, "scene").nodes if document.scenes else ()
    nodes = list(_walk(document, roots, pose_of, most_repeats, backwards=children_first))
    for index, node_to_scene, path in reversed(nodes) if children_first else nodes:
        node = document.nodes[index]
        if node.mesh is None:
            continue
        mesh = item(document.meshes, node.mesh, "mesh")
        for primitive in mesh.primitives:
            if triangle_count(document, primitive):
                yield Placement(primitive, node.weights or mesh.weights, node, node_to_scene, path)


def node_poses(document: Document) -> dict[int, Floats]:
    """Returns every node's pose (4, 4) by index. A skin's joints may lie outside the scene."""
    children = {child for node in document.nodes for child in node.children}
    roots = [index for index in range(len(document.nodes)) if index not in children]
    return {index: pose for index, pose, _ in _walk(document, roots, node_to_parent, 0, False)}


def _walk(
    document: Document,
    roots: Sequence[int],
    pose_of: Callable[[Node], Floats],
    most_repeats: int,
    backwards: bool,
) -> Iterator[tuple[int, Floats, PartPath]]:
    """Yields each node's index, its pose in the scene and its path of names, depth first."""
    step = 1 if backwards else -1
    pending: list[tuple[int, Floats, PartPath]] = [(root, IDENTITY, ()) for root in roots[::step]]
    seen, visits, namesakes = set(), 0, Counter[PartPath]()
    while pending:
        index, parent_to_scene, path = pending.pop()
        seen.add(index)
        visits += 1
        if visits - len(seen) > most_repeats:
            raise InputError(f"node {index} has two parents, or is its own ancestor")
        node = item(document.nodes, index, "node")
        node_to_scene = parent_to_scene @ pose_of(node)
        if len(path) < _DEEPEST_PART:
            name = part_name(node.name)
            if not node.name and node.mesh is not None:
                name = part_name(item(document.meshes, node.mesh, "mesh").name)
            namesakes[*path, name] += 1
            count = namesakes[*path, name]
            path = (*path, name if count == 1 else f"{name} #{count}")
        yield index, node_to_scene, path
        pending += [(child, node_to_scene, path) for child in node.children[::step]]


def instance_count(document: Document, node: Node) -> int:
    """Counts a node's GPU instances from the JSON alone. A node without any counts as one."""
    accessors = (node.instances or {}).values()
    return max((item(document.accessors, each, "accessor").count for each in accessors), default=1)


def instance_poses(asset: Asset, node: Node) -> list[Floats]:
    """Returns the transform (4, 4) from each GPU instance to its node's frame."""
    count, given = instance_count(asset.document, node), node.instances or {}
    columns = [[default] * count for default in _INSTANCE_DEFAULTS.values()]
    for at, (name, default) in enumerate(_INSTANCE_DEFAULTS.items()):
        if name in given:
            columns[at] = read_floats(asset, given[name], len(default)).tolist()
    if any(len(column) != count for column in columns):
        raise InputError("a node's GPU instances have lists of different lengths")
    return [
        quaternion_pose(translation, (w, x, y, z)) @ scaling(scale)
        for translation, (x, y, z, w), scale in zip(*columns, strict=True)
    ]


def skinned(
    mesh: Mesh, geometry: Geometry, asset: Asset, skin: Skin, node_poses: dict[int, Floats]
) -> Mesh:
    """Returns the mesh in the scene's frame, with each joint where the file has it at rest."""
    if not skin.joints or not node_poses.keys() >= set(skin.joints):
        raise InputError("a skin has a joint that is no node")
    joints = np.array([node_poses[joint] for joint in skin.joints])
    if skin.inverse_bind_matrices is not None:
        binds = read_floats(asset, skin.inverse_bind_matrices, 16).reshape(-1, 4, 4).mT
        if len(binds) < len(joints):
            raise InputError("a skin has fewer inverse bind matrices than joints")
        joints = joints @ binds[: len(joints)]

    blended, total = np.zeros((len(mesh.vertices), 3, 4)), np.zeros(len(mesh.vertices))
    attributes = geometry.primitive.attributes
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        if (weights_name := name.replace("JOINTS", "WEIGHTS")) not in attributes:
            raise InputError(f"a mesh has {name} and no {weights_name}")
        weights = geometry.attribute(weights_name, 4)
        numbers = np.where(weights > 0, geometry.attribute(name, 4), 0)
        if not ((numbers >= 0) & (numbers < len(joints))).all():
            raise InputError(f"a vertex uses a joint past its skin's {len(joints)}")
        for number, weight in zip(numbers.T.astype(int), weights.T, strict=True):
            blended += joints[number, :3] * weight[:, None, None]
            total += weight
    # Weights are rounded, and a vertex that has none stays where it is.
    blended = np.where(total[:, None, None] > 0, blended / total[:, None, None], np.eye(4)[:3])
    vertices = np.einsum("vij,vj->vi", blended[..., :3], mesh.vertices) + blended[..., 3]
    normals = unit(np.einsum("vij,vj->vi", blended[..., :3], mesh.normals))
    return replace(mesh, vertices=vertices.astype(np.float32), normals=normals.astype(np.float32))
