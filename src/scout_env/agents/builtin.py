"""The agents that `scout run --agent` knows by name, and the user's own as `module:Class`."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from scout_env.agents.ceiling import CeilingAgent
from scout_env.agents.protocol import Agent
from scout_env.agents.random_agent import RandomAgent
from scout_env.agents.sweep import SweepAgent
from scout_env.errors import InputError

AGENTS: dict[str, Callable[[], Agent]] = {
    "random": RandomAgent,
    "sweep": SweepAgent,
    "ceiling": CeilingAgent,
}


def agent_named(name: str) -> Callable[[], Agent]:
    if name in AGENTS:
        return AGENTS[name]
    module_name, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in [*module_name.split("."), attribute]):
        raise InputError(
            f"There is no agent {name!r}. The agents are: {', '.join(AGENTS)}, and module:Class."
        )
    sys.path.insert(0, str(Path.cwd()))  # As `python -m` does, and an installed command does not.
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(f"The agent {name} cannot be imported: {error}.") from None
    if not hasattr(module, attribute):
        raise InputError(f"The module {module_name} has no {attribute}.")
    factory: Callable[[], Agent] = getattr(module, attribute)
    return factory
