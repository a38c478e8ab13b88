"""The `scout` command. Each subcommand imports what it needs when it runs, so help is quick."""

import sys

import typer

from scout_env.cli import scenes
from scout_env.cli.doctor import doctor
from scout_env.cli.mcp import mcp
from scout_env.cli.run import replay, run
from scout_env.cli.score import compare, report, score
from scout_env.errors import ScoutError

app = typer.Typer(
    help="Play and score SpatialScout.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(run)
app.command()(score)
app.command()(compare)
app.command()(report)
app.command()(replay)
app.command()(mcp)
app.command()(doctor)
app.add_typer(scenes.app, name="scenes")


def main() -> None:
    try:
        app(prog_name="scout")
    except (ScoutError, OSError) as error:
        sys.exit(f"Error: {error}")
