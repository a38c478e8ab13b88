"""The env as messages in and out, in the format of Chat Completions, which most libraries read."""

from collections.abc import Sequence
from copy import deepcopy
from inspect import signature
from typing import Any

import gymnasium as gym
from gymnasium.error import ResetNeeded
from gymnasium.utils import RecordConstructorArgs

from scout_env.arrays import Ints
from scout_env.chat import messages
from scout_env.chat.compact import narrator_for
from scout_env.chat.messages import Message
from scout_env.chat.narrator import Jpeg, Part
from scout_env.chat.options import ChatOptions
from scout_env.chat.text_calls import require_runnable
from scout_env.envs.listeners import StepListener
from scout_env.errors import InputError
from scout_env.records.recorder import as_recorded
from scout_env.wrappers.checks import observation_entries, require_mapping_task, single_base
from scout_env.wrappers.infos import Info

_IMAGE = None  # Stands for an image in the stored history.


class Messages(gym.Space[list[Message]]):
    def contains(self, x: Any) -> bool:
        return isinstance(x, list) and all(isinstance(m, dict) and "role" in m for m in x)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Messages)


class Chat(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs, StepListener):
    """An observation is the whole conversation, ready to send along with `tools`.

    An action is the model's assistant message, as a dict or as its SDK's object, or only its tool
    calls. `info["new_messages"]` has what the env has just added, for loops that keep a history of
    their own.

    `prompt_file` and `tools_file` replace our wording. With `marks="0-1000"` the model marks in
    thousandths of the image. `keep_images` shows only the latest so many. With
    `tool_format="text"`, the tools are in the prompt, calls are read from the reply's text, and
    `tools` is empty. `compact` tells it all in far fewer tokens.

    Until one call has run, `step` raises `InputError` for a reply whose calls would be lost in its
    text, and plays no turn. With `tool_format="native"` it plays that as a turn with no call.
    """

    def __init__(self, env: gym.Env[Any, Any], **chat: Any) -> None:
        options = ChatOptions(**chat)
        keywords = {name: getattr(options, name) for name in signature(ChatOptions).parameters}
        RecordConstructorArgs.__init__(self, **keywords)
        self._base = base = single_base(env, "Chat")
        require_mapping_task(base, "Chat")
        if (base.config.action_mode, base.config.output) != ("calls", "numpy"):
            raise InputError('Chat needs an env with action_mode="calls" and output="numpy".')
        observation_entries(env, "Chat", "rgb", "radius", "budget")
        super().__init__(env)
        self._narrator = narrator = narrator_for(base.rules, options)
        self.tools = [{"type": "function", "function": each} for each in narrator.native_tools]
        self._has_called = False
        self.observation_space = Messages()
        base.notes |= narrator.notes() | options.recorded()
        # A tuple of messages, in which a user's content is a list of texts and `_IMAGE`s.
        self._history = base.slot_array("Chat", None)
        self._images: list[Jpeg] = []  # Kept apart, so that a saved state stays small.
        base.add_listener(self)

    def after_reset(self, slots: Ints) -> None:
        restored = self._history[0] is not None
        self._images = list(map(Jpeg.of, self._base.frames_so_far())) if restored else []

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[list[Message], Info]:
        obs, info = self.env.reset(seed=seed, options=options)
        if self._history[0] is None:
            self._history[0] = ()
            self._add(messages.opening(self._narrator, obs, self._with_pitch(info)))
        return self.conversation(), info | {"new_messages": self.conversation()}

    def step(self, action: Any) -> tuple[list[Message], Any, bool, bool, Info]:
        if self._history[0] is None:
            raise ResetNeeded("Reset the env through Chat before step.")
        turn = sum(message["role"] == "assistant" for message in self._history[0])
        message, calls = reply = messages.read_reply(action, turn, self._narrator.in_text)
        text = messages.text_of(message)
        self._has_called |= bool(calls)
        if not self._has_called:  # After one call that ran, such a reply is the model's mistake.
            require_runnable(text, self._narrator.options.tool_format)
        if text:
            self._base.memos[0] = {"text": text} | self._base.memos.get(0, {})
        calls = self._narrator.for_env(calls)
        self._base.intended_calls[0] = [as_recorded(call).model_dump() for call in calls]
        obs, reward, terminated, truncated, info = self.env.step(calls)
        new = messages.answer(self._narrator, reply, obs, self._with_pitch(info))
        self._add([deepcopy(message), *new])
        info = info | {"new_messages": _as_sent(new)}
        return self.conversation(), reward, terminated, truncated, info

    def conversation(self) -> list[Message]:
        """The latest observation, also after `set_state`."""
        images = iter(self._images)
        history = messages.map_parts(
            self._history[0], lambda part: next(images) if part is _IMAGE else part
        )
        return _as_sent(messages.shown(self._narrator, history))

    def _with_pitch(self, info: Info) -> Info:
        return info | {"start_pitch_deg": self._base.episodes.briefings[0].start.pitch_deg}

    def _add(self, new: list[Message]) -> None:
        def set_aside(part: Part) -> str | None:
            if isinstance(part, str):
                return part
            self._images.append(part)
            return _IMAGE

        self._history[0] += tuple(messages.map_parts(new, set_aside))


def _as_sent(history: Sequence[Message]) -> list[Message]:
    return [
        {"role": "user", "content": list(map(_as_content, message["content"]))}
        if message["role"] == "user"
        else deepcopy(message)
        for message in history
    ]


def _as_content(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": part.url}}
