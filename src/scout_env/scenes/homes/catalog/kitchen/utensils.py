"""Cutting boards and knife blocks."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    bent,
    box,
    cutout,
    dial,
    oval,
    palette,
    plain,
    prism,
    rounded_rectangle,
    shadowed,
    torus,
)

WOODS = palette.WOODS[:4]
# Across from the spine and down from the handle, as shares of its width and length.
BLADE = ((0, 0), (0, 1), (0.7, 0.7), (1, 0.3), (1, 0))


def _groove(width: float, depth: float, look: Look) -> Part:
    """A channel for juices, painted on a board whose top is z = 0."""
    channel = prism(rounded_rectangle(width, depth, 0.02), 0.0005, shadowed(look, 0.5))
    return channel + prism(rounded_rectangle(width - 0.016, depth - 0.016, 0.013), 0.001, look)


@shape_of("cutting_board")
def paddle_board(finish: Finish) -> Parts:
    wood = finish.pick(WOODS)
    half = [(-0.17, 0), (-0.17, 0.1), (0.12, 0.1), (0.12, 0.02), (0.215, 0.018)]
    side = bent(half, 0.03)[1:]
    yield prism([*side, *(side * (1, -1))[::-1]], 0.018, wood)
    yield torus(0.018, 0.018, wood, 10).at(x=0.228, z=0.009)
    yield _groove(0.26, 0.17, wood).at(x=-0.025, z=0.018)


@shape_of("cutting_board")
def slotted_board(finish: Finish) -> Parts:
    look = finish.pick((palette.WHITE_PLASTIC, palette.BIRCH, plain("#6da36a", 0.5), palette.OAK))
    # Two halves, each notched, close around the hand hole.
    outside = bent([(0.19, 0), (0.19, 0.125), (-0.19, 0.125), (-0.19, 0)], 0.03)
    notch = bent([(0.14, 0), (0.14, 0.055), (0.168, 0.055), (0.168, 0)], 0.013)
    yield prism([*outside, *notch], 0.014, look).mirrored("y")
    yield _groove(0.29, 0.215, look).at(x=-0.027, z=0.014)


@shape_of("cutting_board")
def round_board(finish: Finish) -> Parts:
    wood = finish.pick(WOODS)
    yield prism(oval(0.28, 0.28), 0.02, wood) + box(0.09, 0.04, 0.019, wood).at(x=0.175)
    yield torus(0.019, 0.019, wood, 10).at(x=0.233, z=0.0095)
    yield prism(oval(0.25, 0.25), 0.0205, shadowed(wood)) + prism(oval(0.235, 0.235), 0.021, wood)


def _hilt(length: float, look: Look, bare: float = 0.018) -> Part:
    """A knife sunk to within `bare` of its handle, upright, with its flat to the front."""
    blade = box(0.03, 0.002, bare, palette.CHROME).at(x=0.005)
    grip = [(-0.01, 0), (0.01, 0), (0.008, 0.7), (0.015, 0.93), (0.004, 1), (-0.01, 0.96)]
    handle = cutout([(x, z * length) for x, z in grip], 0.014, look)
    rivets = dial(0.003, palette.CHROME, 5).at(y=-0.0075, z=0.2 * length).row(3, z=0.27 * length)
    return blade + (handle + rivets.mirrored("y")).at(z=bare)


@shape_of("knife_block")
def slanted_block(finish: Finish) -> Parts:
    side = [(-0.1, 0), (0.06, 0), (0.06, 0.07), (0.115, 0.149), (0.025, 0.212), (-0.1, 0.033)]
    yield cutout(side, 0.1, finish.pick(WOODS))
    long, short = (_hilt(length, palette.BLACK_PLASTIC) for length in (0.11, 0.085))
    knives = long.row(3, y=0.03).at(x=-0.028) + short.row(3, y=0.03).at(x=0.022)
    yield knives.turned(y=35).at(x=0.07, z=0.18)


@shape_of("knife_block")
def upright_block(finish: Finish) -> Parts:
    yield box(0.17, 0.09, 0.2, finish.pick(WOODS), 0.006) + box(0.18, 0.1, 0.012, palette.STEEL)
    for i in range(4):
        knife = _hilt(0.115 - 0.01 * i, palette.BLACK_PLASTIC, 0.05 - 0.008 * i)
        yield knife.at(0.039 * i - 0.063, z=0.2)


@shape_of("knife_block")
def magnetic_block(finish: Finish) -> Parts:
    wood = finish.pick((palette.WALNUT, palette.TEAK, palette.OAK))
    yield box(0.23, 0.11, 0.018, wood) + box(0.22, 0.03, 0.22, wood).at(z=0.018)
    for i in range(4):
        length, width = 0.19 - 0.03 * i, 0.04 - 0.006 * i
        blade = [(x * width, -z * length) for x, z in BLADE]
        knife = cutout(blade, 0.002, palette.CHROME).at(x=-0.01)
        knife += _hilt(0.11 - 0.008 * i, palette.BLACK_PLASTIC, 0.002)
        yield knife.at(0.053 * i - 0.085, -0.0165, 0.238)
