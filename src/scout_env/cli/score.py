"""`scout score`."""

from pathlib import Path
from typing import Annotated

import typer

from scout_env.cli.tables import print_scores
from scout_env.errors import InputError


def score(
    folder: Annotated[Path, typer.Argument(help="A run folder: ours or the official harness's.")],
) -> None:
    """Score a run folder, and write eight_metrics.json and .csv into it."""
    from scout_env.report.scores import score_and_write, score_run

    scores = score_run(folder)
    if not scores.episodes:
        raise InputError(f"No episode can be scored. {next(iter(scores.excluded.values()))}")
    print_scores(score_and_write(folder.expanduser()), folder)
