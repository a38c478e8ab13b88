"""Base units with a basin and a tap."""

from scout_env.scenes.homes.catalog.kitchen.joinery import (
    DEPTH_M,
    FACE_Y,
    HEIGHT_M,
    STYLES,
    UNDERSIDE_M,
    WORKTOP_M,
    Style,
    base,
    door,
    door_pair,
    drawer_stack,
    hung,
)
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    bent,
    box,
    cylinder,
    frame,
    lathe,
    palette,
    shadowed,
    support,
    tube,
)

BASIN_DEPTH_M, BASIN_Y, BASIN_FLOOR_M = 0.4, -0.03, 0.74
TAP_Y = 0.235


def _unit(width: float, left: float, right: float, style: Style) -> Parts:
    """A case and a worktop, both open to basins that reach from x = `left` to `right`."""
    yield base(width, style.fronts, BASIN_FLOOR_M - 0.01)
    rail, depth = UNDERSIDE_M - BASIN_FLOOR_M + 0.01, DEPTH_M / 2 - FACE_Y
    walls = frame(width, rail, depth, style.fronts, 0.015).turned(x=-90)
    yield walls.at(y=FACE_Y, z=UNDERSIDE_M - rail / 2)
    for start, end in ((-width / 2, left), (right, width / 2)):
        middle = (start + end) / 2
        yield box(end - start, DEPTH_M, WORKTOP_M, style.worktop).at(middle, z=UNDERSIDE_M)
    near, far = BASIN_Y - BASIN_DEPTH_M / 2, BASIN_Y + BASIN_DEPTH_M / 2
    for start, end in ((-DEPTH_M / 2, near), (far, DEPTH_M / 2)):
        strip = box(right - left, end - start, WORKTOP_M, style.worktop)
        yield strip.at((left + right) / 2, (start + end) / 2, UNDERSIDE_M)


def _basin(width: float, look: Look) -> Part:
    rim = HEIGHT_M + 0.006
    flange = lathe([(0.535, HEIGHT_M), (0.535, rim), (0.48, rim)], look, 4)
    walls = lathe([(0.48, rim), (0.42, BASIN_FLOOR_M)], shadowed(look, 0.55), 4)
    floor = lathe([(0.42, BASIN_FLOOR_M), (0, BASIN_FLOOR_M)], shadowed(look, 0.4), 4)
    drain = cylinder(0.035, 0.003, palette.IRON, sides=10).at(y=0.08, z=BASIN_FLOOR_M)
    return ((flange + walls + floor).scaled(width, BASIN_DEPTH_M) + drain).at(y=BASIN_Y)


def _swan_neck(metal: Look) -> Part:
    crook = [(0, y, z) for y, z in arc(0.095, 0, 195, (-0.095, 0.23))]
    foot = cylinder(0.026, 0.07, metal, sides=10)
    return foot + tube([(0, 0, 0), *crook], 0.014, metal).turned(z=-25)


@shape_of("kitchen_sink")
def sink_with_drainer(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(1.0, -0.44, 0.04, style)
    yield hung(door_pair(1.0, 0.76, style))
    yield _basin(0.48, palette.STEEL).at(x=-0.2)
    yield box(0.41, 0.428, 0.005, palette.STEEL).at(0.261, BASIN_Y, HEIGHT_M)
    ribs = box(0.33, 0.014, 0.004, shadowed(palette.STEEL)).row(7, y=0.05)
    yield ribs.at(0.26, BASIN_Y, HEIGHT_M + 0.005)
    lever = tube([(0, 0, 0.04), (0.05, 0, 0.05), (0.08, 0, 0.13)], 0.008, style.metal, 6)
    yield (_swan_neck(style.metal) + lever).at(-0.2, TAP_Y, HEIGHT_M)


@shape_of("kitchen_sink")
def double_sink(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(1.3, -0.59, 0.21, style)
    yield hung(door_pair(0.9, 0.76, style).at(x=-0.2) + drawer_stack(0.4, style).at(x=0.45))
    yield _basin(0.4, palette.STEEL).row(2, x=0.4).at(x=-0.19)
    yield support(0.38, 0.56).at(0.44, z=HEIGHT_M)
    spout = bent([(0, 0, 0), (0, 0, 0.29), (0.1, -0.2, 0.29), (0.1, -0.2, 0.22)], 0.04)
    mixer = tube([(-0.05, 0, 0.06), (0.09, 0, 0.06)], (0.02, 0.012), style.metal)
    yield (tube(spout, 0.016, style.metal) + mixer).at(-0.19, TAP_Y, HEIGHT_M)


@shape_of("kitchen_sink")
def farmhouse_sink(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(0.8, -0.3, 0.3, style)
    yield hung(door(0.4, 0.56, style).at(x=0.2).mirrored())
    yield _basin(0.6, palette.PORCELAIN)
    # The apron stands a hair proud of the worktop, which it hides.
    yield box(0.642, 0.082, 0.24, palette.PORCELAIN).at(y=-0.27, z=0.667)
    cross = box(0.07, 0.012, 0.012, style.metal).at(z=0.07).around(4)
    valves = (cylinder(0.022, 0.07, style.metal, 0.012, 8) + cross).row(2, x=0.22)
    yield (_swan_neck(style.metal) + valves).at(0, TAP_Y, HEIGHT_M)
