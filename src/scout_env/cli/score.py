"""The commands that read run folders: `score`, `compare`, `table`, `report` and `video`."""

from pathlib import Path
from typing import Annotated

import typer

from scout_env.cli import options
from scout_env.errors import InputError
from scout_env.files import require_free
from scout_env.report.wording import printable

_Folder = Annotated[Path, typer.Argument(help="A run folder: ours or the official harness's.")]
_Folders = Annotated[list[Path], typer.Argument(help="Run folders: ours or official ones.")]


def score(
    folder: _Folder,
    categories: Annotated[
        bool, typer.Option("--categories", help="Print every category, not only the worst.")
    ] = False,
) -> None:
    """Score a run folder, explain the score, and write the figures into the folder."""
    from scout_env.records.format import METRICS_STEM
    from scout_env.report.score_files import metrics_stem, write_scores
    from scout_env.report.scores import score_run
    from scout_env.report.terminal import print_scores, print_statistics

    scores = score_run(folder)
    if not scores.episodes:
        reasons = scores.open | scores.excluded
        why = min(reasons.values(), key=lambda reason: reason == "not_started", default="")
        if why == "in_play":
            why = "None has ended yet."
        raise InputError(printable(f"No episode can be scored. {why}"))
    print_scores(scores)
    print_statistics(scores, categories)
    write_scores(scores, folder.expanduser())
    stem = metrics_stem(folder.expanduser())
    typer.echo(f"The figures are in {folder}: {stem}.*, statistics.json and objects.csv")
    if stem != METRICS_STEM:
        typer.echo(f"{METRICS_STEM}.* was not written by scout-env, and is left as it is.")


def compare(
    first: _Folder,
    second: _Folder,
    finished_only: Annotated[
        bool, typer.Option("--finished-only", help="Leave out unfinished episodes.")
    ] = False,
) -> None:
    """Compare two runs scene by scene, with an interval for the difference."""
    from scout_env.records.reader import read_run
    from scout_env.report import compare as pairing
    from scout_env.report.scores import labels_of
    from scout_env.report.terminal import print_comparison

    one, other = read_run(first.expanduser()), read_run(second.expanduser())
    print_comparison(pairing.compare(one, other, finished_only), labels_of(one), labels_of(other))


def table(
    folders: _Folders,
    format: Annotated[str, typer.Option(help="markdown, csv or latex.")] = "markdown",
    published: Annotated[
        bool, typer.Option("--published", help="Add the paper's rows, on the official scenes.")
    ] = False,
) -> None:
    """Print a table for a paper, with a row for each run."""
    from scout_env.report.table.formats import FORMATS
    from scout_env.report.table.rows import rows_of

    if format not in FORMATS:
        raise InputError(f"--format is one of {', '.join(FORMATS)}, not {format!r}.")
    rows = rows_of([folder.expanduser() for folder in folders], published)
    typer.echo(FORMATS[format](rows), nl=False)


def video(
    episode: Annotated[Path, typer.Argument(help="The folder of one episode of a run.")],
    out: Annotated[
        Path | None, typer.Option(help="A .gif, .webp or .mp4 file. Default: EPISODE.gif, here.")
    ] = None,
    fps: Annotated[float, typer.Option(min=0.1, max=50, help="Pictures in a second.")] = 2,
    overwrite: options.Overwrite = False,
    data_dir: options.DataDir = None,
) -> None:
    """Write a video of an episode: each frame with its marks, beside the path and the map."""
    from scout_env.report.video.writing import write_video

    episode = episode.expanduser()
    out = (out or Path(f"{episode.resolve().name}.gif")).expanduser()
    require_free(out, overwrite=overwrite)
    write_video(episode, out, fps, data_dir)
    typer.echo(out)


def report(
    folders: _Folders,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write into. Default: the first run's.")
    ] = None,
    overwrite: options.Overwrite = False,
    pages: Annotated[
        int | None, typer.Option(min=0, help="Write pages for only each run's N worst episodes.")
    ] = None,
    portable: Annotated[
        bool, typer.Option("--portable", help="Copy the frames in, and leave out local paths.")
    ] = False,
    data_dir: options.DataDir = None,
) -> None:
    """Write an HTML report that opens from disk, and print its path."""
    from scout_env.records.format import REPORT, REPORT_FILES
    from scout_env.report.pages import write_report

    if portable and not out:
        raise InputError("--portable needs --out: a folder of its own, to send or to publish.")
    folders = [folder.expanduser() for folder in folders]
    out = (out or folders[0]).expanduser()
    if out.resolve() != folders[0].resolve():
        require_free(out / REPORT, out / REPORT_FILES, overwrite=overwrite)
    written = write_report(folders, out, data_dir, pages, portable)
    for run, episode, problem in written.problems:
        typer.echo(printable(f"{run}: {episode}: {problem}"), err=True)
    typer.echo(written.path)
