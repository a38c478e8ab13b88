"""Cameras, with their lenses to the front."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study.pieces import disc, slab
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    box,
    cutout,
    cylinder,
    lathe,
    palette,
    panel,
    plain,
    prints,
)

BLACK, SILVER = palette.BLACK_PLASTIC, plain("#c6c9ce", 0.35, 0.25)
COATED_GLASS = plain("#2a3c66", 0.1)


def _lens(radius: float, length: float, barrel: Look) -> Part:
    r = radius
    body = lathe([(r, 0), (r, length), (0.86 * r, length)], barrel, 14)
    body += lathe([(1.05 * r, 0.35 * length), (1.05 * r, 0.7 * length)], palette.RUBBER, 14)
    body += lathe([(0.86 * r, length), (0.78 * r, length)], SILVER, 14)
    body += lathe([(0.78 * r, length), (0.55 * r, length - 0.003)], palette.RECESS, 14)
    body += lathe([(0.55 * r, length - 0.003), (0, length)], COATED_GLASS, 14)
    glint = disc(0.11 * r, plain("#dbe6ff", glow=0.6), 6).at(-0.2 * r, 0.22 * r, length + 0.0005)
    return (body + glint).turned(x=90)


def _rear_screen(width: float, height: float) -> Part:
    return panel(width, height, prints.art(0)).turned(z=180)


@shape_of("camera")
def reflex_camera(finish: Finish) -> Parts:
    body = finish.pick((BLACK, plain("#3a3c41", 0.55)))
    yield box(0.14, 0.052, 0.085, body, 0.01)
    yield slab(0.034, 0.05, 0.078, palette.RUBBER, 0.015).at(-0.053, -0.024)
    prism_housing = [(-0.032, 0.08), (0.032, 0.08), (0.018, 0.112), (-0.018, 0.112)]
    yield cutout(prism_housing, 0.062, body).at(0.01, -0.005)
    yield panel(0.028, 0.007, palette.WHITE_PLASTIC).at(0.01, -0.037, 0.094)
    yield _lens(0.037, 0.085, BLACK).at(0.01, -0.024, 0.041)
    yield cylinder(0.011, 0.01, SILVER, sides=8).at(x=-0.043, z=0.084)
    yield cylinder(0.006, 0.005, SILVER, sides=8).at(-0.054, -0.036, 0.078)
    yield _rear_screen(0.075, 0.052).at(0.012, 0.027, 0.014)


@shape_of("camera")
def rangefinder_camera(finish: Finish) -> Parts:
    yield slab(0.138, 0.038, 0.08, SILVER, 0.014)
    yield slab(0.14, 0.04, 0.048, finish.pick(palette.LEATHERS[:3]), 0.015).at(z=0.007)
    yield _lens(0.027, 0.036, SILVER).at(0.004, -0.019, 0.035)
    yield panel(0.022, 0.014, COATED_GLASS).at(0.041, -0.02, 0.061)
    yield panel(0.011, 0.009, palette.RECESS).at(-0.04, -0.02, 0.063)
    for x, radius in ((-0.052, 0.009), (-0.028, 0.006), (0.05, 0.01)):
        yield cylinder(radius, 0.008, SILVER, sides=8).at(x=x, z=0.08)
    yield box(0.02, 0.02, 0.008, BLACK).at(x=0.006, z=0.076)


@shape_of("camera")
def compact_camera(finish: Finish) -> Parts:
    body = finish.pick((SILVER, BLACK, *palette.BRIGHTS[:2]))
    yield box(0.11, 0.032, 0.066, body, 0.007)
    yield cylinder(0.029, 0.008, SILVER, sides=14).turned(x=90).at(0.012, -0.016, 0.031)
    yield _lens(0.021, 0.028, SILVER).at(0.012, -0.022, 0.031)
    yield box(0.014, 0.008, 0.04, palette.RUBBER).at(-0.04, -0.016, 0.008)
    flash = box(0.028, 0.018, 0.014, BLACK) + panel(0.022, 0.008, palette.BULB).at(0, -0.01, 0.004)
    yield flash.at(x=0.032, z=0.065)
    yield cylinder(0.007, 0.005, SILVER, sides=8).at(x=-0.034, z=0.066)
    yield _rear_screen(0.07, 0.048).at(0.01, 0.017, 0.009)
