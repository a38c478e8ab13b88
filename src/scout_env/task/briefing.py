"""What the rules are told of a scene. It has no target's position, so no tool can leak one."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

from scout_env.arrays import Floats
from scout_env.task.camera import CameraStart


class Entity(TypedDict):
    """A target as the agent's inventory lists it."""

    id: str
    category: str
    group: str


@dataclass(frozen=True, eq=False)
class Briefing:
    """The facts of a scene that an episode needs.

    Attributes:
        start: The first camera pose, which defines the task frame.
        camera_bounds: The camera's minimum and maximum world position in metres, (2, 3).
        radius_m: The distance from the start to the farthest target's centre.
        entities: The targets, in inventory order.
    """

    start: CameraStart
    camera_bounds: Floats
    radius_m: float
    entities: tuple[Entity, ...]

    @cached_property
    def index_of(self) -> dict[str, int]:
        """A mapping from each target's id to its index in `entities`."""
        return {entity["id"]: index for index, entity in enumerate(self.entities)}

    def inventory(self) -> list[Entity]:
        """Returns a copy of `entities` that the caller may change."""
        return [entity.copy() for entity in self.entities]
