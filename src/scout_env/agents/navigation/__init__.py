"""Takes the camera to chosen views. It reads the results of its own moves, and nothing else.

A `Pilot` flies a free camera. A `Navigator` is a pilot for a solid one: it explores, keeps what it
finds in a `FreeSpace`, and goes round walls. `survey` proposes views that cover that space.
Positions are in the *level* frame: the task frame, turned so that its z points straight up.
"""

from scout_env.agents.navigation.free_space import FreeSpace
from scout_env.agents.navigation.navigator import Navigator, is_solid
from scout_env.agents.navigation.pilot import Pilot, View
from scout_env.agents.navigation.survey import survey

__all__ = ["FreeSpace", "Navigator", "Pilot", "View", "is_solid", "survey"]
