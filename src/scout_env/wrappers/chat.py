"""The env as a conversation, in the message format of Chat Completions."""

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

_FRAME = None  # Stands for a frame in the stored history.


class Messages(gym.Space[list[Message]]):
    """The space of lists of chat messages. It cannot be sampled."""

    def contains(self, x: Any) -> bool:
        """Returns whether `x` is a list of dicts that each have a `role`."""
        return isinstance(x, list) and all(isinstance(m, dict) and "role" in m for m in x)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Messages)


class Chat(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs, StepListener):
    """Turns the env into a conversation, in the message format of Chat Completions.

    An observation is the whole conversation, ready to send along with the attribute `tools`. An
    action is the model's assistant message, as a dict or as its SDK's object, or only its tool
    calls. `info["new_messages"]` has what the env has just added, for loops that keep their own
    history.

    Args:
        env: A single env with `action_mode="calls"` and `output="numpy"`.
        **chat: Any of the keywords below.

    Keyword Args:
        prompt_file (str | PathLike): A UTF-8 text file that replaces the system prompt.
        tools_file (str | PathLike): A JSON list in OpenAI's function format, which replaces the
            tools that it names.
        marks (str): The unit of marks: `"pixels"`, the default, or `"0-1000"` for thousandths.
        keep_images (int): The number of latest images to show. By default, all are shown.
        tool_format (str): `"native"`, or `"text"` to put the tools in the prompt and read calls
            from the reply's text. `tools` is then empty.
        compact (bool): Whether to use about a quarter of the tokens. The default is False.

    Raises:
        InputError: The env has another form, or a keyword's value is invalid.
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
        # With the form in its name, a state of a conversation in another form is refused.
        name = f"Chat(marks={options.marks}, compact={options.compact}, text={narrator.in_text})"
        # A tuple of messages, in which a user's content has `_FRAME` in place of each frame.
        self._history = base.slot_array(name, None)
        self._images: list[Jpeg] = []  # Kept apart, so that a saved state stays small.
        base.add_listener(self)

    def after_reset(self, slots: Ints) -> None:
        """Encodes the frames so far again, if the episode was restored from a state."""
        restored = self._history[0] is not None
        self._images = list(map(Jpeg.of, self._base.frames_so_far())) if restored else []

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[list[Message], Info]:
        """Starts an episode, and returns the conversation so far and the info."""
        obs, info = self.env.reset(seed=seed, options=options)
        if self._history[0] is None:
            self._history[0] = ()
            self._add(messages.opening(self._narrator, obs, self._with_pitch(info)))
        return self.conversation(), info | {"new_messages": self.conversation()}

    def step(self, action: Any) -> tuple[list[Message], Any, bool, bool, Info]:
        """Plays the calls in a model's reply as one turn, and returns the longer conversation.

        Raises:
            InputError: No call has run yet, and this reply's calls would be lost in its text. No
                turn is played. With `tool_format="native"`, it is played as a turn with no call.
        """
        if self._history[0] is None:
            raise ResetNeeded("Reset the env through Chat before step.")
        turn = sum(message["role"] == "assistant" for message in self._history[0])
        in_text, extra = self._narrator.in_text, self._base.rules.extra_tools
        message, calls = reply = messages.read_reply(action, turn, in_text, extra)
        text = messages.text_of(message)
        self._has_called |= bool(calls)
        if not self._has_called:  # After one call that ran, such a reply is the model's mistake.
            require_runnable(text, self._narrator.options.tool_format, extra)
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
        """Returns the latest observation, which is also right after `set_state`."""
        images = iter(self._images)
        history = messages.map_parts(
            self._history[0], lambda part: next(images) if part is _FRAME else part
        )
        return _as_sent(messages.shown(self._narrator, history))

    def _with_pitch(self, info: Info) -> Info:
        return info | {"start_pitch_deg": self._base.episodes.briefings[0].start.pitch_deg}

    def _add(self, new: list[Message]) -> None:
        def set_aside(part: Part) -> Part | None:
            if isinstance(part, str) or not part.is_frame:  # Only a frame can be drawn again.
                return part
            self._images.append(part)
            return _FRAME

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
