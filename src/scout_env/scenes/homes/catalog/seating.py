"""Upholstered seats: sofas, armchairs and ottomans."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette
from scout_env.scenes.homes.kit.fittings import splayed_legs


def _seats(count: int, width: float, cloth: Swatch, back_height: float = 0.44) -> Part:
    """Seat cushions 0.15 m thick, from y = -0.42 to 0.2, each with a leaning back cushion."""
    seat = kit.cushion(width, 0.62, 0.15, cloth).at(y=-0.11)
    back = kit.cushion(width, 0.17, back_height, cloth, 0.07).turned(x=-12).at(y=0.19, z=0.13)
    return (seat + back + kit.support(width - 0.16, 0.38).at(y=-0.14, z=0.145)).row(count, x=width)


def _track_arm(count: int, seat_width: float, cloth: Swatch, feet: Swatch) -> Parts:
    width = count * seat_width
    yield kit.box(0.06, 0.06, 0.07, feet).at(width / 2 + 0.08, 0.35).mirrored("xy")
    yield kit.box(width + 0.02, 0.8, 0.23, cloth, 0.02).at(z=0.06)
    yield kit.box(width + 0.02, 0.16, 0.56, cloth, 0.04).at(y=0.35, z=0.2)
    yield kit.box(0.18, 0.86, 0.56, cloth, 0.04).at(x=width / 2 + 0.09, z=0.06).mirrored()
    yield _seats(count, seat_width, cloth).at(z=0.29)


def _rolled_arm(count: int, seat_width: float, cloth: Swatch, feet: Swatch) -> Parts:
    width = count * seat_width
    bun = kit.lathe([(0, 0), (0.022, 0), (0.042, 0.05), (0.03, 0.1)], feet, 8)
    yield bun.at(width / 2 + 0.06, 0.33).mirrored("xy")
    yield kit.box(width + 0.02, 0.8, 0.22, cloth, 0.02).at(z=0.09)
    scroll = [(0, 0.09), (0.15, 0.09), *kit.arc(0.105, -65, 180, (0.105, 0.57), 10)]
    yield kit.cutout(scroll, 0.82, cloth).at(x=width / 2).mirrored()
    button = kit.ellipsoid(0.15, 0.03, 0.15, cloth, 8).at(width / 2 + 0.105, -0.41, 0.495)
    yield button.mirrored()
    end = width / 2 + 0.1
    hump = kit.spline([(end, 0.74), (0.8 * end, 0.83), (0, 0.9), (-0.8 * end, 0.83), (-end, 0.74)])
    back = [(end, 0.09), *hump, (-end, 0.09)]
    yield kit.cutout(back, 0.13, cloth).at(y=0.36)
    yield _seats(count, seat_width, cloth, 0.42).at(z=0.31)


def _wood_framed(count: int, seat_width: float, cloth: Swatch, wood: Swatch) -> Parts:
    side = count * seat_width / 2 + 0.025
    yield kit.tube([(side, -0.4, 0), (side, -0.34, 0.56)], (0.014, 0.022), wood).mirrored()
    yield kit.tube([(side, 0.44, 0), (side, 0.3, 0.56)], (0.014, 0.022), wood).mirrored()
    yield kit.box(0.065, 0.78, 0.026, wood, 0.01).at(side, -0.02, 0.55).mirrored()
    yield kit.box(2 * side, 0.74, 0.05, wood).at(z=0.24)
    slats = kit.box(0.04, 0.02, 0.48, wood).row(4 * count, x=seat_width / 4)
    rail = kit.box(2 * side - 0.14, 0.03, 0.05, wood).at(z=0.48)
    yield (slats + rail).turned(x=-12).at(y=0.26, z=0.28)
    yield _seats(count, seat_width, cloth).at(z=0.29)


@shape_of("sofa")
def three_seater(finish: Finish) -> Parts:
    return _track_arm(3, 0.6, finish.pick(palette.UPHOLSTERY), finish.pick(palette.WOODS))


@shape_of("sofa")
def camelback_sofa(finish: Finish) -> Parts:
    return _rolled_arm(2, 0.72, finish.pick(palette.UPHOLSTERY), palette.WALNUT)


@shape_of("sofa")
def danish_sofa(finish: Finish) -> Parts:
    return _wood_framed(2, 0.74, finish.pick(palette.FABRICS), finish.pick(palette.WOODS))


@shape_of("sofa")
def chaise_sofa(finish: Finish) -> Parts:
    cloth, metal = finish.pick(palette.FABRICS), finish.pick(palette.METALS)
    yield from _track_arm(2, 0.92, cloth, metal)
    yield kit.box(0.92, 0.62, 0.23, cloth, 0.02).at(0.46, -0.7, 0.06)
    chaise = kit.cushion(0.92, 0.62, 0.15, cloth) + kit.support(0.7, 0.4).at(z=0.145)
    yield (chaise).at(0.46, -0.72, 0.29)
    yield kit.box(0.06, 0.06, 0.07, metal).row(2, x=0.78).at(0.46, -0.94)


@shape_of("armchair")
def club_chair(finish: Finish) -> Parts:
    return _rolled_arm(1, 0.56, finish.pick(palette.LEATHERS), palette.EBONY)


@shape_of("armchair")
def danish_chair(finish: Finish) -> Parts:
    return _wood_framed(1, 0.58, finish.pick(palette.UPHOLSTERY), finish.pick(palette.WOODS))


@shape_of("armchair")
def wing_chair(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS)
    yield splayed_legs(0.27, 0.27, 0.2, finish.pick(palette.WOODS))
    yield kit.box(0.6, 0.68, 0.14, cloth, 0.03).at(z=0.19)
    yield kit.cushion(0.54, 0.6, 0.13, cloth).at(y=-0.07, z=0.32)
    yield kit.support(0.38, 0.36).at(y=-0.1, z=0.445)
    yield kit.cushion(0.11, 0.68, 0.44, cloth).at(x=0.32, z=0.19).mirrored()
    wings = kit.cushion(0.09, 0.28, 0.5, cloth).turned(z=16).at(0.31, -0.07, 0.28).mirrored()
    yield (kit.cushion(0.62, 0.15, 0.82, cloth, 0.07) + wings).turned(x=-9).at(y=0.26, z=0.27)


@shape_of("ottoman")
def footstool(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    yield splayed_legs(0.24, 0.16, 0.2, finish.pick(palette.WOODS))
    yield kit.box(0.62, 0.46, 0.1, cloth, 0.02).at(z=0.19)
    yield kit.cushion(0.65, 0.49, 0.13, cloth).at(z=0.28)
    yield kit.support(0.44, 0.3).at(z=0.405)


@shape_of("ottoman")
def round_pouf(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    profile = kit.bent([(0, 0.05), (0.27, 0.05), (0.27, 0.39), (0, 0.4)], 0.06)
    yield kit.lathe(profile, cloth, 20)
    yield kit.torus(0.27, 0.016, cloth, 20).at(z=0.1).row(2, z=0.22)
    yield kit.cylinder(0.23, 0.06, finish.pick(palette.METALS))
    yield kit.support(0.28, 0.28).at(z=0.396)


@shape_of("ottoman")
def tufted_ottoman(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    yield kit.cylinder(0.02, 0.07, palette.WALNUT, 0.032, 8).at(0.36, 0.22).mirrored("xy")
    yield kit.box(0.86, 0.58, 0.26, cloth, 0.025).at(z=0.06)
    yield kit.cushion(0.3, 0.3, 0.11, cloth, 0.04).row(3, x=0.285).row(2, y=0.285).at(z=0.3)
