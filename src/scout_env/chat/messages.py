"""A conversation in the format of Chat Completions. A user's content is a list of `Part`s."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from scout_env.chat.narrator import Narrator
from scout_env.chat.replies import Message, Reply


def opening(narrator: Narrator, obs: dict[str, Any], info: dict[str, Any]) -> list[Message]:
    return [
        {"role": "system", "content": narrator.prompt},
        {"role": "user", "content": narrator.opening(obs, info)},
    ]


def answer(
    narrator: Narrator, reply: Reply, obs: dict[str, Any], info: dict[str, Any]
) -> list[Message]:
    """What follows the reply, from what `step` returned for it."""
    results, parts = narrator.feedback(obs, info, [call["name"] for call in reply.calls])
    told: list[Message] = [
        {"role": "tool", "tool_call_id": call["id"], "content": result}
        for call, result in zip(reply.message.get("tool_calls", ()), results, strict=True)
    ]
    return told + ([{"role": "user", "content": parts}] if parts else [])


def shown(narrator: Narrator, history: Sequence[Message]) -> list[Message]:
    """With only the images that are kept."""
    users = [message["content"] for message in history if message["role"] == "user"]
    parts = chain.from_iterable(narrator.last_images_only(users))
    return map_parts(history, lambda _: next(parts))


def map_parts(messages: Sequence[Message], f: Callable[[Any], Any]) -> list[Message]:
    return [
        each | {"content": list(map(f, each["content"]))} if each["role"] == "user" else each
        for each in messages
    ]
