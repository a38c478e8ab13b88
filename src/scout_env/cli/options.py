"""The arguments of the env and of `VLM` as flags. One that is left out keeps its default."""

import inspect
import json
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Any

import typer

from scout_env.errors import InputError


def _flag(text: str, panel: str = "Environment") -> Any:
    return typer.Option(help=text, rich_help_panel=panel, show_default=False)


Limit = Annotated[int | None, typer.Option(help="Play only the first so many scenes.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is at --out.")]
AllowChanges = Annotated[
    bool,
    typer.Option(
        "--allow-changes", help="Resume under other settings, code or scenes, with mixed scores."
    ),
]

Scenes = Annotated[
    list[str] | None, _flag("A suite, scene, scene file or folder; repeat it. Default: rooms.")
]
TargetCount = Annotated[int | None, _flag("Keep only this many targets, nearest first.")]
DataDir = Annotated[Path | None, _flag("Where the official data lies. Default: $SCOUT_DATA.")]
Protocol = Annotated[str | None, _flag("standard (the default) or reference.")]
ActionMode = Annotated[str | None, _flag("calls (the default), or arrays for a policy.")]
Renderer = Annotated[str | None, _flag("raster (the default) or maniskill.")]
Device = Annotated[str | None, _flag("cpu (the default), cuda or cuda:N.")]
ImageSize = Annotated[int | None, _flag("The side of a frame in pixels. Default: 384.")]
RenderSize = Annotated[int | None, _flag("Drawn at this size, then scaled. Default: 4/3 of it.")]
MaxTurns = Annotated[int | None, _flag("Default: 100.")]
MaxImages = Annotated[int | None, _flag("The first frame included. Default: 100.")]
MaxTargets = Annotated[int | None, _flag("Target slots in an observation. Default: 40 or more.")]
MaxViews = Annotated[int | None, _flag("Marks for each target in an array action. Default: 4.")]
Threads = Annotated[int | None, _flag("For rendering. Default: all cores.")]
Tools = Annotated[
    list[str] | None, _flag("Offer only these tools; repeat it, or use commas. Default: all ten.")
]
FovDeg = Annotated[float | None, _flag("The field of view, from 10 to 150. Default: 1 radian.")]
Scenery = Annotated[bool | None, _flag("Objects that are not targets stay. Default: off.")]
Camera = Annotated[str | None, _flag("free (the default), or solid, which walls stop.")]
RandomStart = Annotated[bool | None, _flag("The seed draws each start. Default: off.")]

BaseUrl = Annotated[str | None, _flag("Another server, such as http://localhost:8000/v1.", "Model")]
ApiKeyEnv = Annotated[str | None, _flag("The environment variable that holds the key.", "Model")]
Effort = Annotated[str | None, _flag("off, minimal, low, medium, high, xhigh or max.", "Model")]
Settings = Annotated[
    str | None, _flag("JSON: model settings, or an agent's keyword arguments.", "Model")
]
Cache = Annotated[bool | None, _flag("Prompt caching. Default: on.", "Model")]
Price = Annotated[
    tuple[float, float] | None, _flag("USD for a million input and output tokens.", "Model")
]
Retries = Annotated[int | None, _flag("For each request. Default: 6.", "Model")]
Timeout = Annotated[float | None, _flag("Seconds for each request. Default: 900.", "Model")]
Harness = Annotated[
    Path | None, _flag("Your copy of the official harness: send what it sends.", "Model")
]
PromptFile = Annotated[Path | None, _flag("Text that replaces the prompt.", "Model")]
ToolsFile = Annotated[Path | None, _flag("Tool definitions, in OpenAI's format.", "Model")]
MarkScale = Annotated[str | None, _flag("pixels (the default) or 0-1000.", "Model")]
KeepImages = Annotated[int | None, _flag("Show only the latest so many images.", "Model")]
ToolFormat = Annotated[
    str | None, _flag("native, or text: tools in the prompt, and calls in the reply.", "Model")
]
Compact = Annotated[bool | None, _flag("Far fewer tokens. Default: off.", "Model")]


def env_arguments(context: typer.Context) -> dict[str, Any]:
    from scout_env.envs.config import EnvConfig

    return _given(context, EnvConfig.model_fields)


def model_arguments(context: typer.Context) -> dict[str, Any]:
    from scout_env.agents.vlm import VLM

    given = _given(context, inspect.signature(VLM).parameters.keys() - {"model"})
    if "settings" in given:
        try:
            given["settings"] = json.loads(given["settings"])
        except ValueError as error:
            raise InputError(f"--settings is not JSON: {error}.") from None
    return given


def _given(context: typer.Context, names: Container[str]) -> dict[str, Any]:
    flags = context.params.items()
    return {name: value for name, value in flags if name in names and value not in (None, (), [])}
