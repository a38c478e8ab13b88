"""A vision-language model as an agent. Only `agent.py` and below import pydantic-ai."""

from scout_env.agents.vlm.settings import VLM

__all__ = ["VLM"]
