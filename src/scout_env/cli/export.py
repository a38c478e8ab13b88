"""The `scout export` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from scout_env.cli import options
from scout_env.extras import require_extra
from scout_env.report.wording import printable


@options.with_flags(options.CHAT_FLAGS)
def export(
    folder: Annotated[Path, typer.Argument(help="A run folder: ours or the official harness's.")],
    out: Annotated[Path, typer.Option(help="The data set's folder.")],
    rows: Annotated[str, typer.Option(help="Write a row for each episode or turn.")] = "episode",
    min_score: Annotated[
        float, typer.Option(help="Leave out episodes whose IoU is below this, from 0 to 1.")
    ] = 0.0,
    overwrite: options.Overwrite = False,
    allow_test_scenes: Annotated[
        bool,
        typer.Option("--allow-test-scenes", help="Also export rooms and the official scenes."),
    ] = False,
    **chat: Any,
) -> None:
    """Write a run as a data set for fine-tuning: what a model would have seen, and each reply."""
    require_extra("export", "datasets")
    from scout_env.report.export.run import export_run

    made = export_run(
        folder.expanduser(),
        out.expanduser(),
        rows=rows,
        min_score=min_score,
        overwrite=overwrite,
        allow_test_scenes=allow_test_scenes,
        **options.given(chat),
    )
    for name, why in made.damaged.items():
        typer.echo(printable(f"Left out {name}: {why}"), err=True)
    for caution in made.cautions:
        typer.echo(f"Note: {caution}", err=True)
    typer.echo(
        f"Wrote {made.rows:,} rows from {made.episodes:,} episodes to {out}. Left out: "
        f"{made.too_low} under --min-score, {made.not_ended} not ended, "
        f"{len(made.damaged)} damaged."
    )
