"""The env's arguments as flags. One that is left out keeps the env's default."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _flag(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Environment", show_default=False)


Scenes = Annotated[
    list[str] | None, _flag("A suite, scene or scene file; repeat it for more. Default: rooms.")
]
TargetCount = Annotated[int | None, _flag("Keep only this many targets, nearest first.")]
DataDir = Annotated[Path | None, _flag("Where the official data lies. Default: $SCOUT_DATA.")]
Protocol = Annotated[str | None, _flag("standard (the default) or reference.")]
Renderer = Annotated[str | None, _flag("raster (the default) or maniskill.")]
Device = Annotated[str | None, _flag("cpu (the default), cuda or cuda:N.")]
ImageSize = Annotated[int | None, _flag("The side of a frame in pixels. Default: 384.")]
RenderSize = Annotated[int | None, _flag("Drawn at this size, then scaled. Default: 4/3 of it.")]
MaxTurns = Annotated[int | None, _flag("Default: 100.")]
MaxImages = Annotated[int | None, _flag("The first frame included. Default: 100.")]
MaxTargets = Annotated[int | None, _flag("Target slots in an observation. Default: 40 or more.")]
Threads = Annotated[int | None, _flag("For rendering. Default: all cores.")]


def env_arguments(context: typer.Context) -> dict[str, Any]:
    """Those of a command's given flags that are the env's."""
    from scout_env.envs.config import EnvConfig

    given = {name: value for name, value in context.params.items() if value not in (None, (), [])}
    return {name: value for name, value in given.items() if name in EnvConfig.model_fields}
