"""Validates the tool calls that a model wrote, and explains how to fix those that are wrong."""

import json
import reprlib
from collections.abc import Collection, Container, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from scout_env.task.rules import MAX_ARGUMENT_BYTES
from scout_env.task.tools import TOOL_TYPES, Tool, tools_without

UNREADABLE = "unreadable_call"
"""The name given to a call that a model wrote as malformed text. The text becomes its arguments."""

_PROBLEMS_SHOWN = 4


class _Brief(reprlib.Repr):
    """A shortened `repr` that also accepts huge integers."""

    def repr_int(self, x: int, level: int) -> str:
        """Returns an integer's `repr`, or a placeholder if it is huge."""
        return "<a huge integer>" if is_huge(x) else super().repr_int(x, level)


def is_huge(value: object) -> bool:
    """Returns whether `value` is an integer so long that `str`, `repr` or JSON may refuse it."""
    return isinstance(value, int) and value.bit_length() > 2_000


_brief = _Brief()
_brief.maxstring = 80
quote = _brief.repr
"""Returns a shortened `repr` of any value, for use in an error message."""


def as_text(value: object) -> str:
    """Returns `str(value)`, or a shortened `repr` if the value contains a huge integer."""
    try:
        return str(value)
    except ValueError:
        return quote(value)


class ToolError(Exception):
    """A failed call. The model gets `{"error": message}`, and the episode goes on."""


def tool_named_in(call: object, absent: Container[str] = (), extra: Collection[str] = ()) -> str:
    """Returns the name of the tool that a call names, even if that tool is absent.

    Args:
        call: Whatever the agent gave as a call.
        absent: The tools to leave out when an error lists the valid ones.
        extra: The names of any extra tools.

    Raises:
        ToolError: If the call is malformed, or names no tool.
    """
    if not isinstance(call, Mapping) or "name" not in call:
        raise ToolError(f'A call is an object with a "name" and "arguments", not {quote(call)}.')
    name = call["name"]
    if isinstance(name, str) and name == UNREADABLE:
        raise ToolError(_explain_unreadable(as_text(call.get("arguments"))))
    if not isinstance(name, str) or not (name in TOOL_TYPES or name in extra):
        offered = ", ".join([*tools_without(absent), *extra])
        raise ToolError(f"There is no tool {quote(name)}. The tools are: {offered}.")
    return name


def parse_arguments(tool: type[Tool], arguments: object) -> Tool:
    """Validates a call's arguments against its tool's schema.

    Args:
        tool: The tool's class.
        arguments: A dict or JSON text. None and empty text mean no arguments.

    Returns:
        An instance of `tool` that holds the arguments.

    Raises:
        ToolError: If the arguments are too large, or do not fit the schema.
    """
    # A model's JSON can hold a lone surrogate, which UTF-8 cannot encode. It must not end the run.
    text = arguments_as_text(arguments).encode(errors="replace")
    if len(text) > MAX_ARGUMENT_BYTES:
        raise ToolError(f"The arguments are over {MAX_ARGUMENT_BYTES:,} bytes. Split the call.")
    try:
        return tool.model_validate_json(b"{}" if text.strip() in (b"", b"null") else text)
    except ValidationError as error:
        problems = "; ".join(map(_describe, error.errors()[:_PROBLEMS_SHOWN]))
        expected = ", ".join(
            f"{field.alias or name}{'' if field.is_required() else ' (optional)'}"
            for name, field in tool.model_fields.items()
        )
        takes = f"a JSON object with exactly: {expected}" if expected else "no arguments"
        raise ToolError(f"{problems}. {tool.name} takes {takes}.") from None


def arguments_as_text(arguments: object) -> str:
    """Returns a call's arguments as JSON text, so that dicts and text obey the same rules.

    Text is returned unchanged, and NumPy values become lists and numbers.

    Raises:
        ToolError: If the arguments have no JSON form.
    """
    if isinstance(arguments, str):
        return arguments
    try:
        return _ENCODER.encode(arguments)
    except (TypeError, ValueError, RecursionError) as error:
        why = "a number has too many digits" if "int_max_str_digits" in str(error) else error
        raise ToolError(f"The arguments must be a JSON object: {why}.") from None


def without_huge_integers(value: Any) -> Any:
    """Returns a copy of nested data with a placeholder text for each huge integer.

    The copy can be stored as JSON, and a call with the placeholder fails as the original did.
    """
    if isinstance(value, dict):
        return dict(map(without_huge_integers, value.items()))
    if isinstance(value, list | tuple):
        return list(map(without_huge_integers, value))
    return quote(value) if is_huge(value) else value


def without_reason(value: Any) -> Any:
    """Returns a copy of nested data without any `reason` key.

    Gemini adds that key to its arguments at any depth, and the official harness drops it.
    """
    if isinstance(value, dict):
        return {key: without_reason(each) for key, each in value.items() if key != "reason"}
    return list(map(without_reason, value)) if isinstance(value, list) else value


def _explain_unreadable(text: str) -> str:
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
