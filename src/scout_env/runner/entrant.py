"""Who plays: how to make an agent for an episode, and what the record says of it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from scout_env.agents.protocol import Agent, PrivilegedAgent
from scout_env.agents.vlm import VLM
from scout_env.errors import InputError
from scout_env.redaction import without_secrets
from scout_env.task.rules import Rules


@dataclass(frozen=True)
class Entrant:
    make_agent: Callable[[], Agent]
    labels: dict[str, Any]
    """The fields of `Run` that tell of the agent."""
    model: VLM | None = None


def enter(factory: Callable[[], Agent] | VLM, name: str | None, rules: Rules) -> Entrant:
    if isinstance(factory, VLM):
        labels = factory.describe(rules) | ({"agent": name} if name else {})
        return Entrant(partial(factory.agent, rules), labels, factory)
    agent = factory() if callable(factory) else None
    if not (hasattr(agent, "reset") and hasattr(agent, "act")):
        raise InputError(
            "Give a class, or a function, that makes an agent with the methods reset and act."
        )
    settings = without_secrets(getattr(agent, "settings", {}))
    labels = {
        "agent": name or type(agent).__name__,
        "privileged": isinstance(agent, PrivilegedAgent),
        "agent_settings": json.loads(json.dumps(settings, default=str)),  # As it will be read back.
    }
    return Entrant(factory, labels)
