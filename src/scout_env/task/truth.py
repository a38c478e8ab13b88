"""The targets' true boxes, which scoring needs and an agent never sees."""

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
    """Returns a category's group: the category without a trailing `_digits`, as in `book_02`.

    Predictions are matched to a group's members whatever their ids. But each takes the box of the
    id that it was submitted under, so swapping members of different sizes lowers the score.
    """
    return re.sub(r"_\d+$", "", category)


@lru_cache(maxsize=4096)
def category_word(category: str) -> str:
    """Normalises a category's spelling: `CoffeeTable` and `coffee table_02` give `coffee_table`."""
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
    """The minimum and maximum corners in the world, in metres, (targets, 2, 3)."""
    centres: Floats
    """World centres, (targets, 3). The official files round these and the boxes separately."""
    task_to_world: Floats
    radius_m: float

    @cached_property
    def index_of(self) -> dict[str, int]:
        """A mapping from each target's id to its index."""
        return {target_id: index for index, target_id in enumerate(self.ids)}

    @cached_property
    def group_indices(self) -> Ints:
        """Each target's group as a number, (targets,), from 0 in order of first appearance."""
        numbers = {group: number for number, group in enumerate(dict.fromkeys(self.groups))}
        return np.array([numbers[group] for group in self.groups])


class Targets(NamedTuple):
    """The ground truth of N episodes as arrays, padded to T targets. Lengths are in metres."""

    groups: Ints
    """Each target's group, numbered from 0, or -1 for padding, (N, T)."""
    centres: Floats
    """The centres of the boxes in the world, (N, T, 3)."""
    boxes: Floats
    """The minimum and maximum corners of the boxes in the world, (N, T, 2, 3)."""
    task_to_world: Floats
    """The transform from each episode's task frame to the world, (N, 4, 4)."""

    @classmethod
    def blank(cls, *shape: int) -> Self:
        """Returns arrays of the shape (N, T) that hold only padding."""
        centres, boxes = np.zeros((*shape, 3)), np.zeros((*shape, 2, 3))
        return cls(np.full(shape, PADDING), centres, boxes, np.zeros((shape[0], 4, 4)))

    def put(self, row: int, truth: GroundTruth) -> None:
        """Writes one scene's ground truth into a row."""
        known = row, slice(len(truth.ids))
        self.groups[row], self.task_to_world[row] = PADDING, truth.task_to_world
        self.groups[known], self.centres[known] = truth.group_indices, truth.centres
        self.boxes[known] = truth.boxes
