"""`--agent sweep`: the ceiling agent in its simplest setting."""

from scout_env.agents.ceiling import CeilingAgent


class SweepAgent(CeilingAgent):
    """A privileged agent that triangulates the centroids of each target's true masks.

    It is `CeilingAgent(point="surface")`, and has no settings of its own.
    """

    def __init__(self) -> None:
        super().__init__(point="surface")
        self.settings = {}
