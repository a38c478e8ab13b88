"""Computer mice. Their buttons are to the front, so turn one round to lay it ready for a hand."""

import numpy as np

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    box,
    cylinder,
    ellipsoid,
    lathe,
    palette,
    plain,
    spline,
    tube,
)

BLACK, WHITE, GREY = palette.PLASTICS
SILVER = plain("#c3c6cb", 0.4, 0.2)
DOME = np.array([(1, 0.25), (0.95, 0.55), (0.76, 0.82), (0.42, 0.96), (0, 1)])


def _mouse(width: float, length: float, height: float, shell: Look) -> Part:
    """With its buttons towards +y."""
    size = (width / 2, length / 2, height)
    trim = plain("#9a9ea4", 0.4) if shell is BLACK else BLACK
    body = lathe([(0, 0), (0.92, 0), DOME[0]], trim) + lathe(DOME, shell)
    lengthwise = tube(np.insert(DOME, 0, 0, axis=1) * size, 0.0008, trim, 4)
    crosswise = tube(np.insert(DOME, 1, 0, axis=1) * size, 0.0008, trim, 4).mirrored()
    wheel = cylinder(0.011, 0.008, trim, sides=10).turned(y=90)
    wheel = wheel.at(-0.004, 0.27 * length, 0.91 * height - 0.006)
    return body.scaled(*size) + lengthwise + crosswise + wheel


@shape_of("computer_mouse")
def corded_mouse(finish: Finish) -> Parts:
    mouse = _mouse(0.064, 0.115, 0.035, finish.pick((BLACK, plain("#d6cfb9", 0.5), WHITE)))
    cord = spline([(0, 0.055), (0.002, 0.085), (0.03, 0.105), (0.055, 0.085), (0.06, 0.04)])
    mouse += tube([(x, y, 0.003) for x, y in cord], 0.002, BLACK, 5)
    plug = box(0.014, 0.022, 0.008, BLACK) + box(0.011, 0.012, 0.005, SILVER).at(y=-0.017, z=0.001)
    yield (mouse + plug.at(0.06, 0.03)).turned(z=180)


@shape_of("computer_mouse")
def travel_mouse(finish: Finish) -> Parts:
    yield _mouse(0.06, 0.102, 0.027, finish.pick((WHITE, *palette.BRIGHTS[:2]))).turned(z=180)


@shape_of("computer_mouse")
def ergonomic_mouse(finish: Finish) -> Parts:
    mouse = _mouse(0.072, 0.128, 0.042, finish.pick((BLACK, SILVER, GREY)))
    thumb_rest = ellipsoid(0.06, 0.085, 0.014, BLACK, 10).at(-0.024, -0.008)
    thumb_buttons = box(0.008, 0.014, 0.006, SILVER).row(2, y=0.017).at(x=-0.031, z=0.022)
    yield (mouse + thumb_rest + thumb_buttons).turned(z=180)
