"""Globes for a desk or a shelf."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import wraps
from scout_env.scenes.homes.kit import Look, Part, Parts, arc, lathe, palette, tube


def _earth(radius: float, finish: Finish) -> Part:
    """Centred on the origin."""
    look = wraps.world_map(*finish.pick(wraps.MAP_COLOURS))
    return lathe(arc(radius, -90, 90, steps=10), look, 18)


def _meridian(radius: float, start_deg: float, end_deg: float, metal: Look) -> Part:
    steps = round((end_deg - start_deg) / 20)
    return tube(
        [(x, 0, z) for x, z in arc(radius, start_deg, end_deg, steps=steps)], 0.005, metal, 4
    )


@shape_of("globe")
def school_globe(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield lathe([(0, 0), (0.09, 0), (0.085, 0.012), (0.014, 0.03), (0.01, 0.06)], metal, 14)
    axle = tube([(0, 0, -0.145), (0, 0, 0.15)], 0.004, metal, 4)
    yield (_earth(0.125, finish) + _meridian(0.14, -90, 90, metal) + axle).turned(y=23).at(z=0.198)


@shape_of("globe")
def library_globe(finish: Finish) -> Parts:
    foot = [(0, 0), (0.1, 0), (0.095, 0.02), (0.02, 0.04), (0.032, 0.08), (0.012, 0.125)]
    yield lathe(foot, finish.pick(palette.WOODS), 10)
    axle = tube([(0, 0, -0.165), (0, 0, 0.18)], 0.004, palette.BRASS, 4)
    ring = _meridian(0.165, 0, 360, palette.BRASS)
    yield (_earth(0.15, finish) + ring + axle).turned(y=23).at(z=0.288)


@shape_of("globe")
def cradled_globe(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield _earth(0.1, finish).turned(y=23).at(z=0.14)
    horizon = [(0.098, 0), (0.13, 0), (0.13, 0.01), (0.098, 0.01)]
    yield lathe(horizon, wood, 18).at(z=0.11)
    yield tube([(0.13, 0, 0), (0.116, 0, 0.112)], (0.006, 0.009), wood, 6).around(3).turned(z=90)
    yield tube([(0, 0, 0.036), (0.125, 0, 0.036)], 0.005, wood, 4).around(3).turned(z=90)
