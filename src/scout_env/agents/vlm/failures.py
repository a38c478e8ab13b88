"""Classifies a failed request: it is retried, ends the episode, or stops the run."""

import re

from pydantic_ai import exceptions as failure

from scout_env.agents.protocol import CannotGoOnError, RefusedError
from scout_env.errors import InputError, ProviderError

_TOO_LARGE = 413
# pydantic-ai recognises few servers' messages, and each only on that server's main API.
_FULL_CONTEXT = re.compile(
    "|".join(
        [
            r"context_length_exceeded|exceeds? (the )?context window",  # OpenAI
            r"prompt is too long|exceed context limit",  # Anthropic
            r"input token count.{0,30} exceeds the maximum",  # Gemini
            r"exceed_context_size|exceeds the available context size",  # llama.cpp
            r"context size has been exceeded",  # llama.cpp, with status 500
            r"longer than the model\W{1,3}s context length",  # SGLang
            r"longer than the maximum model length|too long to fit into the model",  # vLLM
            r"context length is only \d|exceeds the max_model_len",  # vLLM
            r"input length \(\d+ tokens\) exceeds the maximum allowed length",  # SGLang
            r"maximum context length",  # vLLM and SGLang, when they count max_tokens too
            r"prompt has [\d,]+ tokens, but the model takes at most",  # transformers serve
            r"larger context length|greater than the context length",  # LM Studio
            r"loaded with context length of only|n_keep.{0,20}>= n_ctx",  # LM Studio
            r"reached context length of \d|context (the )?overflows",  # LM Studio
            r"exceeds? (the )?(model\W{1,3}s )?(max(imum)? )?context (length|size)",
        ]
    ),
    re.IGNORECASE,
)
# No API has a code for its limit on images.
_TOO_MANY_IMAGES = re.compile(
    r"too (many|much) (image|media)|(at most|more than|maximum of|up to) \d+ image"
    r"|(?<!depends on the )number of images|\d+ images\b.{0,60}(exceed|limit|at most|up to|max)",
    re.IGNORECASE,
)
# A frame is sent in a user message, straight after the results of the turn's calls.
_ORDER_OF_ROLES = re.compile(
    r"\buser\b.{0,40}\b(after|follow\w*)\b.{0,20}\btool\b|roles must alternate|message_order",
    re.IGNORECASE,
)
USE_TEXT_FORMAT = (
    'Give --tool-format text (tool_format="text" in Python), which sends no tool messages, with '
    "a new --out and without --harness."
)
_NO_EPISODE_CAN_PLAY = {
    failure.ModelAuthenticationError: (
        "The provider refuses the API key. A base_url gets only the key that api_key_env names"
    ),
    failure.ModelNotFoundError: "The provider has no such model, or base_url is wrong",
    failure.ModelQuotaExceededError: "The account is out of credit. Top it up, and run this again",
    failure.UserError: "The model cannot take these settings",
}
_LASTING = (failure.ModelRequestRejectedError, failure.ContentFilterError, *_NO_EPISODE_CAN_PLAY)


def is_transient(error: Exception) -> bool:
    """Returns whether the same request may succeed if it is tried again."""
    return not (
        isinstance(error, _LASTING) or _is_context_full(error) or _ORDER_OF_ROLES.search(str(error))
    )


def verdict_on(error: Exception, text: str) -> Exception:
    """Returns the exception to raise for a request that has finally failed.

    Args:
        error: pydantic-ai's exception.
        text: Its message, with the credentials hidden.

    Returns:
        An `InputError` to stop the run, or a `CannotGoOnError` to end the episode. A
        `ProviderError` or a `RefusedError` leaves the episode to be resumed.
    """
    for kind, meaning in _NO_EPISODE_CAN_PLAY.items():
        if isinstance(error, kind):
            return InputError(f"{meaning}: {text}")
    if isinstance(error, failure.ContentFilterError):
        return CannotGoOnError("refusal", text)
    if _is_context_full(error):
        return CannotGoOnError("context_full", text)
    if _ORDER_OF_ROLES.search(text):
        return InputError(
            f"The server takes no user message after a tool's result. {USE_TEXT_FORMAT} "
            f"It said: {text}"
        )
    if not isinstance(error, failure.ModelRequestRejectedError):
        return ProviderError(text)
    if getattr(error, "status_code", None) == _TOO_LARGE or _TOO_MANY_IMAGES.search(text):
        return CannotGoOnError("provider_limit", text)
    return RefusedError(text)


def _is_context_full(error: Exception) -> bool:
    if isinstance(error, failure.ModelRateLimitError):  # Its advice may be to send less.
        return False
    known = isinstance(error, failure.ModelContextWindowExceededError)
    return known or bool(_FULL_CONTEXT.search(str(error)))
