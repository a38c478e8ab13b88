"""Cardboard boxes, sealed and open."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import markings
from scout_env.scenes.homes.catalog.study.pieces import decal
from scout_env.scenes.homes.kit import Part, Parts, box, panel, plain, shadowed

CARTONS = ("#b38d5e", "#a57c4f", "#c09e70")
TAPE = plain("#d6bd8c", 0.3)


def _carton_walls(width: float, depth: float, height: float, color: str, words: str) -> Part:
    printed = panel(width, height, markings.carton_side(color, words)).at(y=-depth / 2)
    end = panel(depth, height, shadowed(plain(color, 0.95), 0.9)).at(y=-width / 2).turned(z=90)
    return (printed + end).around(2)


@shape_of("cardboard_box")
def taped_box(finish: Finish) -> Parts:
    color = finish.pick(CARTONS)
    yield _carton_walls(0.46, 0.34, 0.34, color, "FRAGILE")
    yield decal(0.46, 0.34, plain(color, 0.95)).at(z=0.34)
    yield box(0.463, 0.06, 0.09, TAPE).at(z=0.2515)
    yield decal(0.46, 0.004, shadowed(TAPE, 0.4)).at(z=0.3425)


@shape_of("cardboard_box")
def open_box(finish: Finish) -> Parts:
    color = finish.pick(CARTONS)
    card = plain(color, 0.95)
    yield _carton_walls(0.4, 0.32, 0.28, color, "FRAGILE")
    yield decal(0.4, 0.32, shadowed(card, 0.3)).at(z=0.004)
    for width, reach, turn, lean in ((0.4, 0.16, 0, 58), (0.32, 0.2, 90, 35)):
        lining = panel(width, 0.28, shadowed(card, 0.5)).at(y=reach - 0.003)
        flap = box(width - 0.008, 0.004, 0.14, card).turned(x=lean).at(y=-reach, z=0.279)
        yield (lining + flap).turned(z=turn).around(2)


@shape_of("cardboard_box")
def parcel(finish: Finish) -> Parts:
    """Its flaps have been cut free, and have sprung up a little."""
    color = finish.pick(CARTONS)
    yield _carton_walls(0.32, 0.24, 0.2, color, "KEEP DRY")
    yield decal(0.32, 0.24, shadowed(plain(color, 0.95), 0.3)).at(z=0.199)
    flap = box(0.32, 0.118, 0.004, plain(color, 0.95))
    flap += decal(0.32, 0.025, TAPE).at(y=0.046, z=0.005)
    yield flap.at(y=0.059).turned(x=17).at(y=-0.12, z=0.198).around(2)
    yield box(0.323, 0.05, 0.06, TAPE).at(z=0.138)
