"""Describes in words how two ground truths differ."""

from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from scout_env.task.truth import GroundTruth

TOLERANCE_M = 1e-4
TURN_TOLERANCE = 1e-5
"""For the start's rotation matrix: it moves a point 10 m away by `TOLERANCE_M`."""


def differences(ours: GroundTruth, theirs: GroundTruth, any_start: bool = False) -> Iterator[str]:
    """Yields a phrase for each kind of difference between two ground truths.

    Each phrase describes the first or the largest difference of its kind.

    Args:
        ours: The ground truth to describe.
        theirs: The ground truth that was expected.
        any_start: Whether to ignore the start and the radius, and compare only the targets.
    """
    if ours.ids == theirs.ids:
        yield from _target_differences(ours, theirs)
    else:
        yield _id_difference(ours.ids, theirs.ids)
    if any_start:
        return
    if abs(ours.radius_m - theirs.radius_m) > TOLERANCE_M:
        yield f"the radius is {ours.radius_m:.4f} m, not {theirs.radius_m:.4f} m"
    start_gap = np.abs(ours.task_to_world - theirs.task_to_world)
    if (gap_m := start_gap[:3, 3].max()) > TOLERANCE_M:
        yield f"the start is {gap_m * 1000:.2f} mm off"
    if start_gap[:3, :3].max() > TURN_TOLERANCE:
        yield "the start faces another way"


def _id_difference(ours: tuple[str, ...], theirs: tuple[str, ...]) -> str:
    pairs = enumerate(zip_longest(ours, theirs, fillvalue="absent"), start=1)
    number, (our_id, their_id) = next(pair for pair in pairs if pair[1][0] != pair[1][1])
    kind = "the order differs" if set(ours) == set(theirs) else "the ids differ"
    return f"{kind}: target {number} is {our_id}, not {their_id}"


def _target_differences(ours: GroundTruth, theirs: GroundTruth) -> Iterator[str]:
    for target, our_group, their_group in zip(ours.ids, ours.groups, theirs.groups, strict=True):
        if our_group != their_group:
            yield f"the group of {target} is {our_group}, not {their_group}"
            break
    gaps_m = np.abs(ours.boxes - theirs.boxes).max(axis=(1, 2))
    if off := np.count_nonzero(gaps_m > TOLERANCE_M):
        yield (
            f"the box of {ours.ids[gaps_m.argmax()]} is {gaps_m.max() * 1000:.2f} mm off "
            f"({off} of {len(gaps_m)} boxes differ)"
        )
