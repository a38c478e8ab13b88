"""Sofas, armchairs, ottomans, chairs, stools, and beds with their heads at the back."""

from functools import cache

import numpy as np

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, textures
from scout_env.scenes.homes.kit.fittings import splayed_legs
from scout_env.scenes.homes.kit.part import grid

BLACK = palette.BLACK_PLASTIC
SHEET = textures.fabric("#efede8")
COVERS = (*palette.PATTERNS, *palette.FABRICS[2:6])
LENGTH = 2.0


def _seats(count: int, width: float, cloth: Swatch, back_height: float = 0.44) -> Part:
    """Makes seat cushions 0.15 m thick, from y = -0.42 to 0.2, each with a back cushion."""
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


def three_seater(finish: Finish) -> Parts:
    return _track_arm(3, 0.6, finish.pick(palette.UPHOLSTERY), finish.pick(palette.WOODS))


def camelback_sofa(finish: Finish) -> Parts:
    return _rolled_arm(2, 0.72, finish.pick(palette.UPHOLSTERY), palette.WALNUT)


def danish_sofa(finish: Finish) -> Parts:
    return _wood_framed(2, 0.74, finish.pick(palette.FABRICS), finish.pick(palette.WOODS))


def chaise_sofa(finish: Finish) -> Parts:
    cloth, metal = finish.pick(palette.FABRICS), finish.pick(palette.METALS)
    yield from _track_arm(2, 0.92, cloth, metal)
    yield kit.box(0.92, 0.62, 0.23, cloth, 0.02).at(0.46, -0.7, 0.06)
    chaise = kit.cushion(0.92, 0.62, 0.15, cloth) + kit.support(0.7, 0.4).at(z=0.145)
    yield chaise.at(0.46, -0.72, 0.29)
    yield kit.box(0.06, 0.06, 0.07, metal).row(2, x=0.78).at(0.46, -0.94)


register("sofa", three_seater, camelback_sofa, danish_sofa, chaise_sofa)


def club_chair(finish: Finish) -> Parts:
    return _rolled_arm(1, 0.56, finish.pick(palette.LEATHERS), palette.EBONY)


def danish_chair(finish: Finish) -> Parts:
    return _wood_framed(1, 0.58, finish.pick(palette.UPHOLSTERY), finish.pick(palette.WOODS))


def wing_chair(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS)
    yield splayed_legs(0.27, 0.27, 0.2, finish.pick(palette.WOODS))
    yield kit.box(0.6, 0.68, 0.14, cloth, 0.03).at(z=0.19)
    yield kit.cushion(0.54, 0.6, 0.13, cloth).at(y=-0.07, z=0.32)
    yield kit.support(0.38, 0.36).at(y=-0.1, z=0.445)
    yield kit.cushion(0.11, 0.68, 0.44, cloth).at(x=0.32, z=0.19).mirrored()
    wings = kit.cushion(0.09, 0.28, 0.5, cloth).turned(z=16).at(0.31, -0.07, 0.28).mirrored()
    yield (kit.cushion(0.62, 0.15, 0.82, cloth, 0.07) + wings).turned(x=-9).at(y=0.26, z=0.27)


register("armchair", club_chair, danish_chair, wing_chair)


def footstool(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    yield splayed_legs(0.24, 0.16, 0.2, finish.pick(palette.WOODS))
    yield kit.box(0.62, 0.46, 0.1, cloth, 0.02).at(z=0.19)
    yield kit.cushion(0.65, 0.49, 0.13, cloth).at(z=0.28)
    yield kit.support(0.44, 0.3).at(z=0.405)


def round_pouf(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    profile = kit.bent([(0, 0.05), (0.27, 0.05), (0.27, 0.39), (0, 0.4)], 0.06)
    yield kit.lathe(profile, cloth, 20)
    yield kit.torus(0.27, 0.016, cloth, 20).at(z=0.1).row(2, z=0.22)
    yield kit.cylinder(0.23, 0.06, finish.pick(palette.METALS))
    yield kit.support(0.28, 0.28).at(z=0.396)


def tufted_ottoman(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    yield kit.cylinder(0.02, 0.07, palette.WALNUT, 0.032, 8).at(0.36, 0.22).mirrored("xy")
    yield kit.box(0.86, 0.58, 0.26, cloth, 0.025).at(z=0.06)
    yield kit.cushion(0.3, 0.3, 0.11, cloth, 0.04).row(3, x=0.285).row(2, y=0.285).at(z=0.3)


register("ottoman", footstool, round_pouf, tufted_ottoman)


def ladder_back_chair(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.board(0.43, 0.39, 0.025, finish.pick(palette.WOODS[:4]), 0.008).at(y=-0.025, z=0.43)
    yield kit.box(0.37, 0.36, 0.05, wood).at(z=0.38)
    yield kit.cylinder(0.013, 0.43, wood, 0.019, 4).at(0.18, -0.18).mirrored()
    path = [(0.18, 0.23, 0), (0.18, 0.19, 0.45), (0.18, 0.25, 0.92)]
    yield kit.tube(path, 0.017, wood, 4).mirrored()
    yield kit.box(0.016, 0.39, 0.025, wood).at(0.18, 0.015, 0.17).mirrored()
    for z in (0.58, 0.71, 0.84):
        yield kit.box(0.34, 0.015, 0.06, wood).at(y=0.19 + 0.128 * (z - 0.42), z=z)


def windsor_chair(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield splayed_legs(0.14, 0.13, 0.42, wood)
    yield kit.slab(0.44, 0.42, 0.032, wood, 0.11).at(z=0.42)
    yield kit.support(0.32, 0.28).at(y=-0.025, z=0.452)
    hoop = kit.arc(0.2, 0, 180, (0, 0.28))
    back = kit.tube([(0.17, 0, 0), *kit.upright(hoop), (-0.17, 0, 0)], 0.013, wood)
    for x, z in hoop[2:-2]:
        back += kit.tube([(0.75 * x, 0, 0), (x, 0, z)], 0.007, wood, 6)
    yield back.turned(x=-11).at(y=0.15, z=0.445)


def upholstered_chair(finish: Finish) -> Parts:
    cover, wood = finish.pick(palette.UPHOLSTERY), finish.pick(palette.WOODS)
    yield splayed_legs(0.16, 0.16, 0.39, wood)
    yield kit.cushion(0.46, 0.46, 0.085, cover, 0.03).at(z=0.385)
    yield kit.support(0.32, 0.28).at(y=-0.03, z=0.467)
    yield kit.tube([(0.15, 0.22, 0.39), (0.15, 0.28, 0.76)], 0.014, wood).mirrored()
    yield kit.cushion(0.44, 0.06, 0.29, cover, 0.028).turned(x=-9).at(y=0.215, z=0.57)


register("chair", ladder_back_chair, windsor_chair, upholstered_chair)


def wooden_stool(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    seat = [(0, 0), (0.155, 0), (0.17, 0.012), (0.17, 0.026), (0.16, 0.035), (0, 0.035)]
    yield kit.lathe(seat, finish.pick(palette.WOODS), 20).at(z=0.585)
    yield kit.support(0.22, 0.22).at(z=0.62)
    yield splayed_legs(0.085, 0.085, 0.585, wood)
    yield kit.tube([(-0.14, 0.14, 0.2), (0.14, 0.14, 0.2)], 0.01, wood, 6).around(4)


def padded_bar_stool(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    profile = [(0, 0), (0.2, 0), (0.2, 0.01), (0.04, 0.04), (0.026, 0.08), (0.022, 0.68)]
    yield kit.lathe(profile, metal)
    yield kit.torus(0.15, 0.018, metal).at(z=0.27)
    yield kit.tube([(0, 0, 0.27), (0.15, 0, 0.27)], 0.008, metal, 6).around(3)
    pad = [(0, 0), (0.18, 0), *kit.arc(0.035, 0, 90, (0.15, 0.04), 3), (0, 0.078)]
    yield kit.lathe(pad, finish.pick(palette.LEATHERS), 20).at(z=0.68)


def sled_stool(finish: Finish) -> Parts:
    metal = finish.pick(palette.METALS)
    runner = [(0.15, -0.12, 0.63), (0.19, -0.18, 0.01), (0.19, 0.18, 0.01), (0.15, 0.12, 0.63)]
    yield kit.tube(kit.bent(runner, 0.04), 0.011, metal).mirrored()
    yield kit.tube([(-0.175, 0.158, 0.24), (0.175, 0.158, 0.24)], 0.01, metal).mirrored("y")
    yield kit.board(0.38, 0.32, 0.04, finish.pick(palette.WOODS), 0.015).at(z=0.625)


register("stool", wooden_stool, padded_bar_stool, sled_stool)


@cache
def _swivel_base(reach: float, height: float, swatch: Swatch) -> Part:
    spoke = kit.tube([(0, 0, 0.125), (reach, 0, 0.078)], (0.02, 0.012), swatch, 4)
    wheel = kit.cylinder(0.03, 0.045, palette.RUBBER, sides=8).turned(x=90).at(reach, 0.022, 0.03)
    pin = kit.box(0.018, 0.018, 0.025, BLACK).at(x=reach - 0.01, z=0.05)
    sleeve = kit.cylinder(0.03, 0.17, BLACK, sides=8).at(z=0.09)
    piston = kit.cylinder(0.017, height - 0.26, palette.CHROME, sides=8).at(z=0.26)
    works = kit.box(0.16, 0.22, 0.035, BLACK).at(z=height - 0.03)
    lever = kit.tube([(0, 0, height - 0.02), (0.26, -0.04, height - 0.04)], 0.007, BLACK, 4)
    return (spoke + wheel + pin).around(5).turned(z=18) + sleeve + piston + works + lever


def task_chair(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS[1:])
    yield _swivel_base(0.29, 0.42, BLACK)
    yield kit.cushion(0.47, 0.45, 0.08, cloth, 0.04).at(z=0.42)
    yield kit.support(0.3, 0.28).at(z=0.496)
    corners = [(0, 0.05, 0.4), (0, 0.28, 0.4), (0, 0.31, 0.78)]
    yield kit.tube(kit.bent(corners, 0.07), 0.018, BLACK, 4)
    yield kit.cushion(0.42, 0.075, 0.38, cloth, 0.04).turned(x=-7).at(y=0.235, z=0.6)
    post = kit.bent([(0.06, 0.03, 0.405), (0.28, 0.03, 0.405), (0.28, 0.03, 0.66)], 0.05, 2)
    pad = kit.slab(0.07, 0.24, 0.025, BLACK, 0.03, 3).at(x=0.28, z=0.66)
    yield (kit.tube(post, 0.013, BLACK, 4) + pad).mirrored()


def executive_chair(finish: Finish) -> Parts:
    leather = finish.pick(palette.LEATHERS)
    yield _swivel_base(0.32, 0.41, palette.CHROME)
    yield kit.cushion(0.53, 0.5, 0.11, leather).at(z=0.41)
    yield kit.support(0.34, 0.28).at(y=-0.03, z=0.515)
    back = kit.cushion(0.52, 0.1, 0.52, leather)
    head = kit.cushion(0.46, 0.13, 0.22, leather).at(y=-0.015, z=0.48)
    yield (back + head).turned(x=-10).at(y=0.22, z=0.48)
    loop = [(0.25, -0.1, 0.43), (0.31, -0.19, 0.68), (0.31, 0.16, 0.68), (0.24, 0.25, 0.66)]
    yield kit.tube(kit.bent(loop, 0.07, 2), 0.014, palette.CHROME, 6).mirrored()
    yield kit.slab(0.065, 0.27, 0.03, leather, 0.025, 3).at(0.31, -0.01, 0.685).mirrored()


def mesh_chair(finish: Finish) -> Parts:
    shell = finish.pick(palette.PLASTICS)
    mesh = textures.striped(finish.pick(("#3a3d42", "#39506b", "#62666b")), "#26282b", 16)
    yield _swivel_base(0.31, 0.42, shell)
    yield kit.cushion(0.49, 0.47, 0.07, palette.FABRICS[6], 0.035).at(z=0.42)
    yield kit.support(0.32, 0.28).at(y=-0.02, z=0.486)
    # Half the back's edge: it comes forward at the small of the back.
    edge = np.array([(0.2, 0.23, 0.53), (0.235, 0.2, 0.67), (0.23, 0.24, 0.85), (0.2, 0.29, 1.02)])
    ribs = [
        [(-x, y, z), (-x / 2, y + 0.03, z), (x / 2, y + 0.03, z), (x, y, z)] for x, y, z in edge
    ]
    yield kit.sheet(ribs, mesh)
    yield kit.tube(edge, 0.015, shell, 6).mirrored()
    yield kit.tube(ribs[0], 0.015, shell, 6) + kit.tube(ribs[-1], 0.015, shell, 6)
    spine = [(0, 0.05, 0.4), (0, 0.3, 0.41), (0, 0.29, 0.75), (0, 0.35, 1.0), (0, 0.32, 1.14)]
    yield kit.tube(kit.bent(spine, 0.06, 2), 0.016, shell, 4)
    yield kit.plaque(0.28, 0.04, 0.14, palette.FABRICS[6], 0.055, 3).at(0, 0.29, 1.14)
    arm = kit.bent([(0.06, 0.08, 0.405), (0.28, 0.08, 0.41), (0.29, 0.06, 0.67)], 0.05, 2)
    pad = kit.slab(0.08, 0.24, 0.022, BLACK, 0.03, 3).at(x=0.29, z=0.665)
    yield (kit.tube(arm, 0.014, shell, 4) + pad).mirrored()


register("office_chair", task_chair, executive_chair, mesh_chair)


def _draped(width: float, front: float, back: float, drop: float, cloth: Swatch) -> Part:
    """Makes a cloth that lies on z = 0 from y = `front` to `back`, and hangs at both sides."""
    edge = width / 2
    side = np.array([(edge - 0.07, 0), (edge - 0.04, 0), (edge, -0.04), (edge + 0.012, -drop)])
    section = np.concatenate([side[::-1] * [-1, 1], side])
    rows = np.array([kit.upright(section, y) for y in np.linspace(front, back, 9)])
    rows[1::2, [0, -1], 0] *= 1 + 0.025 / edge
    return grid(rows, cloth)


def _bedding(width: float, pillows: int, finish: Finish) -> Part:
    """Makes a mattress on z = 0, under a turned-down cover, a runner and pillows."""
    cover, runner = finish.pick(COVERS), finish.pick(palette.FABRICS)
    mattress = kit.box(width, LENGTH - 0.04, 0.22, SHEET, 0.05).at(y=0.02)
    duvet = kit.box(width + 0.08, 1.46, 0.29, cover, 0.07).at(y=-0.28, z=-0.02)
    turned_down = kit.box(width + 0.11, 0.26, 0.29, SHEET, 0.07).at(y=0.36, z=0.005)
    throw = _draped(width + 0.11, -0.9, -0.5, 0.29, runner).at(z=0.274)
    head = kit.pillow(min(0.7, width / pillows - 0.04), 0.46, 0.19, SHEET).turned(x=28)
    heads = head.at(y=0.79, z=0.25).row(pillows, x=width / pillows)
    top = kit.support(width - 0.2, 1.05).at(y=-0.33, z=0.274)
    return mattress + duvet + turned_down + throw + heads + top


def upholstered_double(finish: Finish) -> Parts:
    cloth = finish.pick(palette.UPHOLSTERY)
    yield splayed_legs(0.72, 0.9, 0.12, palette.WALNUT)
    yield kit.box(1.68, 2.04, 0.2, cloth).at(z=0.11)
    yield kit.box(0.43, 0.1, 1.05, cloth, 0.04).row(4, x=0.425).at(y=1.05, z=0.11)
    yield _bedding(1.6, 2, finish).at(z=0.3)


def slatted_single(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield kit.box(0.98, 2.06, 0.13, wood).at(z=0.17)
    for y, height in ((1.04, 1.0), (-1.04, 0.64)):
        yield kit.box(0.06, 0.06, height, wood).at(0.5, y).mirrored()
        yield kit.box(0.94, 0.035, 0.09, wood).at(y=y, z=height - 0.12)
        yield kit.box(0.07, 0.018, height - 0.4, wood).row(6, x=0.15).at(y=y, z=0.29)
    yield _bedding(0.9, 1, finish).at(z=0.28)


def iron_bedstead(finish: Finish) -> Parts:
    metal = finish.pick((palette.IRON, palette.BRASS, palette.WHITE_PAINT))
    yield kit.box(1.42, 2.06, 0.06, metal).at(z=0.26)
    for y, height in ((1.04, 1.2), (-1.04, 0.8)):
        hoop = [(-0.7, y, 0), (-0.7, y, height), (0.7, y, height), (0.7, y, 0)]
        yield kit.tube(kit.bent(hoop, 0.2), 0.019, metal, 6)
        yield kit.tube([(0, y, 0.3), (0, y, height)], 0.009, metal, 5).row(7, x=0.17)
    yield _bedding(1.4, 2, finish).at(z=0.32)


register("bed", upholstered_double, slatted_single, iron_bedstead)
