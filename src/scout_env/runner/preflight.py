"""Checks our ground truth before any play: against the data set's, and against a resumed run's."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np

from scout_env.errors import InputError
from scout_env.records.format import GROUND_TRUTH
from scout_env.records.reader import has_ended, read_ground_truth
from scout_env.scenes.names import FIXED_SCENES
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.scenes.official.load import official_truth
from scout_env.scenes.official.truth_files import find_truth_files
from scout_env.scenes.scene import MAX_TARGETS
from scout_env.scenes.sources import find_scene
from scout_env.task.truth import GroundTruth

TOLERANCE_M = 1e-4
TURN_TOLERANCE = 1e-5
"""For the start's rotation matrix: it moves a point 10 m away by `TOLERANCE_M`."""


def require_official_truth(scene_names: Iterable[str], data_dir: Path | None) -> None:
    """Raises `InputError` if an official scene differs from a `ground_truth.json` of the data set.

    Other scenes pass, and so do official ones that have no such file.
    """
    names = [name for name in scene_names if name in OFFICIAL_SCENES]
    truth_files = find_truth_files(names, data_dir) if names else {}
    for name in names:
        paths = truth_files.get(name)
        if paths and (found := mismatches(official_truth(name, data_dir), paths)):
            raise InputError(
                f"{name} {found[0]}. Its scores would not be the benchmark's. `scout scenes pull "
                f"{name}` mends damaged files, and `scout scenes verify` checks every scene."
            )


def require_unchanged_scenes(
    folder: Path, episodes: dict[str, str], target_count: int | None
) -> None:
    """A scene file can be edited, and a release can change `train`. Old scores must not stand."""
    for episode, name in episodes.items():
        if name not in FIXED_SCENES and has_ended(folder / episode):
            now = find_scene(name).load().nearest(target_count or MAX_TARGETS).truth
            then = read_ground_truth(folder / episode / GROUND_TRUTH)
            if change := next(differences(now, then), None):
                raise InputError(
                    f"{name} has changed since it was played into {folder}: {change}. "
                    "Choose a new folder."
                )


def mismatches(ours: GroundTruth, truth_files: list[Path]) -> list[str]:
    """What to say of the scene for each file that it differs from."""
    return [
        f"differs from {path}: {'; '.join(found)}"
        for path in truth_files
        if (found := list(differences(ours, read_ground_truth(path))))
    ]


def differences(ours: GroundTruth, theirs: GroundTruth) -> Iterator[str]:
    """The first or the worst of each kind."""
    if ours.ids == theirs.ids:
        yield from _target_differences(ours, theirs)
    else:
        yield _id_difference(ours.ids, theirs.ids)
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
