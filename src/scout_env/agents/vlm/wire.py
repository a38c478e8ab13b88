"""The HTTP client under a provider's SDK: the one place that sees what is really sent."""

import json
import logging
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx2

from scout_env.errors import InputError
from scout_env.redaction import without_secrets

_CONVERSATION = {
    "messages",
    "input",
    "contents",
    "tools",
    "system",
    "instructions",
    "systemInstruction",
}
_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
_SMALLEST_BUDGETS = {
    "budget_tokens": 1024,  # Anthropic
    "thinking_budget": 512,  # Gemini, in both spellings, and Qwen
    "thinkingBudget": 512,
    "thinking_token_budget": 1,  # vLLM
    "max_tokens": 1024,  # OpenRouter, inside `reasoning`
}
_ROOM_TO_ANSWER = 4096

warn_once = cache(logging.getLogger("scout_env").warning)


class Wire(httpx2.AsyncClient):
    def __init__(self, timeout_s: float) -> None:
        super().__init__(verify=_ssl_context(), timeout=timeout_s)
        self.body: dict[str, Any] | None = None
        """If set, it is sent in place of the SDK's, and `answer` is kept."""
        self.answer = b""
        self.sent: dict[str, Any] | None = None
        """The settings as they were on the wire: the library remaps some."""
        self.mistake: InputError | None = None
        """Why a request was held back. The SDKs report that as a failed connection."""
        self._may_need_mending = True

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # Settings never change, so a long history is parsed again only if they needed mending.
        if request.method == "POST" and (self.body or self._may_need_mending):
            body = self.body or json.loads(await request.aread())
            settings = {key: body[key] for key in body if key not in _CONVERSATION}
            try:
                fitted = _with_budget_in_cap(settings)
            except InputError as mistake:
                self.mistake = mistake
                raise
            self.sent, self._may_need_mending = without_secrets(fitted), fitted != settings
            if self.body or self._may_need_mending:
                request = _with_body(request, body | fitted)
        response = await super().send(request, **options)
        if self.body:
            self.answer = await response.aread()
        return response


def _with_budget_in_cap(settings: dict[str, Any]) -> dict[str, Any]:
    """Thinking counts as output, so a budget that fills the cap leaves no room for a call."""
    fields = settings.get("generationConfig", settings)
    caps = [fields[key] for key in _CAPS if isinstance(fields.get(key), int)]
    return _fitted(settings, "", min(caps)) if caps else settings


def _fitted(fields: dict[str, Any], parent_key: str, cap: int) -> dict[str, Any]:
    fitted = dict(fields)
    for key, value in fields.items():
        is_budget = key in _SMALLEST_BUDGETS and (key not in _CAPS or parent_key == "reasoning")
        if isinstance(value, dict):
            fitted[key] = _fitted(value, key, cap)
        elif is_budget and isinstance(value, int) and value >= cap:
            fitted[key] = max(cap - _ROOM_TO_ANSWER, cap // 2, _SMALLEST_BUDGETS[key])
            if fitted[key] >= cap:
                raise InputError(
                    f"max_tokens is {cap:,}, which cannot hold the smallest thinking budget, "
                    f"{fitted[key]:,}. Raise it in settings, or turn the effort off."
                )
            warn_once(
                f"The thinking budget is lowered from {value:,} to {fitted[key]:,} tokens, as "
                f"max_tokens is {cap:,}. For more, raise max_tokens in settings."
            )
    return fitted


def _with_body(request: httpx2.Request, body: dict[str, Any]) -> httpx2.Request:
    headers = [pair for pair in request.headers.raw if pair[0].lower() != b"content-length"]
    return httpx2.Request(
        request.method,
        request.url,
        headers=headers,
        content=json.dumps(body).encode(),
        extensions=request.extensions,
    )


@cache
def _ssl_context() -> SSLContext:
    return httpx2.create_ssl_context()
