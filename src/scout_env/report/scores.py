"""All the figures of a run folder."""

from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from scout_env.errors import InputError
from scout_env.records.format import NO_USAGE, EpisodeOrigin, Usage
from scout_env.records.reader import RunFolder, read_run
from scout_env.records.trace import read_play
from scout_env.report.aggregate import Aggregate, aggregate
from scout_env.report.diagnosis import FAILURES, Diagnosis, ToolUse, diagnose, tool_use
from scout_env.report.objects import Accuracy, ObjectResult, accuracy, breakdowns, object_results
from scout_env.report.play import Play
from scout_env.scenes.official import OFFICIAL_SCENES

_UNFINISHED = "The last tool call is not a successful finish_mapping."


class Labels(NamedTuple):
    agent: str
    privileged: bool
    suite: str
    protocol: str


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


def score_run(folder: str | PathLike[str]) -> RunScores:
    """Scores a run folder, ours or the official harness's. It writes nothing."""
    return scores_of(read_run(Path(folder).expanduser()))


def scores_of(read: RunFolder) -> RunScores:
    episodes = read.episodes
    unfinished = {each.name: _UNFINISHED for each in episodes if not each.finished}
    broken_off = {name: f"{why.reason}: {why.error}".strip(": ") for name, why in read.open.items()}
    end_reasons = {each.name: each.end_reason for each in episodes}
    still_open = {name: why.reason for name, why in read.open.items()}
    reasons = [*end_reasons.values(), *still_open.values(), *["unreadable"] * len(read.unreadable)]
    objects = [result for each in episodes for result in object_results(each)]
    diagnoses, flaws = {}, dict(read.flaws)
    for each in episodes:
        turns, flaw = read_play(each.folder)
        diagnoses[each.name] = diagnose(each, Play.of(turns), read.rules)
        flaws |= {each.name: flaw} if flaw else {}
    return RunScores(
        *labels_of(read),
        episodes={each.name: each.score.metrics for each in episodes},
        excluded=unfinished | broken_off | read.unreadable,
        end_reasons=end_reasons,
        open=still_open,
        usage=sum(read.usage.values(), NO_USAGE),
        finished=aggregate([each for each in episodes if each.finished]),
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
    )


def labels_of(read: RunFolder) -> Labels:
    """Episodes may have been moved here from other runs, so each is asked."""
    harness = EpisodeOrigin(agent="not recorded", privileged=False, protocol="reference")
    usual = read.run or harness
    origins = [each.origin or usual for each in read.episodes] or [usual]
    presets = {origin.protocol for origin in origins}
    if len(presets) > 1:
        raise InputError("The folder mixes episodes of both presets, whose scores do not compare.")
    official = all(episode.scene in OFFICIAL_SCENES for episode in read.episodes)
    return Labels(
        ", ".join(sorted({origin.agent for origin in origins})),
        any(origin.privileged for origin in origins),
        read.run.suite if read.run else "official" if official else "not recorded",
        presets.pop(),
    )
