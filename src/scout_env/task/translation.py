"""Translates an array action into the equivalent tool calls, which is how it is recorded."""

from typing import Any

import numpy as np

from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn, Submit
from scout_env.task.episodes import UNUSED_VIEW, Episodes
from scout_env.task.tools import TOOLS, Call, frame_name


def calls_of(turn: ArrayTurn, episodes: Episodes, row: int) -> list[Call]:
    """Returns the tool calls that one episode's array action stands for.

    Args:
        turn: The actions of all episodes.
        episodes: The episodes after the turn, since a submission may use the turn's triangulations.
        row: The episode to translate.
    """
    own = ArrayTurn._make(part[row] for part in turn)
    ids = list(episodes.briefings[row].index_of)
    ids += [f"(no target {slot})" for slot in range(len(ids), len(own.submit))]
    arguments: dict[str, list[dict[str, Any]]] = {name: [{}] for name in TOOLS}
    for tool, values in (
        (tools.SetCameraPosition, own.position),
        (tools.MoveCamera, own.move),
        (tools.RotateCamera, own.rotate),
    ):
        arguments[tool.name] = [dict(zip(tool.model_fields, values.tolist(), strict=True))]
    arguments[tools.TriangulateObservations.name] = _triangulations(own, ids)
    predictions = _predictions(own, ids, episodes, row)
    arguments[tools.SubmitPositions.name] = [{"predictions": predictions}]
    return [
        Call(name=name, arguments=each)
        for name, called in zip(TOOLS, own.tools, strict=True)
        if called
        for each in arguments[name]
    ]


def _triangulations(turn: ArrayTurn, ids: list[str]) -> list[dict[str, Any]]:
    used = turn.mark_frames != UNUSED_VIEW
    return [
        {
            "id": ids[target],
            "observations": [
                {
                    "frame": frame_name(turn.mark_frames[target, view]),
                    "pixel_xy": turn.mark_pixels[target, view].tolist(),
                }
                for view in np.flatnonzero(used[target])
            ],
        }
        for target in np.flatnonzero(used.any(axis=1))
    ]


def _predictions(turn: ArrayTurn, ids: list[str], episodes: Episodes, row: int) -> list[Any]:
    points = {}
    for target in np.flatnonzero(turn.submit != Submit.NOTHING):
        if turn.submit[target] == Submit.GIVEN_POINT:
            points[target] = turn.submit_xyz[target].tolist()
        elif turn.submit[target] != Submit.LATEST_TRIANGULATION:
            points[target] = None  # Malformed, so it fails the call as it did the action.
        elif episodes.triangulated_mask[row, target]:
            points[target] = episodes.triangulated[row, target, :3].tolist()
    return [{"id": ids[target], "xyz_m": point} for target, point in points.items()]
