"""Writes the report: an overview, and beside it a folder with each episode's page."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import track

from scout_env.errors import InputError
from scout_env.files import writing
from scout_env.report.pages.episode import write_episode_page
from scout_env.report.pages.overview import write_overview
from scout_env.report.pages.shown_run import OVERVIEW, PAGES, ShownRun, read_runs


class Written(NamedTuple):
    path: Path
    problems: list[tuple[str, str, str]]
    """A run, one of its episodes, and what is wrong with that one's files."""


def write_report(
    folders: Sequence[Path], out: Path, data_dir: Path | None = None, most_pages: int | None = None
) -> Written:
    if out.is_file():
        raise InputError(f"{out} is a file. Give a folder to write {OVERVIEW} into.")
    runs = read_runs(folders, most_pages)
    shutil.rmtree(out / PAGES, ignore_errors=True)
    with writing(out / PAGES):
        # Finder may have put a `.DS_Store` back into it while it was being emptied.
        (out / PAGES).mkdir(parents=True, exist_ok=True)
    console = Console(stderr=True)
    pages: list[tuple[ShownRun, int]] = [(run, at) for run in runs for at in range(len(run.pages))]
    quiet = not console.is_terminal
    for run, at in track(pages, "Episodes", console=console, transient=True, disable=quiet):
        write_episode_page(run, at, out / PAGES, data_dir)
    write_overview(runs, out / OVERVIEW)
    problems = [(run.name, *problem) for run in runs for problem in run.problems.items()]
    return Written((out / OVERVIEW).resolve(), problems)
