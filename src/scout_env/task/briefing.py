"""All that the rules know of a scene. No target's position is in it, so no tool can leak one."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

from scout_env.arrays import Floats
from scout_env.task.camera import CameraStart


class Entity(TypedDict):
    id: str
    category: str
    group: str


@dataclass(frozen=True, eq=False)
class Briefing:
    start: CameraStart
    camera_bounds: Floats
    """(2, 3): the least and the greatest world position that the camera may take."""
    radius_m: float
    entities: tuple[Entity, ...]

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {entity["id"]: index for index, entity in enumerate(self.entities)}

    def inventory(self) -> list[Entity]:
        """A copy of `entities`, for a caller to keep."""
        return [entity.copy() for entity in self.entities]
