"""`scout play`."""

import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from scout_env.cli import options


def play(
    context: typer.Context,
    out: Annotated[Path | None, typer.Option(help="The run folder. Default: runs/play.")] = None,
    name: Annotated[str | None, typer.Option(help="The player's, for the record.")] = None,
    practice: Annotated[
        bool, typer.Option("--practice", help="With a free view, and marked as such.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="Default: any free one.")] = 0,
    overwrite: options.Overwrite = False,
    allow_changes: options.AllowChanges = False,
    limit: options.Limit = None,
    scenes: options.Scenes = None,
    target_count: options.TargetCount = None,
    data_dir: options.DataDir = None,
    protocol: options.Protocol = None,
    renderer: options.Renderer = None,
    device: options.Device = None,
    image_size: options.ImageSize = None,
    render_size: options.RenderSize = None,
    max_turns: Annotated[int | None, typer.Option(help="An action is one. Default: 10000.")] = None,
    max_images: options.MaxImages = None,
    max_targets: options.MaxTargets = None,
    threads: options.Threads = None,
    tools: options.Tools = None,
    fov_deg: options.FovDeg = None,
    scenery: options.Scenery = None,
    camera: options.Camera = None,
    random_start: options.RandomStart = None,
) -> None:
    """Play in a browser, and record it. Run it again to go on where you stopped."""
    from scout_env.play.game import open_game
    from scout_env.play.server import Server
    from scout_env.records.resuming import OnChange

    out = (out or Path("runs/practice" if practice else "runs/play")).expanduser()
    on_change = OnChange.of(overwrite, allow_changes)
    with (
        open_game(out, name, practice, limit, options.env_arguments(context), on_change) as game,
        Server(game, port) as server,
        tempfile.TemporaryDirectory() as private,
    ):
        typer.echo(f"Play at {server.url}")
        typer.echo(f"Every action is saved in {out}. Ctrl-C stops.")
        if browser:
            # Other users can read a command's arguments, so the address goes in a file of ours.
            (page := Path(private, "play.html")).write_text(
                f'<meta http-equiv="refresh" content="0;url={server.url}">', "utf-8"
            )
            Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve_forever()
        server.lock.acquire()  # An action that is under way gets written.
