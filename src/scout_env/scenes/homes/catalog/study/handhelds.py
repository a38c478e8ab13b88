"""Phones and remote controls."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import markings
from scout_env.scenes.homes.catalog.study.pieces import decal, disc, slab
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    cylinder,
    palette,
    plain,
    prints,
    prism,
    rounded_rectangle,
    spline,
    tube,
)

BLACK, WHITE, GREY = palette.PLASTICS
PHONE_CASES = (BLACK, palette.CHROME, plain("#35507a", 0.3), plain("#b8483f", 0.3))
WALLPAPERS = tuple(map(markings.home_screen, ("#27407e", "#5b3a82", "#1f6470")))


def _smartphone(width: float, length: float, finish: Finish) -> Part:
    glass = prism(rounded_rectangle(width - 0.003, length - 0.003, 0.009, 3), 0.002, BLACK)
    screen = decal(width - 0.009, length - 0.014, finish.pick(WALLPAPERS)).at(z=0.0108)
    return slab(width, length, 0.009, finish.pick(PHONE_CASES), 0.01) + glass.at(z=0.008) + screen


@shape_of("cell_phone")
def smartphone(finish: Finish) -> Parts:
    yield _smartphone(0.077, 0.16, finish)


@shape_of("cell_phone")
def propped_smartphone(finish: Finish) -> Parts:
    """It leans on the kickstand of its case."""
    yield _smartphone(0.074, 0.152, finish).at(y=0.076).turned(x=62)
    yield tube([(0, 0.04, 0.074), (0, 0.085, 0.004)], 0.004, BLACK, 4).scaled(x=4)


@shape_of("cell_phone")
def flip_phone(finish: Finish) -> Parts:
    case = finish.pick(PHONE_CASES)
    half = slab(0.052, 0.098, 0.011, case, 0.012)
    yield (half + decal(0.042, 0.078, markings.number_pad()).at(z=0.012)).at(y=-0.049)
    lid = half + decal(0.04, 0.064, finish.pick(WALLPAPERS)).at(y=-0.004, z=0.012)
    lid += decal(0.016, 0.003, GREY).at(y=0.039, z=0.012)
    yield lid.at(y=0.049).turned(x=35).at(y=0.004, z=0.006)
    yield tube([(-0.024, 0, 0.011), (0.024, 0, 0.011)], 0.008, GREY)


def _ring_pad(radius: float, look: Look, centre: Look) -> Part:
    return cylinder(radius, 0.002, look, sides=12) + disc(0.42 * radius, centre).at(z=0.003)


def _buttons(columns: int, rows: int, pitch: float, look: Look) -> Part:
    return disc(0.36 * pitch, look, 8).row(columns, x=pitch).row(rows, y=pitch)


@shape_of("remote_control")
def television_remote(finish: Finish) -> Parts:
    case, keys = finish.pick(((BLACK, WHITE), (plain("#b4b7bc", 0.4), BLACK)))
    yield slab(0.052, 0.21, 0.019, case, 0.012)
    face = _buttons(3, 4, 0.014, keys).at(y=0.052) + _ring_pad(0.018, keys, case).at(y=-0.002)
    face += disc(0.006, palette.BRIGHTS[0]).at(-0.013, 0.092)
    face += decal(0.01, 0.028, keys).row(2, x=0.026).at(y=-0.056)
    face += _buttons(3, 1, 0.014, keys).at(y=-0.086)
    for i, colour in enumerate(palette.BRIGHTS[:4]):
        face += decal(0.008, 0.007, colour).at(0.011 * i - 0.0165, -0.031)
    yield face.at(z=0.02)


@shape_of("remote_control")
def streaming_remote(finish: Finish) -> Parts:
    case, keys = finish.pick(((BLACK, plain("#a4a8ae")), (WHITE, plain("#45484e"))))
    yield slab(0.042, 0.15, 0.015, case, 0.018)
    face = _ring_pad(0.017, keys, case).at(y=0.03) + _buttons(2, 3, 0.016, keys).at(y=-0.014)
    face += disc(0.005, palette.BRIGHTS[0]).at(y=0.061)
    face += decal(0.024, 0.008, palette.BRIGHTS[1]).at(y=-0.05)
    yield face.at(z=0.016)


@shape_of("remote_control")
def waisted_remote(finish: Finish) -> Parts:
    case = finish.pick((BLACK, plain("#4b4e55", 0.4)))
    side = spline([(0.012, -0.11), (0.027, -0.085), (0.023, -0.02), (0.031, 0.06), (0.022, 0.11)])
    yield prism([*side, *side[::-1] * (-1, 1)], 0.023, case)
    face = _buttons(3, 4, 0.013, WHITE).at(y=-0.062) + _ring_pad(0.018, palette.CHROME, case)
    face += decal(0.04, 0.026, prints.readout("TV 12", "#8fd0ff")).at(y=0.068)
    face += _buttons(4, 2, 0.012, palette.BRIGHTS[2]).at(y=0.037)
    yield (face + disc(0.006, palette.BRIGHTS[0]).at(0.01, 0.096)).at(z=0.024)
