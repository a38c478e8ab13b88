"""Coffee tables and side tables."""

from scout_env.scenes.homes.catalog.fittings import drawer, splayed_legs
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Parts,
    bent,
    board,
    box,
    cylinder,
    lathe,
    palette,
    prism,
    rounded_rectangle,
    spline,
    support,
    tube,
    vessel,
)


@shape_of("coffee_table")
def shelved_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield board(1.1, 0.6, 0.035, wood, 0.006).at(z=0.405)
    yield box(0.05, 0.05, 0.405, wood).at(0.49, 0.24).mirrored("xy")
    yield box(0.98, 0.48, 0.05, wood).at(z=0.355)
    yield board(0.93, 0.48, 0.02, wood).at(z=0.11)


@shape_of("coffee_table")
def surfboard_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield prism(rounded_rectangle(1.2, 0.58, 0.26, 6), 0.026, wood).at(z=0.39)
    yield support(0.9, 0.44).at(z=0.416)
    yield splayed_legs(0.38, 0.16, 0.39, wood)
    yield box(0.76, 0.32, 0.035, wood).at(z=0.355)


@shape_of("coffee_table")
def round_stone_table(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield cylinder(0.43, 0.025, finish.pick(palette.STONES), sides=32).at(z=0.395)
    yield support(0.58, 0.58).at(z=0.42)
    yield cylinder(0.415, 0.02, metal, sides=24).at(z=0.375)
    yield tube(bent([(0.39, 0, 0.38), (0.39, 0, 0.012), (0, 0, 0.012)], 0.05), 0.012, metal).around(
        4
    )


@shape_of("side_table")
def pedestal_table(finish: Finish) -> Parts:
    stem = spline([(0.17, 0.008), (0.06, 0.035), (0.022, 0.14), (0.02, 0.42), (0.07, 0.52)])
    yield lathe([(0, 0), (0.17, 0), *stem], finish.pick((palette.WHITE_PAINT, *palette.METALS)))
    top = finish.pick((palette.WHITE_MARBLE, *palette.WOODS))
    yield cylinder(0.24, 0.022, top, 0.25, 28).at(z=0.52)
    yield support(0.34, 0.34).at(z=0.542)


@shape_of("side_table")
def drawer_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield board(0.48, 0.44, 0.022, wood, 0.005).at(z=0.56)
    yield cylinder(0.012, 0.56, wood, 0.021, 4).at(0.2, 0.18).mirrored("xy")
    yield box(0.4, 0.36, 0.13, wood).at(z=0.43)
    yield drawer(0.33, 0.1, wood, finish.pick(palette.METALS)).at(y=-0.18, z=0.445)
    yield board(0.36, 0.36, 0.016, wood).at(z=0.15)


@shape_of("side_table")
def tripod_table(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield vessel([(0.21, 0), (0.225, 0.035)], 0.012, finish.pick(palette.CABINETS), 28).at(z=0.48)
    yield support(0.27, 0.27).at(z=0.492)
    yield tube([(0.21, 0, 0), (0.12, 0, 0.483)], (0.011, 0.018), wood).around(3)
    yield tube([(0, 0, 0.24), (0.165, 0, 0.24)], 0.008, wood).around(3)
