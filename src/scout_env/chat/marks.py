"""Converts marks between a model's form and the env's, which has pixels and full frame names."""

import re
from collections.abc import Callable

import numpy as np

from scout_env.chat.options import ChatOptions
from scout_env.task.parsing import CallError, parse_arguments
from scout_env.task.tools import Call, TriangulateObservations, frame_index, frame_name

SCALE = 1000
_SAME_PX = 1e-7
_MOST_DECIMALS = 9


def short_name(frame: str) -> str:
    """Returns a frame's compact name, such as `f3`. Any other text is returned as it is."""
    return frame if (index := frame_index(frame)) is None else f"f{index}"


def for_env(call: Call, options: ChatOptions, pixel_grid: int) -> Call:
    """Converts the marks in a model's call to the env's form. Other calls are returned unchanged.

    Args:
        call: The call as the model wrote it.
        options: They give the unit of its marks, and whether its frames have compact names.
        pixel_grid: The side of the image in which the env takes marks, in pixels.
    """

    def in_pixels(value: float) -> float:
        # The scale includes its far edge, which the pixels do not.
        return float(np.nextafter(pixel_grid, 0)) if value == SCALE else value / SCALE * pixel_grid

    if options.marks == "pixels" and not options.compact:
        return call
    rename = _full_name if options.compact else str
    return _changed(call, rename, in_pixels if options.marks == "0-1000" else float)


def for_model(call: Call, options: ChatOptions, pixel_grid: int) -> Call:
    """Inverts `for_env`, with the fewest digits that move no mark."""
    factor = SCALE / pixel_grid if options.marks == "0-1000" else 1

    def on_scale(pixel: float) -> float:
        value = pixel * factor
        if not 0 <= pixel < pixel_grid:  # The tool refused this mark, so it must stay outside.
            return SCALE + 1.0 if value == SCALE else value
        rounded = (round(value, digits or None) for digits in range(_MOST_DECIMALS))
        short = next((each for each in rounded if abs(each - value) < _SAME_PX * factor), value)
        return pixel if factor == 1 and short == pixel_grid else short

    return _changed(call, short_name if options.compact else str, on_scale)


def _full_name(frame: str) -> str:
    return frame_name(int(frame[1:])) if re.fullmatch("f[0-9]{1,4}", frame) else frame


def _changed(call: Call, rename: Callable[[str], str], rescale: Callable[[float], float]) -> Call:
    if call["name"] != TriangulateObservations.name:
        return call
    try:
        arguments = parse_arguments(TriangulateObservations, call.get("arguments")).model_dump()
    except CallError:
        return call  # The tool will say what is wrong with it.
    arguments["observations"] = [
        {"frame": rename(seen["frame"]), "pixel_xy": list(map(rescale, seen["pixel_xy"]))}
        for seen in arguments["observations"]
    ]
    return {"name": call["name"], "arguments": arguments}
