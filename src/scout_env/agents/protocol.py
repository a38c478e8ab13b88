"""What the runner asks of an agent."""

from collections.abc import Awaitable, Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

from scout_env.envs.privileged import Privileged
from scout_env.errors import ProviderError
from scout_env.task.tools import Call

Action: TypeAlias = Sequence[Call] | Call


class Agent(Protocol):
    """Plays one episode. Its action is a list of calls, unless the env takes another kind.

    It may also have these attributes:

    - `settings`: a dict for the record. A run does not resume with other settings.
    - `needed_tools` and `action_mode`: a run that cannot give it these is refused at once.
    - `default_scenes`: the suite that it plays where none is given.
    - `doubts`: sentences that are stored with its episode, and printed beside the scores.
    """

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Gets what the env's `reset` returned."""

    def act(self, obs: dict[str, Any], info: dict[str, Any]) -> Action | Awaitable[Action]:
        """Gets what `reset` or the last `step` returned, and gives a turn. It may be `async`."""


@runtime_checkable
class PrivilegedAgent(Protocol):
    """An agent that wants the truth. The runner hands it over, and marks every result."""

    def use_privileged(self, privileged: Privileged) -> None:
        """Called before `reset`."""


@runtime_checkable
class ResumableAgent(Protocol):
    """An agent whose turns cost something. Any other starts a broken episode again."""

    def memo(self) -> dict[str, Any]:
        """Called after each `act`, for the JSON that `recall` needs. See `records.format.Memo`."""

    def recall(self, obs: dict[str, Any], info: dict[str, Any], memo: dict[str, Any]) -> None:
        """Called in place of `act` for each turn that is on record."""


class RefusedError(ProviderError):
    """The provider has turned the request itself down, for a cause that we do not know."""


class CannotGoOnError(Exception):
    """Raised in `act`, it ends the episode with the map as it stands."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail
