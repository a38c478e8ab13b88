"""Balls and dumbbells."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import wraps
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    bent,
    cylinder,
    faceted,
    lathe,
    palette,
    plain,
)


def _ball(diameter: float, look: Look) -> Part:
    return lathe(arc(diameter / 2, -90, 90, steps=14), look, 22).turned(x=-10, y=35)


@shape_of("ball")
def football(finish: Finish) -> Parts:
    yield _ball(0.22, wraps.football_panels(finish.pick(("#1f2024", "#27478c"))))


@shape_of("ball")
def basketball(finish: Finish) -> Parts:
    yield _ball(0.24, wraps.basketball_seams(finish.pick(("#d2692a", "#ad5428"))))


@shape_of("ball")
def beach_ball(finish: Finish) -> Parts:
    yield _ball(0.36, wraps.beach_ball_gores(finish.pick(range(2))))


def _lying(half: Part) -> Part:
    """A whole dumbbell along x, from the half of it that stands on z = 0."""
    return half.turned(y=90).mirrored()


@shape_of("dumbbell")
def hexagonal_dumbbell(finish: Finish) -> Parts:
    rubber = finish.pick((palette.IRON, palette.GREY_PLASTIC))
    head = [(0, 0.07), (0.048, 0.07), (0.062, 0.082), (0.062, 0.14), (0.048, 0.152), (0, 0.152)]
    grip = lathe([(0.017, 0), (0.014, 0.07)], palette.CHROME, 10)
    yield _lying(faceted(lathe(head, rubber, 6)) + grip)


@shape_of("dumbbell")
def plate_dumbbell(finish: Finish) -> Parts:
    iron = finish.pick((palette.IRON, *palette.BRIGHTS[:2]))
    half = cylinder(0.013, 0.2, palette.CHROME, sides=8)
    for radius, z in ((0.09, 0.07), (0.075, 0.1), (0.058, 0.13)):
        half += cylinder(radius, 0.025, iron, sides=16).at(z=z)
    yield _lying(half + cylinder(0.025, 0.018, palette.CHROME, sides=6).at(z=0.155))


@shape_of("dumbbell")
def neoprene_dumbbell(finish: Finish) -> Parts:
    coat = plain(finish.pick(("#7a4fa3", "#2f9aa3", "#d65a8a", "#3566b3")), 0.85)
    bell = bent([(0.015, 0.048), (0.04, 0.055), (0.04, 0.105), (0, 0.108)], 0.012, 2)
    yield _lying(lathe([(0.017, 0), *bell], coat, 12))
