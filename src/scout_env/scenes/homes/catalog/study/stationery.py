"""Pen holders, staplers and binders."""

from functools import cache

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import markings
from scout_env.scenes.homes.catalog.study.pieces import decal, slab
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    box,
    cutout,
    cylinder,
    dial,
    join,
    lathe,
    palette,
    panel,
    plain,
    spline,
    torus,
    tube,
    vary,
    vessel,
)

BLACK = palette.BLACK_PLASTIC
OFFICE_COLOURS = (*palette.BRIGHTS[:2], BLACK, palette.BRIGHTS[3])


@cache
def _writing_tools() -> tuple[Part, ...]:
    """Pencils and capped pens by turns, each hanging from its tip at the origin."""
    point = lathe([(0.004, -0.02), (0.0016, -0.007)], palette.BIRCH, 5)
    point += lathe([(0.0016, -0.007), (0, 0)], BLACK, 5)
    barrel = lathe([(0.0045, -0.145), (0.0045, -0.02)], palette.WHITE_PLASTIC, 5)
    tools = []
    for paint, ink in zip((2, 2, 0, 3), OFFICE_COLOURS, strict=True):
        tools.append(point + lathe([(0.004, -0.145), (0.004, -0.02)], palette.BRIGHTS[paint], 5))
        tools.append(barrel + lathe([(0.0055, -0.045), (0.0055, -0.01), (0, 0)], ink, 5))
    return tuple(tools)


def _pens(count: int, spread_deg: float) -> Parts:
    """They lean outwards, and belong to their holder."""
    for i, tool in enumerate(_writing_tools()[:count]):
        standing = tool.at(x=0.006, z=vary(i, 0.153, 0.18))
        yield standing.turned(y=vary(i, 0.6, 1, 1) * spread_deg, z=360 * i / count)


def _square_cup(side: float, height: float, look: Look) -> Part:
    return vessel([(side / 2, 0), (side / 2, height)], 0.004, look, 4)


@shape_of("pen_holder")
def round_pen_pot(finish: Finish) -> Parts:
    yield vessel([(0.038, 0), (0.043, 0.1)], 0.003, finish.pick((palette.IRON, palette.STEEL)))
    yield torus(0.042, 0.005, palette.CHROME, 12).at(z=0.1)
    yield from _pens(7, 17)


@shape_of("pen_holder")
def square_pen_pot(finish: Finish) -> Parts:
    yield _square_cup(0.078, 0.095, finish.pick(palette.WOODS))
    yield from _pens(8, 15)


@shape_of("pen_holder")
def desk_tidy(finish: Finish) -> Parts:
    look = finish.pick((*OFFICE_COLOURS[:3], palette.WHITE_PLASTIC))
    yield slab(0.17, 0.1, 0.008, look, 0.03)
    for x, height, count in ((-0.04, 0.11, 5), (0.036, 0.075, 3)):
        yield vessel([(0.037, 0), (0.037, height)], 0.003, look, 12).at(x=x, z=0.002)
        yield join(_pens(count, 12)).at(x=x)


def _stapler(length: float, gape_deg: float, arm: Part, base: Look) -> Parts:
    """Seen from the side, with its jaws to the left. The `arm` reaches left from its hinge."""
    yield slab(length, 0.038, 0.011, base, 0.012).at(x=-length / 2 + 0.012)
    yield decal(0.028, 0.022, palette.CHROME).at(x=-length + 0.034, z=0.012)
    yield box(0.03, 0.032, 0.028, base).at(x=-0.006, z=0.008)
    yield cylinder(0.005, 0.04, palette.CHROME, sides=8).turned(x=90).at(-0.004, 0.02, 0.026)
    magazine = box(length - 0.024, 0.018, 0.013, palette.CHROME).at(x=-length / 2 + 0.012)
    yield magazine.turned(y=0.6 * gape_deg).at(z=0.016)
    yield arm.turned(y=gape_deg).at(z=0.027)


@shape_of("stapler")
def desk_stapler(finish: Finish) -> Parts:
    arm = box(0.165, 0.034, 0.019, finish.pick(OFFICE_COLOURS), 0.008).at(x=-0.07)
    return _stapler(0.17, 9, arm, BLACK)


@shape_of("stapler")
def humpbacked_stapler(finish: Finish) -> Parts:
    look = finish.pick(OFFICE_COLOURS)
    hump = spline([(0.012, 0), (0, 0.018), (-0.06, 0.026), (-0.105, 0.02), (-0.116, -0.002)])
    return _stapler(0.125, 11, cutout(hump, 0.033, look), look)


@shape_of("stapler")
def plunger_stapler(finish: Finish) -> Parts:
    look = finish.pick((BLACK, palette.GREY_PLASTIC, plain("#4f6b5c", 0.35)))
    arm = box(0.19, 0.027, 0.012, palette.STEEL, 0.004).at(x=-0.085)
    arm += box(0.07, 0.038, 0.018, look, 0.008).at(x=-0.152, z=0.008)
    return _stapler(0.2, 8, arm, look)


def _binder(thickness: float, look: Look, words: str) -> Part:
    """Upright, with its spine to the front."""
    covers = box(0.003, 0.28, 0.315, look).at(x=thickness / 2 - 0.0015).mirrored()
    spine = box(thickness, 0.008, 0.315, look).at(y=-0.144)
    pages = box(thickness - 0.016, 0.23, 0.29, palette.PAPER).at(y=0.005, z=0.008)
    label = panel(0.7 * thickness, 0.17, markings.spine_label(words)).at(y=-0.149, z=0.12)
    hole = dial(0.017, palette.CHROME, 12) + dial(0.012, palette.RECESS, 12).at(y=-0.001)
    rivets = dial(0.005, palette.CHROME, 6).turned(z=90).row(2, z=0.1)
    rivets = rivets.at(thickness / 2 + 0.001, -0.1, 0.11).mirrored()
    return covers + spine + pages + label + hole.at(y=-0.149, z=0.06) + rivets


@shape_of("binder")
def lever_arch_binder(finish: Finish) -> Parts:
    yield _binder(0.08, finish.pick(OFFICE_COLOURS), finish.pick(("TAX", "BILLS")))


@shape_of("binder")
def lying_binder(finish: Finish) -> Parts:
    yield _binder(0.055, finish.pick(OFFICE_COLOURS), "TAX").turned(y=90).grounded()
    yield decal(0.17, 0.11, markings.printed_page()).at(y=0.02, z=0.057)


@shape_of("binder")
def open_binder(finish: Finish) -> Parts:
    yield slab(0.52, 0.315, 0.008, finish.pick(OFFICE_COLOURS), 0.012)
    pages = box(0.21, 0.29, 0.01, palette.PAPER)
    pages += decal(0.21, 0.29, markings.printed_page()).at(z=0.011)
    yield pages.row(2, x=0.245).at(z=0.008)
    yield box(0.024, 0.27, 0.008, palette.STEEL).at(z=0.008)
    ring = tube([(x, 0, z) for x, z in arc(0.028, -20, 200)], 0.003, palette.CHROME, 6)
    yield ring.row(3, y=0.1).at(z=0.026)
