"""`TextEnv` as a skyrl-gym env. Register it as `scout_env.bridges.skyrl:ScoutTextEnv`."""

from collections.abc import Mapping
from typing import Any

from scout_env.extras import require_extra

require_extra("skyrl", "skyrl_gym")

from skyrl_gym.envs.base_text_env import BaseTextEnv

from scout_env.bridges.text import TextEnv, TextStep
from scout_env.chat.messages import Message
from scout_env.errors import InputError
from scout_env.task.rules import Rules

__all__ = ["ScoutTextEnv"]


class ScoutTextEnv(BaseTextEnv):  # type: ignore[misc]
    """A skyrl-gym env in which each reply of the model is a turn.

    Args:
        env_config: The keyword arguments of `TextEnv`.
        extras: A row of the data set. It needs a `scene` or a `seed`, so that all rollouts of a
            group play one episode. SkyRL adds its own `max_turns`, and the smaller budget applies.

    Raises:
        InputError: The row has neither a `scene` nor a `seed`.
    """

    def __init__(
        self, env_config: Mapping[str, Any] | None = None, extras: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__()
        row, arguments = dict(extras or {}), dict(env_config or {})
        if row.get("scene") is None and row.get("seed") is None:
            raise InputError('Give each row a "scene" or a "seed", so that its rollouts match.')
        budgets = arguments.get("max_turns"), row.get("max_turns")
        self.max_turns = arguments["max_turns"] = min(
            filter(None, budgets), default=Rules.max_turns
        )
        self._start = int(row.get("seed") or 0), row.get("scene")
        self._env = TextEnv(**arguments)
        self._metrics: dict[str, Any] = {}

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, Any]]:
        """Starts the row's episode, and returns its first messages and empty metadata.

        The row's own `prompt` is ignored, since an evaluation would not show it.
        """
        self.turns, self._metrics = 0, {}
        return self._env.reset(*self._start), {}

    def step(self, action: str) -> TextStep:
        """Plays the calls in a model's reply, and returns what `TextEnv.step` does."""
        self.turns += 1
        step = self._env.step(action)
        if step["done"]:
            self._metrics = step["metadata"]["metrics"] | {"finished": step["metadata"]["finished"]}
        return step

    def get_metrics(self) -> dict[str, Any]:
        """Returns the eight metrics and `finished`, or nothing before the episode has ended."""
        return self._metrics

    def close(self) -> None:
        """Closes the env."""
        self._env.close()
