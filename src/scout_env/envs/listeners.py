"""Lets code watch an env from below its wrappers, and before an autoreset."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from scout_env.arrays import Ints
from scout_env.task.array_turns import ArrayTurn


class Step(NamedTuple):
    """One turn as the rules got it, whatever wrappers had made of it before."""

    slots: Ints
    """Those that played."""
    actions: Mapping[int, Sequence[Any]] | ArrayTurn
    """Each slot's calls; or in `arrays` mode, the action's arrays, with a row for every slot."""
    infos: Mapping[int, Mapping[str, Any]]
    """In `calls` mode, each slot's `results` and `frames`."""


class StepListener:
    """Override what you need, and pass an instance to `env.unwrapped.add_listener`."""

    def before_reset(self, slots: Ints) -> None:
        """The episodes in `slots`, ended or not, are about to be replaced."""

    def after_reset(self, slots: Ints) -> None:
        """New ones have begun there, or states have been restored, and their frames are drawn."""

    def after_step(self, step: Step) -> None:
        """Episodes that this turn has ended are still in their slots."""
