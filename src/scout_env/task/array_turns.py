"""Plays one turn of many episodes from array actions, with no loop over the episodes."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from scout_env.arrays import Bools, Floats, Ints, any_along_last, indices_of
from scout_env.task import tools
from scout_env.task.episodes import UNUSED_VIEW, Episodes, not_finite
from scout_env.task.faults import Fault
from scout_env.task.tools import TOOL_TYPES, TOOLS, Status, Tool

_COLUMNS = {tool: TOOLS.index(name) for name, tool in TOOL_TYPES.items()}
_ERROR = np.int64(Status.ERROR)


class Submit(IntEnum):
    """What an array action's `submit` entry asks for one target."""

    NOTHING = 0
    GIVEN_POINT = 1
    LATEST_TRIANGULATION = 2


class ArrayTurn(NamedTuple):
    """An array action for N episodes, with T targets and V views.

    Attributes:
        tools: Which tools to run, in the order of `TOOLS`, (N, 10).
        position: The task-frame position to jump to, in metres, (N, 3).
        move: The step (forward, right, up) in metres, (N, 3).
        rotate: The turn (yaw, pitch) in degrees, (N, 2).
        mark_frames: The frame number of each mark, or `UNUSED_VIEW`, (N, T, V).
        mark_pixels: The pixel of each mark, (N, T, V, 2).
        submit: A `Submit` code for each target, (N, T).
        submit_xyz: The task-frame points for `Submit.GIVEN_POINT`, in metres, (N, T, 3).
    """

    tools: Bools
    position: Floats
    move: Floats
    rotate: Floats
    mark_frames: Ints
    mark_pixels: Floats
    submit: Ints
    submit_xyz: Floats

    @classmethod
    def calling(cls, called: Mapping[type[Tool], Bools | bool], shape: tuple[int, ...]) -> Self:
        """Builds a turn that calls the given tools, with zeros for arguments and no marks.

        Args:
            called: For each tool, whether to call it: in all episodes, or as a mask, (N,).
            shape: (N, T, V).
        """
        count, targets, _ = shape
        switches = np.zeros((count, len(TOOLS)), bool)
        for tool, rows in called.items():
            switches[:, _COLUMNS[tool]] = rows
        return cls(
            tools=switches,
            position=np.zeros((count, 3)),
            move=np.zeros((count, 3)),
            rotate=np.zeros((count, 2)),
            mark_frames=np.full(shape, UNUSED_VIEW),
            mark_pixels=np.zeros((*shape, 2)),
            submit=np.zeros((count, targets), np.int64),
            submit_xyz=np.zeros((count, targets, 3)),
        )


def play_arrays(episodes: Episodes, playing: Bools, turn: ArrayTurn) -> None:
    """Plays one turn of the episodes in the mask `playing`, and sets their `tool_status`.

    The tools run in this order: jump, move, rotate, capture, triangulate, submit, finish.
    """
    called = turn.tools & playing[:, None]
    # Each marked target is one call, so with no mark there is no call.
    triangulating = called[:, _COLUMNS[tools.TriangulateObservations]]  # A view of `called`.
    if np.count_nonzero(triangulating):
        triangulating &= (turn.mark_frames != UNUSED_VIEW).any(axis=(1, 2))
    statuses = called.astype(np.int64)  # `Status.NOT_CALLED` is 0, and `Status.DONE` is 1.
    for absent in map(TOOLS.index, episodes.rules.absent_tools):
        statuses[called[:, absent], absent] = _ERROR
        called[:, absent] = False

    # Each function takes the rows that call its tool, and returns those in which the call failed.
    handlers: dict[type[Tool], Callable[[Ints], Ints]] = {
        tools.SetCameraPosition: lambda rows: _failed(episodes.jump, rows, turn.position),
        tools.MoveCamera: lambda rows: _failed(episodes.move, rows, turn.move),
        tools.RotateCamera: lambda rows: _failed(episodes.rotate, rows, turn.rotate),
        tools.CaptureImage: lambda rows: rows[episodes.capture(rows).nonzero()],
        tools.TriangulateObservations: lambda rows: _triangulate(episodes, rows, turn),
        tools.SubmitPositions: lambda rows: rows[_submit(episodes, rows, turn)],
    }
    for tool, handler in handlers.items():
        rows = indices_of(called[:, _COLUMNS[tool]])
        if len(rows):
            statuses[handler(rows), _COLUMNS[tool]] = _ERROR
    episodes.finish(indices_of(called[:, _COLUMNS[tools.FinishMapping]]))

    rows = indices_of(playing)
    episodes.tool_status[rows] = statuses = statuses.take(rows, 0)
    episodes.end_turn(rows, called_a_tool=any_along_last(statuses > 0))


def _failed(method: Callable[[Ints, Floats], Ints], rows: Ints, arguments: Floats) -> Ints:
    """Runs a camera tool in `rows`, and returns the rows in which it failed."""
    return rows[method(rows, arguments.take(rows, 0)).nonzero()]


def _triangulate(episodes: Episodes, rows: Ints, turn: ArrayTurn) -> Ints:
    """Triangulates each marked target in `rows`, and returns the rows in which one failed."""
    used = turn.mark_frames[rows] != UNUSED_VIEW
    among_rows, targets = np.nonzero(used.any(axis=-1))
    views = slice(np.flatnonzero(used.any(axis=(0, 1)))[-1] + 1)  # Skips the unused tail.
    where = rows[among_rows], targets, views
    met = episodes.triangulate(where[0], targets, turn.mark_frames[where], turn.mark_pixels[where])
    return where[0].compress(met.faults != Fault.NONE)


def _submit(episodes: Episodes, rows: Ints, turn: ArrayTurn) -> Bools:
    """Submits the chosen points in `rows`, and returns a mask of the rows whose call failed."""
    choices = turn.submit[rows]
    given = choices == Submit.GIVEN_POINT
    latest = (choices == Submit.LATEST_TRIANGULATION) & episodes.triangulated_mask[rows]
    points = np.where(given[..., None], turn.submit_xyz[rows], episodes.triangulated[rows, :, :3])
    # One malformed entry fails the whole submission, as it does in a tool call.
    malformed = (choices < min(Submit)) | (choices > max(Submit)) | (given & not_finite(points))
    failed = np.asarray(malformed.any(axis=-1))
    chosen = (given | latest) & ~failed[:, None]
    among_rows, targets = np.nonzero(chosen)
    episodes.submit(rows[among_rows], targets, points.reshape(-1, 3).compress(chosen.ravel(), 0))
    return failed
