"""Computes all the figures of a run folder."""

from collections import Counter
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from scout_env.errors import InputError
from scout_env.records.format import NO_USAGE, EpisodeOrigin, Usage
from scout_env.records.reader import Episode, RunFolder, read_run
from scout_env.records.trace import read_play
from scout_env.report.aggregate import Aggregate, aggregate
from scout_env.report.diagnosis import FAILURES, Diagnosis, ToolUse, diagnose, tool_use
from scout_env.report.events import Play
from scout_env.report.objects import Accuracy, ObjectResult, accuracy, breakdowns, object_results
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.task.tools import FinishMapping

CANNOT_FINISH = "With no finish_mapping there is no official aggregate. Read that of all episodes."
_UNFINISHED = "The last tool call is not a successful finish_mapping."


class RunLabels(NamedTuple):
    """What is printed beside a run's scores. `RunScores` describes each field."""

    agent: str
    privileged: bool
    suite: str
    protocol: str
    effort: str | None
    turn_budgets: list[int]
    variants: list[str]
    mixed: list[str]
    doubts: dict[str, list[str]]


@dataclass(frozen=True)
class RunScores:
    """All the figures of a run. `docs/reports.md` gives the rule behind each.

    Episodes are keyed by their folders' relative paths, and metrics are fractions from 0 to 1.
    """

    agent: str
    """The agent's name. If the episodes have several, all are listed."""
    privileged: bool
    """Whether any episode read the truth, so that this is no benchmark result."""
    suite: str
    """The scenes that were asked for."""
    protocol: str
    """The preset of the rules: `standard` or `reference`."""
    episodes: dict[str, dict[str, float]]
    """The eight metrics of each episode that could be read."""
    excluded: dict[str, str]
    """Why each episode that `finished` leaves out is left out."""
    end_reasons: dict[str, str]
    """Why each of `episodes` ended."""
    open: dict[str, str]
    """Why each open episode has not ended. A resumed run goes on with these."""
    usage: Usage
    """The tokens and cost of every recorded turn, including those of open episodes."""
    finished: Aggregate | None
    """The official aggregate; None if no episode finished."""
    all_episodes: Aggregate | None
    """The aggregate over all of `episodes`, finished or not. The fields below cover those too."""
    end_counts: dict[str, int]
    """How many episodes stopped for each reason, including open and `unreadable` ones."""
    damaged: dict[str, str]
    """What is wrong with each damaged episode or file. One that is in `episodes` is scored."""
    objects: list[ObjectResult]
    """The IoU and the centre error of every target."""
    accuracy: Accuracy | None
    """The coverage, IoU and centre errors of all targets, pooled."""
    accuracy_by: dict[str, dict[str, Accuracy]]
    """The same for each kind of target, by `size`, `repetition`, `source` and `category`."""
    diagnoses: dict[str, Diagnosis]
    """How each episode used its tools."""
    tool_use: ToolUse | None
    """The diagnoses, pooled."""
    failures: dict[str, list[str]]
    """The episodes that have each of the paper's three failures."""
    effort: str | None = None
    """The reasoning effort that the official harness sent. In our runs it is part of `agent`."""
    turn_budgets: list[int] = field(default_factory=list)
    """The distinct turn budgets that the episodes recorded."""
    uncounted: list[str] = field(default_factory=list)
    """In a batch of the harness's, the episodes that are none of the benchmark's scenes.

    As in its scorer, they are neither in `finished` nor in `excluded`.
    """
    variants: list[str] = field(default_factory=list)
    """How the task differed from the benchmark's: the env's arguments, and then wrappers."""
    mixed: list[str] = field(default_factory=list)
    """What changed between the episodes. With any, the scores are not of one agent and task."""
    doubts: dict[str, list[str]] = field(default_factory=dict)
    """Each reason to doubt a score, such as a missing texture, with its episodes."""


def score_run(folder: str | PathLike[str]) -> RunScores:
    """Scores a run folder. It writes nothing.

    Args:
        folder: A run folder, ours or the official harness's.

    Returns:
        The run's figures. The benchmark's score is `finished.macro["all_mean_iou"]`.

    Raises:
        ScoutError: The folder does not exist, or holds no run.
    """
    return scores_of(read_run(Path(folder).expanduser()))


def scores_of(read: RunFolder) -> RunScores:
    """Scores a run that has been read."""
    episodes = read.episodes
    unfinished = {each.name: _why_unfinished(each) for each in episodes if not each.finished}
    if FinishMapping.name in read.rules.absent_tools:
        unfinished = dict.fromkeys(unfinished, CANNOT_FINISH)
    broken_off = {name: f"{why.reason}: {why.error}".strip(": ") for name, why in read.open.items()}
    end_reasons = {each.name: each.end_reason for each in episodes}
    still_open = {name: why.reason for name, why in read.open.items()}
    reasons = (end_reasons | still_open | dict.fromkeys(read.unreadable, "unreadable")).values()
    objects = [result for each in episodes for result in object_results(each)]
    diagnoses, flaws = {}, dict(read.flaws)
    for each in episodes:
        turns, flaw = read_play(each.folder)
        diagnoses[each.name] = diagnose(each, Play.of(turns, each.start), read.rules_of(each))
        if not flaw and each.origin and 0 < len(turns) < each.origin.turns:
            flaw = (
                f"It had {each.origin.turns} turns, and its record is cut off after {len(turns)}."
            )
        if flaw:
            flaws[each.name] = flaw
    excluded = unfinished | broken_off | read.unreadable
    return RunScores(
        **labels_of(read)._asdict(),
        episodes={each.name: each.score.metrics for each in episodes},
        excluded={name: why for name, why in excluded.items() if name not in read.uncounted},
        end_reasons=end_reasons,
        open=still_open,
        usage=sum(read.usage.values(), NO_USAGE),
        finished=aggregate([each for each in _counted(read) if each.finished]),
        all_episodes=aggregate(episodes),
        end_counts=dict(Counter(reasons).most_common()),
        damaged=read.unreadable | flaws,
        objects=objects,
        accuracy=accuracy(objects) if objects else None,
        accuracy_by=breakdowns(objects),
        diagnoses=diagnoses,
        tool_use=tool_use(diagnoses.values()),
        failures={
            failure: [name for name, found in diagnoses.items() if failure in found.failures]
            for failure in FAILURES
        },
        uncounted=read.uncounted,
    )


def labels_of(read: RunFolder) -> RunLabels:
    """Gathers a run's labels from its episodes, which may have come from other runs."""
    played = [each.official.settings for each in read.episodes if each.official]
    origins = [each.origin or read.run or _harness_origin(each) for each in read.episodes]
    origins = origins or [read.run or _harness_origin(None)]
    presets = {origin.protocol for origin in origins}
    if len(presets) > 1:
        raise InputError("The folder mixes episodes of both presets, whose scores do not compare.")
    efforts = {each.reasoning_effort for each in played}
    budgets = {each.max_turns for each in played}
    if read.run:
        budgets.add(read.rules.max_turns)
    variants = (each for origin in origins for each in (*origin.variants, *origin.wrappers))
    counted = _counted(read) or read.episodes
    official = all(episode.scene in OFFICIAL_SCENES for episode in counted)
    return RunLabels(
        ", ".join(sorted({origin.agent for origin in origins})),
        any(origin.privileged for origin in origins),
        read.run.suite if read.run else "official" if official else "not recorded",
        presets.pop(),
        ", ".join(sorted(filter(None, efforts))) or None,
        sorted(filter(None, budgets)),
        list(dict.fromkeys(variants)),
        read.run.changes if read.run else [],
        _doubts(read.episodes),
    )


def _doubts(episodes: list[Episode]) -> dict[str, list[str]]:
    doubts: dict[str, list[str]] = {}
    for episode in episodes:
        for doubt in dict.fromkeys(episode.origin.doubts if episode.origin else ()):
            doubts.setdefault(doubt, []).append(episode.name)
    return doubts


def _harness_origin(episode: Episode | None) -> EpisodeOrigin:
    model = episode.official.settings.model if episode and episode.official else None
    return EpisodeOrigin(agent=model or "not recorded", privileged=False, protocol="reference")


def _counted(read: RunFolder) -> list[Episode]:
    return [each for each in read.episodes if each.name not in read.uncounted]


def _why_unfinished(episode: Episode) -> str:
    return str((episode.official and episode.official.stop.error) or _UNFINISHED)
