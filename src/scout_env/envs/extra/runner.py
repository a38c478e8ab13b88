"""Calls the extra tools, and turns what they return into results that a record can hold.

A result has the tool's `output` as JSON, with a name in place of each image, and those names in
`images`. If the call changed the tools' state, the result has that too, so that a resumed episode
need not call the tool again. A state that is not JSON is recorded as None.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic_core import to_json

from scout_env.arrays import Ints, Pixels
from scout_env.envs.extra.context import ToolContext
from scout_env.envs.extra.functions import ExtraTool
from scout_env.errors import ScoutError
from scout_env.task.call_turns import Result, play_calls
from scout_env.task.episodes import Episodes
from scout_env.task.parsing import ToolError

MAX_OUTPUT_BYTES = 100_000


class ToolImage(TypedDict):
    """An image that an extra tool returned."""

    name: str
    tool: str
    image: Pixels


class RecalledTurn(NamedTuple):
    """A recorded turn, whose results stand in for calls to the extra tools."""

    names: Sequence[str]
    """The tool of each call."""
    results: Sequence[Result]
    image: Callable[[str], Pixels]
    """A function that returns a recorded image, by its name."""


class ExtraToolRunner:
    """Plays turns in which calls may be to extra tools.

    Args:
        tools: The extra tools.
        episodes: The episodes that they are called in.
        draw: A function of rows and frame numbers that returns those frames.
        states: A slot array, for the tools' state in each episode.
    """

    def __init__(
        self,
        tools: Sequence[ExtraTool],
        episodes: Episodes,
        draw: Callable[[Ints, Ints], Any],
        states: NDArray[Any],
    ) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._episodes, self._draw, self._states = episodes, draw, states

    def play(self, row: int, calls: Sequence[Any], recalled: RecalledTurn | None) -> dict[str, Any]:
        """Plays one episode's turn, and returns the `results` and `tool_images` for its `info`."""
        turn = self._episodes.rules.max_turns - self._episodes.turns_left.item(row)
        images: list[ToolImage] = []

        def run(index: int, call: Mapping[str, Any]) -> Result:
            tool = self._tools[call["name"]]

            def keep(image: Pixels) -> str:
                name = f"tool_{turn:04d}_{len(images)}.png"
                images.append({"name": name, "tool": tool.name, "image": image})
                return name

            if not recalled or list(recalled.names[index : index + 1]) != [tool.name]:
                returned, state = self._call(tool, call.get("arguments"), row)
                return _as_result(tool, returned, keep) | state
            result = recalled.results[index]
            for name in result.get("images", ()):
                keep(recalled.image(name))
            self._restore_state(tool, call.get("arguments"), row, result)
            return result

        return {"results": play_calls(self._episodes, row, calls, run), "tool_images": images}

    def _call(self, tool: ExtraTool, arguments: object, row: int) -> tuple[Any, Result]:
        """Returns what a tool returned, and the result's entry for any change in the state."""

        def draw(frame: int) -> Any:
            return self._draw(np.array([row]), np.array([frame]))[0]

        before = self._states[row] or {}
        context = ToolContext(self._episodes, row, draw, before)
        function = tool.bind(arguments, context)
        try:
            returned = function()
        except (ScoutError, OSError) as error:  # The command line would hide their tracebacks.
            raise RuntimeError(f"The tool {tool.name} failed: {error}") from error
        if "state" not in vars(context):  # The tool has not used it.
            return returned, {}
        self._states[row], recorded = context.state, _if_json(context.state)
        is_unchanged = recorded is not None and recorded == _if_json(before)
        return returned, {} if is_unchanged else {"state": recorded}

    def _restore_state(self, tool: ExtraTool, arguments: object, row: int, result: Result) -> None:
        if result.get("state") is not None:
            self._states[row] = result["state"]
        elif "state" in result and tool.function:  # Only the tool itself can make it again.
            with suppress(ToolError):
                self._call(tool, arguments, row)


def _as_result(tool: ExtraTool, returned: Any, keep: Callable[[Pixels], str]) -> Result:
    names: list[str] = []

    def as_json(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim in (2, 3):
            if value.shape[2:] not in ((), (3,), (4,)):
                raise ValueError(
                    f"{tool.name} returned an image of shape {value.shape}, not (H, W, 3)."
                )
            value = Image.fromarray(value)
        if isinstance(value, Image.Image):
            if 0 in value.size:
                raise ValueError(f"{tool.name} returned an empty image.")
            names.append(keep(np.array(value.convert("RGB"))))
            return names[-1]
        if not hasattr(value, "tolist"):
            raise TypeError(f"{tool.name} returned a {type(value).__name__}, which is not JSON.")
        return value.tolist()

    text = to_json(returned, fallback=as_json, inf_nan_mode="null")
    if len(text) > MAX_OUTPUT_BYTES:
        raise ValueError(
            f"{tool.name} returned {len(text):,} bytes of JSON, and the limit is "
            f"{MAX_OUTPUT_BYTES:,}. An array is taken for an image only if it is uint8."
        )
    return {"output": json.loads(text)} | ({"images": names} if names else {})


def _if_json(state: dict[str, Any]) -> Any:
    """Returns a copy of the state if JSON holds it exactly, and otherwise None."""
    with suppress(TypeError, ValueError):
        if repr(copy := json.loads(json.dumps(state, allow_nan=False))) == repr(state):
            return copy
    return None
