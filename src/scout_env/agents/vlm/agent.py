"""Keeps the conversation with a model, and turns its replies into turns."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from scout_env.agents.protocol import CannotGoOnError, RefusedError
from scout_env.agents.vlm.endpoint import Endpoint
from scout_env.agents.vlm.failures import USE_TEXT_FORMAT
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.agents.vlm.truncation import shrinkage
from scout_env.arrays import Pixels
from scout_env.chat.narrator import Feedback, Jpeg, Narrator, Part
from scout_env.chat.replies import valid_json
from scout_env.chat.text_calls import (
    CALLS_IN_TEXT,
    foreign_markup,
    has_calls_in_text,
    read_text,
    require_readable,
    with_calls,
)
from scout_env.errors import InputError, ProviderError
from scout_env.records.format import NO_USAGE, Usage
from scout_env.task.tools import Call, CaptureImage, frame_name

_CUT_SHORT = {"content_filter": "refusal", "length": "output_limit"}
_PROBE = "This is a test of the connection. Call {tool}, and do nothing else."
_CUT_HISTORY = (
    "The server cuts the history without saying so: it counted {before:,} input tokens, and then "
    "{after:,} for a longer request. Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama), "
    "and run this again. If it can hold no more, send less, with --keep-images or --compact."
)
_MAYBE_CUT = "The server's count of input tokens did not grow, so it may have cut the history."
_THINKS_ANYWAY = "The effort is off, but the model's replies have reasoning in them."
_CALLS_NOT_RUN = "A reply had tool calls in its text that were not run."


class VlmAgent:
    """The history only ever grows, since thinking blocks and prompt caches are bound to it."""

    def __init__(self, vlm: ModelOptions, narrator: Narrator) -> None:
        self.doubts: list[str] = []
        """What may have lowered this episode's score through no fault of the model."""
        self._vlm, self._narrator = vlm, narrator
        self._endpoint = Endpoint(vlm, narrator.native_tools)
        self._told: list[Feedback] = []
        self._replies: list[ModelResponse] = []
        self._memos: list[dict[str, Any]] = []
        self._memo: dict[str, Any] = {}

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        self._told, self._replies, self._memos, self.doubts = [], [], [], []

    async def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        self._hear(obs, info)
        return self._narrator.for_env(await self._reply())

    async def _reply(self) -> list[Call]:
        """Asks the model for its next turn, and adds that to the history."""
        parts = [told.parts for told in self._told]
        response, usage = await self._ask(self._narrator.last_images_only(parts))
        if self._narrator.in_text and response.tool_calls:  # A server has picked them out.
            text = with_calls(response.text or "", _native_calls(response))
            thoughts = [part for part in response.parts if isinstance(part, ThinkingPart)]
            response.parts = [*thoughts, TextPart(text)]
        if self._narrator.in_text and not self._has_called():
            require_readable(response.text or "")
        sent = {} if self._memo else {"sent": self._endpoint.sent}
        memo = {
            "text": response.text or "",
            "thinking": response.thinking or "",
            "usage": usage.model_dump(),
            "cut_short": _CUT_SHORT.get(response.finish_reason or ""),
            "response": ModelMessagesTypeAdapter.dump_python([response], mode="json")[0],
            **self._more_to_keep(),
            **sent,
        }
        # Half a surrogate pair is valid JSON, and cannot be sent back.
        self._memo = json.loads(json.dumps(memo, ensure_ascii=False).encode(errors="replace"))
        self._remember(self._memo)  # From the record, so that a resumed history is the same.
        self._require_whole_history()
        return self._calls(response)

    def memo(self) -> dict[str, Any]:
        return self._memo

    def recall(self, obs: dict[str, Any], info: dict[str, Any], memo: dict[str, Any]) -> None:
        self._hear(obs, info)
        self._remember(memo)

    async def close(self) -> None:
        await self._endpoint.close()

    async def probe(self, image: Pixels) -> list[str]:
        """Plays a capture and the turn after it, in two small requests, and says how that went."""
        tools = [tool["name"] for tool in self._narrator.tools]
        tool = CaptureImage.name if CaptureImage.name in tools else tools[0]
        self._told = [Feedback([], [_PROBE.format(tool=tool), Jpeg.of(image)])]
        try:
            called = await self._probe_turn()
            if not called:
                self._add_call(tool)
            self._hear(*self._after_capture(image))
            await self._probe_turn(called)
        finally:
            await self.close()
        usage = sum((Usage(**memo["usage"]) for memo in self._memos), NO_USAGE)
        cost = "an unknown price" if usage.cost_usd is None else f"{usage.cost_usd:.4f} USD"
        after = (
            "It took the call's result and a second image."
            if self._calls_in(self._replies[0])
            else "It took a second image. With no call, a tool's result could not be tried."
        )
        return [
            f"{self._replies[0].model_name} answered, {'with' if called else 'WITHOUT'} a tool "
            f"call. {after}",
            f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, at {cost}.",
            f"Settings on the wire: {json.dumps(self._endpoint.sent)}",
            *self.doubts,
        ]

    async def _probe_turn(self, has_called: bool = False) -> bool:
        """Returns whether the model called a tool."""
        try:
            calls = await self._reply()
        except CannotGoOnError as error:
            fixes = {
                "context_full": "Raise the server's context length, or lower max_tokens. ",
                "provider_limit": "Let the server take more images, or give --keep-images. ",
            }
            raise ProviderError(fixes.get(error.reason, "") + error.detail) from None
        except RefusedError as error:
            if not self._replies or self._narrator.in_text:
                raise
            raise InputError(
                f"The server refused the turn after a capture. {USE_TEXT_FORMAT} It said: {error}"
            ) from None
        has_called = bool(calls) or has_called
        if self._vlm.format_is_unsaid and not has_called and has_calls_in_text(self._memo["text"]):
            raise InputError(CALLS_IN_TEXT)
        return bool(calls)

    def _add_call(self, name: str) -> None:
        """Puts a call in the last reply, so that the dry run can try what follows one."""
        reply = self._replies[-1]
        if self._narrator.in_text:
            reply.parts = [TextPart(with_calls(reply.text or "", [Call(name=name)]))]
        else:
            # Mistral takes only ids of nine letters and digits.
            reply.parts = [*reply.parts, ToolCallPart(name, {}, "dryrun001")]

    def _after_capture(self, image: Pixels) -> tuple[dict[str, Any], dict[str, Any]]:
        """The observation and the info that an env would give after a capture at the start."""
        rules, name = self._narrator.rules, frame_name(1)
        pose = {"xyz_m": [0.0, 0.0, 0.0], "camera_to_task_rotation": np.eye(3).tolist()}
        size = dict.fromkeys(("width", "height"), rules.pixel_grid)
        results = [
            {"frame": name, **size, "pose": pose}
            if call["name"] == CaptureImage.name
            else {"error": "This tool is not run in a test of the connection."}
            for call in self._calls_in(self._replies[-1])
        ]
        budget = np.array([rules.max_turns - 1, rules.max_images - 2])
        obs = {"rgb": image, "budget": budget, "submitted_mask": np.zeros(1)}
        frames = [{"name": name, "image": image}]
        return obs, {"results": results, "frames": frames, "start_pitch_deg": 0.0}

    def _has_called(self) -> bool:
        return any(map(self._calls_in, self._replies))

    def _require_whole_history(self) -> None:
        """The providers' own servers refuse what is too long, so only others are watched."""
        shrunk = shrinkage(self._replies) if self._vlm.is_elsewhere else None
        if shrunk and shrunk.is_certain and not self._has_dropped_images():
            raise InputError(_CUT_HISTORY.format(before=shrunk.before, after=shrunk.after))

    def _has_dropped_images(self) -> bool:
        parts = [told.parts for told in self._told]
        return self._narrator.last_images_only(parts) != parts

    def _note_doubts(self, reply: ModelResponse) -> None:
        text = reply.text or ""
        unrun = foreign_markup(text) if self._narrator.in_text else has_calls_in_text(text)
        found = {
            _MAYBE_CUT: self._vlm.is_elsewhere and shrinkage(self._replies),
            _THINKS_ANYWAY: self._vlm.effort == "off" and reply.thinking,
            _CALLS_NOT_RUN: unrun and not self._calls_in(reply),
        }
        self.doubts += [doubt for doubt in found if found[doubt] and doubt not in self.doubts]

    def _hear(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        if self._told:
            called = [call["name"] for call in self._calls_in(self._replies[-1])]
            self._told.append(self._narrator.feedback(obs, info, called))
        else:
            self._told.append(Feedback([], self._narrator.opening(obs, info)))

    def _remember(self, memo: dict[str, Any]) -> None:
        (response,) = ModelMessagesTypeAdapter.validate_json(json.dumps([memo["response"]]))
        assert isinstance(response, ModelResponse)
        # The library drops thinking that came from another address, and a server's port may change.
        response.provider_url = self._endpoint.url
        for call in response.tool_calls:
            if call.args and isinstance(call.args, str):
                call.args = valid_json(call.args)
        self._replies.append(response)
        self._memos.append(memo)
        self._note_doubts(response)

    def _more_to_keep(self) -> dict[str, Any]:
        return {}

    def _calls(self, response: ModelResponse) -> list[Call]:
        return self._calls_in(response)

    def _calls_in(self, response: ModelResponse) -> list[Call]:
        in_text = self._narrator.in_text
        return read_text(response.text or "").calls if in_text else _native_calls(response)

    async def _ask(self, shown: Sequence[list[Part]]) -> tuple[ModelResponse, Usage]:
        """`shown` is what the user says before each reply."""
        first, *later = shown
        history: list[ModelMessage]
        history = [ModelRequest([SystemPromptPart(self._narrator.prompt), _user(first)])]
        for reply, told, said in zip(self._replies, self._told[1:], later, strict=True):
            parts: list[ModelRequestPart] = [
                ToolReturnPart(call.tool_name, result, call.tool_call_id)
                for call, result in zip(reply.tool_calls, told.results, strict=True)
            ]
            history += [reply, ModelRequest([*parts, _user(said)] if said else parts)]
        return await self._endpoint.ask(history)


def _native_calls(response: ModelResponse) -> list[Call]:
    return [Call(name=c.tool_name, arguments=c.args or {}) for c in response.tool_calls]


def _user(parts: list[Part]) -> UserPromptPart:
    return UserPromptPart(
        [p if isinstance(p, str) else BinaryContent(p.data, media_type="image/jpeg") for p in parts]
    )
