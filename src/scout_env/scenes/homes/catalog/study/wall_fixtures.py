"""Whiteboards, shelves and clocks. Each hangs with its back at its greatest y."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import markings
from scout_env.scenes.homes.kit import (
    Look,
    Parts,
    board,
    box,
    cutout,
    dial,
    faceted,
    frame,
    lathe,
    palette,
    panel,
    prints,
    rounded_rectangle,
    spline,
    tube,
)

DIALS = (
    prints.clock_face(),
    prints.clock_face("#f6f6f4", "#1b1c20"),
    prints.clock_face("#26282d", "#f1ebdd"),
)


def _whiteboard(width: float, height: float, rim: Look, notes: Look) -> Parts:
    yield frame(width, 0.024, height, rim, 0.022)
    yield box(width - 0.04, 0.012, height - 0.04, palette.WHITE_PLASTIC).at(y=0.006, z=0.02)
    yield panel(width - 0.044, height - 0.044, notes).at(y=-0.001, z=0.022)
    yield box(0.6 * width, 0.06, 0.012, rim).at(y=-0.04)
    yield box(0.6 * width, 0.008, 0.022, rim).at(y=-0.072)


@shape_of("whiteboard")
def meeting_whiteboard(finish: Finish) -> Parts:
    yield from _whiteboard(1.5, 1.0, palette.STEEL, markings.flow_chart(finish.pick(range(2))))
    yield (
        box(0.05, 0.028, 0.05, palette.GREY_PLASTIC)
        .at(x=0.728, y=-0.002)
        .mirrored()
        .row(2, z=0.953)
    )


@shape_of("whiteboard")
def planning_whiteboard(finish: Finish) -> Parts:
    rim = finish.pick((palette.BIRCH, palette.OAK, palette.IRON))
    return _whiteboard(0.95, 0.65, rim, markings.sales_graph())


@shape_of("whiteboard")
def upright_whiteboard(finish: Finish) -> Parts:
    rim = finish.pick((palette.STEEL, palette.BLACK_PLASTIC))
    return _whiteboard(0.6, 0.85, rim, markings.to_do_list())


@shape_of("wall_shelf")
def bracketed_shelf(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield board(0.9, 0.24, 0.028, finish.pick(palette.WOODS)).at(z=0.2)
    upright = box(0.03, 0.008, 0.2, metal).at(y=0.116)
    arm = box(0.03, 0.21, 0.008, metal).at(y=0.01, z=0.192)
    strut = tube([(0, 0.108, 0.03), (0, -0.07, 0.19)], 0.007, metal, 4)
    yield (upright + arm + strut).row(2, x=0.64)


@shape_of("wall_shelf")
def corbelled_shelf(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield board(1.1, 0.26, 0.03, wood, 0.006).at(z=0.2)
    yield box(1.0, 0.016, 0.09, wood).at(y=0.122, z=0.11)
    ogee = spline([(-0.09, 0.17), (-0.05, 0.12), (0.03, 0.1), (0.07, 0.04), (0.1, 0)], 2)
    corbel = cutout([(0.13, 0), (0.13, 0.2), (-0.09, 0.2), *ogee], 0.035, wood)
    yield corbel.turned(z=90).row(2, x=0.84)


@shape_of("wall_shelf")
def two_tier_shelf(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield board(0.74, 0.22, 0.022, finish.pick(palette.WOODS)).at(z=0.04).row(2, z=0.36)
    ladder = frame(0.22, 0.012, 0.54, metal, 0.012)
    ladder += box(0.2, 0.012, 0.012, metal).at(z=0.045).row(2, z=0.36)
    yield ladder.turned(z=90).row(2, x=0.752)


@shape_of("wall_clock")
def round_clock(finish: Finish) -> Parts:
    rim = finish.pick((*palette.METALS, palette.OAK, palette.BRIGHTS[0]))
    case = [(0, 0), (0.18, 0), (0.18, 0.035), (0.17, 0.045), (0.158, 0.04), (0.155, 0.02)]
    yield lathe(case, rim, 28).turned(x=90)
    yield dial(0.157, finish.pick(DIALS), 28).at(y=-0.022)


@shape_of("wall_clock")
def square_clock(finish: Finish) -> Parts:
    case = finish.pick((*palette.WOODS[:3], palette.BLACK_PLASTIC))
    yield cutout(rounded_rectangle(0.32, 0.32, 0.05), 0.04, case)
    yield cutout(rounded_rectangle(0.28, 0.28, 0.035), 0.008, finish.pick(DIALS)).at(y=-0.018)


@shape_of("wall_clock")
def schoolhouse_clock(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    octagon = lathe([(0, 0), (0.2, 0), (0.2, 0.075), (0.16, 0.095), (0, 0.095)], wood, 8)
    yield faceted(octagon).turned(z=22.5).turned(x=90)
    yield dial(0.145, palette.BRASS).at(y=-0.096) + dial(0.133, DIALS[0]).at(y=-0.097)
    drop = [(-0.1, 0), (-0.1, -0.37), (0, -0.44), (0.1, -0.37), (0.1, 0)]
    yield cutout(drop, 0.07, wood).at(y=-0.035)
    yield panel(0.14, 0.17, palette.RECESS).at(y=-0.071, z=-0.36)
    yield panel(0.01, 0.12, palette.BRASS).at(y=-0.072, z=-0.31)
    yield dial(0.035, palette.BRASS, 12).at(y=-0.073, z=-0.31)
