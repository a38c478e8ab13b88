"""Rebuilds a recorded episode as the conversation of a model. It needs no scene."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.arrays import Pixels
from scout_env.chat import marks, messages
from scout_env.chat.messages import Message, Reply, read_reply
from scout_env.chat.narrator import Narrator
from scout_env.chat.text_calls import read_text, with_calls
from scout_env.errors import InputError
from scout_env.files import read_picture
from scout_env.records.format import Memo, RecordedCall, RecordedTurn
from scout_env.records.reader import Episode, read_turns
from scout_env.records.recorder import as_recorded
from scout_env.records.trace import UNKNOWN_ARGUMENTS, read_trace
from scout_env.task.camera import heading_deg
from scout_env.task.parsing import UNREADABLE, without_reason
from scout_env.task.tools import TOOL_TYPES, Call, CaptureImage, frame_name

_CAPTURE_KEYS: tuple[str, ...] = ("width", "height", "pose")


def retell(episode: Episode, narrator: Narrator, played_as: dict[str, Any]) -> list[Message]:
    """Returns a recorded episode as messages, up to the last reply.

    Args:
        episode: One of ours, or of the official harness's.
        narrator: It words the conversation, which may differ from the one that was played.
        played_as: The recorded chat options of a model's run. Replies in the same form are kept.

    Raises:
        InputError: The record is incomplete, or cannot be told in this form.
    """
    rules, truth, turns = narrator.rules, episode.truth, _turns_of(episode)
    names = zip(truth.ids, truth.categories, truth.groups, strict=True)
    known = {
        "inventory": [dict(zip(("id", "category", "group"), each, strict=True)) for each in names],
        "start_pitch_deg": float(heading_deg(truth.task_to_world[:3, 0])[1]),
    }
    size = None if episode.origin else rules.image_size  # The harness saves a larger one.
    obs: dict[str, Any] = {"radius": np.array([truth.radius_m], np.float32)}
    obs["rgb"] = _read_frame(episode.folder / frame_name(0), size)
    history, images_left = messages.opening(narrator, obs, known), rules.max_images - 1
    if not narrator.in_text and any(c.name == UNREADABLE for turn in turns for c in turn.calls):
        raise InputError("A call in it cannot be read, and only --tool-format text can show that.")
    for turn in turns:
        reply = _reply(turn, narrator, played_as)
        history.append(reply.message)
        frames = [
            {"name": each["frame"], "image": _read_frame(episode.folder / each["frame"], size)}
            for each in turn.results
            if "frame" in each
        ]
        if turn is not turns[-1]:
            images_left -= len(frames)
            obs["rgb"] = frames[-1]["image"] if frames else obs["rgb"]
            obs["budget"] = np.array([rules.max_turns - turn.turn - 1, images_left])
            images = [
                {"name": name, "tool": call.name, "image": _read_tool_image(episode, name)}
                for call, result in zip(turn.calls, turn.results, strict=True)
                for name in result.get("images", ())
            ]
            told = known | {"results": turn.results, "frames": frames, "tool_images": images}
            history += messages.answer(narrator, reply, obs, told)
    return history


def _turns_of(episode: Episode) -> list[RecordedTurn]:
    if episode.start:
        raise InputError("It was restored from a state, so its first turns are not on record.")
    turns = read_turns(episode.folder) if episode.origin else list(_official(episode.folder))
    if episode.origin and len(turns) != episode.origin.turns:
        raise InputError(f"It had {episode.origin.turns} turns, and {len(turns)} are on record.")
    if not turns:
        raise InputError("It has no turn.")
    frames = [each["frame"] for turn in turns for each in turn.results if "frame" in each]
    if frames != [frame_name(n + 1) for n in range(len(frames))]:
        raise InputError("Its captures are not numbered in order.")
    return list(map(_as_the_agent_knew_it, turns))


def _as_the_agent_knew_it(turn: RecordedTurn) -> RecordedTurn:
    """Returns the turn with the agent's own calls and results, where a wrapper changed them."""
    calls, results = turn.calls, turn.results_seen or turn.results
    given = [turn.action] if isinstance(turn.action, dict) else turn.action
    if isinstance(given, list) and all(isinstance(each, dict) and "name" in each for each in given):
        calls = list(map(as_recorded, given))
    if len(calls) != len(results):
        raise InputError(
            f"A wrapper added or removed calls in turn {turn.turn}, so the results of the agent's "
            "original calls were not recorded."
        )
    return turn.model_copy(update={"calls": calls, "results": results})


def _official(folder: Path) -> Iterator[RecordedTurn]:
    """Yields the turns of an official episode, as our env would have recorded them.

    The harness names a frame by its path, and lets Gemini add a `reason` to its arguments.
    """
    count = 0
    for turn in read_trace(folder):
        for at, (call, result) in enumerate(zip(turn.calls, turn.results, strict=True)):
            if call.arguments == UNKNOWN_ARGUMENTS and (tool := TOOL_TYPES.get(call.name)):
                if tool.model_fields:
                    raise InputError(f"Its trace lacks the arguments of a call to {call.name}.")
            elif "error" not in result:
                text = json.dumps(without_reason(json.loads(call.arguments)))
                call.arguments = re.sub(r'[^"]*(frame_[0-9]+\.png)', r"\1", text)
            if call.name == CaptureImage.name and "error" not in result:
                count += 1
                turn.results[at] = {"frame": frame_name(count)}
                turn.results[at] |= {key: result[key] for key in _CAPTURE_KEYS if key in result}
        yield turn


def _reply(turn: RecordedTurn, narrator: Narrator, played_as: dict[str, Any]) -> Reply:
    memo, settings = turn.memo or Memo(), narrator.options.recorded()
    message: Message = {"role": "assistant", "content": memo.text}
    message |= {"reasoning_content": memo.thinking} if memo.thinking else {}
    was_in_text = played_as.get("tool_format") == "text"
    is_same_form = all(played_as.get(k) == settings[k] for k in ("tool_format", "marks", "compact"))
    calls = [_as_written(call, narrator) for call in turn.calls]
    extra = narrator.rules.extra_tools
    if not narrator.in_text:
        prose = read_text(memo.text, extra).prose if was_in_text else memo.text
        message |= {"content": prose, "tool_calls": calls}
    elif not is_same_form:  # Otherwise the reply stays word for word.
        message["content"] = with_calls(memo.text, calls, extra)
    return read_reply(message, turn.turn, narrator.in_text, extra)


def _as_written(recorded: RecordedCall, narrator: Narrator) -> Call:
    if narrator.options.compact and recorded.arguments == "{}":
        return {"name": recorded.name}
    call: Call = {"name": recorded.name, "arguments": recorded.arguments}
    return marks.for_model(call, narrator.options, narrator.rules)


def _read_tool_image(episode: Episode, name: str) -> Pixels:
    # A record may come from anywhere, so its names must not lead out of its folder.
    return _read_frame(episode.folder / Path(name).name, None)


def _read_frame(path: Path, size: int | None) -> Pixels:
    rgb = read_picture(path)
    return np.asarray(rgb.resize((size, size)) if size else rgb)
