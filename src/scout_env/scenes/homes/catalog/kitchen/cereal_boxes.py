"""Cartons of cereal."""

from scout_env.scenes.homes.catalog.kitchen import labels
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Part,
    Parts,
    box,
    palette,
    panel,
    plain,
)


def _carton(width: float, depth: float, height: float, cereal: tuple[str, str, str, str]) -> Part:
    color = cereal[0]
    face = panel(width, height, labels.cereal_front(*cereal)).at(y=-depth / 2 - 0.0005)
    side = panel(depth, height, labels.nutrition_facts(color)).turned(z=90).at(x=width / 2 + 0.0005)
    return box(width, depth, height, plain(color, 0.5)) + (face + side).around(2)


@shape_of("cereal_box")
def family_carton(finish: Finish) -> Parts:
    yield _carton(0.22, 0.075, 0.32, finish.pick(labels.CEREALS))


@shape_of("cereal_box")
def opened_carton(finish: Finish) -> Parts:
    yield _carton(0.19, 0.06, 0.27, finish.pick(labels.CEREALS))
    yield box(0.184, 0.054, 0.001, palette.RECESS).at(z=0.27)
    flap = box(0.19, 0.002, 0.04, palette.CARDBOARD).turned(x=35)
    yield flap.at(y=-0.029, z=0.27).mirrored("y")


@shape_of("cereal_box")
def small_carton(finish: Finish) -> Parts:
    yield _carton(0.15, 0.085, 0.21, finish.pick(labels.CEREALS))
