"""One episode's line to a provider: sends a history, and tries again when that may help."""

import asyncio
import logging
import random
from collections.abc import Sequence
from itertools import count
from typing import Any, cast

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ModelEmptyResponseError, UserError
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from scout_env.agents.protocol import CannotGoOnError
from scout_env.agents.vlm.failures import may_pass, verdict_on
from scout_env.agents.vlm.library import usage_of
from scout_env.agents.vlm.settings import KEY_VARIABLES, NO_KEY, ModelOptions
from scout_env.agents.vlm.wire import Wire
from scout_env.errors import InputError
from scout_env.records.format import NO_USAGE, Usage
from scout_env.redaction import redact, secrets_in

_FIRST_WAIT_S, _LONGEST_WAIT_S = 1.0, 60.0
_LONGEST_RETRY_AFTER_S = 600.0
_CONTEXT_FILLED = "model_context_window_exceeded"  # Anthropic's reason to stop in mid-reply.

_log = logging.getLogger("scout_env")


class Endpoint:
    def __init__(
        self, vlm: ModelOptions, tools: Sequence[dict[str, Any]], offline: bool = False
    ) -> None:
        """One that is `offline` needs no key, and can only `rehearse`."""
        self._vlm = vlm
        self._client = Wire(vlm.timeout, offline)
        provider: Any = infer_provider_class(vlm.provider)
        key = NO_KEY if offline else vlm.api_key()
        try:
            made = provider(api_key=key, base_url=vlm.address, http_client=self._client)
        except UserError:
            raise InputError(f"Set {KEY_VARIABLES[vlm.provider]} to your API key.") from None
        self.url: str = made.base_url
        self._model = _model(vlm, made)
        # The retries are ours, so that they are the same for every provider.
        pace = {"max_retries": 0, "timeout": vlm.timeout, "request_timeout": vlm.timeout}
        self._settings = cast("ModelSettings", pace | vlm.model_settings())
        self._tools = [
            ToolDefinition(
                name=tool["name"],
                description=tool["description"],
                parameters_json_schema=tool["parameters"],
                strict=False,
            )
            for tool in tools
        ]

    @property
    def sent(self) -> dict[str, Any] | None:
        """The settings as they were on the wire."""
        return self._client.sent

    @property
    def answer(self) -> bytes:
        """The body of the answer to `ask_with`."""
        return self._client.answer

    async def ask(self, history: Sequence[ModelMessage]) -> tuple[ModelResponse, Usage]:
        return await self._ask(history, ModelRequestParameters(function_tools=self._tools))

    async def ask_with(self, body: dict[str, Any]) -> tuple[ModelResponse, Usage]:
        """Sends `body` as it is. The library adds the address and the key, and reads the answer."""
        self._client.body = body
        return await self._ask([ModelRequest.user_text_prompt("Unsent.")], ModelRequestParameters())

    async def rehearse(self, without: str | None = None) -> dict[str, Any]:
        """The body of a first request, or what it would be `without` one of the settings."""
        self._client.held_back = None
        self._client.body = self._vlm.harness_settings() if self._vlm.harness else None
        settings = {name: value for name, value in self._settings.items() if name != without}
        try:
            await model_request(
                self._model,
                [ModelRequest([SystemPromptPart("Unsent."), UserPromptPart("Unsent.")])],
                model_settings=cast("ModelSettings", settings),
                model_request_parameters=ModelRequestParameters(
                    function_tools=[] if self._vlm.harness else self._tools
                ),
            )
        except Exception as error:  # Each SDK has its own way to report a request that is held.
            if self._client.held_back is None:
                text = redact(str(error), secrets_in(self._vlm.settings))
                mistake = InputError(f"The model cannot take these settings: {text}")
                raise self._client.mistake or mistake from None
        assert self._client.held_back is not None
        return self._client.held_back

    async def _ask(
        self, history: Sequence[ModelMessage], tools: ModelRequestParameters
    ) -> tuple[ModelResponse, Usage]:
        """The usage includes that of hollow replies, which are billed too."""
        usage = NO_USAGE
        for attempt in count():
            try:
                response = await model_request(
                    self._model,
                    history,
                    model_settings=self._settings,
                    model_request_parameters=tools,
                )
                usage += usage_of(response, self._vlm.price, self._vlm.is_elsewhere)
                if _is_no_answer(response):
                    raise ModelEmptyResponseError(self._model.model_name, "The reply is hollow.")
                if _CONTEXT_FILLED in str(response.provider_details) and not response.tool_calls:
                    raise CannotGoOnError("context_full", _CONTEXT_FILLED)
                return response, usage
            except (AgentRunError, UserError) as error:
                if self._client.mistake:
                    raise self._client.mistake from None
                text = redact(str(error), self._vlm.secrets())
                wait_s = _wait_s(attempt, getattr(error, "retry_after", None))
                if not may_pass(error) or attempt >= self._vlm.retries or wait_s is None:
                    verdict = verdict_on(error, text + f" (try {attempt + 1})" * bool(attempt))
                    break
            _log.warning("Try %d failed. Trying again in %.0f s. %.200s", attempt + 1, wait_s, text)
            await asyncio.sleep(wait_s)
        raise verdict  # Outside the handler, so that the text with the key is not chained to it.

    async def close(self) -> None:
        await self._client.aclose()


def _model(vlm: ModelOptions, provider: Any) -> Model:
    if vlm.provider != "openai-chat":
        return infer_model(vlm.model, lambda _: provider)
    from scout_env.agents.vlm.chat_model import ChatModel  # It loads OpenAI's SDK.

    return ChatModel(vlm.model.partition(":")[2], provider=provider)


def _is_no_answer(response: ModelResponse) -> bool:
    """Whether the provider broke down. A model that chose to say nothing has a reason to stop."""
    if response.finish_reason == "error":
        return not response.tool_calls and "MALFORMED" not in str(response.provider_details)
    return response.finish_reason is None and not response.parts


def _wait_s(attempt: int, retry_after_s: float | None) -> float | None:
    """None if the provider asks for longer than a run should stand still."""
    if retry_after_s is not None:
        return retry_after_s if retry_after_s <= _LONGEST_RETRY_AFTER_S else None
    return min(_FIRST_WAIT_S * 2.0 ** min(attempt, 10), _LONGEST_WAIT_S) * random.uniform(0.5, 1)
