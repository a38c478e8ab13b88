"""A vision-language model as an agent. pydantic-ai loads only when a `VLM` is made."""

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
    """A model for `evaluate`, as `PROVIDER:ID`. `docs/models.md` explains each argument."""

    def describe(self, rules: Rules) -> dict[str, Any]:
        """The fields of `Run` that tell of the agent. A setting that gets lost is refused."""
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
        from scout_env.agents.vlm.endpoint import is_priced

        return bool(self.price) or is_priced(self)

    def agent(self, rules: Rules) -> "VlmAgent":
        from scout_env.agents.vlm.agent import VlmAgent
        from scout_env.agents.vlm.harness.agent import HarnessAgent

        narrator = self.narrator(rules)
        if isinstance(narrator, HarnessNarrator):
            return HarnessAgent(self, narrator)
        return VlmAgent(self, narrator)
