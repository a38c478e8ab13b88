"""Chooses a few wide views that together cover a building."""

from collections.abc import Iterator

import numpy as np

from scout_env.mapping.free_space import FreeSpace
from scout_env.mapping.view import View

_PLACES, _SPOTS = 120, 400
_YAWS_DEG = np.arange(0, 360, 15.0)
_HEIGHT_M, _PITCH_DEG = 0.35, -20.0
_NEAREST_M, _RANGE_M = 1.2, 6.0
_LEAST_AREA_M2 = 1.5


def survey(space: FreeSpace, half_width: float, rng: np.random.Generator) -> Iterator[View]:
    """Yields views greedily by the floor area that they add, until the next would add little.

    A place keeps some value for a second view from another side, which triangulation needs.

    Args:
        space: The explored space.
        half_width: The tangent of half the field of view.
        rng: The source of the candidate positions.
    """
    places = space.sample(_PLACES, rng, by_walls=0.5) + np.array([0, 0, _HEIGHT_M])
    spots = space.sample(_SPOTS, rng, by_walls=0.5)
    x, y, _ = np.moveaxis(spots - places[:, None], -1, 0)  # (places, spots)
    distances_m, bearings = np.hypot(x, y), np.arctan2(y, x)
    shows = space.in_sight(places[:, None], spots) * (distances_m > _NEAREST_M)
    worths = shows * np.exp(-((distances_m / _RANGE_M) ** 2)) * space.area_m2 / _SPOTS
    framed = np.cos(bearings - np.radians(_YAWS_DEG)[:, None, None]) > np.cos(np.arctan(half_width))
    while (gains := np.einsum("yps,ps->yp", framed, worths)).max() > _LEAST_AREA_M2:
        yaw, place = np.unravel_index(gains.argmax(), gains.shape)
        yield View(places[place], float(_YAWS_DEG[yaw]), _PITCH_DEG)
        alike = np.exp((np.cos(bearings - bearings[place]) - 1) / 0.1)
        worths *= 1 - (framed[yaw, place] & shows[place]) * (0.6 + 0.4 * alike)
