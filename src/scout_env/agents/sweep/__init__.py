"""`sweep`: a scripted agent whose one privilege is the instance ids of its own frames."""

from scout_env.agents.sweep.agent import SweepAgent

__all__ = ["SweepAgent"]
