"""What stands by a basin: soap, shampoo, toothbrushes and hair dryers."""

from scout_env.scenes.homes.catalog.bed_and_bath.lofts import ring, solid
from scout_env.scenes.homes.catalog.bed_and_bath.looks import PASTELS, TAPS
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    box,
    cylinder,
    join,
    lathe,
    palette,
    panel,
    plain,
    prints,
    prism,
    rounded_rectangle,
    spline,
    tube,
    vessel,
)

SHAMPOO_COLORS = ("#2f8f83", "#c9507c", "#3566b0", "#d98a2b")
DRYER_CASES = (palette.BLACK_PLASTIC, palette.BRIGHTS[0], PASTELS[3], PASTELS[0])


def _pump(look: Look) -> Part:
    """On a neck at the origin, with its spout to the left."""
    stem = [
        (0.015, 0),
        (0.015, 0.016),
        (0.005, 0.017),
        (0.005, 0.04),
        (0.013, 0.04),
        (0.013, 0.051),
        (0, 0.051),
    ]
    spout = tube([(0, 0, 0.046), (-0.036, 0, 0.046), (-0.047, 0, 0.037)], (0.005, 0.0035), look, 6)
    return lathe(stem, look, 10) + spout


@shape_of("soap_dispenser")
def round_dispenser(finish: Finish) -> Parts:
    jar = spline([(0.032, 0), (0.046, 0.04), (0.038, 0.085), (0.014, 0.11)], 2)
    yield lathe([(0, 0), *jar], finish.pick(palette.CERAMICS)) + _pump(finish.pick(TAPS)).at(
        z=0.108
    )


@shape_of("soap_dispenser")
def stone_dispenser(finish: Finish) -> Parts:
    yield box(0.07, 0.07, 0.125, finish.pick(palette.STONES), 0.006) + _pump(finish.pick(TAPS)).at(
        z=0.125
    )


@shape_of("soap_dispenser")
def hand_wash(finish: Finish) -> Parts:
    bottle = (
        (0.08, 0.05, 0, 0.02),
        (0.08, 0.05, 0.085, 0.02),
        (0.06, 0.04, 0.11, 0.018),
        (0.03, 0.03, 0.12, 0.014),
    )
    yield solid(finish.pick(PASTELS), *(ring(*size) for size in bottle))
    yield panel(0.054, 0.062, prints.label("SOAP", "#f4f2ec", "#27476b")).at(y=-0.0255, z=0.014)
    yield _pump(palette.WHITE_PLASTIC).at(z=0.12)


def _shampoo_label(width: float, height: float, color: str) -> Part:
    return panel(width, height, prints.label("Shampoo", color, "#ffffff"))


@shape_of("shampoo_bottle")
def flip_top_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    bottle = (
        (0.075, 0.042, 0, 0.014),
        (0.09, 0.042, 0.11, 0.014),
        (0.078, 0.042, 0.16, 0.016),
        (0.056, 0.038, 0.185, 0.017),
    )
    yield solid(palette.WHITE_PLASTIC, *(ring(*size) for size in bottle))
    yield solid(
        plain(color, 0.3), ring(0.057, 0.039, 0.185, 0.017), ring(0.048, 0.034, 0.218, 0.016)
    )
    yield _shampoo_label(0.066, 0.11, color).at(y=-0.0215, z=0.035)


@shape_of("shampoo_bottle")
def round_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    yield lathe(
        [(0, 0), (0.033, 0), (0.033, 0.15), (0.027, 0.168), (0.012, 0.176)], plain(color, 0.3)
    )
    yield lathe([(0.0338, 0.04), (0.0338, 0.13)], prints.label("Shampoo", "#f4f2ec", color), 8, 130)
    yield cylinder(0.017, 0.03, finish.pick(palette.PLASTICS[:2]), sides=12).at(z=0.173)


@shape_of("shampoo_bottle")
def upturned_shampoo(finish: Finish) -> Parts:
    color = finish.pick(SHAMPOO_COLORS)
    yield solid(palette.WHITE_PLASTIC, ring(0.058, 0.042, 0, 0.02), ring(0.06, 0.042, 0.03, 0.02))
    bottle = (
        (0.062, 0.044, 0.03, 0.02),
        (0.084, 0.044, 0.09, 0.014),
        (0.086, 0.044, 0.16, 0.014),
        (0.06, 0.024, 0.195, 0.011),
    )
    yield solid(plain(color, 0.5), *(ring(*size) for size in bottle))
    yield _shampoo_label(0.066, 0.085, color).at(y=-0.0225, z=0.075)


def _toothbrushes(count: int, spacing: float, fan_deg: float, finish: Finish) -> Parts:
    """Side by side, with their bristles in profile."""
    first = finish.pick(range(len(palette.BRIGHTS)))
    for i in range(count):
        plastic, offset = palette.BRIGHTS[(first + i) % len(palette.BRIGHTS)], i - (count - 1) / 2
        handle = tube(
            [(0, 0, 0.012), (0, 0, 0.11), (0.003, 0, 0.15), (0, 0, 0.2)],
            (0.005, 0.007, 0.0035, 0.005),
            plastic,
            6,
        )
        bristles = box(0.014, 0.01, 0.028, palette.WHITE_PLASTIC).at(x=-0.01, z=0.17)
        yield (handle + bristles).turned(z=20 * i).turned(y=fan_deg * offset).at(x=spacing * offset)


@shape_of("toothbrush_holder")
def tumbler_holder(finish: Finish) -> Parts:
    yield vessel([(0.03, 0), (0.039, 0.1)], 0.004, finish.pick(palette.CERAMICS))
    yield from _toothbrushes(2, 0.008, 26, finish)


@shape_of("toothbrush_holder")
def caddy_holder(finish: Finish) -> Parts:
    yield prism(
        rounded_rectangle(0.125, 0.055, 0.024), 0.085, finish.pick((*PASTELS[:3], palette.BIRCH))
    )
    yield cylinder(0.012, 0.001, palette.RECESS, sides=8).row(3, x=0.038).at(z=0.085)
    yield from _toothbrushes(3, 0.034, 3, finish)


@shape_of("toothbrush_holder")
def square_holder(finish: Finish) -> Parts:
    yield vessel([(0.036, 0), (0.036, 0.105)], 0.005, finish.pick(palette.STONES), 4)
    yield from _toothbrushes(3, 0.006, 11, finish)


def _dryer(case: Look, barrel: float, radius: float, grip_deg: float) -> Part:
    """Upright about its motor, blowing to the left."""
    shell = [(0.7 * radius, -0.05), (radius, -0.03), (radius, 0.025), (0.62 * radius, barrel)]
    intake = lathe([(0, -0.057), (0.7 * radius, -0.05)], palette.GREY_PLASTIC, 12)
    band = lathe([(1.02 * radius, -0.028), (1.02 * radius, -0.018)], palette.CHROME, 12)
    nozzle = lathe(
        [(0.64 * radius, 0), (0.6 * radius, 0.02), (0.85 * radius, 0.045), (0, 0.045)],
        palette.RUBBER,
        12,
    )
    motor = lathe(shell, case, 12) + intake + band + nozzle.at(z=barrel)
    grip = tube([(0, 0, 0), (0, 0, -0.09), (0, 0, -0.16)], (0.022, 0.02, 0.016), case)
    switches = box(0.012, 0.012, 0.018, palette.CHROME).at(x=-0.019, z=-0.1).row(2, z=0.026)
    return motor.turned(y=-90) + (grip + switches).turned(y=-grip_deg)


def _lying_dryer(dryer: Part, radius: float, cord_x: float) -> Parts:
    """On its side, with its cord curled towards its nozzle."""
    yield dryer.turned(x=-90).at(z=radius)
    path = [
        (cord_x, -0.15, radius),
        (cord_x - 0.01, -0.2, 0.01),
        (-0.06, -0.2, 0.004),
        (-0.07, -0.13, 0.004),
        (-0.12, -0.12, 0.004),
    ]
    yield tube(spline(path), 0.0035, palette.RUBBER, 4)
    yield box(0.03, 0.024, 0.016, palette.RUBBER).at(-0.13, -0.12)


@shape_of("hair_dryer")
def salon_dryer(finish: Finish) -> Parts:
    return _lying_dryer(_dryer(finish.pick(DRYER_CASES), 0.14, 0.043, 12), 0.043, 0.032)


@shape_of("hair_dryer")
def travel_dryer(finish: Finish) -> Parts:
    yield join(_lying_dryer(_dryer(finish.pick(DRYER_CASES), 0.085, 0.04, 0), 0.04, 0)).scaled(
        -0.85, 0.85, 0.85
    )


@shape_of("hair_dryer")
def dryer_in_a_stand(finish: Finish) -> Parts:
    yield _dryer(finish.pick(DRYER_CASES), 0.115, 0.042, 6).at(z=0.18)
    stand = [(0, 0), (0.06, 0), (0.06, 0.008), (0.026, 0.014), (0.024, 0.05), (0, 0.05)]
    yield lathe(stand, finish.pick(TAPS), 12).at(x=0.015)
    cord = spline(
        [(0.03, 0, 0.03), (0.08, -0.01, 0.03), (0.1, -0.05, 0.004), (0.03, -0.085, 0.004)]
    )
    yield tube(cord, 0.0035, palette.RUBBER, 4)
