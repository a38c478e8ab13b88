"""Desk lamps, all lit."""

from itertools import pairwise

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study.pieces import decal
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    bent,
    cutout,
    cylinder,
    ellipsoid,
    lathe,
    palette,
    plain,
    spline,
    tube,
)
from scout_env.scenes.homes.kit.curves import Points

ENAMELS = (palette.IRON, palette.WHITE_PLASTIC, *palette.BRIGHTS[:3])


def _lamp_head(profile: Points, look: Look) -> Part:
    """A shade that opens downwards, from its rim up to its top at the origin, and its bulb."""
    radius, z = profile[0]
    lining = lathe([(0, z + 0.03), (radius, z)], palette.LAMPSHADES[0], 14)
    bulb = ellipsoid(0.05, 0.05, 0.05, palette.BULB, 8).at(z=z - 0.012)
    return lathe(profile, look, 14) + lining + bulb


@shape_of("desk_lamp")
def balanced_arm_lamp(finish: Finish) -> Parts:
    enamel = finish.pick(ENAMELS)
    yield lathe([(0, 0), (0.085, 0), (0.085, 0.016), (0.02, 0.03), (0, 0.06)], enamel, 14)
    joints = [(0, 0, 0.04), (0.1, 0, 0.3), (-0.13, 0, 0.47)]
    for start, end in pairwise(joints):
        rod = tube([start, end], 0.004, enamel, 4)
        yield rod.at(-0.009, 0, -0.006) + rod.at(0.009, 0, 0.006)
        yield cylinder(0.018, 0.02, palette.CHROME, sides=8).turned(x=90).at(*end).at(y=0.01)
    yield tube([(0.03, 0, 0.04), (0.07, 0, 0.17)], 0.006, palette.CHROME, 6)
    shade = [(0.078, -0.15), (0.06, -0.09), (0.03, -0.055), (0.028, 0), (0, 0.006)]
    yield _lamp_head(shade, enamel).turned(y=30, z=20).at(-0.135, 0, 0.49)


@shape_of("desk_lamp")
def gooseneck_lamp(finish: Finish) -> Parts:
    enamel = finish.pick(ENAMELS)
    yield lathe([(0, 0), (0.075, 0), (0.07, 0.02), (0.04, 0.034), (0, 0.038)], enamel, 14)
    yield cylinder(0.007, 0.014, palette.CHROME, sides=6).at(y=-0.045, z=0.026)
    neck = spline([(0, 0, 0.03), (0.02, 0, 0.2), (0, 0, 0.35), (-0.07, 0, 0.4), (-0.13, 0, 0.37)])
    yield tube(neck, 0.007, palette.CHROME, 6)
    dome = [(0.07, -0.11), (0.064, -0.07), (0.04, -0.035), (0.02, -0.025), (0.018, 0), (0, 0)]
    yield _lamp_head(dome, enamel).turned(y=38, z=20).at(-0.125, 0, 0.378)


@shape_of("desk_lamp")
def bankers_lamp(finish: Finish) -> Parts:
    metal = palette.BRASS
    glass = plain(finish.pick(("#1f7a4a", "#1c6b45", "#c98a2e")), 0.2, glow=0.25)
    foot = [(0, 0), (0.085, 0), (0.08, 0.015), (0.025, 0.035), (0.01, 0.06), (0.01, 0.23)]
    yield lathe(foot, metal, 12)
    yoke = bent(
        [(0, 0, 0.23), (0.14, 0, 0.23), (0.14, -0.02, 0.325), (0.11, -0.02, 0.325)], 0.025, 2
    )
    yield tube(yoke, 0.005, metal, 6).mirrored()
    shade = cutout(arc(0.068, 0, 180), 0.25, glass).turned(z=90)
    shade += decal(0.23, 0.12, palette.BULB).turned(x=180).at(z=-0.001)
    yield shade.turned(x=-14).at(y=-0.02, z=0.3)
    yield tube([(0.06, -0.05, 0.31), (0.06, -0.05, 0.18)], 0.0018, metal, 4)
    yield ellipsoid(0.014, 0.014, 0.02, metal, 6).at(0.06, -0.05, 0.165)
