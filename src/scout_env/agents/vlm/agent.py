"""The agent that keeps a conversation with a model, and turns its replies into tool calls."""

import json
from collections.abc import Callable, Sequence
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
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from scout_env.agents.protocol import CannotGoOnError, RefusedError
from scout_env.agents.vlm.endpoint import Endpoint
from scout_env.agents.vlm.failures import USE_TEXT_FORMAT
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.agents.vlm.truncation import shrinkage
from scout_env.chat import text_calls
from scout_env.chat.messages import valid_json
from scout_env.chat.narrator import Feedback, Jpeg, Narrator, Part
from scout_env.errors import InputError, ProviderError
from scout_env.records.format import NO_USAGE, Usage
from scout_env.records.player import Player
from scout_env.task.tools import Call, CaptureImage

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
    """A resumable agent that asks a model for each turn.

    Its history only ever grows, since thinking blocks and prompt caches are bound to it.
    """

    def __init__(self, vlm: ModelOptions, narrator: Narrator) -> None:
        self.doubts: list[str] = []
        """Warnings of what may have lowered this episode's score through no fault of the model."""
        self._vlm, self._narrator, self._extra = vlm, narrator, narrator.rules.extra_tools
        self._endpoint = Endpoint(vlm, [] if vlm.harness else narrator.native_tools)
        self._told: list[Feedback] = []
        self._replies: list[ModelResponse] = []
        self._memos: list[dict[str, Any]] = []

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Forgets the last episode's conversation."""
        self._told, self._replies, self._memos, self.doubts = [], [], [], []

    async def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        """Tells the model what the env returned, and returns its calls as the env takes them."""
        self._hear(obs, info)
        return self._narrator.for_env(await self._reply())

    async def _reply(self) -> list[Call]:
        """Asks the model for its next turn, and adds that to the history."""
        said = [told.parts for told in self._told]
        shown = self._narrator.last_images_only(said)
        response, usage = await self._ask(shown)
        if self._narrator.in_text and response.tool_calls:  # The server has parsed them out.
            text = text_calls.with_calls(response.text or "", _native_calls(response), self._extra)
            thoughts = [part for part in response.parts if isinstance(part, ThinkingPart)]
            response.parts = [*thoughts, TextPart(text)]
        if self._narrator.in_text and not any(map(self._calls_in, self._replies)):
            text_calls.require_runnable(response.text or "", "text", self._extra)
        memo = {
            "text": response.text or "",
            "thinking": response.thinking or "",
            "usage": usage.model_dump(),
            "cut_short": _CUT_SHORT.get(response.finish_reason or ""),
            "response": ModelMessagesTypeAdapter.dump_python([response], mode="json")[0],
            **self._more_to_keep(),
            **({} if self._memos else {"sent": self._endpoint.wire.sent}),
        }
        # The history is built from the record, so that a resumed one is the same. Half a surrogate
        # pair is replaced: it is valid in JSON, but it has no UTF-8 form and cannot be sent back.
        self._remember(json.loads(json.dumps(memo, ensure_ascii=False).encode(errors="replace")))
        # The providers' own servers refuse what is too long, so only others are watched.
        shrunk = shrinkage(self._replies) if self._vlm.is_elsewhere else None
        if shrunk and shrunk.is_certain and shown == said:
            raise InputError(_CUT_HISTORY.format(before=shrunk.before, after=shrunk.after))
        return self._calls(response)

    def memo(self) -> dict[str, Any]:
        """Returns what to record of the last reply, from which `recall` can restore it."""
        return self._memos[-1]

    def recall(self, obs: dict[str, Any], info: dict[str, Any], memo: dict[str, Any]) -> None:
        """Restores one recorded turn of a resumed episode, without asking the model."""
        self._hear(obs, info)
        self._remember(memo)

    async def close(self) -> None:
        """Closes the connection to the provider."""
        await self._endpoint.wire.aclose()

    def probe(self, player: Player, wait: Callable[[Any], Any]) -> list[str]:
        """Plays a capture and the turn after it, in two small requests, and closes the agent.

        Args:
            player: An episode that has just started.
            wait: Runs a coroutine and returns its result.

        Returns:
            Lines that tell the user how it went.
        """
        tools = [tool["name"] for tool in self._narrator.tools]
        tool = CaptureImage.name if CaptureImage.name in tools else tools[0]
        self._told = [Feedback([], [_PROBE.format(tool=tool), Jpeg.of(player.obs["rgb"])])]
        try:
            own_calls = wait(self._probe_turn(has_called=False))
            calls = own_calls or self._add_call(tool)
            # The second request is to have a second image, whatever the model called.
            extra = [] if any(call["name"] == tool for call in calls) else [Call(name=tool)]
            player.step([*extra, *self._narrator.for_env(calls)])
            self._hear(player.obs, player.info | {"results": player.info["results"][len(extra) :]})
            wait(self._probe_turn(has_called=bool(own_calls)))
        finally:
            wait(self.close())
        usage = sum((Usage(**memo["usage"]) for memo in self._memos), NO_USAGE)
        cost = "an unknown price" if usage.cost_usd is None else f"{usage.cost_usd:.4f} USD"
        result = "the call's result" if calls else "no tool result"
        image = "a" if player.info["frames"] else "no"
        return [
            f"{self._replies[0].model_name} answered, {'with' if own_calls else 'WITHOUT'} a tool "
            f"call. It then took a request with {result} and {image} second image.",
            f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, at {cost}.",
            f"Settings on the wire: {json.dumps(self._endpoint.wire.sent)}",
            *self.doubts,
        ]

    async def _probe_turn(self, has_called: bool) -> list[Call]:
        """Asks for a turn of the dry run, and adds the fix to an error's message."""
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
        if not calls and not has_called:
            text_calls.require_runnable(self.memo()["text"], self._vlm.tool_format, self._extra)
        return calls

    def _add_call(self, name: str) -> list[Call]:
        """Puts a call in the last reply, so that the dry run can try what follows one."""
        reply = self._replies[-1]
        if self._narrator.in_text:
            reply.parts = [TextPart(text_calls.with_calls(reply.text or "", [Call(name=name)]))]
        else:
            # Mistral takes only ids of nine letters and digits.
            reply.parts = [*reply.parts, ToolCallPart(name, {}, "dryrun001")]
        return self._calls_in(reply)

    def _note_doubts(self, reply: ModelResponse) -> None:
        find = text_calls.foreign_markup if self._narrator.in_text else text_calls.has_calls_in_text
        found = {
            _MAYBE_CUT: self._vlm.is_elsewhere and shrinkage(self._replies),
            _THINKS_ANYWAY: self._vlm.effort == "off" and reply.thinking,
            _CALLS_NOT_RUN: find(reply.text or "", self._extra) and not self._calls_in(reply),
        }
        self.doubts += [doubt for doubt in found if found[doubt] and doubt not in self.doubts]

    def _hear(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Adds what the env returned to the history."""
        if self._told:
            called = [call["name"] for call in self._calls_in(self._replies[-1])]
            self._told.append(self._narrator.feedback(obs, info, called))
        else:
            self._told.append(Feedback([], self._narrator.opening(obs, info)))

    def _remember(self, memo: dict[str, Any]) -> None:
        """Adds the reply in a memo to the history."""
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
        """Returns a subclass's additions to the memo of the last reply."""
        return {}

    def _calls(self, response: ModelResponse) -> list[Call]:
        """Returns the calls to play for the reply that has just come."""
        return self._calls_in(response)

    def _calls_in(self, response: ModelResponse) -> list[Call]:
        if self._narrator.in_text:
            return text_calls.read_text(response.text or "", self._extra).calls
        return _native_calls(response)

    async def _ask(self, shown: Sequence[list[Part]]) -> tuple[ModelResponse, Usage]:
        """Requests a reply. `shown` has the parts of the user message before each reply."""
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
