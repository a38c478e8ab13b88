"""A scene's lights. They cast no shadows, and their colours are linear."""

from dataclasses import dataclass
from typing import TypeAlias

Vector: TypeAlias = tuple[float, float, float]

# SAPIEN's shader has room for no more.
MAX_POINT_LIGHTS = 10
MAX_DIRECTIONAL_LIGHTS = 3


@dataclass(frozen=True)
class PointLight:
    """A light that shines in all directions from one point, and casts no shadow.

    Attributes:
        position: The world position in metres.
        color: The linear RGB intensity at 1 m. It falls with the square of the distance.
    """

    position: Vector
    color: Vector


@dataclass(frozen=True)
class DirectionalLight:
    """A light with parallel rays, which casts no shadow.

    Attributes:
        direction: The world direction in which the light travels, of any length.
        color: The linear RGB intensity.
    """

    direction: Vector
    color: Vector


@dataclass(frozen=True)
class Lights:
    """The lights of a scene.

    Attributes:
        ambient: The linear RGB light that reaches every surface.
        points: At most ten point lights.
        directionals: At most three directional lights.
    """

    ambient: Vector = (0.3, 0.3, 0.3)
    points: tuple[PointLight, ...] = ()
    directionals: tuple[DirectionalLight, ...] = ()


DEFAULT_LIGHTS = Lights(
    directionals=(DirectionalLight((1, 1, -1), (1, 1, 1)), DirectionalLight((0, 0, -1), (1, 1, 1)))
)
"""The lights that ManiSkill gives a scene that has none of its own."""
