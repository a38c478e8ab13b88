"""Where the targets really are: what scoring needs, and what an agent never sees."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from scout_env.arrays import Floats, Ints

PADDING = -1


@lru_cache(maxsize=4096)
def group_of(category: str) -> str:
    """The benchmark's group of a category: `book_02` is a `book`.

    Predictions are matched to a group's members whatever their ids. But each borrows the box of
    the id that it was submitted under, so swapping members of different sizes lowers the score.
    """
    return re.sub(r"_\d+$", "", category)


@lru_cache(maxsize=4096)
def category_word(category: str) -> str:
    """`CoffeeTable`, `coffee table ` and `coffee_table_02` are all `coffee_table`."""
    composed = unicodedata.normalize("NFC", category)
    words = re.split(r"(?<=[a-z])(?=[A-Z])|[\s_\u200b\ufeff-]+", composed)
    return group_of("_".join(filter(None, words))).lower()


@dataclass(frozen=True, eq=False)
class GroundTruth:
    """The targets of one scene, in inventory order."""

    ids: tuple[str, ...]
    categories: tuple[str, ...]
    groups: tuple[str, ...]
    boxes: Floats
    """(targets, 2, 3): the least and the greatest corner, in world axes."""
    centres: Floats
    """(targets, 3), in world axes. The official files round them apart from the boxes."""
    task_to_world: Floats
    radius_m: float

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {target_id: index for index, target_id in enumerate(self.ids)}

    @cached_property
    def group_indices(self) -> Ints:
        """Each target's group as a number, counted from 0 in order of first appearance."""
        numbers = {group: number for number, group in enumerate(dict.fromkeys(self.groups))}
        return np.array([numbers[group] for group in self.groups])


class Targets(NamedTuple):
    """The ground truth of several episodes as arrays: a row each, padded to one length."""

    groups: Ints
    """(episodes, targets): numbered from 0, and `PADDING` past an episode's last target."""
    centres: Floats
    """(episodes, targets, 3), in world axes."""
    boxes: Floats
    """(episodes, targets, 2, 3), in world axes."""
    task_to_world: Floats
    """(episodes, 4, 4)."""

    @classmethod
    def blank(cls, *shape: int) -> Self:
        """`shape` is (episodes, targets)."""
        centres, boxes = np.zeros((*shape, 3)), np.zeros((*shape, 2, 3))
        return cls(np.full(shape, PADDING), centres, boxes, np.zeros((shape[0], 4, 4)))

    def put(self, row: int, truth: GroundTruth) -> None:
        known = row, slice(len(truth.ids))
        self.groups[row], self.task_to_world[row] = PADDING, truth.task_to_world
        self.groups[known], self.centres[known] = truth.group_indices, truth.centres
        self.boxes[known] = truth.boxes
