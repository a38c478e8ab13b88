"""Keeps the conversation with a model, and turns its replies into turns."""

import json
from collections.abc import Sequence
from typing import Any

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
    ToolReturnPart,
    UserPromptPart,
)

from scout_env.agents.protocol import CannotGoOnError
from scout_env.agents.vlm.endpoint import Endpoint
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.arrays import Pixels
from scout_env.chat.narrator import Feedback, Jpeg, Narrator, Part
from scout_env.chat.replies import valid_json
from scout_env.chat.text_calls import CALLS_IN_TEXT, read_text, with_calls
from scout_env.errors import InputError, ProviderError
from scout_env.records.format import Usage
from scout_env.task.tools import Call

_CUT_SHORT = {"content_filter": "refusal", "length": "output_limit"}
_PROBE = "This is a test of the connection. Call {tool}, and do nothing else."


class VlmAgent:
    """The history only ever grows, since thinking blocks and prompt caches are bound to it."""

    def __init__(self, vlm: ModelOptions, narrator: Narrator) -> None:
        self._narrator, self._format_is_unsaid = narrator, vlm.format_is_unsaid
        self._endpoint = Endpoint(vlm, narrator.native_tools)
        self._told: list[Feedback] = []
        self._replies: list[ModelResponse] = []
        self._memos: list[dict[str, Any]] = []
        self._memo: dict[str, Any] = {}

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        self._told, self._replies, self._memos = [], [], []

    async def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        self._hear(obs, info)
        parts = [told.parts for told in self._told]
        response, usage = await self._ask(self._narrator.last_images_only(parts))
        if self._narrator.in_text and response.tool_calls:  # A server has picked them out.
            text = with_calls(response.text or "", _native_calls(response))
            thoughts = [part for part in response.parts if isinstance(part, ThinkingPart)]
            response.parts = [*thoughts, TextPart(text)]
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
        return self._narrator.for_env(self._calls(response))

    def memo(self) -> dict[str, Any]:
        return self._memo

    def recall(self, obs: dict[str, Any], info: dict[str, Any], memo: dict[str, Any]) -> None:
        self._hear(obs, info)
        self._remember(memo)

    async def close(self) -> None:
        await self._endpoint.close()

    async def probe(self, image: Pixels) -> list[str]:
        """Makes one small request with the tools and two images, and says how it went."""
        try:
            # Some servers take only one image unless they are told otherwise.
            frame, text = Jpeg.of(image), _PROBE.format(tool=self._narrator.tools[0]["name"])
            response, usage = await self._ask([[text, frame, "The same again:", frame]])
        except CannotGoOnError as error:
            raise ProviderError(error.detail) from None
        finally:
            await self.close()
        in_text = read_text(response.text or "").calls
        if in_text and self._format_is_unsaid and not response.tool_calls:
            raise InputError(CALLS_IN_TEXT)
        called = response.tool_calls or (in_text and self._narrator.in_text)
        cost = "an unknown price" if usage.cost_usd is None else f"{usage.cost_usd:.4f} USD"
        return [
            f"{response.model_name} answered, {'with' if called else 'WITHOUT'} a "
            f"tool call: {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, at {cost}.",
            f"Settings on the wire: {json.dumps(self._endpoint.sent)}",
        ]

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
