"""Short ways for scripted agents to write calls."""

from collections.abc import Iterable, Mapping
from typing import Any

from scout_env.arrays import Floats
from scout_env.task.tools import Call


def call(name: str, /, **arguments: Any) -> Call:
    return {"name": name, "arguments": arguments}


def triangulate(target_id: str, marks: Iterable[tuple[str, Floats]]) -> Call:
    """`marks` are pairs of a frame's name and a pixel."""
    observations = [{"frame": frame, "pixel_xy": pixel.tolist()} for frame, pixel in marks]
    return call("triangulate_observations", id=target_id, observations=observations)


def submit_and_finish(points: Mapping[str, list[float]]) -> list[Call]:
    predictions = [{"id": target_id, "xyz_m": point} for target_id, point in points.items()]
    return [call("submit_positions", predictions=predictions), call("finish_mapping")]
