"""Swivel chairs on castors."""

from functools import cache

import numpy as np

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study.pieces import slab
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    bent,
    box,
    cushion,
    cutout,
    cylinder,
    palette,
    rounded_rectangle,
    sheet,
    support,
    textures,
    tube,
)

BLACK = palette.BLACK_PLASTIC


@cache
def _swivel_base(reach: float, height: float, look: Look) -> Part:
    spoke = tube([(0, 0, 0.125), (reach, 0, 0.078)], (0.02, 0.012), look, 4)
    wheel = cylinder(0.03, 0.045, palette.RUBBER, sides=8).turned(x=90).at(reach, 0.022, 0.03)
    pin = box(0.018, 0.018, 0.025, BLACK).at(x=reach - 0.01, z=0.05)
    sleeve = cylinder(0.03, 0.17, BLACK, sides=8).at(z=0.09)
    piston = cylinder(0.017, height - 0.26, palette.CHROME, sides=8).at(z=0.26)
    works = box(0.16, 0.22, 0.035, BLACK).at(z=height - 0.03)
    lever = tube([(0, 0, height - 0.02), (0.26, -0.04, height - 0.04)], 0.007, BLACK, 4)
    return (spoke + wheel + pin).around(5).turned(z=18) + sleeve + piston + works + lever


@shape_of("office_chair")
def task_chair(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS[1:])
    yield _swivel_base(0.29, 0.42, BLACK)
    yield cushion(0.47, 0.45, 0.08, cloth, 0.04).at(z=0.42)
    yield support(0.3, 0.28).at(z=0.496)
    yield tube(bent([(0, 0.05, 0.4), (0, 0.28, 0.4), (0, 0.31, 0.78)], 0.07), 0.018, BLACK, 4)
    yield cushion(0.42, 0.075, 0.38, cloth, 0.04).turned(x=-7).at(y=0.235, z=0.6)
    post = bent([(0.06, 0.03, 0.405), (0.28, 0.03, 0.405), (0.28, 0.03, 0.66)], 0.05, 2)
    pad = slab(0.07, 0.24, 0.025, BLACK, 0.03).at(x=0.28, z=0.66)
    yield (tube(post, 0.013, BLACK, 4) + pad).mirrored()


@shape_of("office_chair")
def executive_chair(finish: Finish) -> Parts:
    leather = finish.pick(palette.LEATHERS)
    yield _swivel_base(0.32, 0.41, palette.CHROME)
    yield cushion(0.53, 0.5, 0.11, leather).at(z=0.41)
    yield support(0.34, 0.28).at(y=-0.03, z=0.515)
    back = cushion(0.52, 0.1, 0.52, leather)
    head = cushion(0.46, 0.13, 0.22, leather).at(y=-0.015, z=0.48)
    yield (back + head).turned(x=-10).at(y=0.22, z=0.48)
    loop = [(0.25, -0.1, 0.43), (0.31, -0.19, 0.68), (0.31, 0.16, 0.68), (0.24, 0.25, 0.66)]
    yield tube(bent(loop, 0.07, 2), 0.014, palette.CHROME, 6).mirrored()
    yield slab(0.065, 0.27, 0.03, leather, 0.025).at(0.31, -0.01, 0.685).mirrored()


@shape_of("office_chair")
def mesh_chair(finish: Finish) -> Parts:
    shell = finish.pick(palette.PLASTICS)
    mesh = textures.striped(finish.pick(("#3a3d42", "#39506b", "#62666b")), "#26282b", 16)
    yield _swivel_base(0.31, 0.42, shell)
    yield cushion(0.49, 0.47, 0.07, palette.FABRICS[6], 0.035).at(z=0.42)
    yield support(0.32, 0.28).at(y=-0.02, z=0.486)
    # Half the back's edge: it comes forward at the small of the back.
    edge = np.array([(0.2, 0.23, 0.53), (0.235, 0.2, 0.67), (0.23, 0.24, 0.85), (0.2, 0.29, 1.02)])
    ribs = [
        [(-x, y, z), (-x / 2, y + 0.03, z), (x / 2, y + 0.03, z), (x, y, z)] for x, y, z in edge
    ]
    yield sheet(ribs, mesh)
    yield tube(edge, 0.015, shell, 6).mirrored()
    yield tube(ribs[0], 0.015, shell, 6) + tube(ribs[-1], 0.015, shell, 6)
    spine = [(0, 0.05, 0.4), (0, 0.3, 0.41), (0, 0.29, 0.75), (0, 0.35, 1.0), (0, 0.32, 1.14)]
    yield tube(bent(spine, 0.06, 2), 0.016, shell, 4)
    yield cutout(rounded_rectangle(0.28, 0.14, 0.055, 3), 0.04, palette.FABRICS[6]).at(
        0, 0.29, 1.14
    )
    arm = bent([(0.06, 0.08, 0.405), (0.28, 0.08, 0.41), (0.29, 0.06, 0.67)], 0.05, 2)
    pad = slab(0.08, 0.24, 0.022, BLACK, 0.03).at(x=0.29, z=0.665)
    yield (tube(arm, 0.014, shell, 4) + pad).mirrored()
