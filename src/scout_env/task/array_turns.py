"""Plays array actions: one turn of many episodes, with no loop over any of them."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from scout_env.arrays import Bools, Floats, Ints, any_along_last, indices_of
from scout_env.task import tools
from scout_env.task.episodes import UNUSED_VIEW, Episodes, not_finite
from scout_env.task.faults import Fault
from scout_env.task.tools import TOOL_TYPES, TOOLS, Status, Tool

_COLUMNS = {tool: TOOLS.index(name) for name, tool in TOOL_TYPES.items()}
_DONE, _ERROR = np.int64(Status.DONE), np.int64(Status.ERROR)


class Submit(IntEnum):
    NOTHING = 0
    GIVEN_POINT = 1
    LATEST_TRIANGULATION = 2


class ArrayTurn(NamedTuple):
    """The action's keys, each with a leading axis over all episodes."""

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
        """With every argument at zero. `shape` is (episodes, targets, views)."""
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
    """Plays one turn of the episodes in `playing`."""
    called = turn.tools & playing[:, None]
    # Each marked target is one call, so with no mark there is no call.
    if np.count_nonzero(triangulating := called[:, _COLUMNS[tools.TriangulateObservations]]):
        triangulating &= (turn.mark_frames != UNUSED_VIEW).any(axis=(1, 2))
    statuses = called * _DONE  # `NOT_CALLED` is 0.
    for absent in map(TOOLS.index, episodes.rules.absent_tools):
        statuses[called[:, absent], absent] = _ERROR
        called[:, absent] = False

    def rows_calling(tool: type[Tool]) -> Ints:
        return indices_of(called[:, _COLUMNS[tool]])

    def report_errors(tool: type[Tool], rows: Ints) -> None:
        if len(rows):
            statuses[rows, _COLUMNS[tool]] = _ERROR

    for tool, method, argument in (
        (tools.SetCameraPosition, episodes.jump, turn.position),
        (tools.MoveCamera, episodes.move, turn.move),
        (tools.RotateCamera, episodes.rotate, turn.rotate),
    ):
        if len(rows := rows_calling(tool)):
            report_errors(tool, rows[method(rows, argument.take(rows, 0)).nonzero()])

    if len(rows := rows_calling(tools.CaptureImage)):
        report_errors(tools.CaptureImage, rows[episodes.capture(rows).nonzero()])

    if len(rows := rows_calling(tools.TriangulateObservations)):
        report_errors(tools.TriangulateObservations, _triangulate(episodes, rows, turn))

    if len(rows := rows_calling(tools.SubmitPositions)):
        report_errors(tools.SubmitPositions, rows[_submit(episodes, rows, turn)])

    if len(rows := rows_calling(tools.FinishMapping)):
        episodes.finish(rows)

    rows = indices_of(playing)
    episodes.tool_status[rows] = statuses = statuses.take(rows, 0)
    episodes.end_turn(rows, called_a_tool=any_along_last(statuses > 0))


def _triangulate(episodes: Episodes, rows: Ints, turn: ArrayTurn) -> Ints:
    """Each of `rows` has a mark. Returns those in which a triangulation failed."""
    used = turn.mark_frames[rows] != UNUSED_VIEW
    among_rows, targets = np.nonzero(used.any(axis=-1))
    views = slice(np.flatnonzero(used.any(axis=(0, 1)))[-1] + 1)  # Skips the unused tail.
    where = rows[among_rows], targets, views
    met = episodes.triangulate(where[0], targets, turn.mark_frames[where], turn.mark_pixels[where])
    return where[0].compress(met.faults != Fault.NONE)


def _submit(episodes: Episodes, rows: Ints, turn: ArrayTurn) -> Bools:
    """Returns which of `rows` failed."""
    choices = turn.submit[rows]
    given = choices == Submit.GIVEN_POINT
    latest = (choices == Submit.LATEST_TRIANGULATION) & episodes.triangulated_mask[rows]
    points = np.where(given[..., None], turn.submit_xyz[rows], episodes.triangulated[rows, :, :3])
    # What would not parse as a call fails the whole call.
    malformed = (choices < min(Submit)) | (choices > max(Submit)) | (given & not_finite(points))
    failed = np.asarray(malformed.any(axis=-1))
    chosen = (given | latest) & ~failed[:, None]
    among_rows, targets = np.nonzero(chosen)
    episodes.submit(rows[among_rows], targets, points.reshape(-1, 3).compress(chosen.ravel(), 0))
    return failed
