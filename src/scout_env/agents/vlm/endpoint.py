"""One episode's line to a provider: sends a history, and tries again when that may help."""

import asyncio
import json
import logging
import random
import re
from collections.abc import Sequence
from itertools import count
from typing import Any, cast

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ModelEmptyResponseError, UserError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from scout_env.agents.protocol import CannotGoOnError
from scout_env.agents.vlm.failures import may_pass, verdict_on
from scout_env.agents.vlm.library import usage_of
from scout_env.agents.vlm.settings import KEY_VARIABLES, ModelOptions
from scout_env.agents.vlm.wire import Wire, warn_once
from scout_env.errors import InputError
from scout_env.records.format import NO_USAGE, Usage
from scout_env.redaction import redact

_FIRST_WAIT_S, _LONGEST_WAIT_S = 1.0, 60.0
_LONGEST_RETRY_AFTER_S = 600.0
_CONTEXT_FILLED = "model_context_window_exceeded"  # Anthropic's reason to stop in mid-reply.
_EFFORT = re.compile("thinking|effort", re.IGNORECASE)

_log = logging.getLogger("scout_env")


class Endpoint:
    def __init__(self, vlm: ModelOptions, tools: Sequence[dict[str, Any]]) -> None:
        self._vlm = vlm
        self._client = Wire(vlm.timeout)
        provider: Any = infer_provider_class(vlm.provider)
        try:
            made = provider(api_key=vlm.api_key(), base_url=vlm.base_url, http_client=self._client)
        except UserError:
            raise InputError(f"Set {KEY_VARIABLES[vlm.provider]} to your API key.") from None
        self.url: str = made.base_url
        self._model = infer_model(vlm.model, lambda _: made)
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
                self._warn_of_a_lost_effort()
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

    def _warn_of_a_lost_effort(self) -> None:
        if self._vlm.effort in (None, "off") or _EFFORT.search(json.dumps(self.sent)):
            return
        if self._vlm.harness:
            warn_once("The effort is not being sent, as the harness sends none on this API.")
        else:
            warn_once(
                f"The effort is not being sent, as pydantic-ai does not know {self._vlm.model} "
                'to take one. Force it with settings, such as {"openai_reasoning_effort": ...}.'
            )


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
