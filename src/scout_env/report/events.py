"""What happened in an episode, as events that statistics and pages can both read.

A trace may come from the official harness, so a result that lacks a key is passed over.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from scout_env.arrays import Floats
from scout_env.records.format import RecordedCall, RecordedTurn, StartFile
from scout_env.task import tools
from scout_env.task.camera import pose_matrix
from scout_env.task.parsing import ToolError, parse_arguments, without_reason

START = -1
"""The turn of what was there before the first."""

_Vector = tuple[FiniteFloat, FiniteFloat, FiniteFloat]
_Result = TypeVar("_Result", bound=BaseModel)
_Tool = TypeVar("_Tool", bound=tools.Tool)


class CameraPose(NamedTuple):
    """The camera's pose in the task frame, (4, 4), at a turn. It is None if the trace lacks it."""

    turn: int
    to_task: Floats | None


class Mark(NamedTuple):
    """A pixel that the agent gave for a target. `frame` is None if it named no real frame."""

    turn: int
    id: str
    frame: int | None
    pixel: tuple[float, float]

    def is_outside(self, pixel_grid: int) -> bool:
        """Returns whether the pixel lies outside an image with sides of `pixel_grid`."""
        return not all(0 <= value < pixel_grid for value in self.pixel)


class Triangulated(NamedTuple):
    """The result of a triangulation. Its point is in metres, in the task frame."""

    turn: int
    id: str
    point: Floats
    rms_m: float
    caution: bool


class Failed(NamedTuple):
    """A triangulation that failed, with the number of those that succeeded before it."""

    turn: int
    id: str
    error: str
    triangulations_before: int


class Submitted(NamedTuple):
    """An accepted prediction, with the number of triangulations that came before it."""

    turn: int
    id: str
    point: Floats
    triangulations_before: int


class _Pose(BaseModel):
    xyz_m: _Vector
    camera_to_task_rotation: tuple[_Vector, _Vector, _Vector]


class _Point(BaseModel):
    id: str
    xyz_m: _Vector
    ray_rms_m: FiniteFloat
    caution: Any = None


@dataclass
class Play:
    """The events of one episode, in order."""

    turn_count: int = 0
    call_count: int = 0
    error_count: int = 0
    cameras: list[CameraPose] = field(default_factory=lambda: [CameraPose(START, np.eye(4))])
    """Each pose that a tool's result reported."""
    frames: list[CameraPose] = field(default_factory=lambda: [CameraPose(START, np.eye(4))])
    moves: list[int] = field(default_factory=lambda: [1])
    """For each frame, how many of `cameras` came before it."""
    marks: list[Mark] = field(default_factory=list)
    marks_known: bool = True
    """False if the trace lacks the arguments of a triangulation."""
    triangulated: list[Triangulated] = field(default_factory=list)
    failed: list[Failed] = field(default_factory=list)
    submitted: list[Submitted] = field(default_factory=list)
    """The accepted predictions, where the trace has their arguments."""

    @classmethod
    def of(cls, turns: Sequence[RecordedTurn], start: StartFile | None = None) -> Self:
        """Extracts the events from an episode's turns, and from any state that it began in."""
        play = cls(turn_count=len(turns))
        if start:
            play.frames = [CameraPose(START, np.array(pose)) for pose in start.frame_poses]
            play.cameras, play.moves = list(play.frames), list(range(1, len(play.frames) + 1))
        for turn in turns:
            for call, result in zip(turn.calls, turn.results, strict=True):
                play._note(turn.turn, call, result)
        return play

    def _note(self, turn: int, call: RecordedCall, result: dict[str, Any]) -> None:
        self.call_count += 1
        failed = "error" in result
        self.error_count += failed
        match call.name:
            case tools.TriangulateObservations.name:
                self._note_marks(turn, call, failed)
                if failed and (name := id_in(call.arguments)):
                    why = str(result["error"])
                    self.failed.append(Failed(turn, name, why, len(self.triangulated)))
                if met := _read(_Point, result):
                    found = met.id, np.array(met.xyz_m), met.ray_rms_m, bool(met.caution)
                    self.triangulated.append(Triangulated(turn, *found))
            case _ if failed:
                pass
            case tools.CaptureImage.name:
                self.frames.append(CameraPose(turn, _camera_to_task(result.get("pose"))))
                self.moves.append(len(self.cameras))
            case tools.SubmitPositions.name:
                self._note_submissions(turn, call, result)
            case _ if (pose := _camera_to_task(result)) is not None:
                self.cameras.append(CameraPose(turn, pose))

    def _note_marks(self, turn: int, call: RecordedCall, failed: bool) -> None:
        if asked := _arguments(tools.TriangulateObservations, call):
            for seen in asked.observations:
                frame = tools.frame_index(re.split(r"[/\\]", seen.frame)[-1])  # It may be a path.
                self.marks.append(Mark(turn, asked.id, frame, (seen.pixel_xy[0], seen.pixel_xy[1])))
        elif not (failed and call.arguments):
            self.marks_known = False

    def _note_submissions(self, turn: int, call: RecordedCall, result: dict[str, Any]) -> None:
        too_far = result.get("rejected_outside_radius")
        asked = _arguments(tools.SubmitPositions, call)
        self.submitted += [
            Submitted(turn, entry.id, np.array(entry.xyz_m), len(self.triangulated))
            for entry in (asked.predictions if asked else [])
            if not (isinstance(too_far, list) and entry.id in too_far)
        ]


def _arguments(tool: type[_Tool], call: RecordedCall) -> _Tool | None:
    try:
        asked = parse_arguments(tool, without_reason(json.loads(call.arguments)))
    except (ToolError, ValueError, RecursionError):
        return None
    return asked if isinstance(asked, tool) else None


def id_in(arguments: str) -> str | None:
    """Returns the id in a call's arguments, whatever else is wrong with them."""
    try:
        return str(json.loads(arguments)["id"])
    except (LookupError, TypeError, ValueError, RecursionError):
        return None


def _read(model: type[_Result], result: Any) -> _Result | None:
    try:
        return model.model_validate(result)
    except ValidationError:
        return None


def _camera_to_task(result: Any) -> Floats | None:
    pose = _read(_Pose, result)
    return pose_matrix(pose.xyz_m, pose.camera_to_task_rotation) if pose else None
