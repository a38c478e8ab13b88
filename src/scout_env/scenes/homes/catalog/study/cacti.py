"""Small cacti in pots."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import wraps
from scout_env.scenes.homes.catalog.study.pieces import disc
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    bent,
    ellipsoid,
    lathe,
    palette,
    plain,
    tube,
)

CACTUS_GREENS = ("#4d7d45", "#3f7355", "#648a45")
POTS = (palette.TERRACOTTA, *palette.CERAMICS[:3])


def _pot(radius: float, height: float, look: Look) -> Part:
    r, lip = radius, 0.78 * height
    wall = [(0, 0), (0.7 * r, 0), (0.9 * r, lip), (r, lip), (r, height), (0.88 * r, height)]
    pot = lathe([*wall, (0.88 * r, height - 0.008)], look, 12)
    return pot + disc(0.89 * r, palette.GRANITE, 12).at(z=height - 0.007)


@shape_of("cactus")
def branching_cactus(finish: Finish) -> Parts:
    skin = wraps.cactus_skin(finish.pick(CACTUS_GREENS), 9)
    yield _pot(0.055, 0.085, finish.pick(POTS))
    yield lathe([(0.021, 0.075), (0.027, 0.2), *arc(0.026, 15, 90, (0, 0.265), 3)], skin, 10)
    limb = lathe([(0.015, 0), (0.017, 0.03), *arc(0.017, 10, 90, (0, 0.05), 3)], skin, 8)
    elbow = tube(bent([(0, 0, 0), (0.06, 0, 0), (0.06, 0, 0.04)], 0.03), 0.015, plain("#47754a"), 8)
    arm = elbow + limb.at(x=0.06, z=0.025)
    yield arm.at(z=0.14) + arm.turned(z=175).at(z=0.175)


@shape_of("cactus")
def barrel_cactus(finish: Finish) -> Parts:
    yield _pot(0.066, 0.075, finish.pick(POTS))
    skin = wraps.cactus_skin(finish.pick(CACTUS_GREENS), 14)
    yield ellipsoid(0.115, 0.115, 0.12, skin, 12).at(z=0.052)
    spine = lathe([(0.0013, 0.054), (0, 0.074)], palette.PAPER, 3)
    for tilt in (35, 62, 90):
        yield spine.turned(y=tilt, z=tilt).around(12).at(z=0.112)
    bloom = plain(finish.pick(("#e2588c", "#f0c53a")))
    yield ellipsoid(0.012, 0.008, 0.026, bloom, 5).turned(y=50).at(z=0.169).around(5)


@shape_of("cactus")
def prickly_pear(finish: Finish) -> Parts:
    yield _pot(0.055, 0.08, finish.pick(POTS))
    pad = ellipsoid(0.075, 0.024, 0.11, wraps.cactus_skin(finish.pick(CACTUS_GREENS), 10), 10)
    yield pad.at(z=0.062)
    yield pad.scaled(0.8, 0.8, 0.8).turned(y=-32, z=20).at(x=-0.016, z=0.152)
    yield pad.scaled(0.7, 0.7, 0.7).turned(y=36, z=-25).at(x=0.018, z=0.15)
    yield pad.scaled(0.45, 0.5, 0.45).turned(y=8).at(-0.042, -0.009, 0.22)
