"""A vision-language model as an agent. pydantic-ai loads only when a `VLM` is made."""

from typing import TYPE_CHECKING

from scout_env.agents.vlm.harness.narrator import HarnessNarrator
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.task.rules import Rules

if TYPE_CHECKING:
    from scout_env.agents.vlm.agent import VlmAgent


class VLM(ModelOptions):
    """A model for `evaluate`, as `PROVIDER:ID`. `docs/models.md` explains each argument."""

    def agent(self, rules: Rules) -> "VlmAgent":
        from scout_env.agents.vlm.agent import VlmAgent
        from scout_env.agents.vlm.harness.agent import HarnessAgent

        if isinstance(narrator := self.narrator(rules), HarnessNarrator):
            return HarnessAgent(self, narrator)
        return VlmAgent(self, narrator)
