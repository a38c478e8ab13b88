"""Writes the report: an overview, and beside it a folder with each episode's page."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from scout_env.errors import InputError
from scout_env.files import write_whole, writing
from scout_env.records.format import REPORT, REPORT_FILES
from scout_env.report.pages.episode import write_episode_page
from scout_env.report.pages.output import Output, Templates
from scout_env.report.pages.overview import overview_page
from scout_env.report.pages.scrubbing import without_folders
from scout_env.report.pages.shown_run import read_runs


class Written(NamedTuple):
    """The path of a report that has been written, and the damage that was found on the way."""

    path: Path
    problems: list[tuple[str, str, str]]
    """A run, one of its episodes, and what is wrong with that one's files."""


def write_report(
    folders: Sequence[Path],
    out: Path,
    data_dir: Path | None = None,
    most_pages: int | None = None,
    portable: bool = False,
) -> Written:
    """Writes the report of some runs into `out`. An earlier report stays until this one is whole.

    Args:
        folders: The run folders.
        out: The folder for the overview and its pages.
        data_dir: The folder of the official data, for drawing those scenes.
        most_pages: How many of each run's worst episodes get a page, or None for all.
        portable: Whether to copy the frames in and leave local paths out.
    """
    if out.is_file():
        raise InputError(f"{out} is a file. Give a folder to write {REPORT} into.")
    runs = read_runs(folders, most_pages, portable)
    scenes = (Path(episode.scene) for run in runs for episode in run.read.episodes)
    known = [
        *(each.resolve() for each in [*folders, data_dir or out]),
        *(path.parent for path in scenes if path.is_absolute()),
    ]
    templates = Templates(without_folders(known) if portable else str)
    new, old = (out / f".{REPORT_FILES}.{which}" for which in ("new", "old"))
    try:
        shutil.rmtree(new, ignore_errors=True)
        with writing(new):
            # Finder may have put a `.DS_Store` back into it while it was being emptied.
            new.mkdir(parents=True, exist_ok=True)
        console = Console(stderr=True)
        pages = [
            (run, each) for run in runs for each in run.read.episodes if each.name in run.pages
        ]
        quiet = not console.is_terminal
        for run, each in track(pages, "Episodes", console=console, transient=True, disable=quiet):
            write_episode_page(run, each, Output(new, templates, portable), data_dir)
        write_whole(new / REPORT, overview_page(runs, templates))
        _swap(out, new, old)
    finally:
        shutil.rmtree(new, ignore_errors=True)
    problems = [(run.name, *problem) for run in runs for problem in run.problems.items()]
    return Written((out / REPORT).resolve(), problems)


def _swap(out: Path, new: Path, old: Path) -> None:
    shutil.rmtree(old, ignore_errors=True)
    try:
        if (out / REPORT_FILES).exists():
            (out / REPORT_FILES).rename(old)
        new.rename(out / REPORT_FILES)
    finally:
        if old.exists() and not (out / REPORT_FILES).exists():
            old.rename(out / REPORT_FILES)
    (out / REPORT_FILES / REPORT).replace(out / REPORT)
    shutil.rmtree(old, ignore_errors=True)
