"""Whose failure a failed request is, and what follows from it."""

import re

from pydantic_ai import exceptions as failure

from scout_env.agents.protocol import CannotGoOnError
from scout_env.errors import InputError, ProviderError

_TOO_LARGE = 413
# No API has a code for its limit on images.
_TOO_MANY_IMAGES = re.compile(
    r"too (many|much) (image|media)|(at most|more than|maximum of|up to) \d+ image"
    r"|number of images|\d+ images\b.{0,60}(exceed|limit|at most|up to|max)",
    re.IGNORECASE,
)
_NO_EPISODE_CAN_PLAY = {
    failure.ModelAuthenticationError: "The provider refuses the API key",
    failure.ModelNotFoundError: "The provider has no such model, or base_url is wrong",
    failure.ModelQuotaExceededError: "The account is out of credit. Top it up, and run this again",
    failure.UserError: "The model cannot take these settings",
}
_LASTING = (failure.ModelRequestRejectedError, failure.ContentFilterError, *_NO_EPISODE_CAN_PLAY)


def may_pass(error: Exception) -> bool:
    return not isinstance(error, _LASTING)


def verdict_on(error: Exception, text: str) -> Exception:
    """What to raise: it stops the run, ends the episode, or leaves the episode to be resumed."""
    for kind, meaning in _NO_EPISODE_CAN_PLAY.items():
        if isinstance(error, kind):
            return InputError(f"{meaning}: {text}")
    if isinstance(error, failure.ContentFilterError):
        return CannotGoOnError("refusal", text)
    if isinstance(error, failure.ModelContextWindowExceededError):
        return CannotGoOnError("context_full", text)
    if isinstance(error, failure.ModelRequestRejectedError) and (
        getattr(error, "status_code", None) == _TOO_LARGE or _TOO_MANY_IMAGES.search(text)
    ):
        return CannotGoOnError("provider_limit", text)
    return ProviderError(text)
