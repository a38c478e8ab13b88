"""Headphones and loudspeakers."""

from scout_env.scenes.homes.catalog.fittings import knob
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study.pieces import disc, slab
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    bent,
    box,
    cutout,
    cylinder,
    ellipsoid,
    lathe,
    palette,
    panel,
    plain,
    rounded_rectangle,
    spline,
    tube,
)

BLACK = palette.BLACK_PLASTIC
SHELLS = (BLACK, palette.WHITE_PLASTIC, *palette.BRIGHTS[:2])
CONES = (plain("#5b5e64", 0.6), plain("#d9c27a", 0.6), plain("#d8d9d6", 0.6))


def _headphones(cup_radius: float, band_width: float, shell: Look, pad: Look) -> Part:
    """Upright as if worn, with the band's centre at the origin."""
    band = tube([(x, 0, z) for x, z in arc(0.082, -12, 192, steps=10)], 0.006, shell, 6)
    padding = tube([(x, 0, z) for x, z in arc(0.077, 45, 135, steps=4)], 0.008, pad, 6)
    r = cup_radius
    cup = lathe([(r, 0), (0.95 * r, 0.013), (0.65 * r, 0.022), (0, 0.024)], shell, 12)
    cup += lathe(
        [(0.5 * r, -0.008), (0.62 * r, -0.022), (0.95 * r, -0.02), (1.05 * r, -0.009), (r, 0)],
        pad,
        12,
    )
    cup += lathe([(0, -0.008), (0.5 * r, -0.008)], palette.RECESS, 12)
    cup += disc(0.35 * r, palette.CHROME).at(z=0.0245)
    slider = tube([(0.08, 0, -0.012), (0.076, 0, -0.045)], 0.005, palette.CHROME, 4)
    ear = cup.scaled(x=1.12).turned(y=102).at(x=0.056, z=-0.058) + slider
    return (band + padding).scaled(y=band_width / 0.012) + ear.mirrored()


@shape_of("headphones")
def lying_headphones(finish: Finish) -> Parts:
    yield _headphones(0.044, 0.03, finish.pick(SHELLS), palette.RUBBER).turned(x=101)


@shape_of("headphones")
def headphones_on_a_stand(finish: Finish) -> Parts:
    yield _headphones(0.046, 0.032, finish.pick(SHELLS), finish.pick(palette.LEATHERS[:3])).at(
        z=0.17
    )
    stem = bent([(0, 0.035, 0), (0, 0.035, 0.234), (0, -0.025, 0.234)], 0.015, 2)
    yield tube(stem, 0.005, palette.STEEL, 4)
    yield cylinder(0.055, 0.008, palette.STEEL, sides=12).at(y=0.01)


@shape_of("headphones")
def headset(finish: Finish) -> Parts:
    """It rests on its band and cups, with its microphone in the air."""
    worn = _headphones(0.035, 0.018, finish.pick(SHELLS), palette.RUBBER)
    boom = spline([(-0.075, 0, -0.065), (-0.075, 0.02, -0.115), (-0.03, 0.03, -0.15)], 2)
    microphone = ellipsoid(0.026, 0.016, 0.016, palette.RUBBER, 6).at(-0.025, 0.03, -0.159)
    yield (worn + tube(boom, 0.003, BLACK, 5) + microphone).turned(x=99)


def _driver(radius: float, cone: Look) -> Part:
    """A cone in its surround, standing out to the front from the origin."""
    rim = lathe([(1.1, 0), (1.08, 0.2), (1, 0.2)], palette.STEEL, 14)
    surround = lathe([(1, 0.2), (0.82, 0.24)], palette.RUBBER, 14)
    paper = lathe([(0.82, 0.24), (0.3, 0.03)], cone, 14)
    dust_cap = lathe([(0.3, 0.03), (0, 0.16)], BLACK, 14)
    return (rim + surround + paper + dust_cap).scaled(radius, radius, radius).turned(x=90)


@shape_of("speaker")
def bookshelf_speaker(finish: Finish) -> Parts:
    yield box(0.19, 0.22, 0.31, finish.pick(palette.WOODS), 0.006)
    yield panel(0.172, 0.292, BLACK).at(y=-0.111, z=0.009)
    yield _driver(0.068, finish.pick(CONES)).at(y=-0.111, z=0.105)
    yield _driver(0.03, CONES[0]).at(y=-0.111, z=0.24)


@shape_of("speaker")
def desktop_speaker(finish: Finish) -> Parts:
    case, cone = finish.pick((*palette.PLASTICS, palette.WALNUT)), finish.pick(CONES)
    column = box(0.11, 0.11, 0.26, case, 0.012)
    column += _driver(0.038, cone).row(2, z=0.092).at(y=-0.055, z=0.105)
    column += knob(palette.CHROME, 0.011).at(y=-0.055, z=0.033)
    yield column.turned(x=-7).at(z=0.012)
    yield slab(0.12, 0.14, 0.02, BLACK, 0.02).at(y=0.008)


@shape_of("speaker")
def portable_speaker(finish: Finish) -> Parts:
    case = finish.pick((*SHELLS, palette.TEAK))
    yield cutout(rounded_rectangle(0.3, 0.145, 0.035), 0.1, case).at(z=0.0725)
    yield cutout(rounded_rectangle(0.28, 0.126, 0.028), 0.008, palette.IRON).at(y=-0.048, z=0.0725)
    yield _driver(0.05, finish.pick(CONES)).row(2, x=0.145).at(y=-0.052, z=0.0725)
    yield disc(0.007, palette.CHROME, 6).row(4, x=0.026).at(y=-0.025, z=0.146)
