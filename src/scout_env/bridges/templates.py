"""Checks that a model's chat template keeps all of a conversation."""

from collections.abc import Iterator, Sequence
from typing import Any

from scout_env.chat.messages import Message
from scout_env.errors import InputError

__all__ = ["check_template"]

_FOR_NATIVE_CALLS = (
    "Put the calls in text, which needs less of a template: train through TextEnv or its adapters "
    "for verl and SkyRL, or export with --tool-format text."
)
_FOR_CALLS_IN_TEXT = "Give the processor a template that keeps every message and image."


def check_template(
    processor: Any, messages: Sequence[Message], tools: Sequence[Any] | None = None, **keywords: Any
) -> None:
    """Refuses a chat template that would silently lose a part of a conversation.

    It changes each part in turn, and sees whether the rendered text changes.

    Args:
        processor: A Hugging Face processor.
        messages: A sample of the conversation, such as an exported row's.
        tools: The schemas that are passed beside it, if its calls are native.
        **keywords: More arguments of `apply_chat_template`.

    Raises:
        InputError: The template drops something, or fails. The message names what works.
    """

    def rendered(some: Sequence[Message], schemas: Sequence[Any] | None) -> str:
        # As trainers do, give the template parts in place of plain text.
        in_parts = [each | {"content": _parts(each)} for each in some]
        return str(processor.apply_chat_template(in_parts, tools=schemas or None, **keywords))

    is_native = any(message.get("tool_calls") for message in messages)
    advice = _FOR_NATIVE_CALLS if is_native else _FOR_CALLS_IN_TEXT
    try:
        whole = rendered(messages, tools)
        lost = ["the tools"] if tools and rendered(messages, None) == whole else []
        for at, message in enumerate(messages):
            for what, changed in _variations(message):
                if rendered([*messages[:at], changed, *messages[at + 1 :]], tools) == whole:
                    lost.append(what)
    except Exception as error:  # A template may raise anything.
        raise InputError(f"The chat template refuses the conversation: {error}. {advice}") from None
    if lost:
        raise InputError(f"The chat template drops {', '.join(dict.fromkeys(lost))}. {advice}")


def _parts(message: Message) -> list[dict[str, Any]]:
    content = message.get("content") or ""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _variations(message: Message) -> Iterator[tuple[str, Message]]:
    """Yields a name for each part of a message, and a copy of the message with it changed."""
    parts, calls, role = _parts(message), message.get("tool_calls") or [], message["role"]
    for at, part in enumerate(parts):
        if part["type"] != "text":
            yield f"images in {role} messages", message | {"content": parts[:at] + parts[at + 1 :]}
        elif not calls:  # Many templates leave out the prose beside a call, which does no harm.
            other = [*parts[:at], {"type": "text", "text": "Other words."}, *parts[at + 1 :]]
            yield f"text in {role} messages", message | {"content": other}
    for at, call in enumerate(calls):
        renamed = call | {"function": call["function"] | {"name": "other_tool"}}
        yield "the calls", message | {"tool_calls": [*calls[:at], renamed, *calls[at + 1 :]]}
