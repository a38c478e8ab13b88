"""`ceiling`: how high the ten tools can score, for an agent that sees each target's true mask."""

from scout_env.agents.ceiling.agent import CeilingAgent

__all__ = ["CeilingAgent"]
