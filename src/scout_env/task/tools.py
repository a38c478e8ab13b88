"""The ten tools as a model sees them: names, descriptions and arguments."""

import re
from enum import IntEnum
from typing import Annotated, Any, ClassVar, NotRequired, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from scout_env.task.rules import MAX_MOVE_M, MAX_OBSERVATIONS, MAX_ROTATION_DEG


class Call(TypedDict):
    name: str
    arguments: NotRequired[dict[str, Any] | str]


class Status(IntEnum):
    """How a tool fared in the last turn. Of several calls to one tool, the worst counts."""

    NOT_CALLED = 0
    DONE = 1
    ERROR = 2


class Arguments(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class Tool(Arguments):
    """A call's checked arguments. A subclass's docstring is what the model reads."""

    name: ClassVar[str]


def _limited_to(limit: float, description: str) -> Any:
    # Shown to the model only: `Episodes` enforces the limit, for array actions too.
    return Field(description=description, json_schema_extra={"minimum": -limit, "maximum": limit})


class GetCameraPose(Tool):
    """Returns the camera's position, in metres, and its rotation, both in the task frame."""

    name = "get_camera_pose"


class GetCameraIntrinsics(Tool):
    """Returns the pinhole camera's matrix, and the width and height that pixels refer to."""

    name = "get_camera_intrinsics"


class SetCameraPosition(Tool):
    """Jumps to a position in the task frame, in metres. The orientation stays as it is."""

    name = "set_camera_position"
    x: float
    y: float
    z: float


class MoveCamera(Tool):
    """Moves the camera by at most 1 m in all. It passes through walls and objects."""

    name = "move_camera"
    forward: float = _limited_to(MAX_MOVE_M, "Metres ahead, level with the floor.")
    right: float = _limited_to(MAX_MOVE_M, "Metres to the right, level with the floor.")
    up: float = _limited_to(MAX_MOVE_M, "Metres straight up.")


class RotateCamera(Tool):
    """Turns the camera from where it now looks. Its pitch stops at 85 degrees up or down."""

    name = "rotate_camera"
    yaw_deg: float = _limited_to(MAX_ROTATION_DEG, "About the vertical; positive turns left.")
    pitch_deg: float = _limited_to(MAX_ROTATION_DEG, "Positive looks up.")


class CaptureImage(Tool):
    """Takes a picture. Its frame name can be used to triangulate from then on."""

    name = "capture_image"


class ListEntities(Tool):
    """Lists the objects to locate, and the radius around the origin that holds their centres."""

    name = "list_entities"


class Observation(Arguments):
    frame: str = Field(description="A captured frame's name, such as frame_0000.png.")
    pixel_xy: Annotated[list[float], Field(min_length=2, max_length=2)] = Field(
        description="Pixels to the right of, and down from, the image's top left corner."
    )


class TriangulateObservations(Tool):
    """Finds the task-frame point that you marked in frames from different positions.

    It does not submit the point.
    """

    name = "triangulate_observations"
    id: str = Field(description="The entity that the pixels show.")
    observations: list[Observation] = Field(min_length=2, max_length=MAX_OBSERVATIONS)


class Prediction(Arguments):
    id: str
    xyz_m: Annotated[list[float], Field(min_length=3, max_length=3)] = Field(
        description="The centre of the object's bounding box, in the task frame."
    )


class SubmitPositions(Tool):
    """Adds object centres to your map. Submitting an id again replaces its position."""

    name = "submit_positions"
    predictions: list[Prediction]


class FinishMapping(Tool):
    """Ends the episode, with the map as it stands."""

    name = "finish_mapping"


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


def frame_name(index: int) -> str:
    return f"frame_{index:04d}.png"


def frame_index(name: str) -> int | None:
    """The inverse of `frame_name`, or None for any other text."""
    match = re.fullmatch(r"frame_([0-9]{4,9})\.png", name)
    return int(match[1]) if match and frame_name(int(match[1])) == name else None
