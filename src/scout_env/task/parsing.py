"""From whatever a model wrote to checked arguments, or to a message on how to mend the call."""

import json
import reprlib
from collections.abc import Container, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from scout_env.task.rules import MAX_ARGUMENT_BYTES
from scout_env.task.tools import TOOL_TYPES, Tool, tools_without

UNREADABLE = "unreadable_call"
"""The name of a call that a model wrote as text, and not rightly. That text is its arguments."""

_PROBLEMS_SHOWN = 4


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return "<a huge integer>" if is_huge(x) else super().repr_int(x, level)


def is_huge(value: object) -> bool:
    """Python refuses to write an integer of thousands of digits: in `str`, `repr` and JSON."""
    return isinstance(value, int) and value.bit_length() > 2_000


_brief = _Brief()
_brief.maxstring = 80
quote = _brief.repr
"""A model's own text, cut short and escaped, for use in a message."""


def as_text(value: object) -> str:
    """`str`, which also takes a value with a huge integer in it."""
    try:
        return str(value)
    except ValueError:
        return quote(value)


class CallError(Exception):
    """A failed call. The message goes to the model as `{"error": message}`."""


def tool_named_in(call: object, absent: Container[str] = ()) -> type[Tool]:
    """It may be one of the `absent`, which an error does not list."""
    if not isinstance(call, Mapping) or "name" not in call:
        raise CallError(f'A call is an object with a "name" and "arguments", not {quote(call)}.')
    name = call["name"]
    if isinstance(name, str) and name == UNREADABLE:
        raise CallError(_how_to_mend(as_text(call.get("arguments"))))
    if not isinstance(name, str) or name not in TOOL_TYPES:
        offered = ", ".join(tools_without(absent))
        raise CallError(f"There is no tool {quote(name)}. The tools are: {offered}.")
    return TOOL_TYPES[name]


def parse_arguments(tool: type[Tool], arguments: object) -> Tool:
    """`arguments` is a dict or JSON text. None and empty text stand for no arguments."""
    text = arguments_as_text(arguments).encode(errors="replace")
    if len(text) > MAX_ARGUMENT_BYTES:
        raise CallError(f"The arguments are over {MAX_ARGUMENT_BYTES:,} bytes. Split the call.")
    try:
        return tool.model_validate_json(b"{}" if text.strip() in (b"", b"null") else text)
    except ValidationError as error:
        problems = "; ".join(map(_describe, error.errors()[:_PROBLEMS_SHOWN]))
        expected = ", ".join(tool.model_fields)
        takes = f"a JSON object with exactly: {expected}" if expected else "no arguments"
        raise CallError(f"{problems}. {tool.name} takes {takes}.") from None


def arguments_as_text(arguments: object) -> str:
    """A dict goes through JSON too, so both forms obey the same rules, and NumPy values work."""
    if isinstance(arguments, str):
        return arguments
    try:
        return _ENCODER.encode(arguments)
    except (TypeError, ValueError, RecursionError) as error:
        why = "a number has too many digits" if "int_max_str_digits" in str(error) else error
        raise CallError(f"The arguments must be a JSON object: {why}.") from None


def without_huge_integers(value: Any) -> Any:
    """Plain data that JSON can hold. The text in their place is as wrong a call as they were."""
    if isinstance(value, dict):
        return dict(map(without_huge_integers, value.items()))
    if isinstance(value, list | tuple):
        return list(map(without_huge_integers, value))
    return quote(value) if is_huge(value) else value


def without_reason(value: Any) -> Any:
    """Gemini adds a `reason` to its arguments, at any depth, and the official harness drops it."""
    if isinstance(value, dict):
        return {key: without_reason(each) for key, each in value.items() if key != "reason"}
    return list(map(without_reason, value)) if isinstance(value, list) else value


def _how_to_mend(text: str) -> str:
    why = "it has other keys, or is no object"
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 30) : error.pos + 10]
        why = f"{error.msg}, near {quote(near)}" if text else "it is empty"
    except (ValueError, RecursionError):
        why = "it is too large"
    return (
        f"This call cannot be read: {why}. Write each call as JSON, in a block of its own: "
        '<tool_call>{"name":"NAME","arguments":{...}}</tool_call>'
    )


def _to_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} has no JSON form")


_ENCODER = json.JSONEncoder(default=_to_json, separators=(",", ":"))


def _describe(problem: ErrorDetails) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    where = quote(path.removeprefix(".")) if path else "The arguments"
    match problem["type"]:
        case "missing":
            return f"{where} is missing"
        case "extra_forbidden":
            return f"{where} is not an argument"
        case "json_invalid":
            return problem["msg"]
        case "too_short" | "too_long":
            return f"{where}: {problem['msg'].replace(' after validation', '')}"
    return f"{where}: {problem['msg']}, not {quote(problem['input'])}"
