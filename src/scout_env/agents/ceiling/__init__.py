"""`--agent ceiling`, which shows how high the tools can score given each target's true masks.

`tracks` triangulates the masks' centroids, and chooses views for that. `extent` fits a box to the
masks' outlines, and `closeups` chooses views for that.
"""

from scout_env.agents.ceiling.agent import CeilingAgent

__all__ = ["CeilingAgent"]
