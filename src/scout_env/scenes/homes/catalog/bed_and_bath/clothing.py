"""Shoes and hats."""

from scout_env.scenes.homes.catalog.bed_and_bath.lofts import loft, ring
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    cutout,
    cylinder,
    dial,
    lathe,
    palette,
    prints,
    prism,
    rounded_rectangle,
    shadowed,
    sheet,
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
def slippers(finish: Finish) -> Parts:
    cloth = finish.pick(palette.FABRICS[2:6])
    sole = prism(rounded_rectangle(0.1, 0.27, 0.048), 0.016, palette.LEATHERS[1])
    insole = prism(rounded_rectangle(0.086, 0.256, 0.042), 0.004, palette.LINEN).at(z=0.016)
    toe = lathe(arc(0.05, 0, 90, (0, 0), 4), cloth, 8, 180).turned(z=180).scaled(y=2.9, z=1.1)
    hollow = cutout(arc(0.049, 0, 180, (0, 0), 8), 0.002, palette.RECESS).scaled(z=1.1)
    fleece = tube([(x, 0, 1.1 * z) for x, z in arc(0.047, 0, 180, (0, 0), 8)], 0.009, palette.LINEN)
    slipper = (sole + insole + (toe + hollow + fleece).at(y=-0.012, z=0.016)).turned(z=110)
    yield slipper.at(y=0.06) + slipper.turned(z=8).at(-0.03, -0.06)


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
