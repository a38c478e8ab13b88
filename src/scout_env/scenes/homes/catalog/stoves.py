"""Stoves, and the hoods that hang over them.

All of a stove's hobs make one support, as a pan with its handle is wider than any of them.
"""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, prints
from scout_env.scenes.homes.kit.fittings import bar_handle, front
from scout_env.scenes.homes.kit.joinery import (
    DEPTH_M,
    HEIGHT_M,
    STYLES,
    UNDERSIDE_M,
    WORKTOP_M,
    base,
    fitted_drawer,
    hung,
)
from scout_env.scenes.homes.kit.patches import grid


@kit.textured(repeat_m=None, roughness=0.2)
def _oven_window() -> Floats:
    """Smoked glass, with wire racks behind it."""
    canvas = kit.Canvas("#141517")
    canvas.rectangle(0.1, 0.14, 0.9, 0.86, "#33302d", 0.06)
    canvas.rectangle(0.2, 0.22, 0.8, 0.72, "#463e35")
    for y in (0.42, 0.66):
        canvas.line([(0.11, y + 0.06), (0.89, y + 0.06)], 0.018, "#94918b")
        for i in range(-4, 5):
            canvas.line([(0.5 + 0.07 * i, y), (0.5 + 0.09 * i, y + 0.06)], 0.008, "#77736d")
    return canvas.image()


@kit.textured(repeat_m=None, roughness=0.25)
def _ceramic_hob() -> Floats:
    canvas = kit.Canvas("#17181b")
    for x, y, radius in ((0.27, 0.27, 0.15), (0.73, 0.27, 0.19), (0.27, 0.72, 0.19)):
        for share, color in ((1, "#c9cbce"), (0.9, "#303135"), (0.6, "#8d8f93"), (0.52, "#303135")):
            canvas.circle(x, y, share * radius, color)
    for ring in range(6):
        canvas.circle(0.73, 0.72, 0.15 - 0.022 * ring, ("#c8452c", "#3a1c19")[ring % 2])
    return canvas.image()


def _oven_door(width: float, height: float, swatch: Swatch) -> Part:
    window = kit.panel(width - 0.09, height - 0.14, _oven_window()).at(y=-0.017, z=0.04)
    handle = bar_handle(width - 0.12, palette.CHROME, 0.009).scaled(y=0.52)
    return front(width, height, swatch) + window + handle.at(y=-0.016, z=height - 0.055)


def _knobs(count: int, spacing: float, swatch: Swatch) -> Part:
    return kit.cylinder(0.022, 0.03, swatch, 0.018, 8).turned(x=90).row(count, x=spacing)


def _gas_hobs(across: int) -> Part:
    """Two rows of burners, under pan stands that touch."""
    head = kit.lathe([(0.065, 0), (0.045, 0.014)], palette.GREY_PLASTIC, 10)
    cap = kit.lathe([(0.045, 0.014), (0.04, 0.022), (0, 0.024)], palette.IRON, 10)
    stand = kit.frame(0.24, 0.028, 0.24, palette.IRON, 0.011).turned(x=-90).at(y=-0.12, z=0.014)
    prong = kit.box(0.23, 0.011, 0.012, palette.IRON).at(z=0.016)
    burner = head + cap + stand + prong + prong.turned(z=90)
    top = kit.support(0.239 * across, 0.478).at(z=0.028)
    return burner.row(across, x=0.239).row(2, y=0.239) + top


@shape_of("stove")
def electric_cooker(finish: Finish) -> Parts:
    shell = finish.pick(palette.WHITE_GOODS)
    yield base(0.6, shell) + kit.box(0.6, DEPTH_M, WORKTOP_M, shell).at(z=UNDERSIDE_M)
    yield kit.panel(0.56, 0.52, _ceramic_hob()).turned(x=-90).at(y=-0.29, z=HEIGHT_M + 0.001)
    yield kit.support(0.54, 0.5).at(y=-0.03, z=HEIGHT_M + 0.001)
    yield hung(front(0.6, 0.18, shell) + _oven_door(0.6, 0.56, shell).at(z=0.18))
    yield kit.box(0.6, 0.06, 0.17, shell, 0.01).at(y=0.28, z=HEIGHT_M - 0.01)
    clock = kit.panel(0.13, 0.05, prints.timer("12:30")).at(y=-0.001, z=-0.025)
    controls = clock + _knobs(2, 0.08, palette.BLACK_PLASTIC).row(2, x=0.36)
    yield controls.at(y=0.25, z=HEIGHT_M + 0.09)


@shape_of("stove")
def gas_range(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.CREAM, palette.RED, palette.STEEL))
    yield base(0.9, shell) + kit.box(0.9, DEPTH_M, WORKTOP_M, palette.STEEL).at(z=UNDERSIDE_M)
    yield kit.box(0.9, 0.02, 0.07, palette.STEEL).at(y=0.3, z=HEIGHT_M)
    yield _gas_hobs(3).at(y=-0.01, z=HEIGHT_M)
    ovens = _oven_door(0.56, 0.5, shell).at(x=-0.17) + _oven_door(0.34, 0.5, shell).at(x=0.28)
    yield hung(front(0.9, 0.14, shell) + ovens.at(z=0.14))
    yield hung(_knobs(6, 0.14, palette.BLACK_PLASTIC), 0.79)


@shape_of("stove")
def built_in_oven_and_hob(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(0.7, style.fronts)
    yield kit.box(0.7, DEPTH_M, WORKTOP_M, style.worktop).at(z=UNDERSIDE_M)
    yield kit.box(0.6, 0.54, 0.006, palette.STEEL).at(z=HEIGHT_M)
    yield _gas_hobs(2).at(z=HEIGHT_M + 0.006)
    yield hung(fitted_drawer(0.7, 0.16, style) + _oven_door(0.6, 0.47, palette.STEEL).at(z=0.16))
    yield hung(front(0.6, 0.13, palette.STEEL), 0.73)
    clock = kit.panel(0.11, 0.04, prints.timer("12:30")).at(y=-0.001, z=-0.02)
    controls = clock + _knobs(2, 0.08, palette.BLACK_PLASTIC).row(2, x=0.34)
    yield hung(controls.at(y=-0.016), 0.785)


def _underside(width: float, depth: float) -> Part:
    """Grease filters and two lamps, facing down from z = 0."""
    filters = kit.panel(width / 2 - 0.05, depth - 0.16, prints.grille()).row(2, x=width / 2 - 0.03)
    lamps = kit.dial(0.03, palette.BULB, 10).row(2, x=0.6 * width).at(z=depth - 0.1)
    return (filters + lamps).turned(x=90).at(y=depth / 2 - 0.04, z=-0.001)


def _switches() -> Part:
    buttons = kit.dial(0.008, palette.CHROME, 8).row(4, x=0.035).at(y=-0.002)
    return kit.panel(0.17, 0.028, palette.BLACK_GLASS).at(y=-0.001, z=-0.014) + buttons


def _chimney(foot: float, top: float, swatch: Swatch) -> Part:
    """With its back on y = 0.25."""
    vent = kit.panel(0.14, 0.08, prints.grille()).at(y=-0.121, z=top - 0.12)
    flue = kit.box(0.24, 0.24, top - foot, swatch).at(z=foot)
    return (flue + vent + vent.turned(z=90).mirrored()).at(y=0.13)


@shape_of("range_hood")
def pyramid_hood(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.DARK_STEEL, palette.STEEL, palette.COPPER))
    yield kit.box(0.6, 0.5, 0.05, shell) + _underside(0.6, 0.5) + _switches().at(y=-0.25, z=0.025)
    yield _canopy(shell) + _chimney(0.28, 0.8, shell)


def _canopy(swatch: Swatch) -> Part:
    """From the pyramid hood's rim up to its chimney, with an upright back."""
    rim = np.array([(-0.3, -0.25), (0.3, -0.25), (0.3, 0.25), (-0.3, 0.25), (-0.3, -0.25)])
    neck = rim * (0.4, 0.48) + (0, 0.13)
    rings = [np.insert(rim, 2, 0.05, axis=1), np.insert(neck, 2, 0.28, axis=1)]
    return kit.faceted(grid(np.stack(rings), swatch))


@shape_of("range_hood")
def arched_glass_hood(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.DARK_STEEL))
    yield (kit.box(0.56, 0.42, 0.07, shell) + _underside(0.56, 0.42)).at(y=0.04)
    yield _switches().at(y=-0.17, z=0.035) + _chimney(0.07, 0.75, shell)
    arch = [*kit.arc(1.212, 68.5, 111.5, (0, -1.105)), *kit.arc(1.2, 111.5, 68.5, (0, -1.105))]
    yield kit.cutout(arch, 0.5, finish.pick((palette.GLASS, palette.BLACK_GLASS)))


@shape_of("range_hood")
def sloped_hood(finish: Finish) -> Parts:
    shell = finish.pick(palette.WHITE_GOODS)
    side = [(-0.25, 0), (0.25, 0), (0.25, 0.24), (-0.02, 0.24), (-0.25, 0.055)]
    yield kit.cutout(side, 0.7, shell).turned(z=90) + _underside(0.7, 0.5)
    yield _switches().at(0.2, -0.25, 0.028) + _chimney(0.24, 0.7, shell)
    yield kit.panel(0.2, 0.035, prints.grille()).row(2, x=0.21).at(-0.12, -0.251, 0.01)
