"""Lets code watch an env from below its wrappers, and before an autoreset."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from scout_env.arrays import Ints
from scout_env.task.array_turns import ArrayTurn


class Step(NamedTuple):
    """One turn as the rules received it, after every wrapper had changed it."""

    slots: Ints
    """The indices of the slots that played."""
    actions: Mapping[int, Sequence[Any]] | ArrayTurn
    """The calls by slot or, in `arrays` mode, the action's arrays with a row for every slot."""
    infos: Mapping[int, Mapping[str, Any]]
    """The `results` and `frames` by slot in `calls` mode. It is empty in `arrays` mode."""


class StepListener:
    """A base class for code that watches an env's resets and steps, such as a custom reward.

    Override the methods that you need, and pass an instance to `env.unwrapped.add_listener`. It is
    called below all wrappers, and in the same way by the single env and the vector env.
    """

    def before_reset(self, slots: Ints) -> None:
        """Is called before the episodes in `slots` are replaced, whether they have ended or not."""

    def after_reset(self, slots: Ints) -> None:
        """Is called once the episodes in `slots` have begun or been restored, and are drawn."""

    def after_step(self, step: Step) -> None:
        """Is called after each turn, while the episodes that it ended are still in their slots."""
