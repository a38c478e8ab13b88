"""The flags that several commands share. One that is left out keeps the library's default."""

from collections.abc import Callable, Container
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

Command = TypeVar("Command", bound=Callable[..., None])


def _flag(kind: Any, text: str, panel: str = "Environment") -> Any:
    option = typer.Option(help=text, rich_help_panel=panel, show_default=False)
    return Annotated[kind | None, option]


def _model_flag(kind: Any, text: str) -> Any:
    return _flag(kind, text, "Model")


Limit = Annotated[int | None, typer.Option(help="Play only the first N scenes.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is at --out.")]
AllowChanges = Annotated[
    bool,
    typer.Option(
        "--allow-changes", help="Resume under other settings, code or scenes, with mixed scores."
    ),
]
DataDir = Annotated[
    Path | None, typer.Option(help="The folder of the official data. Default: $SCOUT_DATA.")
]
TargetCount = Annotated[int | None, typer.Option(help="Keep only the N nearest targets.")]
Furniture = Annotated[
    str | None, typer.Option(help="Real meshes for the homes: a .sh3f file, or a folder.")
]

ENV_FLAGS = {
    "scenes": _flag(list[str], "A suite, scene, scene file or folder; repeatable. Default: rooms."),
    "target_count": TargetCount,
    "data_dir": DataDir,
    "furniture": Furniture,
    "protocol": _flag(str, "The preset of the rules: standard (the default) or reference."),
    "renderer": _flag(str, "The renderer: raster (the default) or maniskill."),
    "device": _flag(str, "Where to render: cpu (the default), cuda or cuda:N."),
    "image_size": _flag(int, "The side of a frame in pixels. Default: 384."),
    "render_size": _flag(int, "The size at which frames are drawn. Default: 4/3 of --image-size."),
    "max_images": _flag(int, "The image budget, with the first frame. Default: 100."),
    "max_targets": _flag(int, "The target slots in an observation. Default: 40 or more."),
    "threads": _flag(int, "The threads that render. Default: one for each core."),
    "tools": _flag(list[str], "Offer only these tools, separated by commas. Default: all ten."),
    "fov_deg": _flag(float, "The field of view in degrees, from 10 to 150. Default: 1 radian."),
    "scenery": _flag(bool, "Keep the objects that are not targets. Default: off."),
    "camera": _flag(str, "The camera: free (the default), or solid, which walls stop."),
    "random_start": _flag(bool, "Draw each start from the seed. Default: off."),
}
"""The env's arguments that every command that plays has. Each has its own turn budget."""
EXTRA_TOOL_FLAGS = {
    "extra_tools": Annotated[
        list[str] | None,
        typer.Option(
            "--extra-tool",
            help="module:f, a function to offer as a tool. Repeat for more.",
            rich_help_panel="Environment",
            show_default=False,
        ),
    ]
}
POLICY_FLAGS = {
    "max_turns": _flag(int, "The turn budget. Default: 100."),
    "action_mode": _flag(str, "The form of an action: calls (the default), or arrays."),
    "max_views": _flag(int, "The marks for each target in an array action. Default: 4."),
}
WORDING_FLAGS = {
    "prompt_file": _model_flag(Path, "A text file that replaces the prompt."),
    "tools_file": _model_flag(Path, "A file of tool definitions, in OpenAI's format."),
    "marks": _model_flag(str, "The scale of marks: pixels (the default) or 0-1000."),
    "compact": _model_flag(bool, "Use a conversation with far fewer tokens. Default: off."),
}
CHAT_FLAGS = WORDING_FLAGS | {
    "keep_images": _model_flag(int, "Show only the latest N images."),
    "tool_format": _model_flag(str, "How tools are called: native, or text in the reply."),
}
MODEL_FLAGS = CHAT_FLAGS | {
    "base_url": _model_flag(str, "Another server's address, such as http://localhost:8000/v1."),
    "api_key_env": _model_flag(str, "The environment variable that holds the API key."),
    "effort": _model_flag(str, "Reasoning effort: off, minimal, low, medium, high, xhigh or max."),
    "settings": _model_flag(str, "JSON with a model's settings, or an agent's keyword arguments."),
    "cache": _model_flag(bool, "Use the provider's prompt cache. Default: on."),
    "price": _model_flag(tuple[float, float], "USD for a million input and output tokens."),
    "retries": _model_flag(int, "How often a failed request is tried again. Default: 6."),
    "timeout": _model_flag(float, "The time limit of a request in seconds. Default: 900."),
    "harness": _model_flag(Path, "Your copy of the official harness, to send what it sends."),
}


def with_flags(flags: dict[str, Any]) -> Callable[[Command], Command]:
    """Returns a decorator that turns a command's `**keywords` into these flags."""

    def add_flags(command: Command) -> Command:
        *own, _keywords = signature(command).parameters.values()
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in flags.items()
        ]
        vars(command)["__signature__"] = Signature([*own, *added])
        return command

    return add_flags


def given(values: dict[str, Any], names: Container[str] | None = None) -> dict[str, Any]:
    """Returns the flags that the user has set, of all of `values` or of those in `names`."""
    return {
        name: value
        for name, value in values.items()
        if value not in (None, (), []) and (names is None or name in names)
    }
