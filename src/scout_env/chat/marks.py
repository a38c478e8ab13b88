"""Converts marks between a model's form and the env's, which has pixels and full frame names.

In an extra tool's arguments and output, a mark is found by its keys, which end in `frame` and
`pixel_xy`.
"""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from scout_env.chat.options import ChatOptions
from scout_env.task.parsing import ToolError, arguments_as_text, parse_arguments
from scout_env.task.rules import Rules
from scout_env.task.tools import Call, TriangulateObservations, frame_index, frame_name

SCALE = 1000
_SAME_PX = 1e-7
_MOST_DECIMALS = 9

_Rename = Callable[[str], str]
_Rescale = Callable[[float], float]


def short_name(frame: str) -> str:
    """Returns a frame's compact name, such as `f3`. Any other text is returned as it is."""
    return frame if (index := frame_index(frame)) is None else f"f{index}"


def for_env(call: Call, options: ChatOptions, rules: Rules) -> Call:
    """Converts the marks in a model's call to the env's form. Other calls are returned unchanged.

    Args:
        call: The call as the model wrote it.
        options: They give the unit of its marks, and whether its frames have compact names.
        rules: They give the size of the image in which the env takes marks, and the extra tools.
    """
    pixel_grid = rules.pixel_grid

    def in_pixels(value: float) -> float:
        # The scale includes its far edge, which the pixels do not.
        return float(np.nextafter(pixel_grid, 0)) if value == SCALE else value / SCALE * pixel_grid

    def in_whole_pixels(value: float) -> float:
        pixel = round(in_pixels(value))
        return min(pixel, pixel_grid - 1) if value <= SCALE else pixel

    if options.marks == "pixels" and not options.compact:
        return call
    rename = _full_name if options.compact else str
    rescale = in_whole_pixels if _wants_whole(rules.extra_tools.get(call["name"])) else in_pixels
    return _changed_call(call, rules, rename, rescale if options.marks == "0-1000" else _same)


def for_model(call: Call, options: ChatOptions, rules: Rules) -> Call:
    """Inverts `for_env`, with the fewest digits that move no mark."""
    pixel_grid = rules.pixel_grid
    factor = SCALE / pixel_grid if options.marks == "0-1000" else 1

    def on_scale(pixel: float) -> float:
        value = pixel * factor
        if not 0 <= pixel < pixel_grid:  # The tool refused this mark, so it must stay outside.
            return SCALE + 1.0 if value == SCALE else value
        rounded = (round(value, digits or None) for digits in range(_MOST_DECIMALS))
        short = next((each for each in rounded if abs(each - value) < _SAME_PX * factor), value)
        return pixel if factor == 1 and short == pixel_grid else short

    return _changed_call(call, rules, short_name if options.compact else str, on_scale)


def output_for_model(output: Any, options: ChatOptions, rules: Rules) -> Any:
    """Converts the marks in an extra tool's output to the model's form."""

    def in_thousandths(pixel: float) -> float:
        return round(pixel * SCALE / rules.pixel_grid)

    rename = short_name if options.compact else str
    return _changed(output, rename, in_thousandths if options.marks == "0-1000" else _same)


def _full_name(frame: str) -> str:
    return frame_name(int(frame[1:])) if re.fullmatch("f[0-9]{1,4}", frame) else frame


def _wants_whole(schema: Any) -> bool:
    """Returns whether an extra tool's schema has a mark that must be integers."""
    if isinstance(schema, list):
        return any(map(_wants_whole, schema))
    return isinstance(schema, dict) and any(
        "'integer'" in str(inner) if key.endswith("pixel_xy") else _wants_whole(inner)
        for key, inner in schema.items()
    )


def _same(pixel: float) -> float:
    return pixel


def _changed_call(call: Call, rules: Rules, rename: _Rename, rescale: _Rescale) -> Call:
    name, given = call["name"], call.get("arguments")
    try:
        if name == TriangulateObservations.name:
            arguments = parse_arguments(TriangulateObservations, given).model_dump()
        elif name in rules.extra_tools and given:
            arguments = json.loads(arguments_as_text(given))
        else:
            return call
        return {"name": name, "arguments": _changed(arguments, rename, rescale)}
    except (ToolError, ValueError, OverflowError, RecursionError):
        return call  # The tool will say what is wrong with it.


def _changed(value: Any, rename: _Rename, rescale: _Rescale, key: str = "") -> Any:
    """Returns a copy of some JSON with its marks converted. `key` is the key that holds it."""
    if isinstance(value, dict):
        return {key: _changed(each, rename, rescale, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_changed(each, rename, rescale, key) for each in value]
    if isinstance(value, str) and key.endswith(("frame", "frames")):
        return rename(value)
    return rescale(value) if type(value) in (int, float) and key.endswith("pixel_xy") else value
