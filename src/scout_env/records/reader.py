"""Reads run folders: ours, and the official harness's."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, MissingDataError, ScoutError
from scout_env.files import Model, read_json
from scout_env.records import format as files
from scout_env.task.tools import FinishMapping
from scout_env.task.truth import GroundTruth

_EPISODE_FILES = (files.GROUND_TRUTH, files.PREDICTIONS, files.TRACE, "run_error.json")


@dataclass(frozen=True, eq=False)
class Episode:
    name: str
    truth: GroundTruth
    targets: Ints
    """For each prediction, the target whose id it was submitted under."""
    points: Floats
    finished: bool
    """Whether the last tool call is a successful `finish_mapping`."""
    origin: files.EpisodeOrigin | None
    """None if the official harness played it."""


@dataclass(frozen=True)
class RunFolder:
    run: files.Run | None
    """None for a folder that the official harness wrote."""
    episodes: list[Episode]
    unreadable: dict[str, str]
    """Why each of the other episodes cannot be scored."""


def read_run(folder: Path) -> RunFolder:
    if not folder.is_dir():
        raise MissingDataError(f"{folder} is not a folder.")
    run = read_settings(folder)
    found = sorted(each.name for each in folder.iterdir() if _is_episode(each))
    names = dict.fromkeys([*(run.episodes if run else ()), *found])
    if not names:
        hint = "It is one episode: give its parent." if _is_episode(folder) else "Is it a run?"
        raise InputError(f"{folder} has no folder with a {files.GROUND_TRUTH} in it. {hint}")
    episodes, unreadable = [], {}
    for name in names:
        try:
            episodes.append(read_episode(folder / name))
        except (ScoutError, OSError) as error:
            unreadable[name] = str(error)
    return RunFolder(run, episodes, unreadable)


def read_settings(folder: Path) -> files.Run | None:
    return _read_ours(folder / files.RUN, files.Run)


def read_episode(folder: Path) -> Episode:
    truth = read_ground_truth(folder / files.GROUND_TRUTH)
    path = folder / files.PREDICTIONS
    predictions = read_json(path, files.PredictionsFile).predictions
    _require_distinct((prediction.id for prediction in predictions), path)
    for prediction in predictions:
        if prediction.id not in truth.index_of:
            raise InputError(f"{path}: the id {prediction.id!r} is not in {files.GROUND_TRUTH}.")
    return Episode(
        folder.name,
        truth,
        np.array([truth.index_of[prediction.id] for prediction in predictions], int),
        np.array([prediction.xyz_m for prediction in predictions]).reshape(-1, 3),
        _finished(folder / files.TRACE),
        _read_ours(folder / files.EPISODE_INFO, files.EpisodeOrigin),
    )


def read_ground_truth(path: Path) -> GroundTruth:
    content = read_json(path, files.GroundTruthFile)
    _require_distinct((obj.id for obj in content.objects), path)
    task_to_world = np.eye(4)
    task_to_world[:3, :3] = content.camera_to_world_rotation
    task_to_world[:3, 3] = content.origin_world_m
    return GroundTruth(
        ids=tuple(obj.id for obj in content.objects),
        categories=tuple(obj.category for obj in content.objects),
        groups=tuple(obj.group for obj in content.objects),
        boxes=np.array([(obj.bbox_world_min_m, obj.bbox_world_max_m) for obj in content.objects]),
        centres=np.array([obj.center_world_m for obj in content.objects]),
        task_to_world=task_to_world,
        radius_m=content.target_radius_m,
    )


def read_lines(path: Path) -> list[Any]:
    """The values of a JSON Lines file, less a last line that a crash has torn."""
    lines = path.read_text("utf-8-sig", errors="replace").split("\n")
    values = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                values.append(json.loads(line))
        except (ValueError, RecursionError):
            if number < len(lines):
                raise InputError(f"{path}: line {number} is not valid JSON.") from None
    return values


def _read_ours(path: Path, model: type[Model]) -> Model | None:
    """None if the file is absent, or is the official harness's."""
    version = read_json(path, files.Versioned).format_version if path.exists() else 0
    if version > files.FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this scout-env reads up to "
            f"{files.FORMAT_VERSION}. Upgrade scout-env."
        )
    return read_json(path, model) if version else None


def _finished(trace: Path) -> bool:
    lines = read_lines(trace) if trace.exists() else []
    match [line for line in lines if isinstance(line, dict) and "tool" in line]:
        case [*_, {"tool": FinishMapping.name, "result": {"finished": True}}]:
            return True
    return False


def _is_episode(folder: Path) -> bool:
    return any((folder / name).exists() for name in _EPISODE_FILES)


def _require_distinct(ids: Iterable[str], path: Path) -> None:
    for repeated, count in Counter(ids).most_common(1):
        if count > 1:
            raise InputError(f"{path}: the id {repeated!r} is there {count} times.")
