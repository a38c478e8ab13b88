"""Dining tables, chairs and stools."""

from scout_env.scenes.homes.catalog.fittings import splayed_legs
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Parts,
    arc,
    bent,
    board,
    box,
    cushion,
    cylinder,
    frame,
    lathe,
    palette,
    prism,
    rounded_rectangle,
    spline,
    support,
    torus,
    tube,
)


@shape_of("dining_table")
def farmhouse_table(finish: Finish) -> Parts:
    base = finish.pick((palette.WHITE_PAINT, palette.OAK, palette.WALNUT))
    turning = [(0.02, 0), (0.04, 0.44), (0.024, 0.5), (0.04, 0.54), (0.026, 0.6)]
    leg = lathe(turning, base, 10) + box(0.075, 0.075, 0.12, base).at(z=0.595)
    yield leg.at(0.61, 0.34).mirrored("xy") + box(1.24, 0.7, 0.09, base).at(z=0.625)
    yield board(1.4, 0.85, 0.035, finish.pick(palette.WOODS[:4]), 0.006).at(z=0.715)


@shape_of("dining_table")
def round_pedestal_table(finish: Finish) -> Parts:
    stem = spline([(0.3, 0.012), (0.11, 0.06), (0.05, 0.25), (0.05, 0.58), (0.15, 0.72)])
    yield lathe([(0, 0), (0.3, 0), *stem], finish.pick((palette.WHITE_PAINT, palette.IRON)), 20)
    top = finish.pick((palette.WHITE_MARBLE, *palette.WOODS[:3]))
    yield cylinder(0.53, 0.03, top, 0.55, 36).at(z=0.72) + support(0.76, 0.76).at(z=0.75)


@shape_of("dining_table")
def slab_table(finish: Finish) -> Parts:
    yield frame(0.72, 0.07, 0.705, palette.IRON, 0.035).turned(z=90).row(2, x=1.36)
    yield box(1.3, 0.05, 0.04, palette.IRON).at(z=0.665)
    yield board(1.7, 0.9, 0.045, finish.pick(palette.WOODS), 0.005).at(z=0.705)


@shape_of("chair")
def ladder_back_chair(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield board(0.43, 0.39, 0.025, finish.pick(palette.WOODS[:4]), 0.008).at(y=-0.025, z=0.43)
    yield box(0.37, 0.36, 0.05, wood).at(z=0.38)
    yield cylinder(0.013, 0.43, wood, 0.019, 4).at(0.18, -0.18).mirrored()
    yield tube([(0.18, 0.23, 0), (0.18, 0.19, 0.45), (0.18, 0.25, 0.92)], 0.017, wood, 4).mirrored()
    yield box(0.016, 0.39, 0.025, wood).at(0.18, 0.015, 0.17).mirrored()
    for z in (0.58, 0.71, 0.84):
        yield box(0.34, 0.015, 0.06, wood).at(y=0.19 + 0.128 * (z - 0.42), z=z)


@shape_of("chair")
def windsor_chair(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield splayed_legs(0.14, 0.13, 0.42, wood)
    yield prism(rounded_rectangle(0.44, 0.42, 0.11), 0.032, wood).at(z=0.42)
    yield support(0.32, 0.28).at(y=-0.025, z=0.452)
    hoop = arc(0.2, 0, 180, (0, 0.28))
    back = tube([(0.17, 0, 0), *((x, 0, z) for x, z in hoop), (-0.17, 0, 0)], 0.013, wood)
    for x, z in hoop[2:-2]:
        back += tube([(0.75 * x, 0, 0), (x, 0, z)], 0.007, wood, 6)
    yield back.turned(x=-11).at(y=0.15, z=0.445)


@shape_of("chair")
def upholstered_chair(finish: Finish) -> Parts:
    cover, wood = finish.pick(palette.UPHOLSTERY), finish.pick(palette.WOODS)
    yield splayed_legs(0.16, 0.16, 0.39, wood)
    yield cushion(0.46, 0.46, 0.085, cover, 0.03).at(z=0.385)
    yield support(0.32, 0.28).at(y=-0.03, z=0.467)
    yield tube([(0.15, 0.22, 0.39), (0.15, 0.28, 0.76)], 0.014, wood).mirrored()
    yield cushion(0.44, 0.06, 0.29, cover, 0.028).turned(x=-9).at(y=0.215, z=0.57)


@shape_of("stool")
def wooden_stool(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    seat = [(0, 0), (0.155, 0), (0.17, 0.012), (0.17, 0.026), (0.16, 0.035), (0, 0.035)]
    yield lathe(seat, finish.pick(palette.WOODS), 20).at(z=0.585) + support(0.22, 0.22).at(z=0.62)
    yield splayed_legs(0.085, 0.085, 0.585, wood)
    yield tube([(-0.14, 0.14, 0.2), (0.14, 0.14, 0.2)], 0.01, wood, 6).around(4)


@shape_of("stool")
def padded_bar_stool(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    yield lathe([(0, 0), (0.2, 0), (0.2, 0.01), (0.04, 0.04), (0.026, 0.08), (0.022, 0.68)], metal)
    yield torus(0.15, 0.018, metal).at(z=0.27)
    yield tube([(0, 0, 0.27), (0.15, 0, 0.27)], 0.008, metal, 6).around(3)
    pad = [(0, 0), (0.18, 0), *arc(0.035, 0, 90, (0.15, 0.04), 3), (0, 0.078)]
    yield lathe(pad, finish.pick(palette.LEATHERS), 20).at(z=0.68)


@shape_of("stool")
def sled_stool(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    runner = [(0.15, -0.12, 0.63), (0.19, -0.18, 0.01), (0.19, 0.18, 0.01), (0.15, 0.12, 0.63)]
    yield tube(bent(runner, 0.04), 0.011, metal).mirrored()
    yield tube([(-0.175, 0.158, 0.24), (0.175, 0.158, 0.24)], 0.01, metal).mirrored("y")
    yield board(0.38, 0.32, 0.04, finish.pick(palette.WOODS), 0.015).at(z=0.625)
