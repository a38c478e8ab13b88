"""pydantic-ai's Chat Completions model, extended to keep what compatible servers add to a reply."""

from typing import Any, cast

from openai.types.chat import ChatCompletion, ChatCompletionMessageParam
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel

from scout_env.agents.vlm.harness.formats import signed_reasoning


class ChatModel(OpenAIChatModel):
    """A Chat Completions model that keeps signed reasoning and a router's choice of host.

    Both go in `provider_details`, so they are recorded and survive a resume.
    """

    def _process_provider_details(self, response: ChatCompletion) -> dict[str, Any] | None:
        added = {
            "signed_reasoning": signed_reasoning(response.choices[0].message.model_extra or {}),
            "served_by": (response.model_extra or {}).get("provider"),  # A router's choice of host.
        }
        details = super()._process_provider_details(response) or {}
        return details | {key: value for key, value in added.items() if value} or None

    def _map_model_response(self, message: ModelResponse) -> ChatCompletionMessageParam | None:
        mapped = super()._map_model_response(message)
        if mapped is None:
            return None
        signed = (message.provider_details or {}).get("signed_reasoning", {})
        return cast("ChatCompletionMessageParam", {**mapped, **signed})
