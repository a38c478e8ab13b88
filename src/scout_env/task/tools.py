"""The ten tools as a model sees them: their names, descriptions and arguments.

`episodes.py` has their rules. The classes of the tools and of their arguments have no docstrings,
because pydantic would put those into the schemas that models are sent and run folders digest.
"""

import re
from collections.abc import Container
from enum import IntEnum
from typing import Annotated, Any, ClassVar, NotRequired, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from scout_env.task.rules import MAX_MOVE_M, MAX_OBSERVATIONS, MAX_ROTATION_DEG


class Call(TypedDict):
    """A tool call: the tool's name, and its arguments as a dict or as JSON text."""

    name: str
    arguments: NotRequired[dict[str, Any] | str]


class Status(IntEnum):
    """A tool's outcome in the last turn. Of several calls to one tool, the worst counts."""

    NOT_CALLED = 0
    DONE = 1
    ERROR = 2


class Arguments(BaseModel):
    """Strictly typed arguments: none may be extra, and every number must be finite."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class Tool(Arguments):
    """A call's checked arguments."""

    name: ClassVar[str]
    description: ClassVar[str]
    """What the model reads. It is no docstring, since `python -OO` drops those."""


def _limited_to(limit: float, description: str) -> Any:
    # Shown to the model only: `Episodes` enforces the limit, for array actions too.
    return Field(description=description, json_schema_extra={"minimum": -limit, "maximum": limit})


class GetCameraPose(Tool):
    name = "get_camera_pose"
    description = (
        "Returns the camera's position, in metres, and its rotation, both in the task frame."
    )


class GetCameraIntrinsics(Tool):
    name = "get_camera_intrinsics"
    description = (
        "Returns the pinhole camera's matrix, and the width and height that pixels refer to."
    )


class SetCameraPosition(Tool):
    name = "set_camera_position"
    description = (
        "Jumps to a position in the task frame, in metres. The orientation stays as it is."
    )
    x: float
    y: float
    z: float


class MoveCamera(Tool):
    name = "move_camera"
    description = "Moves the camera by at most 1 m in all. It passes through walls and objects."
    forward: float = _limited_to(MAX_MOVE_M, "Metres ahead, level with the floor.")
    right: float = _limited_to(MAX_MOVE_M, "Metres to the right, level with the floor.")
    up: float = _limited_to(MAX_MOVE_M, "Metres straight up.")


class RotateCamera(Tool):
    name = "rotate_camera"
    description = (
        "Turns the camera from where it now looks. Its pitch stops at 85 degrees up or down."
    )
    yaw_deg: float = _limited_to(MAX_ROTATION_DEG, "About the vertical; positive turns left.")
    pitch_deg: float = _limited_to(MAX_ROTATION_DEG, "Positive looks up.")


class CaptureImage(Tool):
    name = "capture_image"
    description = "Takes a picture. Its frame name can be used to triangulate from then on."


class ListEntities(Tool):
    name = "list_entities"
    description = (
        "Lists the objects to locate, and the radius around the origin that holds their centres."
    )


class Observation(Arguments):
    frame: str = Field(description="A captured frame's name, such as frame_0000.png.")
    pixel_xy: Annotated[list[float], Field(min_length=2, max_length=2)] = Field(
        description="Pixels to the right of, and down from, the image's top left corner."
    )


class TriangulateObservations(Tool):
    name = "triangulate_observations"
    description = (
        "Finds the task-frame point that you marked in frames from different positions. "
        "It does not submit the point."
    )
    id: str = Field(description="The entity that the pixels show.")
    observations: list[Observation] = Field(min_length=2, max_length=MAX_OBSERVATIONS)


class Prediction(Arguments):
    id: str
    xyz_m: Annotated[list[float], Field(min_length=3, max_length=3)] = Field(
        description="The centre of the object's bounding box, in the task frame."
    )


class SubmitPositions(Tool):
    name = "submit_positions"
    description = "Adds object centres to your map. Submitting an id again replaces its position."
    predictions: list[Prediction]


class FinishMapping(Tool):
    name = "finish_mapping"
    description = "Ends the episode, with the map as it stands."


TOOL_TYPES: dict[str, type[Tool]] = {
    tool.name: tool
    for tool in (
        GetCameraPose,
        GetCameraIntrinsics,
        SetCameraPosition,
        MoveCamera,
        RotateCamera,
        CaptureImage,
        ListEntities,
        TriangulateObservations,
        SubmitPositions,
        FinishMapping,
    )
}
TOOLS = tuple(TOOL_TYPES)


def tools_without(absent: Container[str]) -> list[str]:
    """Returns the names of the tools that are not in `absent`, in the order of `TOOLS`."""
    return [name for name in TOOLS if name not in absent]


def frame_name(index: int) -> str:
    """Returns the name of the frame with this number, such as `frame_0003.png`."""
    return f"frame_{index:04d}.png"


def frame_index(name: str) -> int | None:
    """Returns the number of the frame with this name, or None if the text is no frame's name."""
    match = re.fullmatch(r"frame_([0-9]{4,9})\.png", name)
    return int(match[1]) if match and frame_name(int(match[1])) == name else None
