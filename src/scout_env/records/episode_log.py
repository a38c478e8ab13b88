"""Writes run folders, a turn at a time."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from scout_env.arrays import Pixels
from scout_env.envs.privileged import Privileged
from scout_env.errors import InputError
from scout_env.files import write_json
from scout_env.records import format as files
from scout_env.records.reader import read_settings
from scout_env.task.parsing import CallError, arguments_as_text, quote
from scout_env.task.tools import frame_name


def open_run(folder: Path, run: files.Run) -> None:
    """Makes `folder` the home of `run`. It may already hold other episodes of that same run."""
    folder.mkdir(parents=True, exist_ok=True)
    if earlier := read_settings(folder):
        old, new = _deciding(earlier), _deciding(run)
        # A setting that only one of them knows came with a later release, and is at its default.
        changes = "; ".join(
            f"{key} was {quote(old[key])} and is now {quote(new[key])}"
            for key in old
            if new.get(key, old[key]) != old[key]
        )
        if changes:
            raise InputError(f"{folder} holds another run: {changes}. Choose a new folder.")
        run = earlier.model_copy(update={"episodes": earlier.episodes | run.episodes})
    elif any(folder.iterdir()):
        raise InputError(f"{folder} has other files in it. Choose a new or empty folder.")
    write_json(folder / files.RUN, run.model_dump())


def has_ended(episode_folder: Path) -> bool:
    return (episode_folder / files.EPISODE_INFO).exists()


class EpisodeWriter:
    """Records one episode from its start. The truth reaches the folder only at the end."""

    def __init__(self, folder: Path, run: files.Run, first_frame: Pixels) -> None:
        self._folder, self._run = folder, run
        self._turn_count, self._frame_count = 0, 0
        self._finished = False
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir()
        self._save_frame(first_frame)

    def add_turn(self, calls: Sequence[Any], info: dict[str, Any]) -> None:
        for frame in info["frames"]:
            self._save_frame(frame["image"])
        calls = [_as_recorded(call) for call in calls]
        trace = [{"turn": self._turn_count, "content": "", "tool_calls": calls}]
        for call, result in zip(calls, info["results"], strict=True):
            # The official scorer drops an episode that has any tool line after its finish.
            if not self._finished:
                trace.append({"tool": call["name"], "result": result})
                self._finished = result.get("finished", False)
        self._append(files.TRACE, trace)
        turn = {"turn": self._turn_count, "calls": calls, "results": info["results"]}
        self._append(files.TURNS, [turn])
        self._turn_count += 1

    def end(self, info: dict[str, Any], privileged: Privileged) -> None:
        write_json(self._folder / files.PREDICTIONS, privileged.predictions())
        write_json(self._folder / files.GROUND_TRUTH, privileged.ground_truth())
        summary = {
            **self._run.model_dump(include={"format_version", *files.EpisodeOrigin.model_fields}),
            "turns": self._turn_count,
            "images": self._frame_count,
            **{key: info[key] for key in ("scene", "finished", "end_reason", "metrics")},
        }
        write_json(self._folder / files.EPISODE_INFO, summary)  # Last: it marks the end.

    def _save_frame(self, image: Pixels) -> None:
        path = self._folder / frame_name(self._frame_count)
        Image.fromarray(image).save(path, compress_level=1)
        self._frame_count += 1

    def _append(self, name: str, lines: list[dict[str, Any]]) -> None:
        with (self._folder / name).open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(line) + "\n" for line in lines)


def _deciding(run: files.Run) -> dict[str, Any]:
    return run.model_dump(exclude={"env", "episodes", "versions"}) | run.env


def _as_recorded(call: object) -> dict[str, str]:
    """Any call as a name and the arguments' text, so that broken ones are kept as valid JSON."""
    if not isinstance(call, Mapping):
        return {"name": quote(call), "arguments": ""}
    name, arguments = call.get("name"), call.get("arguments")
    try:
        text = arguments_as_text({} if arguments is None else arguments)
    except CallError:
        text = quote(arguments)
    return {"name": name if isinstance(name, str) else quote(name), "arguments": text}
