"""From a glTF file to the meshes that its default scene draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.formats.gltf.asset import Asset
from scout_env.scenes.formats.gltf.features import require, unsupported
from scout_env.scenes.formats.gltf.geometry import Geometry, triangle_count
from scout_env.scenes.formats.gltf.look import Look
from scout_env.scenes.formats.gltf.schema import Document, Node, Primitive, item
from scout_env.scenes.formats.poses import quaternion_pose, scaling
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import MAX_TRIANGLES

IDENTITY = np.eye(4)
INSTANCING = "EXT_mesh_gpu_instancing"


class Placement(NamedTuple):
    primitive: Primitive
    morph_weights: tuple[float, ...]
    node_to_scene: Floats


def read_gltf(path: Path, look: type[Look] = Look) -> tuple[Mesh, ...]:
    """The triangles of the default scene, in the file's own axes, where y is up.

    There is at least one. Points, lines, cameras, lights and animations are left out.

    Raises:
        MissingDataError: The file is not there, or a buffer or an image that it draws with.
        InputError: It is damaged, empty or too large, or needs a feature that the message names.
    """
    return GltfFile(path, look).meshes()


class GltfFile:
    """`read_gltf` in two steps, of which the first parses only the JSON."""

    def __init__(self, path: Path, look: type[Look] = Look) -> None:
        self._path, self._look = path, look
        data = read_bytes(path)
        with self._reading():
            self._asset = Asset(data, path.parent)
            document = self._asset.document
            self._placements = list(_placements(document))
            self.triangle_count = sum(
                triangle_count(document, each.primitive) for each in self._placements
            )
            _check_size(self.triangle_count)

    def meshes(self) -> tuple[Mesh, ...]:
        dress = self._look(self._asset).dress
        with self._reading():
            return tuple(
                _placed(mesh, node_to_scene)
                for primitive, morph_weights, node_to_scene in self._placements
                for mesh in dress(Geometry(self._asset, primitive, morph_weights))
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        # A number that overflows ends as infinity or NaN, and is refused by name later.
        with errors_naming(self._path), np.errstate(over="ignore", invalid="ignore"):
            yield


def _check_size(triangles: int) -> None:
    if triangles == 0:
        raise InputError("its default scene has no triangles")
    if triangles > MAX_TRIANGLES:
        raise InputError(f"it has {triangles:,} triangles, and the limit is {MAX_TRIANGLES:,}")


def _placed(mesh: Mesh, node_to_scene: Floats) -> Mesh:
    if np.array_equal(node_to_scene, IDENTITY):
        return mesh
    placed = mesh.transformed(node_to_scene)
    if not np.isfinite(placed.vertices).all():
        raise InputError("a node's transform makes a vertex infinite")
    return placed


def _placements(document: Document) -> Iterator[Placement]:
    for node, node_to_scene in _walk(document):
        if node.mesh is None:
            continue
        if node.skin is not None:
            raise unsupported("a skin (a mesh posed by bones)")
        if INSTANCING in node.extensions:
            require([INSTANCING])  # Files call it optional, yet it moves and repeats the mesh.
        mesh = item(document.meshes, node.mesh, "mesh")
        for primitive in mesh.primitives:
            if triangle_count(document, primitive):
                yield Placement(primitive, node.weights or mesh.weights, node_to_scene)


def _walk(document: Document) -> Iterator[tuple[Node, Floats]]:
    """The default scene's nodes, depth first, each with its transform to the scene."""
    roots = item(document.scenes, document.scene, "scene").nodes if document.scenes else ()
    pending: list[tuple[int, Floats]] = [(root, IDENTITY) for root in reversed(roots)]
    seen = set()
    while pending:
        index, parent_to_scene = pending.pop()
        if index in seen:
            raise InputError(f"node {index} has two parents, or is its own ancestor")
        seen.add(index)
        node = item(document.nodes, index, "node")
        node_to_scene = parent_to_scene @ _node_to_parent(node)
        yield node, node_to_scene
        pending += [(child, node_to_scene) for child in reversed(node.children)]


def _node_to_parent(node: Node) -> Floats:
    if node.matrix is not None:
        return np.reshape(node.matrix, (4, 4), order="F")
    x, y, z, w = node.rotation
    return quaternion_pose(node.translation, (w, x, y, z)) @ scaling(node.scale)
