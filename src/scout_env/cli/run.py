"""`scout run`."""

import re
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from scout_env.cli import options
from scout_env.cli.tables import print_scores


def run(
    context: typer.Context,
    agent: Annotated[
        str, typer.Option(help="random, or sweep (privileged: it reads true instance masks).")
    ],
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: runs/AGENT-SCENES.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="Play only the first so many scenes.")] = None,
    scenes: options.Scenes = None,
    target_count: options.TargetCount = None,
    data_dir: options.DataDir = None,
    protocol: options.Protocol = None,
    renderer: options.Renderer = None,
    device: options.Device = None,
    image_size: options.ImageSize = None,
    render_size: options.RenderSize = None,
    max_turns: options.MaxTurns = None,
    max_images: options.MaxImages = None,
    max_targets: options.MaxTargets = None,
    threads: options.Threads = None,
) -> None:
    """Play an agent on each scene, record it and score it. Run it again to resume."""
    from scout_env.agents.builtin import agent_named
    from scout_env.report.evaluate import evaluate

    factory = agent_named(agent)
    label = "-".join([agent, *(Path(name).stem for name in scenes or ["rooms"])])
    out = out or Path("runs", re.sub(r"[^\w-]", "_", label)[:80])
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as progress:
        bar = progress.add_task("Playing", visible=False)
        scores = evaluate(
            factory,
            out=out,
            name=agent,
            limit=limit,
            on_progress=lambda n, total: progress.update(
                bar, completed=n, total=total, visible=True
            ),
            **options.env_arguments(context),
        )
    print_scores(scores, out)
