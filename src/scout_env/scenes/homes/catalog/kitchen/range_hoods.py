"""Hoods that hang on the wall over a stove."""

import numpy as np

from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    box,
    cutout,
    dial,
    faceted,
    palette,
    panel,
)
from scout_env.scenes.homes.kit.patches import grid


def _underside(width: float, depth: float) -> Part:
    """Grease filters and two lamps, facing down from z = 0."""
    filters = panel(width / 2 - 0.05, depth - 0.16, looks.grille()).row(2, x=width / 2 - 0.03)
    lamps = dial(0.03, palette.BULB, 10).row(2, x=0.6 * width).at(z=depth - 0.1)
    return (filters + lamps).turned(x=90).at(y=depth / 2 - 0.04, z=-0.001)


def _switches() -> Part:
    buttons = dial(0.008, palette.CHROME, 8).row(4, x=0.035).at(y=-0.002)
    return panel(0.17, 0.028, looks.BLACK_GLASS).at(y=-0.001, z=-0.014) + buttons


def _chimney(foot: float, top: float, look: Look) -> Part:
    """With its back on y = 0.25."""
    vent = panel(0.14, 0.08, looks.grille()).at(y=-0.121, z=top - 0.12)
    flue = box(0.24, 0.24, top - foot, look).at(z=foot)
    return (flue + vent + vent.turned(z=90).mirrored()).at(y=0.13)


@shape_of("range_hood")
def pyramid_hood(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, looks.DARK_STEEL, palette.STEEL, palette.COPPER))
    yield box(0.6, 0.5, 0.05, shell) + _underside(0.6, 0.5) + _switches().at(y=-0.25, z=0.025)
    yield _canopy(shell) + _chimney(0.28, 0.8, shell)


def _canopy(look: Look) -> Part:
    """From the pyramid hood's rim up to its chimney, with an upright back."""
    rim = np.array([(-0.3, -0.25), (0.3, -0.25), (0.3, 0.25), (-0.3, 0.25), (-0.3, -0.25)])
    neck = rim * (0.4, 0.48) + (0, 0.13)
    rings = [np.insert(rim, 2, 0.05, axis=1), np.insert(neck, 2, 0.28, axis=1)]
    return faceted(grid(np.stack(rings), look))


@shape_of("range_hood")
def arched_glass_hood(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, looks.DARK_STEEL))
    yield (box(0.56, 0.42, 0.07, shell) + _underside(0.56, 0.42)).at(y=0.04)
    yield _switches().at(y=-0.17, z=0.035) + _chimney(0.07, 0.75, shell)
    arch = [*arc(1.212, 68.5, 111.5, (0, -1.105)), *arc(1.2, 111.5, 68.5, (0, -1.105))]
    yield cutout(arch, 0.5, finish.pick((palette.GLASS, looks.BLACK_GLASS)))


@shape_of("range_hood")
def sloped_hood(finish: Finish) -> Parts:
    shell = finish.pick(looks.WHITE_GOODS)
    side = [(-0.25, 0), (0.25, 0), (0.25, 0.24), (-0.02, 0.24), (-0.25, 0.055)]
    yield cutout(side, 0.7, shell).turned(z=90) + _underside(0.7, 0.5)
    yield _switches().at(0.2, -0.25, 0.028) + _chimney(0.24, 0.7, shell)
    yield panel(0.2, 0.035, looks.grille()).row(2, x=0.21).at(-0.12, -0.251, 0.01)
