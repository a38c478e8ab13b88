"""Counters, and the cupboards that hang over them."""

from scout_env.scenes.homes.catalog.kitchen.joinery import (
    STYLES,
    base,
    door,
    door_pair,
    drawer,
    drawer_stack,
    hung,
    worktop,
)
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Parts, board, box, carcass, palette, panel, support


@shape_of("kitchen_counter")
def drawer_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(0.6, style.fronts) + worktop(0.6, style)
    yield hung(drawer_stack(0.6, style))


@shape_of("kitchen_counter")
def two_door_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(0.9, style.fronts) + worktop(0.9, style)
    yield hung(door_pair(0.9, 0.6, style) + drawer(0.45, 0.16, style).row(2, x=0.45).at(z=0.6))


@shape_of("kitchen_counter")
def door_and_pan_drawers(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(1.2, style.fronts) + worktop(1.2, style)
    yield hung(drawer_stack(0.75, style).at(x=-0.225) + door(0.45, 0.76, style).at(x=0.375))


@shape_of("kitchen_counter")
def long_unit(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(1.6, style.fronts) + worktop(1.6, style)
    wing = door(0.48, 0.6, style) + drawer(0.48, 0.16, style).at(z=0.6)
    yield hung(drawer_stack(0.64, style) + wing.at(x=0.56).mirrored())


@shape_of("kitchen_cupboard")
def two_door_cupboard(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield box(0.6, 0.3, 0.7, style.fronts)
    yield door_pair(0.6, 0.7, style, 0.13).at(y=-0.15)


@shape_of("kitchen_cupboard")
def glazed_cupboard(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield box(0.86, 0.3, 0.67, style.fronts)
    yield box(0.9, 0.34, 0.03, style.fronts).at(y=-0.02, z=0.67)
    yield door_pair(0.86, 0.67, style, 0.13).at(y=-0.15)
    panes = panel(0.142, 0.167, palette.GLASS).row(2, x=0.156).row(3, z=0.1845)
    yield panes.at(0.215, -0.161, 0.067).mirrored()


@shape_of("kitchen_cupboard")
def cupboard_with_open_end(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    closed = box(0.84, 0.3, 0.7, style.fronts) + door_pair(0.84, 0.7, style, 0.13).at(y=-0.15)
    yield closed.at(x=-0.6)
    yield carcass(0.36, 0.3, 0.7, style.fronts) + support(0.3, 0.26).at(y=-0.01, z=0.02)
    yield board(0.32, 0.28, 0.02, style.fronts).at(y=-0.01, z=0.34)
