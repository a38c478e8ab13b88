"""Messages in the format of Chat Completions: reads a model's, and writes the env's.

The content of a user message is a list of `Part`s, which each caller converts to its own form.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from scout_env.chat.narrator import Narrator
from scout_env.chat.text_calls import read_text, with_calls
from scout_env.errors import InputError
from scout_env.task.parsing import ToolError, arguments_as_text, as_text, quote
from scout_env.task.tools import Call

Message: TypeAlias = dict[str, Any]


class Reply(NamedTuple):
    """A model's reply, in one form whichever way it was given."""

    message: Message
    """The message for the history. Every call has an id, and arguments that are a JSON object."""
    calls: list[Call]
    """The calls for the env, with their arguments as the model wrote them."""


def read_reply(given: Any, turn: int, in_text: bool = False, extra: Collection[str] = ()) -> Reply:
    """Reads a model's reply, in any of the forms that agent loops have it in.

    Args:
        given: An assistant message, a list of tool calls, one call, or text.
        turn: The turn's number, from which the id of a call that lacks one is made.
        in_text: Whether the calls are in the text. Any that a server parsed out are put back.
        extra: The names of any extra tools.

    Raises:
        InputError: `given` has none of these forms.
    """
    message, calls = reply = _read_natively(given, turn)
    if not in_text:
        return reply
    message.pop("tool_calls", None)
    message["content"] = with_calls(text_of(message), calls, extra) if calls else text_of(message)
    return Reply(message, read_text(message["content"], extra).calls)


def _read_natively(given: Any, turn: int) -> Reply:
    given = _plain(given)
    if isinstance(given, str):
        given = {"content": given}
    elif isinstance(given, list | tuple):
        given = {"tool_calls": given}
    elif isinstance(given, Mapping) and "role" not in given and given.keys() & {"name", "function"}:
        given = {"tool_calls": [given]}
    if not isinstance(given, Mapping) or not given.keys() & {"role", "content", "tool_calls"}:
        raise InputError(
            f"Chat takes an assistant message or a list of tool calls, not {quote(given)}."
        )
    calls: list[Call] = []
    replayable: dict[str, Message] = {}
    for index, entry in enumerate(map(_plain, given.get("tool_calls") or ())):
        function = entry.get("function", entry) if isinstance(entry, Mapping) else None
        if not isinstance(function, Mapping):
            raise InputError(f'A tool call has a "name" and "arguments", unlike {quote(entry)}.')
        name, arguments = as_text(function.get("name")), function.get("arguments") or {}
        calls.append({"name": name, "arguments": arguments})
        call_id = as_text(entry.get("id") or "")
        call_id = call_id if call_id and call_id not in replayable else f"call_{turn}_{index}"
        # Other keys stay: some providers keep their thinking's signature in them.
        others = {key: entry[key] for key in entry if key not in ("name", "arguments")}
        function = {"name": name, "arguments": valid_json(arguments)}
        replayable[call_id] = others | {"id": call_id, "type": "function", "function": function}
    message = {**given, "role": "assistant", "content": given.get("content") or ""}
    message.pop("tool_calls", None)
    return Reply(message | ({"tool_calls": list(replayable.values())} if calls else {}), calls)


def text_of(message: Message) -> str:
    """Returns the text of an assistant message, whose content is a string or a list of parts."""
    content = message["content"]
    parts = map(_plain, content) if isinstance(content, list) else [{"text": content}]
    return "\n\n".join(
        as_text(part["text"]) for part in parts if isinstance(part, Mapping) and "text" in part
    )


def _plain(value: Any) -> Any:
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value


def valid_json(arguments: Any) -> str:
    """Returns a call's arguments as the text of a JSON object, with broken ones wrapped in one.

    Servers parse the arguments in the history, so broken ones would fail every later request.
    """
    text = quote(arguments)
    try:
        text = arguments_as_text(arguments)
        parsed = json.loads(text)
        if isinstance(parsed, dict):
            json.dumps(parsed, allow_nan=False)
            return text
    except (ToolError, ValueError, RecursionError):
        pass
    return json.dumps({"INVALID_JSON": text})


def opening(narrator: Narrator, obs: dict[str, Any], info: dict[str, Any]) -> list[Message]:
    """Returns the system message and the first user message, from what `reset` returned."""
    return [
        {"role": "system", "content": narrator.prompt},
        {"role": "user", "content": narrator.opening(obs, info)},
    ]


def answer(
    narrator: Narrator, reply: Reply, obs: dict[str, Any], info: dict[str, Any]
) -> list[Message]:
    """Returns the tool messages and the user message after a reply, from what `step` returned."""
    results, parts = narrator.feedback(obs, info, [call["name"] for call in reply.calls])
    told: list[Message] = [
        {"role": "tool", "tool_call_id": call["id"], "content": result}
        for call, result in zip(reply.message.get("tool_calls", ()), results, strict=True)
    ]
    return told + ([{"role": "user", "content": parts}] if parts else [])


def shown(narrator: Narrator, history: Sequence[Message]) -> list[Message]:
    """Returns the history with a note in place of each image that `keep_images` drops."""
    users = [message["content"] for message in history if message["role"] == "user"]
    parts = chain.from_iterable(narrator.last_images_only(users))
    return map_parts(history, lambda _: next(parts))


def map_parts(messages: Sequence[Message], f: Callable[[Any], Any]) -> list[Message]:
    """Returns the messages with `f` applied to each part of each user message."""
    return [
        each | {"content": list(map(f, each["content"]))} if each["role"] == "user" else each
        for each in messages
    ]
