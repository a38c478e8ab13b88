"""The agents that `scout run --agent` knows by name."""

from collections.abc import Callable

from scout_env.agents.protocol import Agent
from scout_env.agents.random_agent import RandomAgent
from scout_env.agents.sweep import SweepAgent
from scout_env.errors import InputError

AGENTS: dict[str, Callable[[], Agent]] = {"random": RandomAgent, "sweep": SweepAgent}


def agent_named(name: str) -> Callable[[], Agent]:
    if name not in AGENTS:
        raise InputError(f"There is no agent {name!r}. The agents are: {', '.join(AGENTS)}.")
    return AGENTS[name]
