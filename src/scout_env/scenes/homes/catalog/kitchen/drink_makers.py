"""Coffee machines and blenders."""

import math

from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.kitchen.handles import ear
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    bent,
    box,
    cylinder,
    dial,
    lathe,
    palette,
    panel,
    plain,
    shadowed,
    textures,
    tube,
)

BEANS = textures.speckled("#5a3520", "#1f120b")
SMOOTHIES = tuple(plain(color, 0.2) for color in ("#d77b8a", "#8fb060", "#e8a94e", "#8a5a94"))
BLACK = palette.BLACK_PLASTIC


def _drip_tray(width: float, depth: float, look: Look) -> Part:
    grate = panel(width - 0.02, depth - 0.02, looks.grille()).turned(x=-90)
    return box(width, depth, 0.04, look) + grate.at(y=0.01 - depth / 2, z=0.041)


def _buttons(count: int) -> Part:
    return dial(0.008, palette.CHROME, 8).row(count, x=0.026).at(y=-0.001)


@shape_of("coffee_machine")
def drip_brewer(finish: Finish) -> Parts:
    shell = finish.pick((BLACK, palette.WHITE_PLASTIC, looks.RED))
    yield box(0.19, 0.25, 0.04, shell, 0.012) + box(0.18, 0.08, 0.3, shell).at(y=0.08, z=0.03)
    yield cylinder(0.07, 0.1, palette.STEEL, 0.09, 14).at(y=-0.03, z=0.215)
    yield cylinder(0.093, 0.025, shell, sides=14).at(y=-0.03, z=0.315)
    yield box(0.184, 0.15, 0.024, shell).at(y=0.047, z=0.315)
    yield panel(0.05, 0.018, looks.readout("7:00")).at(y=-0.126, z=0.011)
    carafe = lathe([(0.055, 0), (0.073, 0.025), (0.073, 0.075)], looks.COFFEE, 14)
    carafe += lathe([(0.073, 0.075), (0.052, 0.13)], palette.GLASS, 14)
    carafe += cylinder(0.055, 0.025, BLACK, sides=14).at(z=0.13)
    carafe += ear(0.055, 0.03, 0.145, 0.07, 0.009, BLACK).turned(z=-25)
    yield carafe.at(y=-0.04, z=0.04)


@shape_of("coffee_machine")
def espresso_machine(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, *looks.ENAMELS[:2]))
    yield box(0.28, 0.16, 0.22, shell).at(y=0.06)
    yield box(0.29, 0.26, 0.1, shell, 0.012).at(0, 0.015, 0.21)
    yield panel(0.26, 0.17, shadowed(palette.STEEL, 0.35)).at(y=-0.021, z=0.04)
    yield _drip_tray(0.28, 0.13, shell).at(y=-0.085)
    basket = [(0, 0), (0.008, 0), (0.01, 0.02), (0.034, 0.03), (0.038, 0.085)]
    group = lathe(basket, palette.CHROME, 10)
    group += tube([(0, -0.03, 0.05), (-0.05, -0.14, 0.04)], (0.009, 0.014), BLACK)
    yield group.at(y=-0.07, z=0.128)
    wand = [(0.11, -0.08, 0.215), (0.12, -0.09, 0.17), (0.165, -0.12, 0.07)]
    yield tube(bent(wand, 0.02), 0.005, palette.CHROME, 6)
    gauge = dial(0.03, BLACK, 14) + dial(0.025, palette.PAPER, 14).at(y=-0.001)
    gauge += panel(0.004, 0.022, looks.RED).turned(y=40).at(y=-0.002)
    yield (gauge + dial(0.011, BLACK, 8).row(2, x=0.035).row(2, x=0.16)).at(y=-0.116, z=0.26)
    yield lathe([(0.04, 0), (0.058, 0.06)], BEANS, 12).at(-0.06, 0.05, 0.31)
    yield cylinder(0.06, 0.012, BLACK, sides=12).at(-0.06, 0.05, 0.37)


@shape_of("coffee_machine")
def bean_to_cup_machine(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, looks.DARK_STEEL, palette.WHITE_PLASTIC))
    yield box(0.23, 0.24, 0.33, shell, 0.012).at(y=0.04)
    yield box(0.23, 0.07, 0.11, BLACK, 0.012).at(y=-0.09, z=0.22)
    yield panel(0.17, 0.19, BLACK).at(y=-0.081, z=0.04) + _drip_tray(0.21, 0.11, shell).at(y=-0.13)
    yield panel(0.13, 0.04, looks.readout("COFFEE", 96)).at(y=-0.126, z=0.272)
    yield _buttons(5).at(y=-0.125, z=0.25)
    yield box(0.07, 0.06, 0.065, palette.CHROME).at(y=-0.11, z=0.16)
    yield cylinder(0.007, 0.025, palette.CHROME, sides=6).row(2, x=0.028).at(y=-0.125, z=0.137)
    yield tube([(0.095, -0.11, 0.225), (0.11, -0.14, 0.09)], 0.006, palette.CHROME, 6)
    yield lathe([(0.05, 0), (0.07, 0.05)], BEANS, 12).at(y=0.05, z=0.33)
    yield cylinder(0.072, 0.01, BLACK, sides=12).at(y=0.05, z=0.38)


def _jug(foot: float, rim: float, height: float, drink: Look, sides: int) -> Part:
    """Half full, with a lid and a handle. Glass is opaque here, so the drink is painted on."""
    level = ((foot + rim) / 2, height / 2)
    jug = lathe([(foot, 0), level], drink, sides)
    jug += lathe([level, (rim, height)], palette.GLASS, sides)
    lid = cylinder(rim + 0.004, 0.016, BLACK, sides=sides).at(z=height)
    cap = cylinder(0.024, 0.018, palette.GLASS, sides=8).at(z=height + 0.016)
    handle = ear(0, 0, 0.65 * height, 0.052, 0.009, BLACK).at(x=0.75 * foot + 0.25 * rim - 0.004)
    lean = math.degrees(math.atan2(rim - foot, height))
    marks = panel(0.02, 0.003, BLACK).at(y=-0.001, z=0.3 * height).row(5, z=0.13 * height)
    return jug + lid + cap + handle.at(z=0.25 * height) + marks.turned(x=lean).at(y=-foot)


@shape_of("blender")
def beehive_blender(finish: Finish) -> Parts:
    motor = [(0, 0), (0.088, 0), (0.088, 0.04), (0.075, 0.09), (0.05, 0.13)]
    yield lathe(motor, finish.pick((palette.CHROME, *looks.ENAMELS[:3])))
    yield cylinder(0.05, 0.025, BLACK).at(z=0.13)
    yield cylinder(0.02, 0.02, BLACK, sides=10).turned(x=80).at(y=-0.078, z=0.05)
    yield _jug(0.044, 0.072, 0.2, finish.pick(SMOOTHIES), 16).at(z=0.155)


@shape_of("blender")
def square_blender(finish: Finish) -> Parts:
    yield cylinder(0.095, 0.16, finish.pick((BLACK, looks.RED, palette.GREY_PLASTIC)), 0.068, 4)
    controls = panel(0.13, 0.07, palette.STEEL)
    controls += panel(0.012, 0.03, BLACK).row(2, x=0.09).at(0, -0.001, 0.02)
    controls += cylinder(0.02, 0.016, BLACK, sides=10).turned(x=90).at(z=0.035)
    yield controls.at(y=-0.001, z=0.03).turned(x=-9.6).at(y=-0.095)
    yield _jug(0.042, 0.064, 0.25, finish.pick(SMOOTHIES), 4).at(z=0.16)


@shape_of("blender")
def push_button_blender(finish: Finish) -> Parts:
    yield box(0.16, 0.16, 0.115, finish.pick((palette.WHITE_PLASTIC, palette.STEEL)), 0.02)
    yield (panel(0.116, 0.036, BLACK).at(z=-0.018) + _buttons(4)).at(y=-0.081, z=0.055)
    yield cylinder(0.06, 0.03, BLACK, 0.052).at(z=0.115)
    yield _jug(0.05, 0.066, 0.18, finish.pick(SMOOTHIES), 12).at(z=0.145)
