"""`scout mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from scout_env.cli import options
from scout_env.extras import require_extra


def mcp(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The run folder.")] = Path("runs/mcp"),
    name: Annotated[str, typer.Option(help="The agent's, for the record.")] = "MCP client",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start the run afresh, at every launch.")
    ] = False,
    allow_changes: options.AllowChanges = False,
    limit: options.Limit = None,
    prompt_file: options.PromptFile = None,
    tools_file: options.ToolsFile = None,
    marks: options.MarkScale = None,
    compact: options.Compact = None,
    scenes: options.Scenes = None,
    target_count: options.TargetCount = None,
    data_dir: options.DataDir = None,
    protocol: options.Protocol = None,
    renderer: options.Renderer = None,
    device: options.Device = None,
    image_size: options.ImageSize = None,
    render_size: options.RenderSize = None,
    max_turns: Annotated[int | None, typer.Option(help="Each call is one. Default: 1000.")] = None,
    max_images: options.MaxImages = None,
    max_targets: options.MaxTargets = None,
    threads: options.Threads = None,
    tools: options.Tools = None,
    fov_deg: options.FovDeg = None,
    scenery: options.Scenery = None,
    camera: options.Camera = None,
    random_start: options.RandomStart = None,
) -> None:
    """Serve the run's next episode to an MCP client on stdio, and record it."""
    require_extra("mcp", "mcp")
    from scout_env.bridges.mcp import next_episode, serve_on_stdio
    from scout_env.chat.options import ChatOptions
    from scout_env.records.resuming import OnChange

    chat = ChatOptions.read(**options.model_arguments(context))
    arguments = options.env_arguments(context)
    on_change = OnChange.of(overwrite, allow_changes)
    with next_episode(out.expanduser(), name, limit, chat, arguments, on_change) as server:
        serve_on_stdio(server)
