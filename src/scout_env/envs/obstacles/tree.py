"""A stage's triangles in a complete binary tree of boxes."""

from collections.abc import Sequence
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats
from scout_env.envs.obstacles.contact import BOX_SIZE
from scout_env.scenes.mesh import Mesh

_MOST_IN_A_LEAF = 4


class Tree(NamedTuple):
    numbers: Floats
    """float32 and flat: each node's box, then each leaf's triangles.

    Node 1 is the root, node n has the children 2n and 2n + 1, and the leaves come last.
    """
    leaf_count: int
    leaf_size: int


def triangles_between(meshes: Sequence[Mesh], low_m: float, high_m: float) -> Floats:
    """(triangles, 3, 3): those that reach into that range of heights."""
    kept = [np.empty((0, 3, 3), np.float32)]
    for mesh in meshes:
        a, b, c = mesh.vertices[:, 2].take(mesh.triangles.T)
        near = (np.maximum(np.maximum(a, b), c) >= low_m) & (
            np.minimum(np.minimum(a, b), c) <= high_m
        )
        kept.append(mesh.vertices.take(mesh.triangles[near], axis=0))
    return np.concatenate(kept, dtype=np.float32)


def build_tree(triangles: Floats) -> Tree:
    if not len(triangles):
        return Tree(np.empty(0, np.float32), 0, 0)
    depth = max(ceil(log2(len(triangles) / _MOST_IN_A_LEAF)), 0)
    leaf_count = 2**depth
    leaf_size = ceil(len(triangles) / leaf_count)
    order = np.arange(leaf_count * leaf_size) % len(triangles)  # Repeats fill the tree.
    a, b, c = triangles.transpose(1, 2, 0)
    sides = np.concatenate([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])

    boxes = [np.zeros((1, BOX_SIZE), np.float32)]
    for level in range(depth + 1):
        by_node = sides.take(order, axis=1).reshape(BOX_SIZE, 2**level, -1)
        least, most = by_node.min(axis=-1), by_node.max(axis=-1)
        boxes.append(np.concatenate([least[:3], most[3:]]).T)
        if level < depth:
            # Splitting by one of the six sides, not by the centre, parts a long wall from the
            # small triangles around its middle.
            keys = by_node[(most - least).argmax(axis=0), np.arange(2**level)]
            halves = keys.argpartition(keys.shape[1] // 2, axis=1)
            order = np.take_along_axis(order.reshape(keys.shape), halves, axis=1).ravel()
    numbers = np.concatenate([*boxes, triangles.take(order, axis=0)], axis=None)
    return Tree(numbers, leaf_count, leaf_size)
