"""Moves the camera to chosen views, using only the results of its own moves.

A `Pilot` moves a free camera. A `Navigator` moves a solid one: it explores, maps a `FreeSpace`, and
routes round walls. `survey` proposes views that cover that space. Positions are in the *level*
frame: the task frame, rotated so that z points straight up.
"""

from scout_env.agents.navigation.free_space import FreeSpace
from scout_env.agents.navigation.pilots import Navigator, Pilot, View, is_solid
from scout_env.agents.navigation.survey import survey

__all__ = ["FreeSpace", "Navigator", "Pilot", "View", "is_solid", "survey"]
