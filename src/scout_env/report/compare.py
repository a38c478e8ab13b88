"""Compares two runs, scene by scene."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.errors import InputError
from scout_env.records.changes import differing_code, differing_settings
from scout_env.records.format import Run
from scout_env.records.reader import Episode, RunFolder, read_digests, read_run
from scout_env.report.aggregate import by_metric
from scout_env.report.intervals import Interval, ratio_intervals
from scout_env.report.scores import labels_of
from scout_env.scenes.homes import LOOKS_VERSION
from scout_env.task.differences import differences
from scout_env.task.scoring import METRICS, macro

_TWO_VERSIONS = "one version", "another"


@dataclass(frozen=True)
class Comparison:
    """The paired difference between two runs. Metrics are fractions, keyed by their names."""

    scenes: dict[str, tuple[dict[str, float], dict[str, float]]]
    """The eight metrics of each shared scene in the first run and in the second, over repeats."""
    difference: dict[str, float]
    """The second run's metrics minus the first's, as a mean over those scenes."""
    interval: dict[str, Interval] | None
    """The difference's 95% bootstrap interval over the scenes. It is None for a single scene."""
    unpaired: dict[str, str]
    """Why each other scene is left out."""
    settings: dict[str, tuple[str, str]]
    """Each setting that differs, with its value in the first run and in the second, as text."""


def compare_runs(
    first: str | PathLike[str], second: str | PathLike[str], *, finished_only: bool = False
) -> Comparison:
    """Compares two run folders on the scenes that both have scored with the same targets.

    Args:
        first: A run folder, ours or the official harness's.
        second: Another. Differences are its scores minus the first's.
        finished_only: Whether to leave out episodes that did not call `finish_mapping`.

    Returns:
        The paired scores, their mean difference and its interval, and the settings that differ.

    Raises:
        ScoutError: A folder holds no run, or the runs have no scored scene in common.
    """
    one, other = (read_run(Path(folder).expanduser()) for folder in (first, second))
    return compare(one, other, finished_only)


def compare(first: RunFolder, second: RunFolder, finished_only: bool = False) -> Comparison:
    """Compares two runs that have been read. See `compare_runs`."""
    one, other = _by_scene(first, finished_only), _by_scene(second, finished_only)
    scenes, unpaired = {}, {}
    edited: dict[str, tuple[str, str]] = {}
    for scene in one | other:
        if scene not in one or scene not in other:
            unpaired[scene] = f"only the {'first' if scene in one else 'second'} run has a score"
        elif change := _difference(other[scene][0], one[scene][0]):
            unpaired[scene] = f"its targets differ: {change}"
        else:
            scenes[scene] = _mean(one[scene]), _mean(other[scene])
            then, now = (read_digests(episodes[scene][0].folder) for episodes in (one, other))
            parts = (part for part in then if then[part] != now.get(part, then[part]))
            edited |= {f"the {part} of {scene}": _TWO_VERSIONS for part in parts}
    if not scenes:
        raise InputError(
            f"The two runs have no scored scene in common. {_why_none(one, other, unpaired)}"
        )
    gains = np.array(
        [[now[name] - then[name] for name in METRICS] for then, now in scenes.values()]
    )
    return Comparison(
        scenes,
        dict(zip(METRICS, gains.mean(axis=0).tolist(), strict=True)),
        by_metric(ratio_intervals(list(scenes), gains, np.ones_like(gains), least=-1)),
        unpaired,
        _differing_settings(first, second) | edited,
    )


def _why_none(one: Mapping[str, Any], other: Mapping[str, Any], unpaired: dict[str, str]) -> str:
    if shared := [scene for scene in one if scene in other]:
        return f"Both played {shared[0]}, but {unpaired[shared[0]]}."
    first, second = (f"scenes such as {min(each)}" if each else "no scene" for each in (one, other))
    return f"The first has scores for {first}, and the second for {second}."


def _differing_settings(first: RunFolder, second: RunFolder) -> dict[str, tuple[str, str]]:
    one, other = settings_of(first), settings_of(second)
    settings = differing_settings(one, other)
    if one.agent != other.agent:  # Then the code differs as a matter of course.
        return settings
    edited = differing_code(one, other)
    return settings | {f"the code of {name}": _TWO_VERSIONS for name in edited}


def settings_of(read: RunFolder) -> Run:
    """Returns the run's settings. Of the official harness's, only a few are recorded."""
    if read.run:
        return read.run
    labels, rules = labels_of(read), read.rules_of(read.episodes[0])
    env: dict[str, Any] = {"image_size": rules.image_size}
    if labels.turn_budgets:
        env["max_turns"] = max(labels.turn_budgets)
    return Run(
        **{name: getattr(labels, name) for name in ("agent", "privileged", "suite", "protocol")},
        looks_version=LOOKS_VERSION,
        env=env,
        agent_settings={"effort": labels.effort},
        versions={},
    )


def _difference(a: Episode, b: Episode) -> str | None:
    return next(differences(a.truth, b.truth, a.began_elsewhere or b.began_elsewhere), None)


def _by_scene(read: RunFolder, finished_only: bool) -> dict[str, list[Episode]]:
    scenes: dict[str, list[Episode]] = {}
    for episode in read.episodes:
        if episode.finished or not finished_only:
            scenes.setdefault(episode.scene, []).append(episode)
    return scenes


def _mean(episodes: list[Episode]) -> dict[str, float]:
    return macro([each.score for each in episodes])
