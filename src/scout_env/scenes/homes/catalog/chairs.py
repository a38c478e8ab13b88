"""Dining chairs, stools and swivel chairs."""

from functools import cache

import numpy as np

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, textures
from scout_env.scenes.homes.kit.fittings import splayed_legs

BLACK = palette.BLACK_PLASTIC


@shape_of("chair")
def ladder_back_chair(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.board(0.43, 0.39, 0.025, finish.pick(palette.WOODS[:4]), 0.008).at(y=-0.025, z=0.43)
    yield kit.box(0.37, 0.36, 0.05, wood).at(z=0.38)
    yield kit.cylinder(0.013, 0.43, wood, 0.019, 4).at(0.18, -0.18).mirrored()
    path = [(0.18, 0.23, 0), (0.18, 0.19, 0.45), (0.18, 0.25, 0.92)]
    yield kit.tube(path, 0.017, wood, 4).mirrored()
    yield kit.box(0.016, 0.39, 0.025, wood).at(0.18, 0.015, 0.17).mirrored()
    for z in (0.58, 0.71, 0.84):
        yield kit.box(0.34, 0.015, 0.06, wood).at(y=0.19 + 0.128 * (z - 0.42), z=z)


@shape_of("chair")
def windsor_chair(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield splayed_legs(0.14, 0.13, 0.42, wood)
    yield kit.slab(0.44, 0.42, 0.032, wood, 0.11).at(z=0.42)
    yield kit.support(0.32, 0.28).at(y=-0.025, z=0.452)
    hoop = kit.arc(0.2, 0, 180, (0, 0.28))
    back = kit.tube([(0.17, 0, 0), *((x, 0, z) for x, z in hoop), (-0.17, 0, 0)], 0.013, wood)
    for x, z in hoop[2:-2]:
        back += kit.tube([(0.75 * x, 0, 0), (x, 0, z)], 0.007, wood, 6)
    yield back.turned(x=-11).at(y=0.15, z=0.445)


@shape_of("chair")
def upholstered_chair(finish: Finish) -> Parts:
    cover, wood = finish.pick(palette.UPHOLSTERY), finish.pick(palette.WOODS)
    yield splayed_legs(0.16, 0.16, 0.39, wood)
    yield kit.cushion(0.46, 0.46, 0.085, cover, 0.03).at(z=0.385)
    yield kit.support(0.32, 0.28).at(y=-0.03, z=0.467)
    yield kit.tube([(0.15, 0.22, 0.39), (0.15, 0.28, 0.76)], 0.014, wood).mirrored()
    yield kit.cushion(0.44, 0.06, 0.29, cover, 0.028).turned(x=-9).at(y=0.215, z=0.57)


@shape_of("stool")
def wooden_stool(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    seat = [(0, 0), (0.155, 0), (0.17, 0.012), (0.17, 0.026), (0.16, 0.035), (0, 0.035)]
    yield kit.lathe(seat, finish.pick(palette.WOODS), 20).at(z=0.585)
    yield kit.support(0.22, 0.22).at(z=0.62)
    yield splayed_legs(0.085, 0.085, 0.585, wood)
    yield kit.tube([(-0.14, 0.14, 0.2), (0.14, 0.14, 0.2)], 0.01, wood, 6).around(4)


@shape_of("stool")
def padded_bar_stool(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    profile = [(0, 0), (0.2, 0), (0.2, 0.01), (0.04, 0.04), (0.026, 0.08), (0.022, 0.68)]
    yield kit.lathe(profile, metal)
    yield kit.torus(0.15, 0.018, metal).at(z=0.27)
    yield kit.tube([(0, 0, 0.27), (0.15, 0, 0.27)], 0.008, metal, 6).around(3)
    pad = [(0, 0), (0.18, 0), *kit.arc(0.035, 0, 90, (0.15, 0.04), 3), (0, 0.078)]
    yield kit.lathe(pad, finish.pick(palette.LEATHERS), 20).at(z=0.68)


@shape_of("stool")
def sled_stool(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    runner = [(0.15, -0.12, 0.63), (0.19, -0.18, 0.01), (0.19, 0.18, 0.01), (0.15, 0.12, 0.63)]
    yield kit.tube(kit.bent(runner, 0.04), 0.011, metal).mirrored()
    yield kit.tube([(-0.175, 0.158, 0.24), (0.175, 0.158, 0.24)], 0.01, metal).mirrored("y")
    yield kit.board(0.38, 0.32, 0.04, finish.pick(palette.WOODS), 0.015).at(z=0.625)


@cache
def _swivel_base(reach: float, height: float, swatch: Swatch) -> Part:
    spoke = kit.tube([(0, 0, 0.125), (reach, 0, 0.078)], (0.02, 0.012), swatch, 4)
    wheel = kit.cylinder(0.03, 0.045, palette.RUBBER, sides=8).turned(x=90).at(reach, 0.022, 0.03)
    pin = kit.box(0.018, 0.018, 0.025, BLACK).at(x=reach - 0.01, z=0.05)
    sleeve = kit.cylinder(0.03, 0.17, BLACK, sides=8).at(z=0.09)
    piston = kit.cylinder(0.017, height - 0.26, palette.CHROME, sides=8).at(z=0.26)
    works = kit.box(0.16, 0.22, 0.035, BLACK).at(z=height - 0.03)
    lever = kit.tube([(0, 0, height - 0.02), (0.26, -0.04, height - 0.04)], 0.007, BLACK, 4)
    return (spoke + wheel + pin).around(5).turned(z=18) + sleeve + piston + works + lever


@shape_of("office_chair")
def task_chair(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS[1:])
    yield _swivel_base(0.29, 0.42, BLACK)
    yield kit.cushion(0.47, 0.45, 0.08, cloth, 0.04).at(z=0.42)
    yield kit.support(0.3, 0.28).at(z=0.496)
    corners = [(0, 0.05, 0.4), (0, 0.28, 0.4), (0, 0.31, 0.78)]
    yield kit.tube(kit.bent(corners, 0.07), 0.018, BLACK, 4)
    yield kit.cushion(0.42, 0.075, 0.38, cloth, 0.04).turned(x=-7).at(y=0.235, z=0.6)
    post = kit.bent([(0.06, 0.03, 0.405), (0.28, 0.03, 0.405), (0.28, 0.03, 0.66)], 0.05, 2)
    pad = kit.slab(0.07, 0.24, 0.025, BLACK, 0.03, 3).at(x=0.28, z=0.66)
    yield (kit.tube(post, 0.013, BLACK, 4) + pad).mirrored()


@shape_of("office_chair")
def executive_chair(finish: Finish) -> Parts:
    leather = finish.pick(palette.LEATHERS)
    yield _swivel_base(0.32, 0.41, palette.CHROME)
    yield kit.cushion(0.53, 0.5, 0.11, leather).at(z=0.41)
    yield kit.support(0.34, 0.28).at(y=-0.03, z=0.515)
    back = kit.cushion(0.52, 0.1, 0.52, leather)
    head = kit.cushion(0.46, 0.13, 0.22, leather).at(y=-0.015, z=0.48)
    yield (back + head).turned(x=-10).at(y=0.22, z=0.48)
    loop = [(0.25, -0.1, 0.43), (0.31, -0.19, 0.68), (0.31, 0.16, 0.68), (0.24, 0.25, 0.66)]
    yield kit.tube(kit.bent(loop, 0.07, 2), 0.014, palette.CHROME, 6).mirrored()
    yield kit.slab(0.065, 0.27, 0.03, leather, 0.025, 3).at(0.31, -0.01, 0.685).mirrored()


@shape_of("office_chair")
def mesh_chair(finish: Finish) -> Parts:
    shell = finish.pick(palette.PLASTICS)
    mesh = textures.striped(finish.pick(("#3a3d42", "#39506b", "#62666b")), "#26282b", 16)
    yield _swivel_base(0.31, 0.42, shell)
    yield kit.cushion(0.49, 0.47, 0.07, palette.FABRICS[6], 0.035).at(z=0.42)
    yield kit.support(0.32, 0.28).at(y=-0.02, z=0.486)
    # Half the back's edge: it comes forward at the small of the back.
    edge = np.array([(0.2, 0.23, 0.53), (0.235, 0.2, 0.67), (0.23, 0.24, 0.85), (0.2, 0.29, 1.02)])
    ribs = [
        [(-x, y, z), (-x / 2, y + 0.03, z), (x / 2, y + 0.03, z), (x, y, z)] for x, y, z in edge
    ]
    yield kit.sheet(ribs, mesh)
    yield kit.tube(edge, 0.015, shell, 6).mirrored()
    yield kit.tube(ribs[0], 0.015, shell, 6) + kit.tube(ribs[-1], 0.015, shell, 6)
    spine = [(0, 0.05, 0.4), (0, 0.3, 0.41), (0, 0.29, 0.75), (0, 0.35, 1.0), (0, 0.32, 1.14)]
    yield kit.tube(kit.bent(spine, 0.06, 2), 0.016, shell, 4)
    yield kit.plaque(0.28, 0.04, 0.14, palette.FABRICS[6], 0.055, 3).at(0, 0.29, 1.14)
    arm = kit.bent([(0.06, 0.08, 0.405), (0.28, 0.08, 0.41), (0.29, 0.06, 0.67)], 0.05, 2)
    pad = kit.slab(0.08, 0.24, 0.022, BLACK, 0.03, 3).at(x=0.29, z=0.665)
    yield (kit.tube(arm, 0.014, shell, 4) + pad).mirrored()
