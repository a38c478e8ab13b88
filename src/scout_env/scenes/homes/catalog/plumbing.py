"""Bathtubs, showers, toilets and sinks, each with its taps or its cistern."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, textures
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
    hung,
)
from scout_env.scenes.homes.kit.surfaces import cap, hollow, loft, ring, solid

STALL_TILES = (
    *palette.WALL_TILES,
    textures.tile("#5f7f94", "#d5dadc", 8, 8),
    palette.FLOOR_TILES[0],
)
STALL_HEIGHT = 2.05
SEATS = (palette.WHITE_PLASTIC, palette.OAK, palette.WHITE_PLASTIC, palette.BLACK_PLASTIC)
WATER = plain("#86aab8", 0.1)
BASIN_DEPTH_M, BASIN_Y, BASIN_FLOOR_M = 0.4, -0.03, 0.74
TAP_Y = 0.235


def built_in_bath(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    yield loft(glaze, ring(1.7, 0.76, 0.51, 0.02), ring(1.7, 0.76, 0.56, 0.02))
    apron = finish.pick((*STALL_TILES[:3], palette.OAK))
    yield kit.box(1.66, 0.02, 0.52, apron).at(y=0.355).mirrored("y")
    yield kit.box(0.02, 0.69, 0.52, apron).at(x=0.82).mirrored()
    inside = ring(1.36, 0.6, 0.56, 0.2), ring(1.3, 0.56, 0.5, 0.2), ring(1.16, 0.48, 0.2, 0.18)
    yield hollow(glaze, ring(1.7, 0.76, 0.56, 0.02), *inside, ring(1.0, 0.36, 0.14, 0.14))
    yield gooseneck_tap(finish.pick(palette.TAPS), 0.22).turned(z=90).at(x=-0.73, z=0.56)
    yield drain().at(x=-0.4, z=0.14) + kit.support(0.14, 0.64).at(x=0.765, z=0.56)


def clawfoot_bath(finish: Finish) -> Parts:
    glaze, metal = finish.pick(palette.BATH_GLAZES), finish.pick(palette.TAPS)
    belly = ring(0.9, 0.3, 0.12, 0.14), ring(1.26, 0.54, 0.19, 0.26), ring(1.42, 0.65, 0.36, 0.31)
    yield loft(finish.pick((glaze, *palette.PAINTS[1:3])), *belly, ring(1.52, 0.69, 0.58, 0.33))
    rim = ring(1.58, 0.74, 0.63, 0.355)
    yield loft(glaze, ring(1.52, 0.69, 0.57, 0.33), ring(1.62, 0.78, 0.595, 0.375), rim)
    inside = ring(1.48, 0.64, 0.63, 0.31), ring(1.32, 0.56, 0.36, 0.27), ring(1.05, 0.4, 0.22, 0.19)
    yield hollow(glaze, rim, *inside) + drain().at(x=-0.38, z=0.22)
    claw = [(0.53, 0.28, 0.012), (0.5, 0.25, 0.07), (0.5, 0.25, 0.16), (0.46, 0.2, 0.24)]
    yield kit.tube(kit.spline(claw, 2), (0.034, 0.02, 0.045, 0.055), metal, 6).mirrored("xy")
    yield gooseneck_tap(metal, 0.22).turned(z=90).at(x=-0.76, z=0.625)


def freestanding_bath(finish: Finish) -> Parts:
    glaze, metal = finish.pick(palette.BATH_GLAZES), finish.pick(palette.TAPS)
    rim = ring(1.7, 0.8, 0.58, 0.39)
    yield loft(glaze, ring(1.25, 0.52, 0, 0.25), ring(1.52, 0.7, 0.22, 0.34), rim)
    inside = ring(1.62, 0.72, 0.58, 0.35), ring(1.42, 0.6, 0.24, 0.29), ring(1.1, 0.4, 0.12, 0.19)
    yield hollow(glaze, rim, *inside) + drain().at(z=0.12)
    yield (kit.cylinder(0.05, 0.015, metal) + kit.cylinder(0.022, 0.7, metal, sides=8)).at(y=0.44)
    yield gooseneck_tap(metal, 0.26).at(y=0.44, z=0.68)
    yield kit.box(0.22, 0.04, 0.03, metal).at(y=0.44, z=0.66)


register("bathtub", built_in_bath, clawfoot_bath, freestanding_bath)


def _tray(width: float, depth: float, glaze: Swatch) -> Part:
    rim = ring(width, depth, 0.1, 0.02)
    inside = ring(width - 0.12, depth - 0.12, 0.1, 0.06), ring(width - 0.2, depth - 0.2, 0.05, 0.05)
    outside = loft(glaze, ring(width, depth, 0, 0.02), rim)
    return outside + hollow(glaze, rim, *inside) + drain(0.05).at(z=0.05)


def _stall(width: float, depth: float, finish: Finish) -> Part:
    """Makes a tray with tiled walls at its back and on its left."""
    tiles = finish.pick(STALL_TILES)
    back = kit.box(width, 0.03, STALL_HEIGHT - 0.1, tiles).at(y=depth / 2 - 0.015, z=0.1)
    left = kit.box(0.03, depth - 0.03, STALL_HEIGHT - 0.1, tiles).at(0.015 - width / 2, -0.015, 0.1)
    return _tray(width, depth, finish.pick(palette.BATH_GLAZES)) + back + left


def _shower_column(metal: Swatch) -> Part:
    """Makes a mixer, a rain head and a handset on its hose, on a wall at y = 0."""
    riser = kit.bent([(0, -0.04, 1.05), (0, -0.04, 2.02), (0, -0.36, 2.02), (0, -0.36, 1.95)], 0.07)
    rose = kit.lathe([(0, 0), (0.125, 0), (0.125, 0.016), (0.03, 0.045), (0, 0.06)], metal)
    mixer = kit.tube([(-0.15, -0.035, 1.05), (0.15, -0.035, 1.05)], 0.027, metal)
    valves = kit.cylinder(0.04, 0.08, metal, 0.028, 8).turned(x=90).at(0.09, 0, 1.05).mirrored()
    hose = [(0.03, -0.05, 1.03), (0.08, -0.06, 0.72), (0.2, -0.06, 0.8), (0.2, -0.04, 1.4)]
    grip = kit.tube([(0.2, -0.015, 1.38), (0.2, -0.08, 1.56)], 0.015, metal, 6)
    handset = grip + kit.cylinder(0.03, 0.03, metal, 0.056, 10).turned(x=125).at(0.2, -0.075, 1.58)
    pipes = kit.tube(riser, 0.013, metal, 6) + kit.tube(kit.spline(hose), 0.009, metal, 5)
    return pipes + rose.turned(x=-15).at(y=-0.36, z=1.9) + mixer + valves + handset


def corner_shower(finish: Finish) -> Parts:
    yield _stall(0.9, 0.9, finish) + _shower_column(finish.pick(palette.TAPS[1:])).at(y=0.42)


def walk_in_shower(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS[1:])
    yield _stall(1.3, 0.85, finish) + _shower_column(metal).at(-0.1, 0.395)
    screen = kit.frame(0.5, 0.025, 1.9, metal, 0.025)
    screen += kit.box(0.45, 0.01, 1.85, palette.GLASS).at(z=0.025)
    yield screen.turned(z=90).at(0.63, 0.145, 0.1)


def curtained_shower(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS[1:])
    yield _stall(1.0, 0.8, finish) + _shower_column(metal).at(0.05, 0.37)
    rail = kit.bent([(-0.48, -0.35, 2.0), (0.46, -0.35, 2.0), (0.46, 0.38, 2.0)], 0.15)
    yield kit.tube(rail, 0.012, metal, 6)
    # The curtain is drawn back, so that the shower shows.
    pleats = [
        [(-0.46 + spread * i / 12, -0.35 + 0.035 * (-1) ** i, z) for i in range(13)]
        for z, spread in ((0.16, 0.3), (1.0, 0.24), (1.99, 0.32))
    ]
    yield kit.sheet(pleats, finish.pick((*palette.PATTERNS[::2], palette.FABRICS[7])))


register("shower", corner_shower, walk_in_shower, curtained_shower)


def _pedestal(glaze: Swatch) -> Part:
    """Makes the outside of a bowl, and the shelf that joins it to its cistern."""
    foot = ring(0.25, 0.48, 0, y=0.07), ring(0.2, 0.42, 0.08, y=0.07)
    bowl = ring(0.33, 0.46, 0.29, y=0.015), ring(0.37, 0.48, 0.36), ring(0.37, 0.48, 0.4)
    shelf = kit.box(0.26, 0.26, 0.13, glaze, 0.03).at(y=0.29, z=0.27)
    return loft(glaze, *foot, ring(0.22, 0.42, 0.18, y=0.06), *bowl) + shelf


def _open_seat(glaze: Swatch, seat: Swatch) -> Part:
    """Makes the inside of a bowl, its seat, and the raised lid."""
    inside = ring(0.27, 0.36, 0.4), ring(0.22, 0.3, 0.32), ring(0.15, 0.2, 0.28)
    bowl = hollow(glaze, ring(0.37, 0.48, 0.4), *inside) + cap(WATER, ring(0.18, 0.24, 0.305))
    hoop = ring(0.385, 0.49, 0.403), ring(0.37, 0.475, 0.428), ring(0.26, 0.35, 0.428)
    lid = kit.prism(kit.oval(0.37, 0.45, 20), 0.018, seat).at(y=-0.225).turned(x=-91)
    return bowl + loft(seat, *hoop, ring(0.24, 0.33, 0.403)) + lid.at(y=0.21, z=0.415)


def close_coupled_toilet(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    yield _pedestal(glaze) + _open_seat(glaze, finish.pick(SEATS))
    yield kit.box(0.45, 0.19, 0.38, kit.shadowed(glaze, 0.88), 0.03).at(y=0.34, z=0.39)
    yield kit.box(0.48, 0.21, 0.035, glaze, 0.012).at(y=0.335, z=0.76)
    yield kit.support(0.42, 0.15).at(y=0.345, z=0.795)
    yield kit.box(0.07, 0.02, 0.016, palette.NICKEL).at(-0.185, 0.236, 0.72)


def closed_toilet(finish: Finish) -> Parts:
    glaze, seat = finish.pick(palette.BATH_GLAZES), finish.pick(SEATS)
    yield _pedestal(glaze)
    yield solid(palette.GREY_PLASTIC, ring(0.36, 0.47, 0.4), ring(0.36, 0.47, 0.43))
    yield kit.prism(kit.oval(0.385, 0.49, 20), 0.016, seat).at(z=0.405)
    yield solid(seat, ring(0.385, 0.49, 0.427), ring(0.38, 0.485, 0.442), ring(0.32, 0.42, 0.452))
    yield kit.box(0.04, 0.04, 0.04, palette.NICKEL).at(0.08, 0.225, 0.4).mirrored()
    tank = solid(glaze, ring(0.32, 0.15, 0.39, 0.05), ring(0.38, 0.17, 0.76, 0.05))
    lid = kit.slab(0.405, 0.195, 0.03, glaze, 0.055).at(z=0.76)
    yield (tank + lid + kit.cylinder(0.028, 0.008, palette.NICKEL).at(z=0.79)).at(y=0.335)


def back_to_wall_toilet(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    skirt = ring(0.26, 0.42, 0, y=0.09), ring(0.34, 0.5, 0.24, y=0.04), ring(0.37, 0.48, 0.4)
    yield loft(glaze, *skirt) + kit.box(0.26, 0.12, 0.4, glaze).at(y=0.21)
    yield _open_seat(glaze, palette.WHITE_PLASTIC)
    cistern = kit.box(0.54, 0.2, 1.04, finish.pick((*palette.WOODS[:2], *palette.PAINTS[1:3])))
    yield cistern.at(y=0.35)
    yield kit.board(0.56, 0.22, 0.025, glaze).at(y=0.34, z=1.04)
    yield kit.box(0.2, 0.01, 0.11, palette.CHROME).at(y=0.245, z=0.9)
    yield kit.dial(0.032, palette.GREY_PLASTIC).row(2, x=0.085).at(y=0.239, z=0.955)


register("toilet", close_coupled_toilet, closed_toilet, back_to_wall_toilet)


def _unit(width: float, left: float, right: float, style: Style) -> Parts:
    """Makes a case and a worktop, both open to basins that reach from x = `left` to `right`."""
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
    crook = kit.sideways(kit.arc(0.095, 0, 195, (-0.095, 0.23)))
    foot = kit.cylinder(0.026, 0.07, metal, sides=10)
    return foot + kit.tube([(0, 0, 0), *crook], 0.014, metal).turned(z=-25)


def sink_with_drainer(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(1.0, -0.44, 0.04, style)
    yield hung(style.door_pair(1.0, 0.76))
    yield _basin(0.48, palette.STEEL).at(x=-0.2)
    yield kit.box(0.41, 0.428, 0.005, palette.STEEL).at(0.261, BASIN_Y, HEIGHT_M)
    ribs = kit.box(0.33, 0.014, 0.004, kit.shadowed(palette.STEEL)).row(7, y=0.05)
    yield ribs.at(0.26, BASIN_Y, HEIGHT_M + 0.005)
    lever = kit.tube([(0, 0, 0.04), (0.05, 0, 0.05), (0.08, 0, 0.13)], 0.008, style.metal, 6)
    yield (_swan_neck(style.metal) + lever).at(-0.2, TAP_Y, HEIGHT_M)


def double_sink(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(1.3, -0.59, 0.21, style)
    yield hung(style.door_pair(0.9, 0.76).at(x=-0.2) + style.drawer_stack(0.4).at(x=0.45))
    yield _basin(0.4, palette.STEEL).row(2, x=0.4).at(x=-0.19)
    yield kit.support(0.38, 0.56).at(0.44, z=HEIGHT_M)
    spout = kit.bent([(0, 0, 0), (0, 0, 0.29), (0.1, -0.2, 0.29), (0.1, -0.2, 0.22)], 0.04)
    mixer = kit.tube([(-0.05, 0, 0.06), (0.09, 0, 0.06)], (0.02, 0.012), style.metal)
    yield (kit.tube(spout, 0.016, style.metal) + mixer).at(-0.19, TAP_Y, HEIGHT_M)


def farmhouse_sink(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield from _unit(0.8, -0.3, 0.3, style)
    yield hung(style.door(0.4, 0.56).at(x=0.2).mirrored())
    yield _basin(0.6, palette.PORCELAIN)
    # The apron stands a hair proud of the worktop, which it hides.
    yield kit.box(0.642, 0.082, 0.24, palette.PORCELAIN).at(y=-0.27, z=0.667)
    cross = kit.box(0.07, 0.012, 0.012, style.metal).at(z=0.07).around(4)
    valves = (kit.cylinder(0.022, 0.07, style.metal, 0.012, 8) + cross).row(2, x=0.22)
    yield (_swan_neck(style.metal) + valves).at(0, TAP_Y, HEIGHT_M)


register("kitchen_sink", sink_with_drainer, double_sink, farmhouse_sink)


def vanity_with_sunk_basin(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.TAPS)
    glaze = finish.pick(palette.BATH_GLAZES)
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


def pedestal_sink(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    column = (0.26, 0.22, 0), (0.18, 0.16, 0.1), (0.16, 0.15, 0.45), (0.21, 0.18, 0.68)
    yield loft(glaze, *(ring(*size, y=0.07) for size in column))
    rim = ring(0.6, 0.48, 0.86, 0.13)
    underside = ring(0.2, 0.17, 0.66, 0.07, y=0.07), ring(0.5, 0.42, 0.73, 0.15)
    yield loft(glaze, *underside, ring(0.6, 0.48, 0.81, 0.13), rim)
    inside = (0.5, 0.32, 0.86, 0.13), (0.42, 0.27, 0.79, 0.12), (0.24, 0.14, 0.76, 0.06)
    yield hollow(glaze, rim, *(ring(*size, y=-0.045) for size in inside))
    yield drain().at(y=-0.02, z=0.76)
    yield gooseneck_tap(finish.pick(palette.TAPS), 0.18).at(y=0.17, z=0.86)


register("bathroom_sink", vanity_with_sunk_basin, vanity_with_bowl, pedestal_sink)
