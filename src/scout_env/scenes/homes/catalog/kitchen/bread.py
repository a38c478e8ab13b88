"""Loaves."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Canvas,
    Look,
    Part,
    Parts,
    arc,
    cutout,
    lathe,
    spline,
    textured,
    textures,
)
from scout_env.scenes.homes.kit.textures import blend, noise

CRUST_COLORS = ("#b9782f", "#96592a", "#c98f45")


@textured(repeat_m=0.25, roughness=0.9)
def _crumb() -> Floats:
    return blend("#f0e2bd", "#c9b07c", 0.6 * noise(1.6, 1.6) - 0.2)[::2, ::2]


@textured(repeat_m=None, roughness=0.85)
def _crust(color: str, slashes: int) -> Floats:
    """For a loaf lathed along its length, whose top is the middle of the picture."""
    canvas = Canvas(color)
    for i in range(slashes):
        y, reach = 0.18 + 0.64 * (i + 0.5) / slashes, 0.3 / max(slashes, 4)
        for half, tone in ((0.04, "#6f3e1a"), (0.026, "#ecd6a4")):
            ends = (0.33, y - reach), (0.67, y + reach)
            canvas.polygon([ends[0], (0.5, y - half), ends[1], (0.5, y + half)], tone)
    mottled: Floats = canvas.image() * (1 + 0.05 * noise(5, 5)[::2, ::2, None])
    return mottled


def _loaf(length: float, width: float, height: float, blunt: float, look: Look) -> Part:
    """Along x. Its ends are round if `blunt` is 1, and squarer as it falls towards 0."""
    profile = arc(1, -90, 90, steps=10)
    profile[:, 0] = profile[:, 0].round(9) ** blunt
    return lathe(profile, look, 12).turned(x=-90, z=90).scaled(length / 2, width / 2, height / 2)


@shape_of("bread")
def sliced_tin_loaf(finish: Finish) -> Parts:
    crust = textures.plaster(finish.pick(CRUST_COLORS))
    crown = spline([(0.052, 0.075), (0.06, 0.095), (0.04, 0.118), (0, 0.125)], 2)
    outline = np.array([(-0.05, 0), (0.05, 0), *crown, *(crown * (-1, 1))[-2::-1]])
    face = outline * 0.92 + (0, 0.005)

    def piece(length: float) -> Part:
        return cutout(outline, length, crust) + cutout(face, length + 0.001, _crumb())

    yield piece(0.17).at(y=0.085) + cutout(outline, 0.004, crust).at(y=0.172)
    yield piece(0.013).turned(x=-14).at(y=-0.038, z=0.002)
    yield piece(0.013).turned(x=-32).at(y=-0.09, z=0.004)


@shape_of("bread")
def baguette(finish: Finish) -> Parts:
    yield _loaf(0.5, 0.07, 0.055, 0.4, _crust(finish.pick(CRUST_COLORS), 5))


@shape_of("bread")
def country_loaf(finish: Finish) -> Parts:
    yield _loaf(0.27, 0.15, 0.095, 0.75, _crust(finish.pick(CRUST_COLORS), 3))
