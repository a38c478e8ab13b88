"""Scores a run folder, and writes the official scorer's two files."""

import csv
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from scout_env.errors import InputError
from scout_env.files import write_json
from scout_env.records.format import NO_USAGE, EpisodeOrigin, Usage
from scout_env.records.reader import RunFolder, read_run, repeats_in
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.task.scoring import METRICS, Score, macro, micro, score

_UNFINISHED = "The last tool call is not a successful finish_mapping."


@dataclass(frozen=True)
class Aggregate:
    """The eight metrics over some episodes, as fractions."""

    episode_count: int
    macro: dict[str, float]
    micro: dict[str, float]


@dataclass(frozen=True)
class RunScores:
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
    """Over all of `episodes`, finished or not."""


def score_run(folder: str | PathLike[str]) -> RunScores:
    """Scores a run folder, ours or the official harness's. It writes nothing."""
    read = read_run(Path(folder).expanduser())
    scores = {each.name: score(each.truth, each.targets, each.points) for each in read.episodes}
    unfinished = {each.name: _UNFINISHED for each in read.episodes if not each.finished}
    broken_off = {name: f"{why.reason}: {why.error}".strip(": ") for name, why in read.open.items()}
    return RunScores(
        *_origin(read),
        episodes={name: each.metrics for name, each in scores.items()},
        excluded=unfinished | broken_off | read.unreadable,
        end_reasons={each.name: each.end_reason for each in read.episodes},
        open={name: why.reason for name, why in read.open.items()},
        usage=sum(read.usage.values(), NO_USAGE),
        finished=_aggregate([each for name, each in scores.items() if name not in unfinished]),
        all_episodes=_aggregate(list(scores.values())),
    )


def score_and_write(folder: Path) -> RunScores:
    for home in [*repeats_in(folder), folder]:
        write_eight_metrics(scores := score_run(home), home)
    return scores


def write_eight_metrics(scores: RunScores, folder: Path) -> None:
    """The official keys and columns come first. The JSON has ours after them."""
    finished, everything = scores.finished, scores.all_episodes
    eligible = finished.episode_count if finished else 0
    content: dict[str, Any] = {
        "eligible_tasks": eligible,
        "expected_tasks": eligible + len(scores.excluded),
        "excluded_tasks": [{"scene": name, "reason": why} for name, why in scores.excluded.items()],
        "macro": finished and finished.macro,
        "micro": finished and finished.micro,
        **{key: getattr(scores, key) for key in ("agent", "privileged", "suite", "protocol")},
        "all_episodes": everything and vars(everything),
        "usage": scores.usage.model_dump(),
        "end_reasons": scores.end_reasons,
        "episodes": scores.episodes,
    }
    write_json(folder / "eight_metrics.json", content)
    with (folder / "eight_metrics.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["aggregation", "eligible_tasks", *METRICS])
        if finished:
            table.writerow(["macro", eligible, *finished.macro.values()])
            table.writerow(["micro", eligible, *finished.micro.values()])


def _aggregate(scores: list[Score]) -> Aggregate | None:
    return Aggregate(len(scores), macro(scores), micro(scores)) if scores else None


def _origin(read: RunFolder) -> tuple[str, bool, str, str]:
    """Episodes may have been moved here from other runs, so each is asked."""
    harness = EpisodeOrigin(agent="not recorded", privileged=False, protocol="reference")
    usual = read.run or harness
    origins = [each.origin or usual for each in read.episodes] or [usual]
    presets = {origin.protocol for origin in origins}
    if len(presets) > 1:
        raise InputError("The folder mixes episodes of both presets, whose scores do not compare.")
    official = all(episode.name in OFFICIAL_SCENES for episode in read.episodes)
    return (
        ", ".join(sorted({origin.agent for origin in origins})),
        any(origin.privileged for origin in origins),
        read.run.suite if read.run else "official" if official else "not recorded",
        presets.pop(),
    )
