"""The env as messages in and out, in the format of Chat Completions, which most libraries read."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from scout_env.chat.narrator import Narrator, Part, last_images_only
from scout_env.chat.options import ChatOptions, FilePath, MarkScale
from scout_env.chat.replies import Message, read_reply, text_of
from scout_env.errors import InputError
from scout_env.wrappers.checks import observation_entries, single_base
from scout_env.wrappers.infos import Info


class Messages(gym.Space[list[Message]]):
    def contains(self, x: Any) -> bool:
        return isinstance(x, list) and all(isinstance(m, dict) and "role" in m for m in x)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Messages)


class Chat(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """An observation is the whole conversation, ready to send along with `tools`.

    An action is the model's assistant message, as a dict or as its SDK's object, or only its tool
    calls. `info["new_messages"]` has what the env has just added, for loops that keep a history of
    their own.

    `prompt_file` and `tools_file` replace our wording. With `marks="0-1000"` the model marks in
    thousandths of the image. `keep_images` shows only the latest so many.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        *,
        prompt_file: FilePath | None = None,
        tools_file: FilePath | None = None,
        marks: MarkScale = "pixels",
        keep_images: int | None = None,
    ) -> None:
        RecordConstructorArgs.__init__(
            self,
            prompt_file=prompt_file,
            tools_file=tools_file,
            marks=marks,
            keep_images=keep_images,
        )
        self._base = base = single_base(env, "Chat")
        if (base.config.action_mode, base.config.output) != ("calls", "numpy"):
            raise InputError('Chat needs an env with action_mode="calls" and output="numpy".')
        observation_entries(env, "Chat", "rgb", "radius", "budget")
        super().__init__(env)
        options = ChatOptions.read(prompt_file, tools_file, marks, keep_images)
        self._narrator = Narrator(base.rules, options)
        self.tools = [{"type": "function", "function": each} for each in self._narrator.tools]
        self.observation_space = Messages()
        self._history: list[Message] = []  # Here, a user message's content is a list of `Part`.
        self._turn = 0

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[list[Message], Info]:
        obs, info = self.env.reset(seed=seed, options=options)
        self._turn = 0
        self._history = [
            {"role": "system", "content": self._narrator.prompt},
            {"role": "user", "content": self._narrator.opening(obs, info)},
        ]
        return self._conversation(), info | {"new_messages": _as_sent(self._history)}

    def step(self, action: Any) -> tuple[list[Message], Any, bool, bool, Info]:
        message, calls = read_reply(action, self._turn)
        if text := text_of(message):
            self._base.memos[0] = {"text": text} | self._base.memos.get(0, {})
        obs, reward, terminated, truncated, info = self.env.step(self._narrator.in_pixels(calls))
        results, parts = self._narrator.feedback(obs, info)
        new: list[Message] = [
            {"role": "tool", "tool_call_id": call["id"], "content": result}
            for call, result in zip(message.get("tool_calls", ()), results, strict=True)
        ]
        new += [{"role": "user", "content": parts}] if parts else []
        self._history += [deepcopy(message), *new]
        self._turn += 1
        info = info | {"new_messages": _as_sent(new)}
        return self._conversation(), reward, terminated, truncated, info

    def _conversation(self) -> list[Message]:
        return _as_sent(self._history, self._narrator.options.keep_images)


def _as_sent(history: Sequence[Message], keep_images: int | None = None) -> list[Message]:
    users = [message["content"] for message in history if message["role"] == "user"]
    shown = iter(last_images_only(users, keep_images))
    return [
        {"role": "user", "content": list(map(_as_content, next(shown)))}
        if message["role"] == "user"
        else deepcopy(message)
        for message in history
    ]


def _as_content(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": part.url}}
