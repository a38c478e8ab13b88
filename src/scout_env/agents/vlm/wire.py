"""The HTTP client under a provider's SDK, which sees each request as it is really sent."""

import json
import re
from functools import cache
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
# The status of an error object that has only words.
_STATUSES = {
    "rate_limit|quota|resource_exhausted": 429,
    "authentication|api_key": 401,
    "permission": 403,
    "not_found": 404,
    "too_large": 413,
    "invalid|bad_?request|context_length": 400,
}
_BAD_GATEWAY = 502
_ssl_context = cache(httpx2.create_ssl_context)  # Loading the certificates is slow.


class Wire(httpx2.AsyncClient):
    """An HTTP client that adjusts a request's body, and notices an error sent with status 200."""

    def __init__(self, timeout_s: float) -> None:
        super().__init__(verify=_ssl_context(), timeout=timeout_s)
        self.body: dict[str, Any] | None = None
        """If set, this is sent in place of the SDK's body."""
        self.answer = b""
        """The body of the last successful response."""
        self.sent: dict[str, Any] | None = None
        """The settings as they were sent, which pydantic-ai may have translated."""
        self._needs_rewriting = True

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """Sends the request, with any thinking budget lowered to fit the cap on output tokens."""
        # Settings never change, so a long history is parsed again only if the first was rewritten.
        if request.method == "POST" and self._needs_rewriting:
            body = self.body or json.loads(await request.aread())
            fitted = with_budget_in_cap(body)
            self.sent = without_secrets(settings_in(fitted))
            self._needs_rewriting = bool(self.body) or fitted != body
            if self._needs_rewriting:
                request = _with_body(request, fitted)
        response = await super().send(request, **options)
        if response.is_success and "event-stream" not in response.headers.get("content-type", ""):
            self.answer = await response.aread()
            if error := _error_in(self.answer):
                return _as_failure(response, error)
        return response


def settings_in(body: dict[str, Any]) -> dict[str, Any]:
    """Returns the fields of a request's body, less the conversation and the tools."""
    return {key: body[key] for key in body if key not in _CONVERSATION}


def is_budget(parent_key: str, key: str, value: Any) -> bool:
    """Returns whether a field of a request is a number of thinking tokens."""
    is_named_so = key in _SMALLEST_BUDGETS and (key not in _CAPS or parent_key == "reasoning")
    return is_named_so and isinstance(value, int)


def _error_in(answer: bytes) -> dict[str, Any] | None:
    """Returns the error object in a response with status 200, if it has one.

    Gateways send that status before the model has begun, and put a later failure in the body.
    """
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
    """Returns the response that the server would have sent, had it known of the error in time."""
    labels = " ".join(str(error.get(key)) for key in ("code", "status", "status_code", "type"))
    given = [int(number) for number in re.findall(r"\b[45]\d\d\b", labels)]
    meant = [status for words, status in _STATUSES.items() if re.search(words, labels.lower())]
    return httpx2.Response(
        [*given, *meant, _BAD_GATEWAY][0],
        headers={key: value for key, value in response.headers.items() if "retry" in key},
        json={"error": error},
        request=response.request,
    )


def with_budget_in_cap(body: dict[str, Any]) -> dict[str, Any]:
    """Returns a request's body with each thinking budget below the cap on output tokens.

    Thinking counts as output, so a budget that fills the cap would leave no room for a call.

    Raises:
        InputError: The cap cannot hold the API's smallest budget.
    """
    fields = body.get("generationConfig", body)
    caps = [fields[key] for key in _CAPS if isinstance(fields.get(key), int)]
    return body | _fitted(settings_in(body), "", min(caps)) if caps else body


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
    content = json.dumps(body).encode()
    return httpx2.Request(
        request.method, request.url, headers=headers, content=content, extensions=request.extensions
    )
