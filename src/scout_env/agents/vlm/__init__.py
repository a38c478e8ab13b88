"""A vision-language model as an agent. pydantic-ai is loaded only when a `VLM` is made."""

import json
import re
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from scout_env.agents.vlm.harness.wording import HarnessNarrator
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.redaction import without_secrets
from scout_env.task.rules import Rules

if TYPE_CHECKING:
    from scout_env.agents.vlm.agent import VlmAgent

_LOGIN_OR_QUERY = re.compile(r"(?<=//)[^/]*@|\?.*")


class VLM(ModelOptions):
    """A vision-language model, and how to ask it. Pass it to `evaluate`.

    Args:
        model: `PROVIDER:ID`. The provider is `openai`, `openai-chat`, `anthropic` or `google`.
        base_url: The address of another server. It gets no key, unless `api_key_env` names one.
        api_key_env: The environment variable that holds the key. The default is the provider's.
        effort: The reasoning effort: `off`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`.
        settings: More of pydantic-ai's model settings. A server's own fields go in `extra_body`.
        cache: Whether to use prompt caching, where it is a choice.
        price: USD for a million input tokens and for a million output tokens.
        retries: How many times a failed request is tried again.
        timeout: The time allowed for each request, in seconds.
        harness: The top folder of a copy of the official harness, to send what that sends.
        prompt_file: A UTF-8 text file that replaces the system prompt.
        tools_file: A JSON list in OpenAI's function format, which replaces the tools that it names.
        marks: The unit of the model's marks: `"pixels"`, or `"0-1000"` for thousandths.
        keep_images: The number of latest images to show, or None for all.
        tool_format: `"native"`, or `"text"` for tools in the prompt and calls in the reply's text.
        compact: Whether to use the conversation that takes about a quarter of the tokens.

    Raises:
        InputError: An argument is invalid, or does not go with another.
        UnavailableError: The `vlm` extra is not installed.
    """

    def describe(self, rules: Rules) -> dict[str, Any]:
        """Returns the fields of a run's record that describe this model under these rules.

        Raises:
            InputError: A setting or the effort would not be sent as it was given.
        """
        from scout_env.agents.vlm.sent import what_is_sent

        narrator = self.narrator(rules)
        sent, effort = what_is_sent(self, narrator.native_tools)
        asked = without_secrets(self.harness_settings() if self._wording else self.model_settings())
        asked.pop("cache", None)
        # A resumed run must keep its `agent_settings`. Its `notes` may change.
        settings = {"model": self.model, "model_settings": asked, "harness_sha256": None}
        notes = {
            "base_url": self.address and _LOGIN_OR_QUERY.sub("", self.address),
            "cache": self.cache and not self._wording,
            **{name: getattr(self, name) for name in ("price", "retries", "timeout")},
            "pydantic_ai": version("pydantic-ai-slim"),
        }
        labels = {
            "agent": f"{self.model} ({effort})" if effort else self.model,
            "privileged": False,
            "agent_settings": settings | narrator.deciding(),
            "notes": notes | narrator.notes() | {"sent": sent},
        }
        return dict(json.loads(json.dumps(labels, default=str)))

    def has_price(self) -> bool:
        """Returns whether the cost is known, from `price` or from pydantic-ai's table."""
        from scout_env.agents.vlm.endpoint import is_priced

        return bool(self.price) or is_priced(self)

    def agent(self, rules: Rules) -> "VlmAgent":
        """Makes an agent that plays one episode at a time under these rules."""
        from scout_env.agents.vlm.agent import VlmAgent
        from scout_env.agents.vlm.harness.agent import HarnessAgent

        narrator = self.narrator(rules)
        if isinstance(narrator, HarnessNarrator):
            return HarnessAgent(self, narrator)
        return VlmAgent(self, narrator)
