"""Sinks with their taps: fitted units, vanities and a pedestal."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette
from scout_env.scenes.homes.kit.fittings import drain, drawer, front, gooseneck_tap, knob, lever_tap
from scout_env.scenes.homes.kit.joinery import (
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
from scout_env.scenes.homes.kit.lofts import hollow, loft, ring

BASIN_DEPTH_M, BASIN_Y, BASIN_FLOOR_M = 0.4, -0.03, 0.74
TAP_Y = 0.235


def _unit(width: float, left: float, right: float, style: Style) -> Parts:
    """A case and a worktop, both open to basins that reach from x = `left` to `right`."""
    yield base(width, style.fronts, BASIN_FLOOR_M - 0.01)
    rail, depth = UNDERSIDE_M - BASIN_FLOOR_M + 0.01, DEPTH_M / 2 - FACE_Y
    walls = kit.frame(width, rail, depth, style.fronts, 0.015).turned(x=-90)
    yield walls.at(y=FACE_Y, z=UNDERSIDE_M - rail / 2)
    for start, end in ((-width / 2, left), (right, width / 2)):
        middle = (start + end) / 2
        yield kit.box(end - start, DEPTH_M, WORKTOP_M, style.worktop).at(middle, z=UNDERSIDE_M)
    near, far = BASIN_Y - BASIN_DEPTH_M / 2, BASIN_Y + BASIN_DEPTH_M / 2
    for start, end in ((-DEPTH_M / 2, near), (far, DEPTH_M / 2)):
        strip = kit.box(right - left, end - start, WORKTOP_M, style.worktop)
        yield strip.at((left + right) / 2, (start + end) / 2, UNDERSIDE_M)


def _basin(width: float, swatch: Swatch) -> Part:
    rim = HEIGHT_M + 0.006
    flange = kit.lathe([(0.535, HEIGHT_M), (0.535, rim), (0.48, rim)], swatch, 4)
    walls = kit.lathe([(0.48, rim), (0.42, BASIN_FLOOR_M)], kit.shadowed(swatch, 0.55), 4)
    floor = kit.lathe([(0.42, BASIN_FLOOR_M), (0, BASIN_FLOOR_M)], kit.shadowed(swatch, 0.4), 4)
    drain = kit.cylinder(0.035, 0.003, palette.IRON, sides=10).at(y=0.08, z=BASIN_FLOOR_M)
    return ((flange + walls + floor).scaled(width, BASIN_DEPTH_M) + drain).at(y=BASIN_Y)


def _swan_neck(metal: Swatch) -> Part:
    crook = [(0, y, z) for y, z in kit.arc(0.095, 0, 195, (-0.095, 0.23))]
    foot = kit.cylinder(0.026, 0.07, metal, sides=10)
    return foot + kit.tube([(0, 0, 0), *crook], 0.014, metal).turned(z=-25)


@shape_of("kitchen_sink")
def sink_with_drainer(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(1.0, -0.44, 0.04, style)
    yield hung(door_pair(1.0, 0.76, style))
    yield _basin(0.48, palette.STEEL).at(x=-0.2)
    yield kit.box(0.41, 0.428, 0.005, palette.STEEL).at(0.261, BASIN_Y, HEIGHT_M)
    ribs = kit.box(0.33, 0.014, 0.004, kit.shadowed(palette.STEEL)).row(7, y=0.05)
    yield ribs.at(0.26, BASIN_Y, HEIGHT_M + 0.005)
    lever = kit.tube([(0, 0, 0.04), (0.05, 0, 0.05), (0.08, 0, 0.13)], 0.008, style.metal, 6)
    yield (_swan_neck(style.metal) + lever).at(-0.2, TAP_Y, HEIGHT_M)


@shape_of("kitchen_sink")
def double_sink(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(1.3, -0.59, 0.21, style)
    yield hung(door_pair(0.9, 0.76, style).at(x=-0.2) + drawer_stack(0.4, style).at(x=0.45))
    yield _basin(0.4, palette.STEEL).row(2, x=0.4).at(x=-0.19)
    yield kit.support(0.38, 0.56).at(0.44, z=HEIGHT_M)
    spout = kit.bent([(0, 0, 0), (0, 0, 0.29), (0.1, -0.2, 0.29), (0.1, -0.2, 0.22)], 0.04)
    mixer = kit.tube([(-0.05, 0, 0.06), (0.09, 0, 0.06)], (0.02, 0.012), style.metal)
    yield (kit.tube(spout, 0.016, style.metal) + mixer).at(-0.19, TAP_Y, HEIGHT_M)


@shape_of("kitchen_sink")
def farmhouse_sink(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(0.8, -0.3, 0.3, style)
    yield hung(door(0.4, 0.56, style).at(x=0.2).mirrored())
    yield _basin(0.6, palette.PORCELAIN)
    # The apron stands a hair proud of the worktop, which it hides.
    yield kit.box(0.642, 0.082, 0.24, palette.PORCELAIN).at(y=-0.27, z=0.667)
    cross = kit.box(0.07, 0.012, 0.012, style.metal).at(z=0.07).around(4)
    valves = (kit.cylinder(0.022, 0.07, style.metal, 0.012, 8) + cross).row(2, x=0.22)
    yield (_swan_neck(style.metal) + valves).at(0, TAP_Y, HEIGHT_M)


@shape_of("bathroom_sink")
def vanity_with_sunk_basin(finish: Finish) -> Parts:
    wood, metal, glaze = (
        finish.pick(palette.CABINETS),
        finish.pick(palette.TAPS),
        finish.pick(palette.BATH_GLAZES),
    )
    yield kit.box(0.98, 0.42, 0.08, kit.shadowed(wood)).at(y=0.03)
    yield kit.carcass(1.04, 0.48, 0.62, wood).at(y=0.01, z=0.08)
    # The top of the cupboard is a ring of boards, for the basin to hang in.
    yield loft(wood, ring(1.04, 0.48, 0.7, 0.002, y=0.01), ring(1.04, 0.48, 0.82, 0.002, y=0.01))
    door = front(0.51, 0.72, wood).at(x=0.255) + knob(metal, 0.016).at(0.05, -0.016, 0.58)
    yield door.mirrored().at(y=-0.23, z=0.09)
    rim = ring(1.08, 0.52, 0.86, 0.01, y=-0.01)
    yield loft(glaze, ring(1.08, 0.52, 0.82, 0.01, y=-0.01), rim)
    inside = ring(0.5, 0.33, 0.86, 0.12), ring(0.44, 0.28, 0.78, 0.11), ring(0.28, 0.16, 0.75, 0.07)
    yield hollow(glaze, rim, *(edge - [0, 0.05, 0] for edge in inside))
    yield drain().at(y=-0.02, z=0.75)
    yield kit.box(1.08, 0.02, 0.08, glaze).at(y=0.24, z=0.86)
    yield gooseneck_tap(metal).at(y=0.17, z=0.86)
    yield kit.support(0.25, 0.46).at(0.395, -0.02, 0.86).mirrored()


@shape_of("bathroom_sink")
def vanity_with_bowl(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.TAPS)
    yield kit.box(0.04, 0.04, 0.3, palette.IRON).at(0.53, 0.2).mirrored("xy")
    yield kit.box(1.14, 0.48, 0.44, wood).at(z=0.3)
    yield drawer(0.55, 0.2, wood, metal).row(2, x=0.55).row(2, z=0.2).at(y=-0.24, z=0.32)
    yield kit.box(1.18, 0.52, 0.035, finish.pick(palette.STONES)).at(y=-0.02, z=0.74)
    wall = [(0.1, 0), (0.16, 0.035), (0.195, 0.08), (0.205, 0.13)]
    bowl = kit.vessel(wall, 0.014, palette.PORCELAIN, 20)
    yield (bowl.scaled(x=1.15, y=0.9) + drain().at(z=0.014)).at(-0.2, -0.06, 0.775)
    yield lever_tap(metal, 0.27).at(-0.2, 0.165, 0.775)
    yield kit.support(0.5, 0.46).at(0.32, -0.02, 0.775)


@shape_of("bathroom_sink")
def pedestal_sink(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    column = (0.26, 0.22, 0), (0.18, 0.16, 0.1), (0.16, 0.15, 0.45), (0.21, 0.18, 0.68)
    yield loft(glaze, *(ring(*size, y=0.07) for size in column))
    rim = ring(0.6, 0.48, 0.86, 0.13)
    yield loft(
        glaze,
        ring(0.2, 0.17, 0.66, 0.07, y=0.07),
        ring(0.5, 0.42, 0.73, 0.15),
        ring(0.6, 0.48, 0.81, 0.13),
        rim,
    )
    inside = (0.5, 0.32, 0.86, 0.13), (0.42, 0.27, 0.79, 0.12), (0.24, 0.14, 0.76, 0.06)
    yield hollow(glaze, rim, *(ring(*size, y=-0.045) for size in inside))
    yield drain().at(y=-0.02, z=0.76)
    yield gooseneck_tap(finish.pick(palette.TAPS), 0.18).at(y=0.17, z=0.86)
