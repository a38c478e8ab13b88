"""Electric fans and hair dryers."""

import numpy as np

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain
from scout_env.scenes.homes.kit.fittings import bar_handle

DRYER_CASES = (palette.BLACK_PLASTIC, palette.BRIGHTS[0], palette.PASTELS[3], palette.PASTELS[0])


def _hoop(radius: float, wire: float, swatch: Swatch) -> Part:
    section = [(radius - wire, -wire), (radius + wire, 0), (radius - wire, wire)]
    return kit.lathe([*section, section[0]], swatch, 16)


def _rotor(radius: float, count: int, blades: Swatch, hub: Swatch) -> Part:
    """It blows up the z axis."""
    paddle = np.array(
        [(0.1, -0.05), (0.5, -0.27), (0.82, -0.27), (0.95, 0), (0.8, 0.3), (0.45, 0.24)]
    )
    blade = kit.prism(paddle * radius, 0.002, blades).turned(x=16)
    return blade.around(count) + kit.cylinder(0.2 * radius, 0.05, hub, sides=10).at(z=-0.02)


def _caged_head(radius: float, count: int, body: Swatch, blades: Swatch, wire: Swatch) -> Part:
    """Facing the front, with the rotor at the origin and the motor behind."""
    bow = [(0.02, 0.055), (0.75 * radius, 0.045), (radius, 0), (0.55 * radius, -0.055)]
    cage = kit.tube(kit.upright(bow), 0.0018, wire, 3).around(14)
    cage += _hoop(radius, 0.005, wire) + kit.disc(0.2 * radius, body).at(z=0.058)
    motor = kit.lathe([(0, -0.15), (0.045, -0.14), (0.058, -0.04), (0, -0.03)], body, 8)
    return (cage + motor + _rotor(0.95 * radius, count, blades, body)).turned(x=90)


@shape_of("electric_fan")
def table_fan(finish: Finish) -> Parts:
    body, blades, wire = finish.pick(
        (
            (palette.WHITE_PLASTIC, plain("#4f8fcf", 0.3), palette.WHITE_PLASTIC),
            (palette.IRON, palette.BRASS, palette.IRON),
            (plain("#7fae9f", 0.3), palette.IRON, palette.CHROME),
        )
    )
    profile = [(0, 0), (0.11, 0), (0.1, 0.025), (0.03, 0.045), (0.022, 0.25)]
    yield kit.lathe(profile, body, 12).at(y=0.07)
    yield kit.box(0.014, 0.02, 0.014, palette.GREY_PLASTIC).row(3, x=0.022).at(y=-0.01, z=0.025)
    yield _caged_head(0.16, 4, body, blades, wire).at(z=0.28)


@shape_of("electric_fan")
def pedestal_fan(finish: Finish) -> Parts:
    body = finish.pick(palette.PLASTICS[:2])
    blades = finish.pick((palette.GREY_PLASTIC, plain("#4f8fcf", 0.3)))
    profile = [(0, 0), (0.2, 0), (0.19, 0.025), (0.026, 0.06), (0.022, 0.6), (0, 0.6)]
    stand = kit.lathe(profile, body, 12)
    stand += kit.lathe([(0.013, 0.6), (0.013, 0.85)], palette.CHROME, 6)
    yield (stand + kit.box(0.06, 0.06, 0.18, body).at(z=0.82)).at(y=0.09)
    yield _caged_head(0.21, 3, body, blades, body).at(z=1.03)


@shape_of("electric_fan")
def box_fan(finish: Finish) -> Parts:
    body = finish.pick((palette.WHITE_PLASTIC, plain("#d6cfb9", 0.5), palette.GREY_PLASTIC))
    yield kit.box(0.04, 0.2, 0.015, body).row(2, x=0.34)
    yield kit.frame(0.48, 0.11, 0.48, body, 0.022).at(z=0.015)
    yield kit.box(0.44, 0.008, 0.44, palette.IRON).at(y=0.045, z=0.035)
    grille = kit.tube([(0.03, 0, 0), (0.218, 0, 0)], 0.002, body, 3).around(16)
    grille += kit.join(_hoop(radius, 0.003, body) for radius in (0.13, 0.215))
    works = _rotor(0.21, 5, plain("#b9c4cf", 0.35), body)
    works += (grille + kit.disc(0.045, body)).at(z=0.05)
    yield works.turned(x=90).at(z=0.255)
    yield bar_handle(0.14, body, 0.006).turned(x=-90).at(z=0.495)


def _dryer(case: Swatch, barrel: float, radius: float, grip_deg: float) -> Part:
    """Upright about its motor, blowing to the left."""
    shell = [(0.7 * radius, -0.05), (radius, -0.03), (radius, 0.025), (0.62 * radius, barrel)]
    intake = kit.lathe([(0, -0.057), (0.7 * radius, -0.05)], palette.GREY_PLASTIC, 12)
    band = kit.lathe([(1.02 * radius, -0.028), (1.02 * radius, -0.018)], palette.CHROME, 12)
    profile = [(0.64 * radius, 0), (0.6 * radius, 0.02), (0.85 * radius, 0.045), (0, 0.045)]
    nozzle = kit.lathe(profile, palette.RUBBER, 12)
    motor = kit.lathe(shell, case, 12) + intake + band + nozzle.at(z=barrel)
    grip = kit.tube([(0, 0, 0), (0, 0, -0.09), (0, 0, -0.16)], (0.022, 0.02, 0.016), case)
    switches = kit.box(0.012, 0.012, 0.018, palette.CHROME).at(x=-0.019, z=-0.1).row(2, z=0.026)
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
    yield kit.tube(kit.spline(path), 0.0035, palette.RUBBER, 4)
    yield kit.box(0.03, 0.024, 0.016, palette.RUBBER).at(-0.13, -0.12)


@shape_of("hair_dryer")
def salon_dryer(finish: Finish) -> Parts:
    return _lying_dryer(_dryer(finish.pick(DRYER_CASES), 0.14, 0.043, 12), 0.043, 0.032)


@shape_of("hair_dryer")
def travel_dryer(finish: Finish) -> Parts:
    dryer = kit.join(_lying_dryer(_dryer(finish.pick(DRYER_CASES), 0.085, 0.04, 0), 0.04, 0))
    yield dryer.scaled(-0.85, 0.85, 0.85)


@shape_of("hair_dryer")
def dryer_in_a_stand(finish: Finish) -> Parts:
    yield _dryer(finish.pick(DRYER_CASES), 0.115, 0.042, 6).at(z=0.18)
    stand = [(0, 0), (0.06, 0), (0.06, 0.008), (0.026, 0.014), (0.024, 0.05), (0, 0.05)]
    yield kit.lathe(stand, finish.pick(palette.TAPS), 12).at(x=0.015)
    knots = [(0.03, 0, 0.03), (0.08, -0.01, 0.03), (0.1, -0.05, 0.004), (0.03, -0.085, 0.004)]
    cord = kit.spline(knots)
    yield kit.tube(cord, 0.0035, palette.RUBBER, 4)
