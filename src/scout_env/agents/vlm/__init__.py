"""A vision-language model as an agent. pydantic-ai loads only when a `VLM` is made."""

from scout_env.agents.vlm.settings import VLM

__all__ = ["VLM"]
