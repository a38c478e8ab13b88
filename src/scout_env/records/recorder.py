"""Turns what an env plays into the entries of a record. It touches no file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scout_env.arrays import Ints, Pixels, to_numpy
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import Step, StepListener
from scout_env.records.format import BLAME, Memo, RecordedCall, RecordedTurn
from scout_env.task.array_turns import ArrayTurn
from scout_env.task.call_turns import play_calls
from scout_env.task.episodes import End, Episodes
from scout_env.task.parsing import ToolError, arguments_as_text, quote
from scout_env.task.tools import frame_name
from scout_env.task.translation import calls_of


class Ending(NamedTuple):
    """The content of the three files that are written when an episode ends."""

    summary: dict[str, Any]
    ground_truth: dict[str, Any]
    predictions: dict[str, Any]


class Entry(NamedTuple):
    """What an episode adds to its record in one step. The first entry has no turn and no ending."""

    frames: Mapping[str, Pixels] = {}
    """The new frames, and any images from extra tools, by name."""
    turn: RecordedTurn | None = None
    ending: Ending | None = None
    start: dict[str, Any] | None = None
    options: Mapping[str, Any] = {}
    digests: Mapping[str, str] = {}


@dataclass
class _Recording:
    twin: Episodes
    """A copy of the episode, in which an array action is played as calls to get their results."""
    turn_count: int = 0


class Recorder(StepListener):
    """Listens to an env from its next reset on, and turns each step into an `Entry`.

    Args:
        env: The env below all wrappers.
        write: It is called with the slot and the entry.
        every: One episode in this many is recorded.
    """

    def __init__(self, env: BaseEnv, write: Callable[[int, Entry], None], every: int = 1) -> None:
        self._env, self._write, self._every = env, write, every
        self._recordings: dict[int, _Recording] = {}
        self._begun = 0
        env.add_listener(self)

    def before_reset(self, slots: Ints) -> None:
        """Ends the records of these slots as `abandoned`, if they have a turn."""
        for slot in slots.tolist():
            if (recording := self._recordings.pop(slot, None)) and recording.turn_count:
                self._write(slot, Entry(ending=self._ending(slot, "abandoned")))

    def after_reset(self, slots: Ints) -> None:
        """Begins the records of these slots, where it is their turn to be recorded."""
        for slot in slots.tolist():
            if self._begun % self._every == 0:
                self._begin(slot)
            self._begun += 1

    def after_step(self, step: Step) -> None:
        """Writes an entry for each recorded slot that has stepped."""
        # If a write fails, these episodes are recorded no further, rather than with a gap.
        recordings, self._recordings = self._recordings, {}
        for slot in np.intersect1d(step.slots, list(recordings)).astype(int).tolist():
            entry = self._entry(slot, recordings[slot], step)
            self._write(slot, entry)
            if entry.ending:
                del recordings[slot]
        self._recordings = recordings

    def end(self, slot: int, reason: str, detail: str = "") -> None:
        """Ends a slot's record for `reason`, a key of `BLAME`, with the map as it stands."""
        if self._recordings.pop(slot, None):
            self._write(slot, Entry(ending=self._ending(slot, reason, detail)))

    def leave_open(self, slot: int) -> bool:
        """Stops recording the slot's episode without ending it. Returns whether one was in play."""
        return self._recordings.pop(slot, None) is not None

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves the episodes in play to the original, and records from its next reset."""
        return vars(self) | {"_recordings": {}}

    def _begin(self, slot: int) -> None:
        env, arrays = self._env, self._env.episodes.get_row(slot)
        self._recordings[slot] = _Recording(env.episodes.twin(slot))
        frames = {frame_name(n): _copy(image) for n, image in enumerate(env.frames_so_far(slot))}
        restored = arrays["turns_left"] < env.rules.max_turns
        start = {name: array.tolist() for name, array in arrays.items()} if restored else None
        options, digests = env.reset_options(slot), env.scene_digests(slot)
        self._write(slot, Entry(frames, start=start, options=options, digests=digests))

    def _entry(self, slot: int, recording: _Recording, step: Step) -> Entry:
        env = self._env
        if isinstance(step.actions, ArrayTurn):
            calls: Any = calls_of(step.actions, env.episodes, slot)
            results = play_calls(recording.twin, 0, calls)
            frames = {each["frame"]: env.latest_frame(slot) for each in results if "frame" in each}
        else:
            calls, results = step.actions[slot], step.infos[slot]["results"]
            pictures = [*step.infos[slot]["frames"], *step.infos[slot].get("tool_images", ())]
            frames = {each["name"]: each["image"] for each in pictures}
        memo = Memo(**env.memos[slot]) if slot in env.memos else None
        calls = list(map(as_recorded, calls))
        turn = RecordedTurn(turn=recording.turn_count, calls=calls, results=results, memo=memo)
        if slot in env.intended_calls:
            intended = list(map(as_recorded, env.intended_calls[slot]))
            if intended != calls:
                turn.action = [call.model_dump() for call in intended]
        recording.turn_count += 1
        ending = None
        if end := End(env.episodes.end[slot]):
            cut_short = memo.cut_short if memo and end == End.NO_TOOL_CALL else None
            ending = self._ending(slot, cut_short or end.name.lower())
        return Entry({name: _copy(image) for name, image in frames.items()}, turn, ending)

    def _ending(self, slot: int, reason: str, detail: str = "") -> Ending:
        privileged = self._env.privileged.batched
        with privileged.unmarked():
            metrics, (truth,) = privileged.metrics(slots=slot), privileged.ground_truth(slots=slot)
        summary = {
            "scene": self._env.scene_name(slot),
            "privileged": bool(privileged.used[slot]),
            "images": int(self._env.episodes.frame_count[slot]),
            "finished": reason == "finished",
            "end_reason": reason,
            "blame": BLAME[reason],
            "detail": detail,
            "doubts": list(self._env.scene_doubts(slot)),
            "metrics": {name: float(value) for name, (value,) in metrics.items()},
        }
        return Ending(summary, truth, privileged.predictions(slots=slot)[0])


def _copy(image: Any) -> Pixels:
    return to_numpy(image).copy()


def as_recorded(call: object) -> RecordedCall:
    """Converts any call, even a malformed one, to a name and its arguments as text."""
    if not isinstance(call, Mapping):
        return RecordedCall(name=quote(call), arguments="")
    name, arguments = call.get("name"), call.get("arguments")
    try:
        text = arguments_as_text({} if arguments is None else arguments)
    except ToolError:
        text = quote(arguments)
    return RecordedCall(name=name if isinstance(name, str) else quote(name), arguments=text)
