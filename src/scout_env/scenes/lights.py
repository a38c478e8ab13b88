"""A scene's lights. They cast no shadows, and their colours are linear."""

from dataclasses import dataclass
from typing import TypeAlias

Vector: TypeAlias = tuple[float, float, float]

# SAPIEN's shader has room for no more.
MAX_POINT_LIGHTS = 10
MAX_DIRECTIONAL_LIGHTS = 3


@dataclass(frozen=True)
class PointLight:
    position: Vector
    color: Vector
    """At one metre. It falls with the square of the distance."""


@dataclass(frozen=True)
class DirectionalLight:
    direction: Vector
    """The way that the light travels; of any length."""
    color: Vector


@dataclass(frozen=True)
class Lights:
    """An ambient colour, with at most ten point lights and three directional ones."""

    ambient: Vector = (0.3, 0.3, 0.3)
    points: tuple[PointLight, ...] = ()
    directionals: tuple[DirectionalLight, ...] = ()


DEFAULT_LIGHTS = Lights(
    directionals=(DirectionalLight((1, 1, -1), (1, 1, 1)), DirectionalLight((0, 0, -1), (1, 1, 1)))
)
"""What ManiSkill gives a scene that has no lights of its own."""
