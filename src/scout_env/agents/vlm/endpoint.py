"""Sends a conversation to a provider through pydantic-ai, with retries, and prices the reply."""

import asyncio
import logging
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any, cast

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ModelEmptyResponseError, UserError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from scout_env.agents.protocol import CannotGoOnError
from scout_env.agents.vlm.failures import is_transient, verdict_on
from scout_env.agents.vlm.settings import APIS, ModelOptions
from scout_env.agents.vlm.wire import Wire
from scout_env.errors import InputError
from scout_env.records.format import NO_USAGE, Usage
from scout_env.redaction import redact

_FIRST_WAIT_S, _LONGEST_WAIT_S = 1.0, 60.0
_LONGEST_RETRY_AFTER_S = 600.0
_CONTEXT_FILLED = "model_context_window_exceeded"  # Anthropic's reason to stop in mid-reply.

_log = logging.getLogger("scout_env")


class Endpoint:
    """A connection to a provider for one episode."""

    def __init__(self, vlm: ModelOptions, tools: Sequence[dict[str, Any]]) -> None:
        self.wire = Wire(vlm.timeout)
        self._vlm, self._tools = vlm, tool_parameters(tools)
        self._model, self.url = connect(vlm, vlm.api_key(), self.wire)
        self._settings = request_settings(vlm)

    async def ask_with(self, body: dict[str, Any]) -> tuple[ModelResponse, Usage]:
        """Sends `body` as it is, and returns what `ask` does.

        pydantic-ai has no public way to send a given body. So it is asked for a placeholder, whose
        body the client replaces. It still adds the address and the key, and reads the response.
        """
        self.wire.body = body
        return await self.ask([ModelRequest.user_text_prompt("Unsent.")])

    async def ask(self, history: Sequence[ModelMessage]) -> tuple[ModelResponse, Usage]:
        """Asks for the next reply, and retries after a transient failure.

        Returns:
            The reply, and the usage of all tries, since empty responses are billed too.

        Raises:
            Exception: The one that `verdict_on` gives for the last failure.
        """
        usage = NO_USAGE
        for attempt in count():
            try:
                response = await model_request(
                    self._model,
                    history,
                    model_settings=self._settings,
                    model_request_parameters=self._tools,
                )
                usage += _usage_of(response, self._vlm)
                if _is_no_answer(response):
                    raise ModelEmptyResponseError(self._model.model_name, "The reply is empty.")
                if _CONTEXT_FILLED in str(response.provider_details) and not response.tool_calls:
                    raise CannotGoOnError("context_full", _CONTEXT_FILLED)
                return response, usage
            except (AgentRunError, UserError) as error:
                text = redact(str(error), self._vlm.secrets())
                wait_s = _wait_s(attempt, getattr(error, "retry_after", None))
                if not is_transient(error) or attempt >= self._vlm.retries or wait_s is None:
                    verdict = verdict_on(error, f"{text} (try {attempt + 1})" if attempt else text)
                    break
            _log.warning("Try %d failed. Trying again in %.0f s. %.200s", attempt + 1, wait_s, text)
            await asyncio.sleep(wait_s)
        raise verdict  # Outside the handler, so that the text with the key is not chained to it.


def connect(vlm: ModelOptions, key: str | None, client: httpx2.AsyncClient) -> tuple[Model, str]:
    """Returns pydantic-ai's model, which sends through `client`, and its provider's address."""
    provider_class: Any = infer_provider_class(vlm.provider)
    try:
        provider = provider_class(api_key=key, base_url=vlm.address, http_client=client)
    except UserError:
        raise InputError(f"Set {APIS[vlm.provider].key_variable} to your API key.") from None
    if vlm.provider != "openai-chat":
        return infer_model(vlm.model, lambda _: provider), provider.base_url
    from scout_env.agents.vlm.chat_model import ChatModel  # It loads OpenAI's SDK.

    return ChatModel(vlm.model.partition(":")[2], provider=provider), provider.base_url


def request_settings(vlm: ModelOptions) -> ModelSettings:
    """Returns the model's settings with the SDK's retries off, so that ours apply to every API."""
    pace = {"max_retries": 0, "timeout": vlm.timeout, "request_timeout": vlm.timeout}
    return cast("ModelSettings", pace | vlm.model_settings())


def tool_parameters(tools: Sequence[dict[str, Any]]) -> ModelRequestParameters:
    """Converts tool schemas to pydantic-ai's form."""
    definitions = [
        ToolDefinition(
            name=tool["name"],
            description=tool["description"],
            parameters_json_schema=tool["parameters"],
            strict=False,
        )
        for tool in tools
    ]
    return ModelRequestParameters(function_tools=definitions)


def is_priced(vlm: ModelOptions) -> bool:
    """Returns whether a reply of this model would have a known cost."""
    name, provider = vlm.model.partition(":")[2], vlm.provider.removesuffix("-chat")
    reply = ModelResponse([], model_name=name, provider_name=provider, provider_url=vlm.address)
    return _usage_of(reply, vlm).cost_usd is not None


def _usage_of(response: ModelResponse, vlm: ModelOptions) -> Usage:
    """Prices a reply. Another server has a price only if pydantic-ai's table knows its address."""
    used = response.usage
    counts = {name: getattr(used, name) for name in Usage.model_fields if name != "cost_usd"}
    if vlm.price and not used.unmeasured_requests:
        return Usage(**counts).priced(vlm.price)
    if used.cost is not None:
        return Usage(**counts, cost_usd=float(used.cost))
    if vlm.is_elsewhere:  # With no name at all, the table would guess one from the model's name.
        response = replace(response, provider_name="self-hosted")
    with suppress(LookupError, ValueError):  # The model is unknown, or gave no counts.
        return Usage(**counts, cost_usd=float(response.cost().total_price))
    return Usage(**counts)


def _is_no_answer(response: ModelResponse) -> bool:
    """Returns whether the provider failed. A model that chose silence has a finish reason."""
    if response.finish_reason == "error":
        return not response.tool_calls and "MALFORMED" not in str(response.provider_details)
    return response.finish_reason is None and not response.parts


def _wait_s(attempt: int, retry_after_s: float | None) -> float | None:
    """Returns the seconds before the next try, or None if the provider asks for too long."""
    if retry_after_s is not None:
        return retry_after_s if retry_after_s <= _LONGEST_RETRY_AFTER_S else None
    return min(_FIRST_WAIT_S * 2.0 ** min(attempt, 10), _LONGEST_WAIT_S) * random.uniform(0.5, 1)
