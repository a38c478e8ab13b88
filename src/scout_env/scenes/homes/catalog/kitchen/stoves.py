"""Stoves. All the hobs make one support, as a pan with its handle is wider than any of them."""

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.fittings import bar_handle, front
from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.kitchen.joinery import (
    DEPTH_M,
    HEIGHT_M,
    STYLES,
    UNDERSIDE_M,
    WORKTOP_M,
    base,
    drawer,
    hung,
)
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Canvas,
    Look,
    Part,
    Parts,
    box,
    cylinder,
    frame,
    lathe,
    palette,
    panel,
    support,
    textured,
)


@textured(repeat_m=None, roughness=0.25)
def _ceramic_hob() -> Floats:
    canvas = Canvas("#17181b")
    for x, y, radius in ((0.27, 0.27, 0.15), (0.73, 0.27, 0.19), (0.27, 0.72, 0.19)):
        for share, color in ((1, "#c9cbce"), (0.9, "#303135"), (0.6, "#8d8f93"), (0.52, "#303135")):
            canvas.circle(x, y, share * radius, color)
    for ring in range(6):
        canvas.circle(0.73, 0.72, 0.15 - 0.022 * ring, ("#c8452c", "#3a1c19")[ring % 2])
    return canvas.image()


def _oven_door(width: float, height: float, look: Look) -> Part:
    window = panel(width - 0.09, height - 0.14, looks.oven_window()).at(y=-0.017, z=0.04)
    handle = bar_handle(width - 0.12, palette.CHROME, 0.009).scaled(y=0.52)
    return front(width, height, look) + window + handle.at(y=-0.016, z=height - 0.055)


def _knobs(count: int, spacing: float, look: Look) -> Part:
    return cylinder(0.022, 0.03, look, 0.018, 8).turned(x=90).row(count, x=spacing)


def _gas_hobs(across: int) -> Part:
    """Two rows of burners, under pan stands that touch."""
    head = lathe([(0.065, 0), (0.045, 0.014)], palette.GREY_PLASTIC, 10)
    cap = lathe([(0.045, 0.014), (0.04, 0.022), (0, 0.024)], palette.IRON, 10)
    stand = frame(0.24, 0.028, 0.24, palette.IRON, 0.011).turned(x=-90).at(y=-0.12, z=0.014)
    prong = box(0.23, 0.011, 0.012, palette.IRON).at(z=0.016)
    burner = head + cap + stand + prong + prong.turned(z=90)
    return burner.row(across, x=0.239).row(2, y=0.239) + support(0.239 * across, 0.478).at(z=0.028)


@shape_of("stove")
def electric_cooker(finish: Finish) -> Parts:
    shell = finish.pick(looks.WHITE_GOODS)
    yield base(0.6, shell) + box(0.6, DEPTH_M, WORKTOP_M, shell).at(z=UNDERSIDE_M)
    yield panel(0.56, 0.52, _ceramic_hob()).turned(x=-90).at(y=-0.29, z=HEIGHT_M + 0.001)
    yield support(0.54, 0.5).at(y=-0.03, z=HEIGHT_M + 0.001)
    yield hung(front(0.6, 0.18, shell) + _oven_door(0.6, 0.56, shell).at(z=0.18))
    yield box(0.6, 0.06, 0.17, shell, 0.01).at(y=0.28, z=HEIGHT_M - 0.01)
    clock = panel(0.13, 0.05, looks.readout("12:30")).at(y=-0.001, z=-0.025)
    controls = clock + _knobs(2, 0.08, palette.BLACK_PLASTIC).row(2, x=0.36)
    yield controls.at(y=0.25, z=HEIGHT_M + 0.09)


@shape_of("stove")
def gas_range(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, looks.CREAM, looks.RED, palette.STEEL))
    yield base(0.9, shell) + box(0.9, DEPTH_M, WORKTOP_M, palette.STEEL).at(z=UNDERSIDE_M)
    yield box(0.9, 0.02, 0.07, palette.STEEL).at(y=0.3, z=HEIGHT_M)
    yield _gas_hobs(3).at(y=-0.01, z=HEIGHT_M)
    ovens = _oven_door(0.56, 0.5, shell).at(x=-0.17) + _oven_door(0.34, 0.5, shell).at(x=0.28)
    yield hung(front(0.9, 0.14, shell) + ovens.at(z=0.14))
    yield hung(_knobs(6, 0.14, palette.BLACK_PLASTIC), 0.79)


@shape_of("stove")
def built_in_oven_and_hob(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(0.7, style.fronts) + box(0.7, DEPTH_M, WORKTOP_M, style.worktop).at(z=UNDERSIDE_M)
    yield box(0.6, 0.54, 0.006, palette.STEEL).at(z=HEIGHT_M)
    yield _gas_hobs(2).at(z=HEIGHT_M + 0.006)
    yield hung(drawer(0.7, 0.16, style) + _oven_door(0.6, 0.47, palette.STEEL).at(z=0.16))
    yield hung(front(0.6, 0.13, palette.STEEL), 0.73)
    clock = panel(0.11, 0.04, looks.readout("12:30")).at(y=-0.001, z=-0.02)
    controls = clock + _knobs(2, 0.08, palette.BLACK_PLASTIC).row(2, x=0.34)
    yield hung(controls.at(y=-0.016), 0.785)
