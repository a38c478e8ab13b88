"""Writes one episode's folder, in an order that a crash at any point cannot spoil.

A turn's frames come first, and then its line in `turns.jsonl`, which is what makes it count. The
truth comes only at the end, and `run_info.json` last of all.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image

from scout_env.errors import ScoutError
from scout_env.files import read_json, write_json, write_picture, write_whole, writing
from scout_env.records import format as files
from scout_env.records.player import Saved
from scout_env.records.reader import pictures_in, read_reset_options, read_turns
from scout_env.records.recorder import Ending, Entry
from scout_env.redaction import redact
from scout_env.task.tools import frame_name

_VARYING = re.compile(r"request.?id\W+[\w-]+|\(try \d+\)|[\w-]*\d[\w-]*|\W", re.IGNORECASE)
"""Ids, times and counts, in which two refusals of one request may differ."""


class EpisodeLog:
    """Appends to the folder of an episode that has not ended.

    Opening it removes whatever a crash left half written.

    Args:
        folder: The episode's folder. It is made if it does not exist.
        run: The settings of the run, which label the episode when it ends.
    """

    def __init__(self, folder: Path, run: files.Run) -> None:
        self.folder, self._run = folder, run
        with writing(folder):
            folder.mkdir(exist_ok=True)
        self.turns = read_turns(folder)
        broke_off = (folder / files.BREAK).exists()
        error = read_json(folder / files.BREAK, files.Break).error if broke_off else ""
        self._last_break = len(self.turns), _VARYING.sub("", str(error))
        for name in (files.GROUND_TRUTH, files.PREDICTIONS, files.BREAK):
            (folder / name).unlink(missing_ok=True)
        for path in folder.glob("*.partial"):
            path.unlink(missing_ok=True)  # On macOS, a file's `._` twin goes with it.
        self._rewrite()

    def saved(self) -> Saved:
        """Returns the turns, frames and reset options that are on disk, for a resume."""
        paths = pictures_in(self.folder) if self.turns else ()
        pictures = {path.name: path.read_bytes() for path in paths}
        return Saved(list(self.turns), pictures, read_reset_options(self.folder))

    def start_over(self) -> None:
        """Makes the episode begin again. Its earlier turns are set aside, and not lost."""
        if self.turns:
            count = len(list(self.folder.glob("abandoned_*")))
            (self.folder / files.TURNS).replace(self.folder / f"abandoned_{count}_{files.TURNS}")
            self.turns = []
            self._rewrite()
        for name in (files.RESET, files.DIGESTS):
            (self.folder / name).unlink(missing_ok=True)

    def add(self, entry: Entry) -> None:
        """Writes one entry: its frames first, then its turn, and then its ending."""
        for name, image in entry.frames.items():
            write_picture(self.folder / name, Image.fromarray(image), compress_level=1)
        if entry.start:
            write_json(self.folder / files.START, entry.start)
        if entry.options:
            write_json(self.folder / files.RESET, dict(entry.options))
        if entry.digests:
            write_json(self.folder / files.DIGESTS, dict(entry.digests))
        if entry.turn:
            # A paid turn must outlast a power cut too.
            self._append(files.TURNS, [_plain(entry.turn)], sync=bool(entry.turn.memo))
            self.turns.append(entry.turn)
            self._append(files.TRACE, _trace(entry.turn))
        if entry.ending:
            self._end(entry.ending)

    def break_off(self, reason: str, error: str = "", refused_again: bool = False) -> None:
        """Records why the episode has stopped without ending. `reason` is a key of `BLAME`."""
        content = {"reason": reason, "blame": files.BLAME[reason], "error": error}
        again = {"refused_again": True} if refused_again else {}
        write_json(self.folder / files.BREAK, content | again)

    def break_off_for(self, error: BaseException) -> None:
        """Records that an exception has stopped the episode, unless even that cannot be written."""
        reason = "setup_error" if isinstance(error, ScoutError | OSError) else "agent_error"
        if isinstance(error, CancelledError) or not isinstance(error, Exception):
            reason = "stopped"
        with suppress(OSError):  # The error may be a full disk.
            self.break_off(reason, redact(f"{type(error).__name__}: {error}"))

    def broke_off_alike(self, error: str) -> bool:
        """Returns whether the last try broke off at this same turn, with the same error."""
        return self._last_break == (len(self.turns), _VARYING.sub("", error))

    def _append(self, name: str, values: Iterable[Any], sync: bool = False) -> None:
        path = self.folder / name
        with writing(path), path.open("ab") as file:
            file.write(_lines(values))
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def _rewrite(self) -> None:
        write_whole(self.folder / files.TURNS, _lines(map(_plain, self.turns)))
        trace = (line for turn in self.turns for line in _trace(turn))
        write_whole(self.folder / files.TRACE, _lines(trace))
        kept = {frame_name(0)}
        for result in (result for turn in self.turns for result in turn.results):
            kept |= {result.get("frame", ""), *result.get("images", ())}
        for path in pictures_in(self.folder):
            if path.name not in kept:
                path.unlink()

    def _end(self, ending: Ending) -> None:
        write_json(self.folder / files.PREDICTIONS, ending.predictions)
        write_json(self.folder / files.GROUND_TRUTH, ending.ground_truth)
        if any(turn.memo and turn.memo.usage for turn in self.turns):
            write_json(self.folder / files.USAGE, files.total_usage(self.turns).model_dump())
        labels = {"format_version", "agent", "protocol", "wrappers", "turn_is", "versions"}
        summary = {
            **self._run.model_dump(include=labels),
            "variants": self._run.variants,
            "turns": len(self.turns),
            **ending.summary,
        }
        write_json(self.folder / files.EPISODE_INFO, summary)


def count_refused_again(run_folder: Path) -> int:
    """Counts the open episodes that the provider refused again when they were resumed."""
    return sum(read_json(path, files.Break).refused_again for path in run_folder.rglob(files.BREAK))


def _plain(turn: files.RecordedTurn) -> dict[str, Any]:
    return turn.model_dump(exclude_unset=True)


def _trace(turn: files.RecordedTurn) -> Iterator[dict[str, Any]]:
    calls = [call.model_dump() for call in turn.calls]
    yield {"turn": turn.turn, "content": turn.memo.text if turn.memo else "", "tool_calls": calls}
    for call, result in zip(turn.calls, turn.results, strict=True):
        yield {"tool": call.name, "result": result}
        if result.get("finished"):
            return  # The official scorer drops an episode that has any tool line after its finish.


def _lines(values: Iterable[Any]) -> bytes:
    return "".join(json.dumps(value) + "\n" for value in values).encode()
