"""The `scout` command. Each subcommand imports what it needs when it runs, so help is quick."""

import sys
import warnings
from io import TextIOWrapper
from typing import Annotated, Any

import typer

import scout_env
from scout_env.cli import scenes
from scout_env.cli.doctor import doctor
from scout_env.cli.export import export
from scout_env.cli.play import mcp, play
from scout_env.cli.run import replay, run
from scout_env.cli.score import compare, report, score, table, video
from scout_env.cli.train import train_detector
from scout_env.errors import ScoutError, ScoutWarning

app = typer.Typer(
    help="Play and score SpatialScout.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_READING = score, compare, table, report, video, replay, export
for command in (run, play, *_READING, mcp, train_detector, doctor):
    app.command()(command)
app.add_typer(scenes.app, name="scenes")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"scout-env {scout_env.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


_format_as_python_does = warnings.formatwarning


def _format_warning(message: Warning | str, category: type[Warning], *at: Any, **more: Any) -> str:
    if issubclass(category, ScoutWarning):
        return f"Warning: {message}\n"
    return _format_as_python_does(message, category, *at, **more)


def main() -> None:
    """Runs the `scout` command. It prints an error that a user can fix without a traceback."""
    if isinstance(sys.stdout, TextIOWrapper):
        # A pipe on Windows cannot encode every name. Python escapes stderr in the same way.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = _format_warning
    try:
        app(prog_name="scout")
    except (ScoutError, OSError) as error:
        sys.exit(f"Error: {error}")
