"""Plungers and spray bottles."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints
from scout_env.scenes.homes.kit.lofts import ring, solid

CUPS = (plain("#a8382a", 0.6), palette.RUBBER, plain("#b5502f", 0.6))


@shape_of("plunger")
def cup_plunger(finish: Finish) -> Parts:
    cup = [
        (0, 0),
        (0.075, 0),
        (0.075, 0.01),
        *kit.arc(0.068, 0, 72, (0, 0.01), 4),
        (0.019, 0.1),
        (0, 0.1),
    ]
    yield kit.lathe(cup, finish.pick(CUPS))
    yield kit.cylinder(0.011, 0.4, finish.pick((palette.BIRCH, palette.OAK)), sides=8).at(z=0.1)


@shape_of("plunger")
def flanged_plunger(finish: Finish) -> Parts:
    bell = [
        (0, 0),
        (0.04, 0),
        (0.045, 0.035),
        (0.075, 0.04),
        *kit.arc(0.072, 0, 72, (0, 0.06), 4),
        (0.018, 0.16),
        (0, 0.16),
    ]
    shaft = [(0.011, 0.16), (0.011, 0.45), (0.017, 0.47), (0.016, 0.56), (0, 0.57)]
    yield kit.lathe(bell, finish.pick(CUPS))
    yield kit.lathe(shaft, finish.pick((palette.BRIGHTS[2], palette.OAK)), 8)


@shape_of("plunger")
def stepped_plunger(finish: Finish) -> Parts:
    rubber = finish.pick((*CUPS[:2], palette.BRIGHTS[1]))
    steps = [
        (0.08, 0),
        (0.078, 0.025),
        (0.064, 0.032),
        (0.06, 0.055),
        (0.045, 0.062),
        (0.036, 0.085),
        (0.016, 0.095),
        (0.015, 0.12),
    ]
    yield kit.lathe([(0, 0), *steps, (0, 0.12)], rubber)
    yield kit.cylinder(0.01, 0.3, palette.BIRCH, sides=8).at(z=0.12)
    yield kit.ellipsoid(0.04, 0.04, 0.045, rubber, 8).at(z=0.4)


def _sprayer(head: Swatch, trigger: Swatch) -> Part:
    """On a neck at the origin, aiming to the left."""
    hood = [
        (-0.014, 0.014),
        (0.014, 0.014),
        (0.018, 0.032),
        (0.036, 0.036),
        (0.026, 0.058),
        (-0.048, 0.06),
        (-0.048, 0.04),
        (-0.018, 0.036),
    ]
    lever = [
        (-0.04, 0.04),
        (-0.042, 0.015),
        (-0.054, -0.012),
        (-0.046, -0.012),
        (-0.032, 0.012),
        (-0.026, 0.04),
    ]
    nozzle = kit.box(0.015, 0.018, 0.018, trigger).at(x=-0.055, z=0.041)
    collar = kit.cylinder(0.017, 0.016, trigger, sides=10)
    return collar + kit.cutout(hood, 0.024, head) + kit.cutout(lever, 0.012, trigger) + nozzle


@shape_of("spray_bottle")
def glass_cleaner(finish: Finish) -> Parts:
    bottle = (
        (0.1, 0.055, 0, 0.018),
        (0.1, 0.055, 0.11, 0.018),
        (0.045, 0.038, 0.165, 0.017),
        (0.03, 0.03, 0.205, 0.014),
    )
    yield solid(finish.pick(palette.BRIGHTS[1:]), *(ring(*size) for size in bottle))
    yield kit.panel(0.07, 0.08, prints.label("CLEAN", "#f4f2ec", "#27476b")).at(y=-0.028, z=0.018)
    yield _sprayer(palette.WHITE_PLASTIC, palette.BRIGHTS[0]).at(z=0.205)


@shape_of("spray_bottle")
def round_sprayer(finish: Finish) -> Parts:
    accent = finish.pick(palette.BRIGHTS)
    profile = [(0, 0), (0.04, 0), (0.04, 0.12), (0.018, 0.16), (0.014, 0.19)]
    yield kit.lathe(profile, palette.WHITE_PLASTIC)
    yield kit.lathe([(0.0408, 0.03), (0.0408, 0.1)], accent)
    yield _sprayer(accent, palette.GREY_PLASTIC).at(z=0.19)


@shape_of("spray_bottle")
def plant_mister(finish: Finish) -> Parts:
    flask = kit.spline([(0.042, 0), (0.052, 0.035), (0.03, 0.095), (0.014, 0.135)], 2)
    yield kit.lathe([(0, 0), *flask], finish.pick((plain("#8a4f1c", 0.2), plain("#4f9a8a", 0.2))))
    yield _sprayer(palette.BLACK_PLASTIC, palette.BLACK_PLASTIC).turned(z=180).at(z=0.135)
