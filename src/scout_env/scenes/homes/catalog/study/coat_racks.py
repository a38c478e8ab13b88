"""Standing coat racks. They come bare: a coat would pass for a target."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Parts,
    bent,
    box,
    cutout,
    cylinder,
    ellipsoid,
    lathe,
    palette,
    spline,
    torus,
    tube,
)


@shape_of("coat_rack")
def bentwood_rack(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    post = [(0, 0.2), (0.028, 0.22), (0.022, 1.72), (0.012, 1.75), (0.032, 1.79), (0, 1.83)]
    yield lathe(post, wood, 8)
    leg = spline([(0.02, 0, 0.6), (0.07, 0, 0.32), (0.19, 0, 0.15), (0.27, 0, 0.01)], 2)
    yield tube(leg, 0.015, wood, 6).around(4)
    yield torus(0.1, 0.02, wood, 10).at(z=0.3)
    scroll = [(0.17, 1.52), (0.14, 1.44), (0.05, 1.46), (0.04, 1.62), (0.14, 1.76), (0.23, 1.78)]
    hook = spline([(x, 0, z) for x, z in [*scroll, (0.25, 1.7)]], 2)
    yield tube(hook, 0.011, wood, 5).around(6)


@shape_of("coat_rack")
def steel_rack(finish: Finish) -> Parts:
    metal, ends = finish.pick(palette.METALS), finish.pick(palette.WOODS)
    yield lathe([(0, 0), (0.19, 0), (0.19, 0.02), (0.04, 0.045), (0, 0.045)], metal, 20)
    yield cylinder(0.018, 1.68, metal, sides=8).at(z=0.04)
    ball = ellipsoid(0.042, 0.042, 0.042, ends, 6)
    hook = tube(bent([(0, 0, 0), (0.13, 0, 0), (0.19, 0, 0.12)], 0.07), 0.009, metal, 6)
    hooks = (hook + ball.at(x=0.193, z=0.11)).around(4)
    yield hooks.at(z=1.6) + hooks.scaled(0.8, 0.8, 0.8).turned(z=45).at(z=1.32)
    yield ball.at(z=1.71)


@shape_of("coat_rack")
def peg_tree(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield box(0.05, 0.05, 1.66, wood).at(z=0.1)
    yield cutout([(0.02, 0.12), (0.21, 0), (0.27, 0), (0.02, 0.28)], 0.03, wood).around(4)
    peg = tube([(0, 0, 0), (0.16, 0, 0.13)], 0.012, wood, 6)
    peg += ellipsoid(0.036, 0.036, 0.036, wood, 6).at(x=0.16, z=0.112)
    for tier, height in enumerate((1.6, 1.48, 1.28, 1.16)):
        yield peg.around(2).turned(z=90 * tier).at(z=height)
