"""`scout play` and `scout mcp`, which let a person or an MCP client play."""

from pathlib import Path
from typing import Annotated, Any

import typer

from scout_env.cli import options
from scout_env.extras import require_extra


@options.with_flags(options.ENV_FLAGS)
def play(
    out: Annotated[Path | None, typer.Option(help="The run folder. Default: runs/play.")] = None,
    name: Annotated[str | None, typer.Option(help="The player's name in the run.")] = None,
    practice: Annotated[
        bool, typer.Option("--practice", help="Add a free view. The run is marked as practice.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="The port, or 0 for any.")] = 0,
    overwrite: options.Overwrite = False,
    allow_changes: options.AllowChanges = False,
    limit: options.Limit = None,
    max_turns: Annotated[
        int | None, typer.Option(help="The action budget. Default: 10000.")
    ] = None,
    **flags: Any,
) -> None:
    """Play in a browser, and record it. Run it again to go on where you stopped."""
    from scout_env.play.game import open_game
    from scout_env.play.server import Server
    from scout_env.records.resuming import OnChange

    out = (out or Path("runs/practice" if practice else "runs/play")).expanduser()
    arguments = options.given(flags | {"max_turns": max_turns})
    on_change = OnChange.of(overwrite, allow_changes)
    with (
        open_game(out, name, practice, limit, arguments, on_change) as game,
        Server(game, port) as server,
    ):
        typer.echo(f"Play at {server.url}")
        typer.echo(f"Every action is saved in {out}. Ctrl-C stops.")
        server.serve_until_interrupted(open_browser=browser)


@options.with_flags(options.ENV_FLAGS | options.EXTRA_TOOL_FLAGS | options.WORDING_FLAGS)
def mcp(
    out: Annotated[Path, typer.Option(help="The run folder.")] = Path("runs/mcp"),
    name: Annotated[str, typer.Option(help="The agent's name in the run.")] = "MCP client",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start the run afresh, at every launch.")
    ] = False,
    allow_changes: options.AllowChanges = False,
    limit: options.Limit = None,
    max_turns: Annotated[int | None, typer.Option(help="The call budget. Default: 1000.")] = None,
    **flags: Any,
) -> None:
    """Serve the run's next episode to an MCP client on stdio, and record it."""
    require_extra("mcp", "mcp")
    from scout_env.bridges.mcp import next_episode, serve_on_stdio
    from scout_env.chat.options import ChatOptions
    from scout_env.records.resuming import OnChange

    chat = ChatOptions(**options.given(flags, options.WORDING_FLAGS))
    arguments = options.given(flags, options.ENV_FLAGS | options.EXTRA_TOOL_FLAGS)
    arguments |= options.given({"max_turns": max_turns})
    on_change = OnChange.of(overwrite, allow_changes)
    with next_episode(out.expanduser(), name, limit, chat, arguments, on_change) as server:
        serve_on_stdio(server)
