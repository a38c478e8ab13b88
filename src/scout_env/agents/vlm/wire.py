"""The HTTP client under a provider's SDK: the one place that sees what is really sent."""

import json
import re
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
# For an error object that has words in place of a status.
_STATUSES = {
    "rate_limit|quota|resource_exhausted": 429,
    "authentication|api_key": 401,
    "permission": 403,
    "not_found": 404,
    "too_large": 413,
    "invalid|bad_?request|context_length": 400,
}
_BAD_GATEWAY = 502


class HeldBackError(Exception):
    """Stops a request that was only to be looked at."""


class Wire(httpx2.AsyncClient):
    def __init__(self, timeout_s: float, offline: bool = False) -> None:
        super().__init__(verify=_ssl_context(), timeout=timeout_s)
        self.body: dict[str, Any] | None = None
        """If set, it is sent in place of the SDK's."""
        self.answer = b""
        self.sent: dict[str, Any] | None = None
        """The settings as they were on the wire: the library remaps some."""
        self.mistake: InputError | None = None
        """Why a request was held back. The SDKs report that as a failed connection."""
        self.held_back: dict[str, Any] | None = None
        """The body of the last request, if the client is `offline` and so sends none."""
        self._offline, self._may_need_mending = offline, True

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # Settings never change, so a long history is parsed again only if they needed mending.
        if request.method == "POST" and (self.body or self._may_need_mending or self._offline):
            body = self.body or json.loads(await request.aread())
            settings = settings_in(body)
            try:
                fitted = _with_budget_in_cap(settings)
            except InputError as mistake:
                self.mistake = mistake
                raise
            self.sent, self._may_need_mending = without_secrets(fitted), fitted != settings
            if self._offline:
                self.held_back = body | fitted
            elif self.body or self._may_need_mending:
                request = _with_body(request, body | fitted)
        if self._offline:
            raise HeldBackError
        response = await super().send(request, **options)
        if response.is_success and "event-stream" not in response.headers.get("content-type", ""):
            self.answer = await response.aread()
            if error := _error_in(self.answer):
                return _as_failure(response, error)
        return response


def settings_in(body: dict[str, Any]) -> dict[str, Any]:
    return {key: body[key] for key in body if key not in _CONVERSATION}


def is_budget(parent_key: str, key: str, value: Any) -> bool:
    """Whether a field is a number of thinking tokens."""
    is_named_so = key in _SMALLEST_BUDGETS and (key not in _CAPS or parent_key == "reasoning")
    return is_named_so and isinstance(value, int)


def _error_in(answer: bytes) -> dict[str, Any] | None:
    """Gateways send status 200 before the model has begun, and a later failure in the body."""
    try:
        body = json.loads(answer) if b'"error"' in answer else {}
    except ValueError:
        return None
    match body:
        case {"error": str(message)} if message:
            return {"message": message}
        case (
            {"error": dict(error)}
            | [{"error": dict(error)}]
            | {"choices": [{"error": dict(error)}]}
        ):
            return error if error.get("message") or error.get("code") else None
        case {"object": "error"}:
            return dict(body)
    return None


def _as_failure(response: httpx2.Response, error: dict[str, Any]) -> httpx2.Response:
    """The response that the server would have sent, had it known of the error in time."""
    labels = " ".join(str(error.get(key)) for key in ("code", "status", "status_code", "type"))
    given = [int(number) for number in re.findall(r"\b[45]\d\d\b", labels)]
    meant = [status for words, status in _STATUSES.items() if re.search(words, labels.lower())]
    return httpx2.Response(
        [*given, *meant, _BAD_GATEWAY][0],
        headers={key: value for key, value in response.headers.items() if "retry" in key},
        json={"error": error},
        request=response.request,
    )


def _with_budget_in_cap(settings: dict[str, Any]) -> dict[str, Any]:
    """Thinking counts as output, so a budget that fills the cap leaves no room for a call."""
    fields = settings.get("generationConfig", settings)
    caps = [fields[key] for key in _CAPS if isinstance(fields.get(key), int)]
    return _fitted(settings, "", min(caps)) if caps else settings


def _fitted(fields: dict[str, Any], parent_key: str, cap: int) -> dict[str, Any]:
    fitted = dict(fields)
    for key, value in fields.items():
        if isinstance(value, dict):
            fitted[key] = _fitted(value, key, cap)
        elif is_budget(parent_key, key, value) and value >= cap:
            fitted[key] = max(cap - _ROOM_TO_ANSWER, cap // 2, _SMALLEST_BUDGETS[key])
            if fitted[key] >= cap:
                raise InputError(
                    f"max_tokens is {cap:,}, which cannot hold the smallest thinking budget, "
                    f"{fitted[key]:,}. Raise it in settings, or turn the effort off."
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
