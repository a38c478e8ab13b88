"""Handles and spouts: pipes drawn as seen from the front."""

from collections.abc import Sequence

from scout_env.scenes.homes.kit import Look, Part, spline, tube


def pipe(
    points: Sequence[tuple[float, float]], radius: float | Sequence[float], look: Look
) -> Part:
    """A smooth tube through `points` of (x, z)."""
    return tube([(x, 0, z) for x, z in spline(points, 3)], radius, look, 6)


def ear(x: float, low: float, high: float, reach: float, radius: float, look: Look) -> Part:
    """A loop that leaves a wall at `x` and stands `reach` out to its right."""
    rise = high - low
    loop = [(0, 0.95), (0.6, 1), (1, 0.65), (0.7, 0.2), (0, 0)]
    return pipe([(x + out * reach, low + up * rise) for out, up in loop], radius, look)
