"""Game controllers, lying face up."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study.pieces import decal, disc
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    box,
    cylinder,
    ellipsoid,
    join,
    lathe,
    palette,
    plain,
    prism,
    spline,
    tube,
)

BLACK, WHITE, GREY = palette.PLASTICS


def _cross(look: Look) -> Part:
    return box(0.028, 0.009, 0.004, look) + box(0.009, 0.028, 0.004, look)


def _action_buttons() -> Part:
    return join(
        lathe([(0.0058, 0), (0.005, 0.004), (0, 0.004)], colour, 6).at(x=0.012).turned(z=90 * i)
        for i, colour in enumerate(palette.BRIGHTS[:4])
    )


def _thumbstick() -> Part:
    stick = lathe([(0.004, 0), (0.004, 0.009), (0.01, 0.011), (0.009, 0.015), (0, 0.014)], GREY, 8)
    return stick + disc(0.013, palette.RECESS).at(z=0.001)


@shape_of("game_controller")
def winged_controller(finish: Finish) -> Parts:
    shell = finish.pick((WHITE, BLACK, *palette.BRIGHTS[:2]))
    edge = [(0.025, -0.03), (0.048, -0.042), (0.068, -0.066), (0.081, -0.045), (0.072, 0.015)]
    side = spline([*edge, (0.055, 0.04), (0.02, 0.043)], 2)
    yield prism([*side, *side[::-1] * (-1, 1)], 0.022, shell).at(z=0.01)
    grip = ellipsoid(0.044, 0.1, 0.036, shell, 8).turned(z=14).at(0.061, -0.025)
    yield (grip + box(0.032, 0.012, 0.012, GREY).at(0.04, 0.042, 0.017)).mirrored()
    face = _thumbstick().at(-0.043, 0.017) + _thumbstick().at(0.021, -0.012)
    face += _cross(GREY).at(-0.021, -0.012) + _action_buttons().at(0.044, 0.018)
    yield (face + disc(0.006, palette.CHROME).at(y=0.027, z=0.001)).at(z=0.032)


@shape_of("game_controller")
def twin_stick_controller(finish: Finish) -> Parts:
    shell = finish.pick((BLACK, WHITE, plain("#b4b5b8", 0.45)))
    yield box(0.1, 0.05, 0.022, shell).at(y=0.008, z=0.01)
    pod = cylinder(0.028, 0.026, shell, sides=12).at(0.05, 0.012, 0.008)
    grip = tube(
        [(0.053, 0.005, 0.017), (0.069, -0.055, 0.016), (0.071, -0.066, 0.014)],
        (0.018, 0.017, 0.009),
        shell,
    )
    stick = cylinder(0.018, 0.022, shell, sides=8) + _thumbstick().at(z=0.022)
    yield (pod + grip + stick.at(0.023, -0.02, 0.011)).mirrored()
    yield (_cross(GREY).at(-0.05, 0.012) + _action_buttons().at(0.05, 0.012)).at(z=0.034)
    yield decal(0.036, 0.02, GREY).at(y=0.018, z=0.033)


@shape_of("game_controller")
def retro_controller(finish: Finish) -> Parts:
    shell = finish.pick((plain("#c5c5c8", 0.45), plain("#dcd5c0", 0.45)))
    lobe = arc(0.032, -130, 90, (0.043, 0), 9)
    yield prism([*lobe, *lobe[::-1] * (-1, 1)], 0.02, shell)
    face = _cross(BLACK).at(x=-0.043) + _action_buttons().at(x=0.043)
    face += disc(0.025, GREY, 14).at(x=0.043, z=0.001)
    yield (face + box(0.011, 0.005, 0.003, BLACK).turned(z=35).row(2, x=0.016)).at(z=0.02)
    cord = spline(
        [(0, 0.03, 0.01), (0.004, 0.06, 0.003), (0.04, 0.07, 0.003), (0.07, 0.055, 0.003)]
    )
    yield tube(cord, 0.0022, BLACK, 5)
