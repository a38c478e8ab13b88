"""What pydantic-ai knows of a model before any request: its settings and its price."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from pydantic_ai.messages import ModelResponse

from scout_env.errors import InputError
from scout_env.records.format import Usage

_NO_PROVIDER = "self-hosted"
"""With no name at all, the table would guess a provider from the model's name."""
_SETTINGS = {
    "openai": ("openai", "OpenAIResponsesModelSettings"),
    "openai-chat": ("openai", "OpenAIChatModelSettings"),
    "anthropic": ("anthropic", "AnthropicModelSettings"),
    "google": ("google", "GoogleModelSettings"),
}


def require_known_settings(provider: str, names: Iterable[str]) -> None:
    """The library would ignore any other, and the record would claim it."""
    module, kind = _SETTINGS[provider]
    for name in names:
        if name not in getattr(import_module(f"pydantic_ai.models.{module}"), kind).__annotations__:
            raise InputError(
                f"{name!r} is not in pydantic-ai's {kind}. To send a field of the server's own, "
                "put it inside extra_body."
            )


def is_priced(model: str, base_url: str | None, is_elsewhere: bool) -> bool:
    provider, _, name = model.partition(":")
    reply = ModelResponse(
        [], model_name=name, provider_name=_SETTINGS[provider][0], provider_url=base_url
    )
    return usage_of(reply, None, is_elsewhere).cost_usd is not None


def usage_of(
    response: ModelResponse, price: tuple[float, float] | None, is_elsewhere: bool
) -> Usage:
    """Another server than the provider's has a price only if the table knows its own address."""
    used = response.usage
    counts = {name: getattr(used, name) for name in Usage.model_fields if name != "cost_usd"}
    if price and not used.unmeasured_requests:
        return Usage(**counts).priced(price)
    if used.cost is not None:
        return Usage(**counts, cost_usd=float(used.cost))
    if is_elsewhere:
        response = replace(response, provider_name=_NO_PROVIDER)
    with suppress(LookupError, ValueError):  # The model is unknown, or gave no counts.
        return Usage(**counts, cost_usd=float(response.cost().total_price))
    return Usage(**counts)
