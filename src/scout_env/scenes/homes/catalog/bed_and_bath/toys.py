"""Teddy bears and rubber ducks."""

from scout_env.scenes.homes.catalog.bed_and_bath.looks import PASTELS
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    cutout,
    dial,
    ellipsoid,
    lathe,
    palette,
    plain,
    textures,
    torus,
    tube,
)

FURS = tuple(map(textures.carpet, ("#a8743f", "#7a5234", "#cfa96e", "#8f6a4e")))
PAW = plain("#e6d2ae", 1.0)
YELLOWS = (plain("#f7cf1e", 0.3), plain("#f9dc4a", 0.3), plain("#f4bd1c", 0.3))
BILL = plain("#ea5f1c", 0.3)


def _blob(width: float, depth: float, height: float, look: Look, sides: int = 6) -> Part:
    """An `ellipsoid` about the origin."""
    return ellipsoid(width, depth, height, look, sides).at(z=-height / 2)


def _bead(radius: float) -> Part:
    """An eye or a nose, bulging to the front."""
    return lathe([(radius, 0), (0, 0.7 * radius)], palette.BLACK_PLASTIC, 8).turned(x=90)


def _bear(fur: Look, ribbon: Look, arm_deg: float, leg_deg: float) -> Part:
    """About its hips. Its limbs hang at 0 degrees, and reach to the front at 90."""
    ear = _blob(0.056, 0.026, 0.056, fur) + dial(0.015, PAW, 6).at(y=-0.0125)
    head = _blob(0.15, 0.13, 0.13, fur, 12) + ear.at(0.057, 0, 0.055).mirrored()
    head += _blob(0.064, 0.06, 0.05, PAW).at(y=-0.055, z=-0.018) + _bead(0.011).at(0, -0.083, -0.01)
    head += _bead(0.008).turned(z=22).at(0.028, -0.057, 0.018).mirrored()
    arm = _blob(0.055, 0.055, 0.135, fur).at(z=-0.05).turned(x=-arm_deg, y=-42, z=-15)
    leg = tube([(0, 0, 0), (0, 0, -0.08), (0, -0.006, -0.115)], (0.036, 0.032, 0.035), fur, 7)
    leg += dial(0.023, PAW, 8).turned(x=80).at(y=-0.006, z=-0.1165)
    limbs = arm.at(0.052, -0.005, 0.125) + leg.turned(x=-leg_deg, z=0.3 * leg_deg).at(x=0.04)
    bow = cutout([(0, 0), (0.036, -0.017), (0.036, 0.017)], 0.012, ribbon).mirrored()
    body = _blob(0.15, 0.13, 0.2, fur, 10).at(z=0.065)
    return body + head.at(z=0.205) + limbs.mirrored() + bow.at(y=-0.052, z=0.135)


@shape_of("teddy_bear")
def sitting_bear(finish: Finish) -> Parts:
    yield _bear(finish.pick(FURS), finish.pick(palette.BRIGHTS[:2]), 35, 90)


@shape_of("teddy_bear")
def standing_bear(finish: Finish) -> Parts:
    yield _bear(finish.pick(FURS), finish.pick(PASTELS), 0, 0).scaled(0.85, 0.85, 0.85)


@shape_of("teddy_bear")
def plump_bear_in_a_jumper(finish: Finish) -> Parts:
    wool = finish.pick(palette.FABRICS[2:6])
    jumper = lathe([(0.076, 0.035), (0.079, 0.07), (0.067, 0.12), (0.04, 0.155)], wool, 10)
    yield (_bear(finish.pick(FURS), wool, 70, 90) + jumper.scaled(y=0.88)).scaled(1.45, 1.35, 1.25)


def _duck(rubber: Look, length: float, head_size: float) -> Part:
    """It swims to the left, since a duck is best known in profile."""
    spine = [
        (-0.5, 0.026),
        (-0.42, 0.026),
        (-0.15, 0.028),
        (0.2, 0.03),
        (0.42, 0.044),
        (0.52, 0.066),
    ]
    body = tube(
        [(x * length, 0, z) for x, z in spine],
        (0.006, 0.021, 0.031, 0.029, 0.016, 0.003),
        rubber,
        10,
    )
    wings = _blob(0.5 * length, 0.018, 0.028, rubber).turned(y=-15).at(0.004, 0.028, 0.034)
    bill = _blob(0.8, 0.6, 0.24, BILL, 8).at(x=-0.48, z=-0.12)
    eyes = _bead(0.08).turned(x=-15, z=-35).at(-0.26, -0.385, 0.13).mirrored("y")
    head = (_blob(1, 1, 1, rubber, 12) + bill + eyes).scaled(head_size, head_size, head_size)
    return (
        body.scaled(y=1.15)
        + wings.mirrored("y")
        + head.at(x=-0.22 * length, z=0.05 + 0.38 * head_size)
    )


@shape_of("rubber_duck")
def classic_duck(finish: Finish) -> Parts:
    yield _duck(finish.pick(YELLOWS), 0.1, 0.05)


@shape_of("rubber_duck")
def duckling(finish: Finish) -> Parts:
    yield _duck(finish.pick(YELLOWS), 0.075, 0.06).scaled(-0.9, 0.9, 0.9)


@shape_of("rubber_duck")
def duck_in_a_swim_ring(finish: Finish) -> Parts:
    ring = torus(0.044, 0.02, finish.pick(palette.BRIGHTS[:2]), 12).scaled(x=1.2).at(z=0.007)
    yield (_duck(finish.pick(YELLOWS), 0.105, 0.048) + ring).scaled(1.2, 1.2, 1.2)
