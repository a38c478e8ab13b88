"""Reads run folders: ours, and the official harness's."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import RootModel, ValidationError

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, MissingDataError, ScoutError, UnavailableError
from scout_env.files import Model, contents, read_json
from scout_env.records import format as files
from scout_env.records import harness
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.task.rules import Rules
from scout_env.task.scoring import Score, score
from scout_env.task.tools import TOOLS, FinishMapping
from scout_env.task.truth import GroundTruth

_EPISODE_FILES = (files.GROUND_TRUTH, files.PREDICTIONS, files.TRACE, files.BREAK)


@dataclass(frozen=True, eq=False)
class Episode:
    """An episode that has ended, as read from its folder."""

    name: str
    """The path of its folder, relative to the run's."""
    folder: Path
    truth: GroundTruth
    targets: Ints
    """For each prediction, the target whose id it was submitted under."""
    points: Floats
    finished: bool
    """Whether the last tool call is a successful `finish_mapping`."""
    origin: files.EpisodeOrigin | None
    """Our labels of it, or None if the official harness played it."""
    flaw: str | None = None
    """What is wrong with its trace, if it can be scored all the same."""
    official: harness.HarnessEpisode | None = None
    """The official harness's labels of it, or None if we played it."""
    start: files.StartFile | None = None

    @cached_property
    def played_as(self) -> files.Run | None:
        """The settings that it was played with, if the run's have changed since."""
        return _read_ours(self.folder / files.PLAYED_AS, files.Run)

    @cached_property
    def began_elsewhere(self) -> bool:
        """Whether the episode had a random start in place of its scene's own."""
        return "start" in read_reset_options(self.folder)

    @cached_property
    def score(self) -> Score:
        """The benchmark's score of its predictions."""
        return score(self.truth, self.targets, self.points)

    @property
    def scene(self) -> str:
        """The name of its scene."""
        return (self.origin and self.origin.scene) or self.folder.name

    @property
    def repeat(self) -> str:
        """The name of its repeat's folder, or an empty string in a run without repeats."""
        return self.name.rpartition("/")[0]

    @property
    def end_reason(self) -> str:
        """Why it ended, such as `finished` or `out_of_turns`."""
        recorded = self.origin and self.origin.end_reason
        otherwise = self.official.stop.reason if self.official else "unfinished"
        return recorded or ("finished" if self.finished else otherwise)


@dataclass(frozen=True)
class RunFolder:
    """All that was read from a run folder. Episodes are keyed by their folders' relative paths."""

    run: files.Run | None
    """Its settings, or None for a folder that the official harness wrote."""
    episodes: list[Episode]
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why each damaged episode cannot be scored."""
    open: dict[str, files.Break] = field(default_factory=dict)
    """The episodes that have not ended."""
    usage: dict[str, files.Usage] = field(default_factory=dict)
    """The tokens and cost of each episode that has any."""
    flaws: dict[str, str] = field(default_factory=dict)
    """What is wrong with files that no score needs, by episode or file."""
    uncounted: list[str] = field(default_factory=list)
    """The episodes in a batch of the harness's that are none of the benchmark's scenes."""

    def rules_of(self, episode: Episode) -> Rules:
        """Returns the rules that one of its episodes was played by."""
        if episode.played_as:
            return RunFolder(episode.played_as, []).rules
        return episode.official.rules if episode.official and not self.run else self.rules

    @property
    def rules(self) -> Rules:
        """The rules of the run as a whole. For one episode, use `rules_of`."""
        if not self.run:
            origins = [each.origin for each in self.episodes if each.origin]
            return Rules(origins[0].protocol if origins else "reference")
        given = {each.name: self.run.env.get(each.name) for each in fields(Rules)}
        numbers: dict[str, Any] = {k: v for k, v in given.items() if isinstance(v, int | float)}
        numbers["camera"] = given["camera"] or "free"
        tools = self.run.env.get("tools")
        if isinstance(tools, list):
            numbers["absent_tools"] = frozenset(name for name in TOOLS if name not in tools)
        extra_tools = {tool.name: tool.schema for tool in self.run.extra_tools}
        return Rules(self.run.protocol, **numbers, extra_tools=extra_tools)


def read_run(folder: Path) -> RunFolder:
    """Reads a run folder, with all its repeats. A damaged episode is listed, and raises no error.

    Raises:
        MissingDataError: The folder does not exist.
        InputError: It holds no run.
    """
    if not folder.is_dir():
        raise MissingDataError(f"{folder} is not a folder.")
    runs: dict[Path, files.Run | None] = {}
    flaws = {}
    for repeat_folder in repeats_in(folder) or [folder]:
        try:
            runs[repeat_folder] = read_settings(repeat_folder)
        except InputError as error:
            runs[repeat_folder] = None
            flaws[(repeat_folder / files.RUN).relative_to(folder).as_posix()] = str(error)
    read = RunFolder(next(filter(None, runs.values()), None), [], flaws=flaws)
    for repeat_folder, run in runs.items():
        batch = not run and (repeat_folder / files.BATCH_SUMMARY).exists()
        places = _batch_folders(repeat_folder) if batch else episode_folders(repeat_folder, run)
        for place in places:
            name = place.relative_to(folder).as_posix()
            if batch and place.name not in OFFICIAL_SCENES:
                read.uncounted.append(name)
            try:
                _add_episode(read, name, place, batch)
            except (ScoutError, OSError) as error:
                read.unreadable[name] = str(error)
    return read


def _add_episode(read: RunFolder, name: str, folder: Path, batch: bool) -> None:
    ours = read.run is not None and not batch
    if broken_off := _break_in(folder, ours, batch):
        read.open[name] = broken_off
    else:
        episode = replace(read_episode(folder, batch), name=name)
        read.episodes.append(episode)
        ours = episode.origin is not None
        if episode.flaw:
            read.flaws[name] = episode.flaw
    try:
        usage = read_usage(folder) if ours else _harness_usage(folder)
    except ScoutError as error:
        usage, read.flaws[name] = files.Usage(), str(error)  # Its cost is unknown.
    if usage != files.NO_USAGE:
        read.usage[name] = usage


def repeats_in(folder: Path) -> list[Path]:
    """Returns the folders of a run's repeats in order, or an empty list if it has none."""
    marks = files.RUN, f"*/{files.GROUND_TRUTH}"
    named = folder.glob(f"{files.REPEAT_PREFIX}*")
    found = (path for path in named if any(any(path.glob(mark)) for mark in marks))
    return sorted(found, key=lambda repeat: (len(repeat.name), repeat.name))


def read_settings(folder: Path) -> files.Run | None:
    """Reads a folder's `run.json`, or returns None if it has none of ours."""
    return _read_ours(folder / files.RUN, files.Run)


def read_episode(folder: Path, in_batch: bool = False) -> Episode:
    """Reads an episode that has ended. `in_batch` says that the official harness played it."""
    truth = read_ground_truth(folder / files.GROUND_TRUTH)
    path = folder / files.PREDICTIONS
    predictions = read_json(path, files.PredictionsFile).predictions
    _require_distinct((prediction.id for prediction in predictions), path)
    for prediction in predictions:
        if prediction.id not in truth.index_of:
            raise InputError(f"{path}: the id {prediction.id!r} is not in {files.GROUND_TRUTH}.")
    origin = None if in_batch else _read_ours(folder / files.EPISODE_INFO, files.EpisodeOrigin)
    trace, flaw = [], None
    try:
        trace = read_trace_lines(folder, required=origin is not None)
        finished, flaw = _finished(trace), _cut_off(folder / files.TRACE, trace, origin)
        if flaw and origin:
            finished = origin.end_reason == "finished"
    except ScoutError as error:
        if not origin:
            raise
        finished, flaw = origin.end_reason == "finished", str(error)
    return Episode(
        folder.name,
        folder,
        truth,
        np.array([truth.index_of[prediction.id] for prediction in predictions], int),
        np.array([prediction.xyz_m for prediction in predictions]).reshape(-1, 3),
        finished,
        origin,
        flaw,
        None if origin else harness.HarnessEpisode.read(folder, trace),
        read_start(folder) if origin else None,
    )


def read_ground_truth(path: Path) -> GroundTruth:
    """Reads a `ground_truth.json`, ours or the official harness's."""
    content = read_json(path, files.GroundTruthFile)
    _require_distinct((obj.id for obj in content.objects), path)
    task_to_world = np.eye(4)
    task_to_world[:3, :3] = content.camera_to_world_rotation
    task_to_world[:3, 3] = content.origin_world_m
    centres = np.array([obj.center_world_m for obj in content.objects])
    if (radius_m := content.target_radius_m) is None:
        radius_m = float(np.linalg.norm(centres - content.origin_world_m, axis=1).max())
    return GroundTruth(
        ids=tuple(obj.id for obj in content.objects),
        categories=tuple(obj.category for obj in content.objects),
        groups=tuple(obj.group for obj in content.objects),
        boxes=np.array([(obj.bbox_world_min_m, obj.bbox_world_max_m) for obj in content.objects]),
        centres=centres,
        task_to_world=task_to_world,
        radius_m=radius_m,
    )


def read_lines(path: Path) -> list[Any]:
    """Returns the values of a JSON Lines file, without a last line that a crash has cut off."""
    lines = path.read_bytes().split(b"\n")  # A crash may have cut the last line inside a letter.
    values = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                values.append(json.loads(line))
        except (ValueError, RecursionError):
            if number < len(lines):
                raise InputError(f"{path}: line {number} is not valid JSON in UTF-8.") from None
    return values


def read_trace_lines(folder: Path, required: bool = False) -> list[Any]:
    """Returns the lines of an episode's trace. Unless it is `required`, it may be absent."""
    if (path := folder / files.TRACE).exists():
        return read_lines(path)
    if required:
        raise MissingDataError(f"{path} is missing")
    return []


def read_turns(folder: Path) -> list[files.RecordedTurn]:
    """Returns an episode's recorded turns. The official harness's episodes have none."""
    path = folder / files.TURNS
    lines = read_lines(path) if path.exists() else []
    try:
        turns = [files.RecordedTurn.model_validate(line) for line in lines]
    except ValidationError as error:
        raise InputError(f"{path}: a line is no turn: {error.errors()[0]['msg']}.") from None
    if any(t.turn != number or len(t.calls) != len(t.results) for number, t in enumerate(turns)):
        raise InputError(f"{path}: a turn is missing, repeated or incomplete.")
    return turns


def pictures_in(folder: Path) -> list[Path]:
    """Returns the files of an episode's frames, and of the images that its extra tools returned."""
    return sorted([*folder.glob(files.FRAMES), *folder.glob(files.TOOL_IMAGES)])


def read_start(folder: Path) -> files.StartFile | None:
    """Returns the state that an episode was restored from, or None if it was not restored."""
    path = folder / files.START
    return read_json(path, files.StartFile) if path.exists() else None


def read_reset_options(folder: Path) -> dict[str, Any]:
    """Returns the options of `reset` that an episode was begun with."""
    if not (path := folder / files.RESET).exists():
        return {}
    return read_json(path, files.ResetOptions).model_dump(exclude_none=True)


def read_digests(folder: Path) -> dict[str, str]:
    """Returns the checksums that an episode recorded of its scene, which may be none."""
    path = folder / files.DIGESTS
    return read_json(path, RootModel[dict[str, str]]).root if path.exists() else {}


def read_usage(folder: Path) -> files.Usage:
    """Returns the tokens and cost of one of our episodes, whether it has ended or not."""
    if not has_ended(folder):
        return files.total_usage(read_turns(folder))
    path = folder / files.USAGE
    return read_json(path, files.Usage) if path.exists() else files.NO_USAGE


def has_ended(episode_folder: Path) -> bool:
    """Returns whether one of our episodes has ended."""
    return (episode_folder / files.EPISODE_INFO).exists()


def episode_folders(folder: Path, run: files.Run | None) -> list[Path]:
    """Returns the folders of a run's episodes: those that it lists, and then any others."""
    found = sorted(each.name for each in contents(folder) if is_episode(each))
    names = dict.fromkeys([*(run.episodes if run else ()), *found])
    if not names and not run:
        hint = "It is one episode: give its parent." if is_episode(folder) else "Is it a run?"
        raise InputError(f"{folder} has no folder with a {files.GROUND_TRUTH} in it. {hint}")
    return [folder / name for name in names]


def _batch_folders(folder: Path) -> list[Path]:
    """Returns a folder for each of the benchmark's scenes, played or not, and then any others."""
    begun = (each for each in contents(folder) if is_episode(each) or (each / files.LOG).exists())
    found = sorted(each.name for each in begun)
    return [folder / name for name in dict.fromkeys([*OFFICIAL_SCENES, *found])]


def _harness_usage(folder: Path) -> files.Usage:
    if total := harness.recorded_usage(folder):
        return total
    replies = filter(harness.is_reply, read_trace_lines(folder))
    return sum(filter(None, map(harness.reply_usage, replies)), files.NO_USAGE)


def _break_in(folder: Path, ours: bool, batch: bool) -> files.Break | None:
    if has_ended(folder) and ours:
        return None
    if (folder / files.GROUND_TRUTH).exists() and (folder / files.PREDICTIONS).exists():
        return None
    if (path := folder / files.BREAK).exists():
        return harness.recorded_break(folder) if batch else read_json(path, files.Break)
    if batch:
        return harness.without_predictions(folder)
    return files.Break(reason="in_play" if folder.exists() else "not_started") if ours else None


def _read_ours(path: Path, model: type[Model]) -> Model | None:
    """Reads a file of ours. It returns None if the file is absent or is the official harness's."""
    version = read_json(path, files.Versioned).format_version if path.exists() else 0
    if version > files.FORMAT_VERSION:
        raise UnavailableError(
            f"{path} has format version {version}, and this scout-env reads up to "
            f"{files.FORMAT_VERSION}. Upgrade scout-env."
        )
    return read_json(path, model) if version else None


def _cut_off(path: Path, trace: list[Any], origin: files.EpisodeOrigin | None) -> str | None:
    """Says so if an ended episode's trace stops inside a line or, if it is ours, too early."""
    lines = path.read_bytes().split(b"\n") if path.exists() else []
    is_cut = sum(bool(line.strip()) for line in lines) > len(trace)
    if origin:
        is_cut |= sum(map(harness.is_reply, trace)) < origin.turns
        is_cut |= origin.end_reason == "finished" and not _finished(trace)
    return f"{path} is cut off." if is_cut else None


def _finished(trace: list[Any]) -> bool:
    match [line for line in trace if isinstance(line, dict) and "tool" in line]:
        case [*_, {"tool": FinishMapping.name, "result": {"finished": True}}]:
            return True
    return False


def is_episode(folder: Path) -> bool:
    """Returns whether a folder holds any of an episode's files."""
    return any((folder / name).exists() for name in _EPISODE_FILES)


def _require_distinct(ids: Iterable[str], path: Path) -> None:
    repeated = [(each, count) for each, count in Counter(ids).most_common(1) if count > 1]
    if repeated:
        raise InputError("{}: the id {!r} is there {} times.".format(path, *repeated[0]))
