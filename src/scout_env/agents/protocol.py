"""The interface between the runner and an agent, and the seed that it passes."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from scout_env.envs.privileged import Privileged
from scout_env.errors import ProviderError
from scout_env.task.tools import Call

Action: TypeAlias = Sequence[Call] | Call


class Agent(Protocol):
    """Plays one episode. Its action is a list of calls, unless the env takes another kind.

    It may also have these attributes:

    - `settings`: a dict for the record. A run does not resume with other settings.
    - `needed_tools` and `action_mode`: a run is refused if its env lacks these.
    - `default_scenes`: the suite that it plays where none is given.
    - `doubts`: warnings that are stored with its episode, and printed beside the scores.
    - `close()`: it is called after the episode.
    """

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode.

        Args:
            obs: The observation that the env's `reset` returned.
            info: Its `info`, to which the runner has added `seed`, `repeat` and `start_pitch_deg`.
        """

    def act(self, obs: dict[str, Any], info: dict[str, Any]) -> Action | Awaitable[Action]:
        """Chooses the next turn. The method may be `async`.

        Args:
            obs: The observation that `reset` or the last `step` returned.
            info: The `info` that came with it.

        Returns:
            The action for the env's `step`: by default, one tool call or a list of them.
        """


@runtime_checkable
class PrivilegedAgent(Protocol):
    """An agent that reads the ground truth. The runner marks all its results as privileged."""

    def use_privileged(self, privileged: Privileged) -> None:
        """Receives `env.unwrapped.privileged`. The runner calls it before `reset`."""


@runtime_checkable
class ResumableAgent(Protocol):
    """An agent that can resume an interrupted episode. Other agents start it again."""

    def memo(self) -> dict[str, Any]:
        """Returns the JSON that `recall` needs to repeat the latest `act`.

        The runner stores it after each turn. `records.format.Memo` lists the keys.
        """

    def recall(self, obs: dict[str, Any], info: dict[str, Any], memo: dict[str, Any]) -> None:
        """Restores the agent's state from a recorded turn. It is called in place of `act`.

        Args:
            obs: The observation that `act` was given in that turn.
            info: The `info` that came with it.
            memo: What `memo` returned after that turn.
        """


class RefusedError(ProviderError):
    """The model's provider rejected a request, for a reason that we do not recognise."""


class CannotGoOnError(Exception):
    """An agent raises this in `act` to end the episode. The map is scored as it stands.

    Args:
        reason: A short name for the cause, which the record stores.
        detail: A description of the cause for the user.
    """

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


def episode_seed(info: Mapping[str, Any]) -> int:
    """Returns the seed that the runner put in the episode's first `info`, or 0 without a runner."""
    return int(info.get("seed", 0))


def episode_rng(info: Mapping[str, Any], *keys: int) -> np.random.Generator:
    """Returns a new generator from the episode's seed. Different `keys` give different streams."""
    return np.random.default_rng([*keys, episode_seed(info)])
