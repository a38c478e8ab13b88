"""Reads `agent_trace.jsonl` as turns. The official harness keeps no other record of the play.

Its `turn` lines hold a reply in the provider's own shape, and its `tool` lines lack the arguments.
So calls and text are looked for anywhere in a reply, under the keys that the providers use.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scout_env.errors import InputError
from scout_env.records import format as files
from scout_env.records.harness import is_reply, reply_usage
from scout_env.records.reader import read_trace_lines, read_turns
from scout_env.task.tools import TOOL_TYPES

UNKNOWN_ARGUMENTS = ""
_TEXT_KEYS = ("text", "content", "assistant", "reply")
_THINKING_KEYS = ("thinking", "reasoning", "reasoning_content")
_DEEPEST = 8


def read_play(folder: Path) -> tuple[list[files.RecordedTurn], str | None]:
    """Returns an episode's turns from its fullest undamaged record, and any damage found."""
    flaw = None
    for read in (read_turns, read_trace):
        try:
            if turns := read(folder):
                return turns, flaw
        except InputError as error:
            flaw = flaw or str(error)
    return [], flaw


def read_trace(folder: Path) -> list[files.RecordedTurn]:
    """Returns the turns in an episode's trace, or an empty list if it has no trace."""
    turns: list[files.RecordedTurn] = []
    asked: list[files.RecordedCall] = []
    for line in read_trace_lines(folder):
        match line:
            case {"tool": name}:
                turns = turns or [files.RecordedTurn(turn=0, calls=[], results=[])]
                result = line.get("result")
                turns[-1].calls.append(_take(asked, str(name)))
                turns[-1].results.append(result if isinstance(result, dict) else {"value": result})
            case _ if is_reply(line):
                parts = list(_parts(line))
                asked = [call for call in map(_as_call, parts) if call]
                said = [part for part in parts if not _as_call(part)]
                memo = files.Memo(
                    text=_text(said, _TEXT_KEYS),
                    thinking=_text(said, _THINKING_KEYS),
                    usage=reply_usage(line),
                )
                turns.append(files.RecordedTurn(turn=len(turns), calls=[], results=[], memo=memo))
    return turns


def _take(asked: list[files.RecordedCall], name: str) -> files.RecordedCall:
    for index, call in enumerate(asked):
        if call.name == name:
            return asked.pop(index)
    return files.RecordedCall(name=name, arguments=UNKNOWN_ARGUMENTS)


def _parts(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """Yields every JSON object in `value`, except those inside a call."""
    if isinstance(value, dict):
        yield value
        value = [] if _as_call(value) else list(value.values())
    if isinstance(value, list) and depth < _DEEPEST:
        for inner in value:
            yield from _parts(inner, depth + 1)


def _as_call(part: dict[str, Any]) -> files.RecordedCall | None:
    match part:
        case (
            {"name": str(name), "arguments": given}
            | {"name": str(name), "input": given}
            | {"name": str(name), "args": given}
        ):
            text = given if isinstance(given, str) else json.dumps(given or {})
            return files.RecordedCall(name=name, arguments=text or "{}")
        case {"name": str(name)} if name in TOOL_TYPES:  # Gemini leaves out empty arguments.
            return files.RecordedCall(name=name, arguments="{}")
    return None


def _text(parts: list[dict[str, Any]], keys: tuple[str, ...]) -> str:
    found = (part.get(key) for part in parts for key in keys)
    return "\n\n".join(dict.fromkeys(text for text in found if text and isinstance(text, str)))
