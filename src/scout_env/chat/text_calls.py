"""Tool calls as a model writes them into its reply: `<tool_call>` blocks, or fenced JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from scout_env.task.parsing import UNREADABLE, CallError, arguments_as_text
from scout_env.task.tools import TOOL_TYPES, Call

CALLS_IN_TEXT = (
    "The model wrote its tool calls in its reply's text, where they are not run. To run them, give "
    '--tool-format text (tool_format="text" in Python) and a new --out. To play on as it is, and '
    "have such replies count as turns with no call, give --tool-format native."
)

_THINKING = "(?:think|thinking|scratch_pad)"
_OPENING = re.compile(
    rf"(?P<thought><{_THINKING}>)|(?P<block><tool_call>|(?=<function=))|(?P<fence>```)"
    r"|(?P<orphan></tool_call>)|<tool_response>",
    re.IGNORECASE,
)
_THINKING_TAG = re.compile(rf"<(/?){_THINKING}>", re.IGNORECASE)
_ENDS = {
    "thought": re.compile(rf"</{_THINKING}>", re.IGNORECASE),
    # A server may cut the last closing tag, as its stop sequence, or leave a stop token.
    "block": re.compile(r"</tool_call>|(?=<tool_call>|<\|\w+\|>)", re.IGNORECASE),
    "fence": re.compile(r"```|(?=<tool_call>)", re.IGNORECASE),
}
_FILLER = re.compile(r"(?:```)?(?:json|tool_call|[\s,`])*+", re.IGNORECASE)
_NAMES_A_TOOL = re.compile(rf"""name['"]?\s*+:\s*+['"]?(?:{"|".join(TOOL_TYPES)})\b""")
_FUNCTION_TAG = re.compile(r"<function=([^<>]*+)>")
_PARAMETER_TAG = re.compile(r"<parameter=([^<>]*+)>([^<]*+)")
_ARGUMENTS_KEYS = ("arguments", "parameters", "args")
_DECODER = json.JSONDecoder()


class TextReply(NamedTuple):
    prose: str
    """What is left, with any thinking."""
    calls: list[Call]


def read_text(text: str) -> TextReply:
    """A block that cannot be read is a call too, and its result says how to mend it."""
    prose, calls, kept_from = [], [], 0
    for start, end, found in _passages(text):
        if found:
            prose.append(text[kept_from:start])
            calls += found
            kept_from = end
    return TextReply("\n".join(filter(None, map(str.strip, [*prose, text[kept_from:]]))), calls)


def write_text(prose: str, calls: Sequence[Call]) -> str:
    """The reply that `read_text` reads these from."""
    blocks = (f"<tool_call>{_as_json(call)}</tool_call>" for call in calls)
    return "\n".join(filter(None, [prose, *blocks]))


def with_calls(text: str, calls: Sequence[Call]) -> str:
    """`text`, with these calls and no others."""
    written = write_text(read_text(text).prose, calls)
    # Its prose may leave a thought open, which would swallow them.
    return written if len(read_text(written).calls) == len(calls) else write_text("", calls)


def _passages(text: str) -> Iterator[tuple[int, int, list[Call]]]:
    """The start, the end and the calls of each stretch that may hold some."""
    # A chat template may have opened the thinking, in the prompt.
    first_tag = _THINKING_TAG.search(text)
    at, in_fence = first_tag.end() if first_tag and first_tag[1] else 0, False
    while opening := _OPENING.search(text, at):
        kind, start = opening.lastgroup, opening.start()
        if kind is None:  # It has begun to make up the results.
            return
        if kind == "orphan":
            yield at, opening.end(), _fenced_calls(text[at:start])
            at = opening.end()
        elif kind == "fence" and in_fence:  # It closes one that had blocks in it.
            at, in_fence = opening.end(), False
        else:
            end = _ENDS[kind].search(text, opening.end())
            until, at = end.span() if end else (len(text), len(text))
            in_fence |= kind == "fence" and until == at
            if kind != "thought":
                read = _fenced_calls if kind == "fence" else _block_calls
                yield start, at, read(text[opening.end() : until])
    yield at, len(text), _meant_as_calls(text[at:])  # As Llama writes one: with nothing around it.


def _block_calls(body: str) -> list[Call]:
    return _tagged_calls(body) or _json_calls(body) or [_unreadable(body)]


def _fenced_calls(body: str) -> list[Call]:
    """A fence may as well hold a model's notes, which are no broken call."""
    return _meant_as_calls(body) or ([_unreadable(body)] if _NAMES_A_TOOL.search(body) else [])


def _meant_as_calls(text: str) -> list[Call]:
    calls = _json_calls(text)
    return calls if any(call["name"] in TOOL_TYPES or "arguments" in call for call in calls) else []


def _json_calls(text: str) -> list[Call]:
    """Empty unless the text is calls and nothing else."""
    try:
        values = list(_json_values(text))
        entries = [each for value in values for each in _as_list(value)]
        return list(map(_as_call, entries))
    except (ValueError, RecursionError):
        return []


def _json_values(text: str) -> Iterator[Any]:
    at = 0
    while (filler := _FILLER.match(text, at)) and filler.end() < len(text):
        value, at = _DECODER.raw_decode(text, filler.end())
        yield value


def _as_list(value: Any) -> list[Any]:
    match value:
        case list(entries) | {"tool_calls": list(entries)}:
            return entries
    return [value]


def _as_call(entry: Any) -> Call:
    match entry:
        case {"function": {"name": str(name), **rest}} | {"name": str(name), **rest}:
            for key in _ARGUMENTS_KEYS:
                if key in rest:
                    return {"name": name, "arguments": cast(Any, rest[key])}
            if rest.keys() <= {"id", "type"}:
                return {"name": name}
    raise ValueError("It is no call.")


def _tagged_calls(body: str) -> list[Call]:
    """Qwen's newer form: `<function=NAME><parameter=KEY>VALUE</parameter></function>`."""
    before, *parts = _FUNCTION_TAG.split(body)
    calls: list[Call] = []
    for name, inside in zip(parts[::2], parts[1::2], strict=True):
        tagged = {key.strip(): _tagged_value(text) for key, text in _PARAMETER_TAG.findall(inside)}
        as_json = inside.partition("</function>")[0].strip()
        calls.append({"name": name.strip(), "arguments": tagged or as_json or {}})
    return [] if before.strip() else calls


def _tagged_value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text.strip()


def _unreadable(body: str) -> Call:
    return {"name": UNREADABLE, "arguments": body.strip().removeprefix("json").strip()}


def _as_json(call: Call) -> str:
    entry: dict[str, Any] = dict(call)
    if isinstance(arguments := call.get("arguments"), str):
        if call["name"] == UNREADABLE:
            return arguments
        with suppress(ValueError, RecursionError):  # Broken ones stay a string.
            entry["arguments"] = json.loads(arguments or "{}")
    try:
        return arguments_as_text(entry).replace("<", r"\u003c")  # So that no string ends the block.
    except CallError as error:
        return str(error)
