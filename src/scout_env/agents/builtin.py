"""The agents that `scout run --agent` knows by name, and the user's own as `module:Class`."""

from collections.abc import Callable

from scout_env.agents.ceiling import CeilingAgent
from scout_env.agents.mapper import LearnedMapper, Mapper, OpenMapper
from scout_env.agents.protocol import Agent
from scout_env.agents.random_agent import RandomAgent
from scout_env.agents.sweep import SweepAgent
from scout_env.agents.teacher import TeacherAgent
from scout_env.errors import InputError
from scout_env.extras import imported

AGENTS: dict[str, Callable[[], Agent]] = {
    "mapper": Mapper,
    "open-mapper": OpenMapper,
    "learned": LearnedMapper,
    "random": RandomAgent,
    "sweep": SweepAgent,
    "ceiling": CeilingAgent,
    "teacher": TeacherAgent,
}


def agent_named(name: str) -> Callable[[], Agent]:
    """Returns the factory of a built-in agent, or imports one that is named `module:Class`.

    Raises:
        InputError: If there is no such agent.
    """
    if ":" not in name and name not in AGENTS:
        raise InputError(
            f"There is no agent {name!r}. The agents are: {', '.join(AGENTS)}, and module:Class."
        )
    return AGENTS.get(name) or imported(name)
