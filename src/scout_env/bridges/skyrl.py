"""`TextEnv` as a skyrl-gym env. Register it as `scout_env.bridges.skyrl:ScoutTextEnv`."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from scout_env.extras import require_extra

require_extra("skyrl", "skyrl_gym")

from skyrl_gym.envs.base_text_env import BaseTextEnv

from scout_env.bridges.text import TextEnv, TextStep
from scout_env.bridges.trainers import as_plain, reset_arguments, variables_of_caller
from scout_env.chat.messages import Message
from scout_env.errors import InputError
from scout_env.task.rules import Rules

__all__ = ["ScoutTextEnv"]

_SETTINGS = (
    "Give SkyRL generator.vision_language_generator=true and generator.batched=false, so that the "
    "model sees the frames, and set generator.max_turns to the turns of an episode, such as 10."
)


class ScoutTextEnv(BaseTextEnv):  # type: ignore[misc]
    """A skyrl-gym env in which each reply of the model is a turn.

    SkyRL plays no last step of a rollout that it cuts by length. So the reward is dense unless
    `require_finish` is set, and such a rollout keeps the value of its map.

    Args:
        env_config: The keyword arguments of `TextEnv`.
        extras: A row of the data set. It needs a `scene` or a `seed`, so that all rollouts of a
            group play one episode, and may have a `target_count`. SkyRL adds its own `max_turns`,
            and the smaller budget applies.
        **arguments: More of `TextEnv`'s arguments, from the `kwargs` of `skyrl_gym.register`.

    Raises:
        InputError: The row has neither a `scene` nor a `seed`, or SkyRL's generator is set up for
            text alone or for a single turn, as it is by default.
    """

    def __init__(
        self, env_config: Any = None, extras: Mapping[str, Any] | None = None, **arguments: Any
    ) -> None:
        super().__init__()
        row = extras or {}
        self._start = reset_arguments(row)
        callers = (variables_of_caller("skyrl", f) for f in ("agent_loop", "generate_batched"))
        generators = [caller["self"].generator_cfg for caller in callers if caller]
        if row.get("max_turns") == 1 or not all(g.vision_language_generator for g in generators):
            raise InputError(_SETTINGS)
        arguments |= as_plain(vars(env_config) if is_dataclass(env_config) else env_config or {})
        budgets = filter(None, [arguments.get("max_turns"), row.get("max_turns")])
        self.max_turns = arguments["max_turns"] = min(budgets, default=Rules.max_turns)
        arguments["dense"] = arguments.get("dense", True) and not arguments.get("require_finish")
        self._env = TextEnv(**arguments)
        self._last: TextStep | None = None

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, Any]]:
        """Starts the row's episode, and returns its first messages and empty metadata.

        The row's own `prompt` is ignored, since an evaluation would not show it.
        """
        self.turns = 0
        self._last = {"observations": [], "reward": 0.0, "done": False, "metadata": {}}
        return self._env.reset(**self._start), {}

    def step(self, action: str) -> TextStep:
        """Plays the calls in a model's reply, and returns what `TextEnv.step` does."""
        self.turns += 1
        self._last = self._env.step(action)
        return self._last

    def get_metrics(self) -> dict[str, Any]:
        """Returns the map's eight metrics, `finished`, and `cut_off` if it has not ended."""
        if not self._last:
            return {}
        finished = self._last["metadata"].get("finished", False)
        return self._env.metrics() | {"finished": finished, "cut_off": not self._last["done"]}

    def close(self) -> None:
        """Ends an episode that SkyRL has cut, so that any record scores it, and closes the env."""
        if self._last and not self._last["done"]:
            self._env.cut_off()
        self._last = None
        self._env.close()
