"""All the figures of a run folder."""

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
from scout_env.report.objects import Accuracy, ObjectResult, accuracy, breakdowns, object_results
from scout_env.report.play import Play
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.task.tools import FinishMapping

CANNOT_FINISH = "With no finish_mapping there is no official aggregate. Read that of all episodes."
_UNFINISHED = "The last tool call is not a successful finish_mapping."


class RunLabels(NamedTuple):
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
    """`docs/reports.md` gives the rule behind each figure."""

    agent: str
    privileged: bool
    suite: str
    protocol: str
    episodes: dict[str, dict[str, float]]
    """The eight metrics of each episode that could be read."""
    excluded: dict[str, str]
    """Why each episode that `finished` leaves out is left out."""
    end_reasons: dict[str, str]
    """Of each of `episodes`."""
    open: dict[str, str]
    """Why each episode that has not ended has not. A resumed run goes on with these."""
    usage: Usage
    """Of every recorded turn, those of open episodes too."""
    finished: Aggregate | None
    """The official aggregate; None if no episode finished."""
    all_episodes: Aggregate | None
    """Over all of `episodes`, finished or not, as is all that follows."""
    end_counts: dict[str, int]
    """By reason, with the open episodes and those that are `unreadable`."""
    damaged: dict[str, str]
    """What is wrong with each damaged episode or file. One that is in `episodes` is scored."""
    objects: list[ObjectResult]
    accuracy: Accuracy | None
    accuracy_by: dict[str, dict[str, Accuracy]]
    """By `size`, `repetition`, `source` and `category`."""
    diagnoses: dict[str, Diagnosis]
    tool_use: ToolUse | None
    failures: dict[str, list[str]]
    """The episodes that have each of the paper's three."""
    effort: str | None = None
    """The reasoning effort that the official harness sent. In our runs it is part of `agent`."""
    turn_budgets: list[int] = field(default_factory=list)
    """One, unless the episodes differ or none is recorded."""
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
    """Scores a run folder, ours or the official harness's. It writes nothing."""
    return scores_of(read_run(Path(folder).expanduser()))


def scores_of(read: RunFolder) -> RunScores:
    episodes = read.episodes
    unfinished = {each.name: _why_unfinished(each) for each in episodes if not each.finished}
    if FinishMapping.name in read.rules.absent_tools:
        unfinished = dict.fromkeys(unfinished, CANNOT_FINISH)
    broken_off = {name: f"{why.reason}: {why.error}".strip(": ") for name, why in read.open.items()}
    end_reasons = {each.name: each.end_reason for each in episodes}
    still_open = {name: why.reason for name, why in read.open.items()}
    reasons = [*end_reasons.values(), *still_open.values(), *["unreadable"] * len(read.unreadable)]
    objects = [result for each in episodes for result in object_results(each)]
    diagnoses, flaws = {}, dict(read.flaws)
    for each in episodes:
        turns, flaw = read_play(each.folder)
        diagnoses[each.name] = diagnose(each, Play.of(turns, each.start), read.rules_of(each))
        flaws |= {each.name: flaw} if flaw else {}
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
    """Episodes may have been moved here from other runs, so each is asked."""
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
