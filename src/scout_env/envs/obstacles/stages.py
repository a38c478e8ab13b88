"""Sorts a stage's triangles into a tree of boxes, and finds how far a camera gets among them."""

from collections.abc import Sequence
from math import ceil, log2
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.envs.obstacles.contact import BOX_SIZE, sweep_balls
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import Scene
from scout_env.task.rules import CLEARANCE_M, solid_heights_m

_MOST_IN_A_LEAF = 4


class Tree(NamedTuple):
    """A stage's triangles in a complete binary tree of boxes."""

    numbers: Floats
    """float32 and flat: each node's box, then each leaf's triangles.

    Node 1 is the root, node n has the children 2n and 2n + 1, and the leaves come last.
    """
    leaf_count: int
    leaf_size: int

    @property
    def row(self) -> tuple[int, int, int]:
        """The tree as `sweep_balls` takes it, which is valid for as long as the tree lives."""
        return self.numbers.ctypes.data, self.leaf_count, self.leaf_size


_TREES: WeakKeyDictionary[Scene, Tree] = WeakKeyDictionary()


def _triangles_between(meshes: Sequence[Mesh], low_m: float, high_m: float) -> Floats:
    """Returns the triangles that reach into a range of heights, (triangles, 3, 3)."""
    kept = [np.empty((0, 3, 3), np.float32)]
    for mesh in meshes:
        heights_m = mesh.vertices[:, 2].take(mesh.triangles.T)
        near = (heights_m.max(axis=0) >= low_m) & (heights_m.min(axis=0) <= high_m)
        kept.append(mesh.vertices.take(mesh.triangles[near], axis=0))
    return np.concatenate(kept, dtype=np.float32)


def _build_tree(triangles: Floats) -> Tree:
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


class Stages:
    """Holds the stage of each slot, so that one compiled call moves every camera."""

    def __init__(self, slot_count: int) -> None:
        self._trees = np.zeros((slot_count, 3), np.int64)
        self._scenes: dict[int, Scene] = {}
        """Keeps the scenes alive, and with them the trees that `_trees` points to."""

    def load(self, slot: int, scene: Scene) -> None:
        """Puts the stage of `scene` in `slot`."""
        self._trees[slot] = _tree_of(scene).row
        self._scenes[slot] = scene

    def free_shares(self, rows: Ints, starts: Floats, paths: Floats) -> Floats:
        """Returns the fraction of its path that each camera can travel.

        Args:
            rows: The cameras' slots, (cameras,).
            starts: Their world positions in metres, (cameras, 3).
            paths: Their moves in metres, (cameras, 3).

        Returns:
            Fractions from 0 to 1, (cameras,).
        """
        return _swept(self._trees.take(rows, axis=0), starts, paths)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The addresses in a copy or a pickle are those of the original's trees.
        self._trees, self._scenes = state["_trees"].copy(), {}
        for slot, scene in state["_scenes"].items():
            self.load(slot, scene)


def free_shares_in(scene: Scene, start: Floats, paths: Floats) -> Floats:
    """Returns the fraction of each path that a camera can travel from one place in `scene`.

    Args:
        scene: The scene whose stage stops the camera.
        start: A world position in metres, (3,).
        paths: Moves in metres, (paths, 3).

    Returns:
        Fractions from 0 to 1, (paths,).
    """
    count = len(paths)
    return _swept(np.array([_tree_of(scene).row] * count), start[None].repeat(count, 0), paths)


def _swept(trees: Ints, starts: Floats, paths: Floats) -> Floats:
    shares = np.empty(len(trees))
    starts, paths = np.ascontiguousarray(starts), np.ascontiguousarray(paths)
    sweep_balls(trees, starts, paths, CLEARANCE_M, shares)
    return shares


def _tree_of(scene: Scene) -> Tree:
    if scene not in _TREES:
        low_m, high_m = solid_heights_m(scene.start.position[2])
        near = _triangles_between(scene.stage, low_m - 2 * CLEARANCE_M, high_m + 2 * CLEARANCE_M)
        # If another thread was first, its tree stays: a slot may already point to it.
        _TREES.setdefault(scene, _build_tree(near))
    return _TREES[scene]
