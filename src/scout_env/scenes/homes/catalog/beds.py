"""Beds, made up, with their heads at the back."""

import numpy as np

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, textures
from scout_env.scenes.homes.kit.fittings import splayed_legs
from scout_env.scenes.homes.kit.patches import grid

SHEET = textures.fabric("#efede8")
COVERS = (*palette.PATTERNS, *palette.FABRICS[2:6])
LENGTH = 2.0


def _draped(width: float, front: float, back: float, drop: float, cloth: Swatch) -> Part:
    """A cloth that lies on z = 0 from y = `front` to `back`, and hangs in folds at both sides."""
    edge = width / 2
    side = np.array([(edge - 0.07, 0), (edge - 0.04, 0), (edge, -0.04), (edge + 0.012, -drop)])
    section = np.concatenate([side[::-1] * [-1, 1], side])
    rows = np.array([np.insert(section, 1, y, axis=1) for y in np.linspace(front, back, 9)])
    rows[1::2, [0, -1], 0] *= 1 + 0.025 / edge
    return grid(rows, cloth)


def _bedding(width: float, pillows: int, finish: Finish) -> Part:
    """A mattress on z = 0, under a turned-down cover, a runner and pillows."""
    cover, runner = finish.pick(COVERS), finish.pick(palette.FABRICS)
    mattress = kit.box(width, LENGTH - 0.04, 0.22, SHEET, 0.05).at(y=0.02)
    duvet = kit.box(width + 0.08, 1.46, 0.29, cover, 0.07).at(y=-0.28, z=-0.02)
    turned_down = kit.box(width + 0.11, 0.26, 0.29, SHEET, 0.07).at(y=0.36, z=0.005)
    throw = _draped(width + 0.11, -0.9, -0.5, 0.29, runner).at(z=0.274)
    head = kit.pillow(min(0.7, width / pillows - 0.04), 0.46, 0.19, SHEET).turned(x=28)
    heads = head.at(y=0.79, z=0.25).row(pillows, x=width / pillows)
    top = kit.support(width - 0.2, 1.05).at(y=-0.33, z=0.274)
    return mattress + duvet + turned_down + throw + heads + top


@shape_of("bed")
def upholstered_double(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    yield splayed_legs(0.72, 0.9, 0.12, palette.WALNUT)
    yield kit.box(1.68, 2.04, 0.2, cloth).at(z=0.11)
    yield kit.box(0.43, 0.1, 1.05, cloth, 0.04).row(4, x=0.425).at(y=1.05, z=0.11)
    yield _bedding(1.6, 2, finish).at(z=0.3)


@shape_of("bed")
def slatted_single(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.98, 2.06, 0.13, wood).at(z=0.17)
    for y, height in ((1.04, 1.0), (-1.04, 0.64)):
        yield kit.box(0.06, 0.06, height, wood).at(0.5, y).mirrored()
        yield kit.box(0.94, 0.035, 0.09, wood).at(y=y, z=height - 0.12)
        yield kit.box(0.07, 0.018, height - 0.4, wood).row(6, x=0.15).at(y=y, z=0.29)
    yield _bedding(0.9, 1, finish).at(z=0.28)


@shape_of("bed")
def iron_bedstead(finish: Finish) -> Parts:
    metal = finish.pick((palette.IRON, palette.BRASS, palette.WHITE_PAINT))
    yield kit.box(1.42, 2.06, 0.06, metal).at(z=0.26)
    for y, height in ((1.04, 1.2), (-1.04, 0.8)):
        hoop = [(-0.7, y, 0), (-0.7, y, height), (0.7, y, height), (0.7, y, 0)]
        yield kit.tube(kit.bent(hoop, 0.2), 0.019, metal, 6)
        yield kit.tube([(0, y, 0.3), (0, y, height)], 0.009, metal, 5).row(7, x=0.17)
    yield _bedding(1.4, 2, finish).at(z=0.32)
