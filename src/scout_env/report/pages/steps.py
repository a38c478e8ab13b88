"""An episode turn by turn: what the agent said, called, saw and marked."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from scout_env.records.format import Memo, RecordedTurn
from scout_env.records.reader import Episode
from scout_env.report.events import START, Mark, Play
from scout_env.task.camera import project
from scout_env.task.rules import Rules

_LONGEST_JSON, _LONGEST_BRIEF, _MOST_IDS = 20_000, 160, 60
_ASKED = ("yaw_deg", "pitch_deg", "forward", "right", "up")
_IN_BRIEF = ("frame", "ray_rms_m", "accepted", "finished", "count", "fx", "xyz_m")


class ShownMark(NamedTuple):
    """A mark on a frame, beside where it should have been."""

    id: str
    pixel: tuple[float, float]
    outside: bool
    true_pixel: tuple[float, float] | None
    """The nearest centre of its group in this frame."""


class ShownFrame(NamedTuple):
    """A frame that is shown with a turn, with a note that says why."""

    number: int
    note: str
    marks: list[ShownMark]


class ShownCall(NamedTuple):
    """A call and its result as text, in full and in brief."""

    name: str
    arguments: str
    result: str
    brief: str
    warning: str
    """An error or a caution."""
    ids: list[str]
    """The target ids in its arguments and its result."""
    images: list[str]
    """The names of the images that an extra tool returned."""


class ShownTurn(NamedTuple):
    """One step of an episode's page."""

    turn: int
    memo: Memo
    calls: list[ShownCall]
    frames: list[ShownFrame]


def steps_of(
    episode: Episode, turns: Sequence[RecordedTurn], play: Play, rules: Rules
) -> list[ShownTurn]:
    """Returns the steps of an episode's page: its start, and then each turn.

    A new frame shows all the marks that it will ever get. An earlier one shows those of the turn.
    """
    on_frame: dict[int, list[ShownMark]] = defaultdict(list)
    in_turn: dict[int, dict[int, list[ShownMark]]] = defaultdict(lambda: defaultdict(list))
    for mark in play.marks:
        if mark.frame is not None and mark.frame < len(play.frames):
            shown = _shown_mark(mark, play.frames[mark.frame].to_task, episode, rules)
            on_frame[mark.frame].append(shown)
            in_turn[mark.turn][mark.frame].append(shown)
    taken: dict[int, list[int]] = defaultdict(list)
    for number, camera in enumerate(play.frames):
        taken[camera.turn].append(number)

    def frame(number: int, note: str, marks: list[ShownMark]) -> ShownFrame:
        return ShownFrame(number, note, list(dict.fromkeys(marks)))

    steps, latest = [], 0
    for turn in [RecordedTurn(turn=START, calls=[], results=[]), *turns]:
        new, marked = taken[turn.turn], in_turn[turn.turn]
        frames = [frame(number, "new", on_frame[number]) for number in new]
        frames += [frame(n, "marked now", marked[n]) for n in sorted(marked.keys() - new)]
        latest = max([latest, *new])
        calls = [
            _shown_call(call.name, call.arguments, result)
            for call, result in zip(turn.calls, turn.results, strict=True)
        ]
        frames = frames or [frame(latest, "the latest", [])]
        steps.append(ShownTurn(turn.turn, turn.memo or Memo(), calls, frames))
    return steps


def shortened(text: str, longest: int = _LONGEST_JSON) -> str:
    """Cuts a very long text, and says how much is left out."""
    more = len(text) - longest
    return text if more <= 0 else f"{text[:longest]} [and {more:,} more characters]"


@np.errstate(all="ignore")
def _shown_mark(mark: Mark, camera_to_task: Any, episode: Episode, rules: Rules) -> ShownMark:
    truth, true_pixel = episode.truth, None
    if camera_to_task is not None and mark.id in truth.index_of:
        group = truth.centres[truth.group_indices == truth.group_indices[truth.index_of[mark.id]]]
        pixels, depths = project(truth.task_to_world @ camera_to_task, rules.intrinsics, group)
        in_view = pixels[(depths > 0) & ((pixels >= 0) & (pixels < rules.pixel_grid)).all(axis=1)]
        if len(in_view):
            u, v = in_view[np.linalg.norm(in_view - mark.pixel, axis=1).argmin()].round(1).tolist()
            true_pixel = u, v
    u, v = (round(min(max(value, 0), rules.pixel_grid), 1) for value in mark.pixel)
    return ShownMark(mark.id, (u, v), mark.is_outside(rules.pixel_grid), true_pixel)


def _shown_call(name: str, arguments: str, result: dict[str, Any]) -> ShownCall:
    asked = _object_in(arguments)
    told = {key: asked[key] for key in _ASKED if key in asked}
    told |= {key: result[key] for key in _IN_BRIEF if key in result}
    if name == "rotate_camera":
        told.pop("xyz_m", None)
    brief = ", ".join(f"{key} {_rounded(value)}" for key, value in told.items())
    if "output" in result:
        brief = shortened(json.dumps(result["output"], ensure_ascii=False), _LONGEST_BRIEF)
    warning = str(result.get("error") or result.get("caution") or "")
    whole = json.dumps(result, ensure_ascii=False)
    listed = asked.get("predictions")
    carriers = [result, asked, *(listed if isinstance(listed, list) else [])]
    ids = [
        each["id"]
        for each in carriers
        if isinstance(each, dict) and isinstance(each.get("id"), str)
    ]
    arguments, whole, brief, warning = map(shortened, (arguments, whole, brief, warning))
    images = list(map(str, result.get("images", ()))) if "output" in result else []
    ids = list(dict.fromkeys(ids))[:_MOST_IDS]
    return ShownCall(name, arguments, whole, brief, warning, ids, images)


def _object_in(arguments: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        asked = json.loads(arguments)
        if isinstance(asked, dict):
            return asked
    return {}


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return [round(each, 2) if isinstance(each, float) else each for each in value]
    return round(value, 3) if isinstance(value, float) else value
