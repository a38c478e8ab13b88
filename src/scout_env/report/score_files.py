"""Writes a run's figures into its folder: the official scorer's two files, and two of ours."""

import csv
from collections.abc import Iterable
from dataclasses import asdict, fields
from io import StringIO
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from scout_env.errors import ScoutError
from scout_env.files import read_json, write_json, write_whole
from scout_env.records.format import FORMAT_VERSION, METRICS_STEM, OBJECTS, STATISTICS
from scout_env.records.reader import repeats_in
from scout_env.report.objects import ObjectResult
from scout_env.report.scores import RunLabels, RunScores, score_run
from scout_env.task.scoring import METRICS

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class _OurMetrics(BaseModel):
    """Keys that the official scorer does not write."""

    all_episodes: Any
    end_reasons: Any


def write_scores(scores: RunScores, folder: Path) -> None:
    """Writes the score files into a run folder, and into each of its repeats."""
    for repeat_folder in repeats_in(folder):
        write_scores(score_run(repeat_folder), repeat_folder)
    _write_eight_metrics(scores, folder)
    statistics: dict[str, Any] = asdict(scores) | {"usage": scores.usage.model_dump()}
    rows = [each.values() for each in statistics.pop("objects")]
    write_json(folder / STATISTICS, {"format_version": FORMAT_VERSION} | statistics)
    _write_csv(folder / OBJECTS, [[each.name for each in fields(ObjectResult)], *rows])


def metrics_stem(folder: Path) -> str:
    """Returns the name for our metrics files: the official one, unless its scorer has used it."""
    try:
        read_json(folder / f"{METRICS_STEM}.json", _OurMetrics)
    except ScoutError:
        if any((folder / f"{METRICS_STEM}.{kind}").exists() for kind in ("json", "csv")):
            return f"scout_{METRICS_STEM}"
    return METRICS_STEM


def _write_eight_metrics(scores: RunScores, folder: Path) -> None:
    """The official keys and columns come first. The JSON has ours after them."""
    finished, everything = scores.finished, scores.all_episodes
    eligible = finished.episode_count if finished else 0
    content: dict[str, Any] = {
        "eligible_tasks": eligible,
        "expected_tasks": eligible + len(scores.excluded),
        "excluded_tasks": [{"scene": name, "reason": why} for name, why in scores.excluded.items()],
        "macro": finished and finished.macro,
        "micro": finished and finished.micro,
        **{key: getattr(scores, key) for key in (*RunLabels._fields, "uncounted")},
        "all_episodes": everything and vars(everything),
        "usage": scores.usage.model_dump(),
        "end_reasons": scores.end_reasons,
        "episodes": scores.episodes,
    }
    stem = metrics_stem(folder)
    write_json(folder / f"{stem}.json", content)
    rows: list[list[Any]] = [["aggregation", "eligible_tasks", *METRICS]]
    if finished:
        rows += [[over, eligible, *content[over].values()] for over in ("macro", "micro")]
    _write_csv(folder / f"{stem}.csv", rows)


def _write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    write_whole(path, as_csv(rows).encode())


def as_csv(rows: Iterable[Iterable[Any]], line_end: str = "\r\n") -> str:
    """Returns rows as CSV, in which no text is a formula."""
    text = StringIO()
    csv.writer(text, lineterminator=line_end).writerows(map(_as_text_if_text, row) for row in rows)
    return text.getvalue()


def _as_text_if_text(cell: Any) -> Any:
    """A spreadsheet would run `=1+1`, and shows `'=1+1` as text."""
    runs = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell
