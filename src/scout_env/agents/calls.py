"""Helpers with which scripted agents write tool calls and read their results."""

from collections.abc import Iterable, Mapping
from typing import Any

from scout_env.arrays import Floats
from scout_env.task.camera import pose_matrix
from scout_env.task.tools import Call


def call(name: str, /, **arguments: Any) -> Call:
    """Returns a call of the tool `name` with the given arguments."""
    return {"name": name, "arguments": arguments}


def jump(position: Floats) -> Call:
    """Returns the call that moves the camera to a position in the task frame."""
    x, y, z = position.tolist()
    return call("set_camera_position", x=x, y=y, z=z)


def triangulate(target_id: str, marks: Iterable[tuple[str, Floats]]) -> Call:
    """Returns the call that triangulates a target from pairs of a frame's name and a pixel."""
    observations = [{"frame": frame, "pixel_xy": pixel.tolist()} for frame, pixel in marks]
    return call("triangulate_observations", id=target_id, observations=observations)


def captured_poses(results: Iterable[Mapping[str, Any]]) -> dict[str, Floats]:
    """Returns the camera-to-task pose (4, 4) of each frame in a turn's results, by its name."""
    poses = {each["frame"]: each["pose"] for each in results if "frame" in each}
    return {
        name: pose_matrix(p["xyz_m"], p["camera_to_task_rotation"]) for name, p in poses.items()
    }


def submit_and_finish(points: Mapping[str, list[float]]) -> list[Call]:
    """Returns the calls that submit task-frame points, by target id, and end the episode."""
    predictions = [{"id": target_id, "xyz_m": point} for target_id, point in points.items()]
    return [call("submit_positions", predictions=predictions), call("finish_mapping")]
