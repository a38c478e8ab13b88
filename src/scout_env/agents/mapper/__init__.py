"""`--agent mapper`, which maps from pixels alone, and the types of its three replaceable parts.

A detector finds objects in each frame, a joiner combines the detections into 3D estimates, and a
planner chooses the next views.
"""

from scout_env.agents.mapper.agent import Mapper
from scout_env.agents.mapper.learned import LearnedMapper
from scout_env.agents.mapper.open_mapper import OpenMapper
from scout_env.mapping.detections import Detections, UnknownCategoriesError
from scout_env.mapping.detectors.loading import load_detector
from scout_env.mapping.growing import Estimate
from scout_env.mapping.joining import join
from scout_env.mapping.planning import GainPlanner, Progress
from scout_env.mapping.sightings import Sightings
from scout_env.mapping.view import View

__all__ = [
    "Detections",
    "Estimate",
    "GainPlanner",
    "LearnedMapper",
    "Mapper",
    "OpenMapper",
    "Progress",
    "Sightings",
    "UnknownCategoriesError",
    "View",
    "join",
    "load_detector",
]
