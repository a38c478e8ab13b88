"""Televisions, loudspeakers, headphones, and cameras with their lenses to the front."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints
from scout_env.scenes.homes.kit.fittings import knob

PROGRAMMES = (prints.dark_glass(), prints.broadcast(0), prints.broadcast(1))
BLACK = palette.BLACK_PLASTIC
HEADPHONE_SHELLS = (BLACK, palette.WHITE_PLASTIC, *palette.BRIGHTS[:2])
CONES = (plain("#5b5e64", 0.6), plain("#d9c27a", 0.6), plain("#d8d9d6", 0.6))
SILVER = plain("#c6c9ce", 0.35, 0.25)
COATED_GLASS = plain("#2a3c66", 0.1)


def _flat_screen(width: float, finish: Finish) -> Part:
    height = width * 9 / 16
    case = kit.box(width + 0.024, 0.025, height + 0.034, palette.BLACK_PLASTIC, 0.005)
    works = kit.box(0.7 * width, 0.04, 0.55 * height, palette.BLACK_PLASTIC, 0.018)
    works = works.at(y=0.02, z=0.04)
    picture = kit.panel(width, height, finish.pick(PROGRAMMES)).at(y=-0.0135, z=0.022)
    badge = kit.panel(0.05, 0.007, palette.CHROME).at(y=-0.0135, z=0.008)
    return case + works + picture + badge


@shape_of("television")
def television_on_feet(finish: Finish) -> Parts:
    yield _flat_screen(1.2, finish).at(z=0.06)
    foot = kit.bent([(0.47, -0.12, 0), (0.43, 0, 0.065), (0.47, 0.12, 0)], 0.02)
    yield kit.tube(foot, 0.008, finish.pick((palette.IRON, palette.CHROME))).mirrored()


@shape_of("television")
def television_on_pedestal(finish: Finish) -> Parts:
    stand = finish.pick((palette.BLACK_PLASTIC, palette.STEEL))
    yield _flat_screen(0.92, finish).at(z=0.09)
    yield kit.box(0.1, 0.03, 0.16, stand).at(y=0.03, z=0.01)
    yield kit.slab(0.44, 0.22, 0.014, stand, 0.05)


@shape_of("television")
def tube_television(finish: Finish) -> Parts:
    case = finish.pick((palette.WALNUT, palette.GREY_PLASTIC, palette.TEAK))
    yield kit.box(0.04, 0.26, 0.02, palette.RUBBER).at(x=0.24).mirrored()
    yield kit.box(0.62, 0.36, 0.44, case, 0.025).at(z=0.015)
    yield kit.plaque(0.58, 0.01, 0.4, palette.BLACK_PLASTIC, 0.02).at(0, -0.18, 0.235)
    glass = kit.plaque(0.44, 0.01, 0.34, finish.pick(PROGRAMMES), 0.05)
    yield glass.at(-0.05, -0.186, 0.235)
    knobs = kit.cylinder(0.026, 0.02, palette.CHROME)
    yield (knobs.turned(x=90).at(0.23, -0.185, 0.29).row(2, z=0.08))
    yield kit.box(0.08, 0.004, 0.008, palette.GREY_PLASTIC).at(0.23, -0.186, 0.07).row(8, z=0.02)
    yield kit.ellipsoid(0.09, 0.09, 0.05, palette.BLACK_PLASTIC).at(z=0.44)
    yield kit.tube([(0, 0, 0.47), (0.15, 0.03, 0.7)], 0.003, palette.CHROME, 6).mirrored()


def _driver(radius: float, cone: Swatch) -> Part:
    """A cone in its surround, standing out to the front from the origin."""
    rim = kit.lathe([(1.1, 0), (1.08, 0.2), (1, 0.2)], palette.STEEL, 14)
    surround = kit.lathe([(1, 0.2), (0.82, 0.24)], palette.RUBBER, 14)
    paper = kit.lathe([(0.82, 0.24), (0.3, 0.03)], cone, 14)
    dust_cap = kit.lathe([(0.3, 0.03), (0, 0.16)], BLACK, 14)
    return (rim + surround + paper + dust_cap).scaled(radius, radius, radius).turned(x=90)


@shape_of("speaker")
def bookshelf_speaker(finish: Finish) -> Parts:
    yield kit.box(0.19, 0.22, 0.31, finish.pick(palette.WOODS), 0.006)
    yield kit.panel(0.172, 0.292, BLACK).at(y=-0.111, z=0.009)
    yield _driver(0.068, finish.pick(CONES)).at(y=-0.111, z=0.105)
    yield _driver(0.03, CONES[0]).at(y=-0.111, z=0.24)


@shape_of("speaker")
def desktop_speaker(finish: Finish) -> Parts:
    case, cone = finish.pick((*palette.PLASTICS, palette.WALNUT)), finish.pick(CONES)
    column = kit.box(0.11, 0.11, 0.26, case, 0.012)
    column += _driver(0.038, cone).row(2, z=0.092).at(y=-0.055, z=0.105)
    column += knob(palette.CHROME, 0.011).at(y=-0.055, z=0.033)
    yield column.turned(x=-7).at(z=0.012)
    yield kit.slab(0.12, 0.14, 0.02, BLACK, 0.02, 3).at(y=0.008)


@shape_of("speaker")
def portable_speaker(finish: Finish) -> Parts:
    case = finish.pick((*HEADPHONE_SHELLS, palette.TEAK))
    yield kit.plaque(0.3, 0.1, 0.145, case, 0.035).at(z=0.0725)
    yield kit.plaque(0.28, 0.008, 0.126, palette.IRON, 0.028).at(y=-0.048, z=0.0725)
    yield _driver(0.05, finish.pick(CONES)).row(2, x=0.145).at(y=-0.052, z=0.0725)
    yield kit.disc(0.007, palette.CHROME, 6).row(4, x=0.026).at(y=-0.025, z=0.146)


def _headphones(cup_radius: float, band_width: float, shell: Swatch, pad: Swatch) -> Part:
    """Upright as if worn, with the band's centre at the origin."""
    band = kit.tube(kit.upright(kit.arc(0.082, -12, 192, steps=10)), 0.006, shell, 6)
    padding = kit.tube(kit.upright(kit.arc(0.077, 45, 135, steps=4)), 0.008, pad, 6)
    r = cup_radius
    cup = kit.lathe([(r, 0), (0.95 * r, 0.013), (0.65 * r, 0.022), (0, 0.024)], shell, 12)
    profile = [(0.5 * r, -0.008), (0.62 * r, -0.022), (0.95 * r, -0.02), (1.05 * r, -0.009), (r, 0)]
    cup += kit.lathe(profile, pad, 12)
    cup += kit.lathe([(0, -0.008), (0.5 * r, -0.008)], palette.RECESS, 12)
    cup += kit.disc(0.35 * r, palette.CHROME).at(z=0.0245)
    slider = kit.tube([(0.08, 0, -0.012), (0.076, 0, -0.045)], 0.005, palette.CHROME, 4)
    ear = cup.scaled(x=1.12).turned(y=102).at(x=0.056, z=-0.058) + slider
    return (band + padding).scaled(y=band_width / 0.012) + ear.mirrored()


@shape_of("headphones")
def lying_headphones(finish: Finish) -> Parts:
    yield _headphones(0.044, 0.03, finish.pick(HEADPHONE_SHELLS), palette.RUBBER).turned(x=101)


@shape_of("headphones")
def headphones_on_a_stand(finish: Finish) -> Parts:
    headphones = _headphones(
        0.046, 0.032, finish.pick(HEADPHONE_SHELLS), finish.pick(palette.LEATHERS[:3])
    )
    yield headphones.at(z=0.17)
    stem = kit.bent([(0, 0.035, 0), (0, 0.035, 0.234), (0, -0.025, 0.234)], 0.015, 2)
    yield kit.tube(stem, 0.005, palette.STEEL, 4)
    yield kit.cylinder(0.055, 0.008, palette.STEEL, sides=12).at(y=0.01)


@shape_of("headphones")
def headset(finish: Finish) -> Parts:
    """It rests on its band and cups, with its microphone in the air."""
    worn = _headphones(0.035, 0.018, finish.pick(HEADPHONE_SHELLS), palette.RUBBER)
    boom = kit.spline([(-0.075, 0, -0.065), (-0.075, 0.02, -0.115), (-0.03, 0.03, -0.15)], 2)
    microphone = kit.ellipsoid(0.026, 0.016, 0.016, palette.RUBBER, 6).at(-0.025, 0.03, -0.159)
    yield (worn + kit.tube(boom, 0.003, BLACK, 5) + microphone).turned(x=99)


def _lens(radius: float, length: float, barrel: Swatch) -> Part:
    r = radius
    body = kit.lathe([(r, 0), (r, length), (0.86 * r, length)], barrel, 14)
    body += kit.lathe([(1.05 * r, 0.35 * length), (1.05 * r, 0.7 * length)], palette.RUBBER, 14)
    body += kit.lathe([(0.86 * r, length), (0.78 * r, length)], SILVER, 14)
    body += kit.lathe([(0.78 * r, length), (0.55 * r, length - 0.003)], palette.RECESS, 14)
    body += kit.lathe([(0.55 * r, length - 0.003), (0, length)], COATED_GLASS, 14)
    glint = kit.disc(0.11 * r, plain("#dbe6ff", glow=0.6), 6)
    glint = glint.at(-0.2 * r, 0.22 * r, length + 0.0005)
    return (body + glint).turned(x=90)


def _rear_screen(width: float, height: float) -> Part:
    return kit.panel(width, height, prints.art(0)).turned(z=180)


@shape_of("camera")
def reflex_camera(finish: Finish) -> Parts:
    body = finish.pick((BLACK, plain("#3a3c41", 0.55)))
    yield kit.box(0.14, 0.052, 0.085, body, 0.01)
    yield kit.slab(0.034, 0.05, 0.078, palette.RUBBER, 0.015, 3).at(-0.053, -0.024)
    prism_housing = [(-0.032, 0.08), (0.032, 0.08), (0.018, 0.112), (-0.018, 0.112)]
    yield kit.cutout(prism_housing, 0.062, body).at(0.01, -0.005)
    yield kit.panel(0.028, 0.007, palette.WHITE_PLASTIC).at(0.01, -0.037, 0.094)
    yield _lens(0.037, 0.085, BLACK).at(0.01, -0.024, 0.041)
    yield kit.cylinder(0.011, 0.01, SILVER, sides=8).at(x=-0.043, z=0.084)
    yield kit.cylinder(0.006, 0.005, SILVER, sides=8).at(-0.054, -0.036, 0.078)
    yield _rear_screen(0.075, 0.052).at(0.012, 0.027, 0.014)


@shape_of("camera")
def rangefinder_camera(finish: Finish) -> Parts:
    yield kit.slab(0.138, 0.038, 0.08, SILVER, 0.014, 3)
    yield kit.slab(0.14, 0.04, 0.048, finish.pick(palette.LEATHERS[:3]), 0.015, 3).at(z=0.007)
    yield _lens(0.027, 0.036, SILVER).at(0.004, -0.019, 0.035)
    yield kit.panel(0.022, 0.014, COATED_GLASS).at(0.041, -0.02, 0.061)
    yield kit.panel(0.011, 0.009, palette.RECESS).at(-0.04, -0.02, 0.063)
    for x, radius in ((-0.052, 0.009), (-0.028, 0.006), (0.05, 0.01)):
        yield kit.cylinder(radius, 0.008, SILVER, sides=8).at(x=x, z=0.08)
    yield kit.box(0.02, 0.02, 0.008, BLACK).at(x=0.006, z=0.076)


@shape_of("camera")
def compact_camera(finish: Finish) -> Parts:
    body = finish.pick((SILVER, BLACK, *palette.BRIGHTS[:2]))
    yield kit.box(0.11, 0.032, 0.066, body, 0.007)
    yield kit.cylinder(0.029, 0.008, SILVER, sides=14).turned(x=90).at(0.012, -0.016, 0.031)
    yield _lens(0.021, 0.028, SILVER).at(0.012, -0.022, 0.031)
    yield kit.box(0.014, 0.008, 0.04, palette.RUBBER).at(-0.04, -0.016, 0.008)
    flash = kit.box(0.028, 0.018, 0.014, BLACK)
    flash += kit.panel(0.022, 0.008, palette.BULB).at(0, -0.01, 0.004)
    yield flash.at(x=0.032, z=0.065)
    yield kit.cylinder(0.007, 0.005, SILVER, sides=8).at(x=-0.034, z=0.066)
    yield _rear_screen(0.07, 0.048).at(0.01, 0.017, 0.009)
