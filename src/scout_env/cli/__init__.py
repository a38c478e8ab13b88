"""The `scout` command. Each subcommand imports what it needs when it runs, so help is quick."""

import sys
import warnings
from io import TextIOWrapper
from typing import Any

import typer

from scout_env.cli import scenes
from scout_env.cli.doctor import doctor
from scout_env.cli.export import export
from scout_env.cli.mcp import mcp
from scout_env.cli.play import play
from scout_env.cli.run import replay, run
from scout_env.cli.score import compare, report, score
from scout_env.cli.train import train_detector
from scout_env.errors import ScoutError, ScoutWarning

app = typer.Typer(
    help="Play and score SpatialScout.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(run)
app.command()(play)
app.command()(score)
app.command()(compare)
app.command()(report)
app.command()(replay)
app.command()(export)
app.command()(mcp)
app.command()(train_detector)
app.command()(doctor)
app.add_typer(scenes.app, name="scenes")


_format_as_python_does = warnings.formatwarning


def _format_warning(message: Warning | str, category: type[Warning], *at: Any, **more: Any) -> str:
    if issubclass(category, ScoutWarning):
        return f"Warning: {message}\n"
    return _format_as_python_does(message, category, *at, **more)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        # Names are the user's, and a pipe on Windows has few letters. Python does this for stderr.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = _format_warning
    try:
        app(prog_name="scout")
    except (ScoutError, OSError) as error:
        sys.exit(f"Error: {error}")
