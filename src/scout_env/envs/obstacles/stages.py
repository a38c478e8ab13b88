"""The stage of each slot, ready for the rules to ask how far a camera gets."""

from collections import Counter
from weakref import WeakKeyDictionary

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.envs.obstacles.contact import sweep_balls
from scout_env.envs.obstacles.tree import Tree, build_tree, triangles_between
from scout_env.scenes.scene import Scene
from scout_env.task.rules import CLEARANCE_M, solid_heights_m

_TREES: WeakKeyDictionary[Scene, Tree] = WeakKeyDictionary()


class Stages:
    """All trees lie in one array, so that one compiled call moves every camera."""

    def __init__(self, slot_count: int) -> None:
        self._numbers, self._used = np.empty(0, np.float32), 0
        self._trees = np.zeros((slot_count, 3), np.int64)
        self._scenes: dict[int, Scene] = {}
        self._slot_counts: Counter[Scene] = Counter()
        self._places: dict[Scene, tuple[int, int, int]] = {}

    def load(self, slot: int, scene: Scene) -> None:
        before, self._scenes[slot] = self._scenes.get(slot), scene
        self._slot_counts[scene] += 1
        if before:
            self._slot_counts[before] -= 1
            if not self._slot_counts[before]:
                del self._slot_counts[before], self._places[before]
        if scene not in self._places:
            if self._used + len(_tree_of(scene).numbers) > len(self._numbers):
                self._repack()
            else:
                self._append(scene)
        self._trees[slot] = self._places[scene]

    def free_shares(self, rows: Ints, starts: Floats, paths: Floats) -> Floats:
        return _swept(self._numbers, self._trees.take(rows, axis=0), starts, paths)

    def _append(self, scene: Scene) -> None:
        numbers, leaf_count, leaf_size = _tree_of(scene)
        self._numbers[self._used : self._used + len(numbers)] = numbers
        self._places[scene] = self._used, leaf_count, leaf_size
        self._used += len(numbers)

    def _repack(self) -> None:
        """Drops the trees of scenes that have left, and leaves as much room again."""
        scenes = dict.fromkeys(self._scenes.values())
        size = sum(len(_tree_of(scene).numbers) for scene in scenes)
        self._numbers, self._used = np.zeros(2 * size, np.float32), 0
        for scene in scenes:
            self._append(scene)
        for slot, scene in self._scenes.items():
            self._trees[slot] = self._places[scene]


def free_shares_in(scene: Scene, start: Floats, paths: Floats) -> Floats:
    """For several paths from one place."""
    numbers, *shape = _tree_of(scene)
    count = len(paths)
    return _swept(numbers, np.array([(0, *shape)] * count), start[None].repeat(count, 0), paths)


def _swept(numbers: Floats, trees: Ints, starts: Floats, paths: Floats) -> Floats:
    shares = np.empty(len(trees))
    starts, paths = np.ascontiguousarray(starts), np.ascontiguousarray(paths)
    sweep_balls(numbers, trees, starts, paths, CLEARANCE_M, shares)
    return shares


def _tree_of(scene: Scene) -> Tree:
    if scene not in _TREES:
        low_m, high_m = solid_heights_m(scene.start.position[2])
        near = triangles_between(scene.stage, low_m - 2 * CLEARANCE_M, high_m + 2 * CLEARANCE_M)
        _TREES[scene] = build_tree(near)
    return _TREES[scene]
