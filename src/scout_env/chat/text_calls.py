"""Reads and writes tool calls in a reply's text, as `<tool_call>` blocks or as JSON."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, cast

from scout_env.errors import InputError
from scout_env.task.parsing import UNREADABLE, ToolError, arguments_as_text
from scout_env.task.tools import TOOL_TYPES, Call

CALLS_IN_TEXT = (
    "The model wrote its tool calls in its reply's text, where they are not run. Start the server "
    "with the tool-call parser for this model, or give --tool-format text "
    '(tool_format="text" in Python) and a new --out. To play on as it is, and have such replies '
    'count as turns with no call, give --tool-format native (tool_format="native").'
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
_FUNCTION_TAG = re.compile(r"<function=([^<>]*+)>")
_PARAMETER_TAG = re.compile(r"<parameter=([^<>]*+)>([^<]*+)")
_GLM_CALL = re.compile(r"\s*+(\w++)\s*+(?:<arg_key>|$)")
_GLM_ARGUMENT = re.compile(r"<arg_key>([^<]*+)</arg_key>\s*+<arg_value>([^<]*+)")
_MARKER_WORD = (
    r"(?:tool[\W_]?(?:call|use|code)|function[\W_]?call|python_tag|start_action|action_start)"
)
_THOUGHT = re.compile(rf"<{_THINKING}>.*?(?:</{_THINKING}>|\Z)", re.IGNORECASE | re.DOTALL)
_ARGUMENTS_KEYS = ("arguments", "parameters", "args")
_DECODER = json.JSONDecoder()


class TextReply(NamedTuple):
    """A reply's text, split into its prose and its calls."""

    prose: str
    """The text without its calls. Any thinking stays in it."""
    calls: list[Call]


def read_text(text: str, extra: Collection[str] = ()) -> TextReply:
    """Splits a reply's text into prose and calls.

    A block that cannot be read becomes a call to `UNREADABLE`, whose result says how to fix it.
    `extra` are the names of any extra tools, since some forms are calls only if they name a tool.
    """
    prose, calls, kept_from = [], [], 0
    for start, end, found in _passages(text, extra):
        if found:
            prose.append(text[kept_from:start])
            calls += found
            kept_from = end
    return TextReply("\n".join(filter(None, map(str.strip, [*prose, text[kept_from:]]))), calls)


def has_calls_in_text(text: str, extra: Collection[str] = ()) -> bool:
    """Returns whether the text has tool calls in any markup. A tool's name is not a call."""
    return bool(read_text(text, extra).calls or foreign_markup(text, extra))


def foreign_markup(text: str, extra: Collection[str] = ()) -> str | None:
    """Returns the start of the first call in a model's own markup, outside any thinking."""
    said = _THOUGHT.sub("\n", text[_end_of_open_thought(text) :]).strip()
    found = _foreign(_any_tool(extra)).search(said)
    return found[0] if found else None


def require_runnable(text: str, tool_format: str | None, extra: Collection[str] = ()) -> None:
    """Checks that a reply with no call to run has none hidden in its text.

    Raises:
        InputError: `tool_format` is None and the text has calls, or it is `"text"` and all the
            calls are in a markup that `read_text` cannot read.
    """
    if tool_format is None and has_calls_in_text(text, extra):
        raise InputError(CALLS_IN_TEXT)
    markup = foreign_markup(text, extra) if tool_format == "text" else None
    if markup and not read_text(text, extra).calls:
        raise InputError(
            f"The model wrote its tool calls in a markup that cannot be run: {markup[:100]!r}. "
            "Start the server with the tool-call parser for this model, and leave out "
            '--tool-format text (tool_format="text" in Python).'
        )


def write_text(prose: str, calls: Sequence[Call]) -> str:
    """Writes prose and calls as a reply's text. It is the inverse of `read_text`."""
    blocks = (f"<tool_call>{_as_json(call)}</tool_call>" for call in calls)
    return "\n".join(filter(None, [prose, *blocks]))


def with_calls(text: str, calls: Sequence[Call], extra: Collection[str] = ()) -> str:
    """Returns the text with these calls in place of any that it had."""
    written = write_text(read_text(text, extra).prose, calls)
    # The prose may leave a thinking tag open, which would hide the calls.
    return written if len(read_text(written).calls) == len(calls) else write_text("", calls)


def _any_tool(extra: Iterable[str]) -> str:
    """Returns a pattern that matches each tool's name."""
    return f"(?:{'|'.join([*TOOL_TYPES, *extra])})"


@cache
def _foreign(tool: str) -> re.Pattern[str]:
    """Returns a pattern for calls in models' own markups. `tool` matches a tool's name."""
    return re.compile(
        "|".join(
            [
                # A tag or a special token that opens a call, and then a tool's name or arguments.
                rf"(?:<[^<>\s]{{0,20}}{_MARKER_WORD}[^<>\s]{{0,20}}>|\[tool_(?:calls?|request)\]"
                rf"|```tool_code|functools(?=\[))(?s:.{{0,200}}?)(?:{tool}|\{{)",
                rf"<(?:{tool}\s?/?>|{tool} \w+=|[^<>]{{1,40}}name=\W?{tool})",  # XML
                rf"<(?:tool|function|name|tool_name)>\s?{tool}",
                # What is left of such markup when a server strips the special tokens.
                rf"to=functions\.\w|(?:call:|functions\.){tool}(?::\d+)?\s?\{{|{tool}\[ARGS\]",
                rf"^Action: ?{tool}\s{{1,4}}Action Input:",
                # Lines that hold calls and nothing else, as Python or as a name with JSON.
                rf"^\[?(?:{tool}(?:\((?:[^()]|\([^()]{{0,200}}\)){{0,4000}}+\)|\s?\{{(?>.{{0,4000}}\}}))"
                r"(?:[,;]\s{0,8})?){1,100}+\]?[ \r]*+$",
            ]
        ),
        re.IGNORECASE | re.MULTILINE,
    )


def _passages(text: str, extra: Collection[str]) -> Iterator[tuple[int, int, list[Call]]]:
    """Yields the start, the end and the calls of each stretch of the text that may hold calls."""
    at, in_fence = _end_of_open_thought(text), False
    while opening := _OPENING.search(text, at):
        kind, start = opening.lastgroup, opening.start()
        if kind is None:  # The model has begun to make up the results.
            return
        if kind == "orphan":
            yield at, opening.end(), _fenced_calls(text[at:start], extra)
            at = opening.end()
        elif kind == "fence" and in_fence:  # This closes a fence that had blocks in it.
            at, in_fence = opening.end(), False
        else:
            end = _ENDS[kind].search(text, opening.end())
            until, at = end.span() if end else (len(text), len(text))
            in_fence |= kind == "fence" and until == at
            if kind != "thought":
                read = _fenced_calls if kind == "fence" else _block_calls
                yield start, at, read(text[opening.end() : until], extra)
    yield at, len(text), _meant_as_calls(text[at:], extra)  # Llama writes a call as bare JSON.


def _end_of_open_thought(text: str) -> int:
    """Returns the index after thinking that the chat template opened in the prompt, or else 0."""
    first_tag = _THINKING_TAG.search(text)
    return first_tag.end() if first_tag and first_tag[1] else 0


def _block_calls(body: str, extra: Collection[str]) -> list[Call]:
    calls = _tagged_calls(body) or _glm_calls(body, extra) or _json_calls(body)
    return calls or [_unreadable(body)]


def _fenced_calls(body: str, extra: Collection[str]) -> list[Call]:
    """Returns the calls in a code fence. One that names no tool holds the model's notes."""
    if calls := _meant_as_calls(body, extra):
        return calls
    names_a_tool = re.search(rf"""name['"]?\s*+:\s*+['"]?{_any_tool(extra)}\b""", body)
    return [_unreadable(body)] if names_a_tool else []


def _meant_as_calls(text: str, extra: Collection[str]) -> list[Call]:
    """Returns the calls in JSON text, if one of them names a tool or has arguments."""
    calls = _json_calls(text)
    is_meant = any(_is_tool(call["name"], extra) or "arguments" in call for call in calls)
    return calls if is_meant else []


def _is_tool(name: str, extra: Collection[str]) -> bool:
    return name in TOOL_TYPES or name in extra


def _json_calls(text: str) -> list[Call]:
    """Returns the calls in a text that is only JSON calls, and otherwise none."""
    try:
        return list(map(_as_call, _json_entries(text)))
    except (ValueError, RecursionError):
        return []


def _json_entries(text: str) -> Iterator[Any]:
    """Yields each JSON value in the text, or its entries if it is a list of calls."""
    at = 0
    while (filler := _FILLER.match(text, at)) and filler.end() < len(text):
        value, at = _DECODER.raw_decode(text, filler.end())
        match value:
            case list(entries) | {"tool_calls": list(entries)}:
                yield from entries
            case _:
                yield value


def _as_call(entry: Any) -> Call:
    match entry:
        case {"function": {"name": str(name), **rest}} | {"name": str(name), **rest}:
            for key in _ARGUMENTS_KEYS:
                if key in rest:
                    return {"name": name, "arguments": cast(Any, rest[key])}
            if rest.keys() <= {"id", "type"}:
                return {"name": name}
    raise ValueError("The entry is not a tool call.")


def _tagged_calls(body: str) -> list[Call]:
    """Reads Qwen's newer form: `<function=NAME><parameter=KEY>VALUE</parameter></function>`."""
    before, *parts = _FUNCTION_TAG.split(body)
    calls: list[Call] = []
    for name, inside in zip(parts[::2], parts[1::2], strict=True):
        tagged = {key.strip(): _tagged_value(text) for key, text in _PARAMETER_TAG.findall(inside)}
        as_json = inside.partition("</function>")[0].strip()
        calls.append({"name": name.strip(), "arguments": tagged or as_json or {}})
    return [] if before.strip() else calls


def _glm_calls(body: str, extra: Collection[str]) -> list[Call]:
    """Reads GLM's form: `NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value>`."""
    call = _GLM_CALL.match(body)
    if not call or not _is_tool(call[1], extra):
        return []
    arguments = {key.strip(): _tagged_value(text) for key, text in _GLM_ARGUMENT.findall(body)}
    return [{"name": call[1], "arguments": arguments}]


def _tagged_value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text.strip()


def _unreadable(body: str) -> Call:
    return {"name": UNREADABLE, "arguments": body.strip().removeprefix("json").strip()}


def _as_json(call: Call) -> str:
    entry: dict[str, Any] = dict(call)
    arguments = call.get("arguments")
    if isinstance(arguments, str):
        if call["name"] == UNREADABLE:
            return arguments
        with suppress(ValueError, RecursionError):  # Broken ones stay a string.
            entry["arguments"] = json.loads(arguments or "{}")
    try:
        return arguments_as_text(entry).replace("<", r"\u003c")  # So that no string ends the block.
    except ToolError as error:
        return str(error)
