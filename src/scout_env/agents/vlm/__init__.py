"""A vision-language model as an agent. pydantic-ai loads only when a `VLM` is made."""

from typing import TYPE_CHECKING, Any

from scout_env.agents.vlm.harness.narrator import HarnessNarrator
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.task.rules import Rules

if TYPE_CHECKING:
    from scout_env.agents.vlm.agent import VlmAgent


class VLM(ModelOptions):
    """A model for `evaluate`, as `PROVIDER:ID`. `docs/models.md` explains each argument."""

    def describe(self, rules: Rules) -> dict[str, Any]:
        """The fields of `Run` that tell of the agent. A setting that gets lost is refused."""
        from scout_env.agents.vlm.sent import what_is_sent

        narrator = self.narrator(rules)
        sent = what_is_sent(self, narrator.native_tools)
        return {
            "agent": f"{self.model} ({sent.effort})" if sent.effort else self.model,
            "privileged": False,
            "agent_settings": self.deciding(narrator),
            "notes": self.notes(narrator) | {"sent": sent.settings},
        }

    def agent(self, rules: Rules) -> "VlmAgent":
        from scout_env.agents.vlm.agent import VlmAgent
        from scout_env.agents.vlm.harness.agent import HarnessAgent

        if isinstance(narrator := self.narrator(rules), HarnessNarrator):
            return HarnessAgent(self, narrator)
        return VlmAgent(self, narrator)
