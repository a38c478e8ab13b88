"""Shoes and hats."""

from scout_env.scenes.rooms.catalog.bed_and_bath.lofts import loft, ring
from scout_env.scenes.rooms.catalog.registry import Finish, shape_of
from scout_env.scenes.rooms.kit import (
    Look,
    Part,
    Parts,
    arc,
    cutout,
    cylinder,
    dial,
    ellipsoid,
    lathe,
    palette,
    prints,
    prism,
    rounded_rectangle,
    shadowed,
    sheet,
    spline,
    textures,
    tube,
)

FELTS = tuple(map(textures.fabric, ("#4b4d53", "#7a5a3c", "#3f5573", "#a08a68")))


def _shoe(upper: Look, sole: Look, laces: Look, ankle: float, sole_height: float) -> Part:
    """With its toe to the left, open at a collar `ankle` above its sole."""
    collar = ring(0.068, 0.105, ankle, 0.032, y=0.072)
    toe_box = ring(0.094, 0.275, 0, 0.044), ring(0.088, 0.262, 0.027, 0.042, y=0.004)
    shoe = loft(
        upper,
        *toe_box,
        ring(0.076, 0.185, 0.046, 0.036, y=0.04),
        ring(0.07, 0.115, 0.078, 0.033, y=0.068),
        collar,
    )
    opening = ring(0.054, 0.088, ankle, 0.026, y=0.072)
    shoe += loft(upper, collar, opening) + prism(opening[:, :2], 0.001, palette.RECESS).at(
        z=ankle - 0.001
    )
    for step in range(4):
        y, z = -0.048 + 0.017 * step, 0.05 + 0.009 * step
        shoe += tube(
            [(-0.022, y + 0.008, z - 0.003), (0, y, z + 0.001), (0.022, y + 0.008, z - 0.003)],
            0.003,
            laces,
            3,
        )
    base = prism(rounded_rectangle(0.1, 0.285, 0.047), sole_height, sole)
    return (base + shoe.at(z=sole_height)).turned(z=-90)


def _pair(shoe: Part) -> Part:
    """Left as they were taken off, and turned so that both show from the front."""
    return (shoe.at(y=0.06) + shoe.turned(z=7).at(0.02, -0.062)).turned(z=35)


@shape_of("shoes")
def trainers(finish: Finish) -> Parts:
    canvas = finish.pick((*palette.BRIGHTS[:2], palette.FABRICS[6], palette.FABRICS[3]))
    yield _pair(_shoe(canvas, palette.WHITE_PLASTIC, palette.WHITE_PLASTIC, 0.082, 0.024))


@shape_of("shoes")
def boots(finish: Finish) -> Parts:
    yield _pair(
        _shoe(finish.pick(palette.LEATHERS[:3]), palette.RUBBER, palette.LINEN, 0.17, 0.026)
    )


@shape_of("shoes")
def high_heels(finish: Finish) -> Parts:
    leather = finish.pick((palette.BRIGHTS[0], palette.BLACK_PLASTIC, palette.LEATHERS[0]))
    arch = spline([(-0.11, 0), (-0.03, 0.002), (0.035, 0.055), (0.1, 0.082)], 2)
    side = cutout(
        [*arch, (0.108, 0.115), (0.098, 0.145), (0.04, 0.092), (-0.035, 0.036), (-0.1, 0.02)],
        0.008,
        leather,
    )
    insole = cutout([*arch, *((x, z + 0.008) for x, z in arch[::-1])], 0.05, palette.LEATHERS[3])
    toe = ellipsoid(0.125, 0.074, 0.042, leather, 8).at(x=-0.082)
    back = tube([(0.088, 0, 0.08), (0.094, 0, 0.115), (0.088, 0, 0.143)], 0.027, leather, 6)
    heel = tube(
        [(0.096, 0, 0), (0.096, 0, 0.05), (0.09, 0, 0.085)], (0.005, 0.007, 0.022), leather, 6
    )
    shoe = side.at(y=0.027).mirrored("y") + insole + toe + back + heel
    yield shoe.at(y=0.05) + shoe.turned(z=8).at(-0.05, -0.055)


@shape_of("hat")
def fedora(finish: Finish) -> Parts:
    felt = finish.pick(FELTS)
    yield lathe(
        [(0, 0), (0.11, 0), (0.15, 0.016), (0.15, 0.02), (0.11, 0.006), (0.08, 0.006)], felt, 20
    ).scaled(y=1.12)
    crown = ring(0.175, 0.205, 0.005), ring(0.155, 0.19, 0.085), ring(0.11, 0.165, 0.122)
    crease = ring(0.07, 0.13, 0.12)
    yield loft(felt, *crown, crease) + loft(shadowed(felt, 0.65), crease, ring(0.001, 0.09, 0.1))
    yield loft(palette.RUBBER, ring(0.179, 0.209, 0.006), ring(0.171, 0.203, 0.038))


@shape_of("hat")
def baseball_cap(finish: Finish) -> Parts:
    cloth = finish.pick((*palette.FABRICS[2:4], palette.FABRICS[5], palette.BRIGHTS[0]))
    crown = lathe([(0, 0), *arc(0.09, 0, 90, (0, 0.02), 5)], cloth) + cylinder(0.09, 0.02, cloth)
    button = cylinder(0.008, 0.006, cloth, sides=6).at(z=0.108)
    visor = [
        [(x, y * reach, 0.024 - 3 * x * x) for x, y in arc(0.088, 185, 355)]
        for reach in (2.0, 1.4, 0.8)
    ]
    badge = (
        dial(0.022, prints.label("S", "#f1ebdd", "#27476b"), 10).turned(x=-25).at(0, -0.083, 0.058)
    )
    yield (crown + button + sheet(visor, shadowed(cloth, 0.75)) + badge).turned(z=-25)


@shape_of("hat")
def sun_hat(finish: Finish) -> Parts:
    straw = finish.pick((textures.wicker("#dcc088"), palette.LINEN))
    ribbon = finish.pick((palette.RUBBER, *palette.FABRICS[2:4], palette.BRIGHTS[0]))
    crown = [(0.09, 0.025), (0.085, 0.085), (0.065, 0.115), (0, 0.125)]
    yield lathe([(0, 0), (0.2, 0), (0.2, 0.003), (0.15, 0.016), *crown], straw, 24)
    yield lathe([(0.093, 0.024), (0.09, 0.056)], ribbon, 24)
    bow = cutout([(0, 0), (0.045, -0.018), (0.045, 0.02)], 0.012, ribbon).mirrored()
    yield bow.at(y=-0.096, z=0.043).turned(z=30)
