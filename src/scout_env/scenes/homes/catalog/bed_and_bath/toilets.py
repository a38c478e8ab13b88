"""Toilets, with their cisterns at the back."""

from scout_env.scenes.homes.catalog.bed_and_bath.lofts import cap, hollow, loft, ring, solid
from scout_env.scenes.homes.catalog.bed_and_bath.looks import GLAZES, NICKEL
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    board,
    box,
    cylinder,
    dial,
    oval,
    palette,
    plain,
    prism,
    rounded_rectangle,
    shadowed,
    support,
)

SEATS = (palette.WHITE_PLASTIC, palette.OAK, palette.WHITE_PLASTIC, palette.BLACK_PLASTIC)
WATER = plain("#86aab8", 0.1)


def _pedestal(glaze: Look) -> Part:
    """The outside of a bowl, and the shelf that joins it to its cistern."""
    foot = (
        ring(0.25, 0.48, 0, y=0.07),
        ring(0.2, 0.42, 0.08, y=0.07),
        ring(0.22, 0.42, 0.18, y=0.06),
    )
    bowl = ring(0.33, 0.46, 0.29, y=0.015), ring(0.37, 0.48, 0.36), ring(0.37, 0.48, 0.4)
    return loft(glaze, *foot, *bowl) + box(0.26, 0.26, 0.13, glaze, 0.03).at(y=0.29, z=0.27)


def _open_seat(glaze: Look, seat: Look) -> Part:
    """The inside of a bowl, its seat, and the raised lid."""
    inside = ring(0.27, 0.36, 0.4), ring(0.22, 0.3, 0.32), ring(0.15, 0.2, 0.28)
    bowl = hollow(glaze, ring(0.37, 0.48, 0.4), *inside) + cap(WATER, ring(0.18, 0.24, 0.305))
    hoop = ring(0.385, 0.49, 0.403), ring(0.37, 0.475, 0.428), ring(0.26, 0.35, 0.428)
    lid = prism(oval(0.37, 0.45, 20), 0.018, seat).at(y=-0.225).turned(x=-91)
    return bowl + loft(seat, *hoop, ring(0.24, 0.33, 0.403)) + lid.at(y=0.21, z=0.415)


@shape_of("toilet")
def close_coupled_toilet(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    yield _pedestal(glaze) + _open_seat(glaze, finish.pick(SEATS))
    yield box(0.45, 0.19, 0.38, shadowed(glaze, 0.88), 0.03).at(y=0.34, z=0.39)
    yield box(0.48, 0.21, 0.035, glaze, 0.012).at(y=0.335, z=0.76)
    yield support(0.42, 0.15).at(y=0.345, z=0.795)
    yield box(0.07, 0.02, 0.016, NICKEL).at(-0.185, 0.236, 0.72)


@shape_of("toilet")
def closed_toilet(finish: Finish) -> Parts:
    glaze, seat = finish.pick(GLAZES), finish.pick(SEATS)
    yield _pedestal(glaze) + solid(
        palette.GREY_PLASTIC, ring(0.36, 0.47, 0.4), ring(0.36, 0.47, 0.43)
    )
    yield prism(oval(0.385, 0.49, 20), 0.016, seat).at(z=0.405)
    yield solid(seat, ring(0.385, 0.49, 0.427), ring(0.38, 0.485, 0.442), ring(0.32, 0.42, 0.452))
    yield box(0.04, 0.04, 0.04, NICKEL).at(0.08, 0.225, 0.4).mirrored()
    tank = solid(glaze, ring(0.32, 0.15, 0.39, 0.05), ring(0.38, 0.17, 0.76, 0.05))
    lid = prism(rounded_rectangle(0.405, 0.195, 0.055), 0.03, glaze).at(z=0.76)
    yield (tank + lid + cylinder(0.028, 0.008, NICKEL).at(z=0.79)).at(y=0.335)


@shape_of("toilet")
def back_to_wall_toilet(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    skirt = ring(0.26, 0.42, 0, y=0.09), ring(0.34, 0.5, 0.24, y=0.04), ring(0.37, 0.48, 0.4)
    yield loft(glaze, *skirt) + box(0.26, 0.12, 0.4, glaze).at(y=0.21)
    yield _open_seat(glaze, palette.WHITE_PLASTIC)
    yield box(0.54, 0.2, 1.04, finish.pick((*palette.WOODS[:2], *palette.PAINTS[1:3]))).at(y=0.35)
    yield board(0.56, 0.22, 0.025, glaze).at(y=0.34, z=1.04)
    yield box(0.2, 0.01, 0.11, palette.CHROME).at(y=0.245, z=0.9)
    yield dial(0.032, palette.GREY_PLASTIC).row(2, x=0.085).at(y=0.239, z=0.955)
