"""Microwaves, toasters, coffee machines and blenders."""

import math

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints, textures
from scout_env.scenes.homes.kit.fittings import bar_handle, ear

BEANS = textures.speckled("#5a3520", "#1f120b")
BLACK = palette.BLACK_PLASTIC
SMOOTHIES = tuple(plain(color, 0.2) for color in ("#d77b8a", "#8fb060", "#e8a94e", "#8a5a94"))


@kit.textured(repeat_m=None, roughness=0.2)
def _microwave_window() -> Floats:
    """The cavity and its turntable, dim behind the door."""
    canvas = kit.Canvas("#141517")
    canvas.rectangle(0.09, 0.14, 0.91, 0.86, "#3b3b3a", 0.05)
    canvas.polygon([(0.11, 0.85), (0.24, 0.62), (0.76, 0.62), (0.89, 0.85)], "#5a5955")
    canvas.rectangle(0.24, 0.22, 0.76, 0.62, "#4a4946")
    canvas.polygon([(0.5 + x, 0.73 + y) for x, y in kit.oval(0.52, 0.15)], "#858985")
    return canvas.image()


@kit.textured(repeat_m=None, roughness=0.35)
def _keypad() -> Floats:
    canvas = kit.Canvas("#1b1c1f", 48, 96)
    for key in range(12):
        x, y = 0.1 + 0.29 * (key % 3), 0.06 + 0.17 * (key // 3)
        canvas.rectangle(x, y, x + 0.22, y + 0.11, "#c3c6ca")
    canvas.rectangle(0.1, 0.8, 0.46, 0.94, "#c23b32")
    canvas.rectangle(0.54, 0.8, 0.9, 0.94, "#4b9460")
    return canvas.image()


def _microwave(width: float, depth: float, height: float, swatch: Swatch, radius: float) -> Parts:
    """With its face on y = 0, and 0.12 m on the right left bare for the controls."""
    yield kit.box(width, depth, height, swatch, radius).at(y=depth / 2, z=0.012)
    feet = kit.box(0.03, 0.03, 0.014, palette.RUBBER).row(2, x=width - 0.1).row(2, y=depth - 0.1)
    yield feet.at(y=depth / 2)
    yield kit.support(width - 0.08, depth - 0.08).at(y=depth / 2, z=height + 0.012)
    yield kit.panel(width - 0.15, height - 0.06, _microwave_window()).at(-0.045, -0.001, 0.042)
    vent = kit.panel(0.1, 0.08, prints.grille()).turned(z=90)
    yield vent.at(width / 2 + 0.001, 0.65 * depth, 0.5 * height).mirrored()


def _dial(radius: float, swatch: Swatch) -> Part:
    pointer = kit.box(0.2 * radius, 0.003, radius, palette.IRON).at(y=-0.016)
    rim = kit.dial(1.25 * radius, palette.IRON, 12).at(y=-0.001)
    return rim + kit.cylinder(radius, 0.016, swatch, sides=10).turned(x=90) + pointer


@shape_of("microwave")
def keypad_microwave(finish: Finish) -> Parts:
    yield from _microwave(0.52, 0.36, 0.29, finish.pick(palette.WHITE_GOODS), 0.006)
    yield bar_handle(0.2, palette.CHROME, 0.007).turned(y=90).at(x=0.12, z=0.157)
    yield kit.panel(0.09, 0.18, _keypad()).at(0.198, -0.001, 0.042)
    yield kit.panel(0.09, 0.042, prints.timer("0:30")).at(0.198, -0.001, 0.23)


@shape_of("microwave")
def two_dial_microwave(finish: Finish) -> Parts:
    shell = finish.pick((palette.WHITE_PLASTIC, palette.STEEL))
    yield from _microwave(0.44, 0.32, 0.25, shell, 0.008)
    yield _dial(0.024, palette.WHITE_PLASTIC).row(2, z=0.075).at(x=0.162, z=0.125)
    yield kit.box(0.075, 0.008, 0.032, palette.GREY_PLASTIC).at(x=0.162, z=0.042)


@shape_of("microwave")
def retro_microwave(finish: Finish) -> Parts:
    yield from _microwave(0.48, 0.34, 0.27, finish.pick(palette.ENAMELS), 0.028)
    yield bar_handle(0.17, palette.CHROME, 0.007).turned(y=90).at(x=0.1, z=0.147)
    yield kit.panel(0.075, 0.036, prints.timer("0:30")).at(0.172, -0.001, 0.21)
    yield kit.dial(0.008, palette.CHROME, 8).row(3, x=0.026).row(2, z=0.028).at(0.172, -0.001, 0.15)
    yield _dial(0.027, palette.CHROME).at(x=0.172, z=0.085)


def _slot(length: float) -> Part:
    """Along x, on z = 0."""
    heater = kit.panel(length, 0.028, palette.RECESS).turned(x=-90).at(y=-0.014, z=0.003)
    return kit.box(length + 0.014, 0.042, 0.002, palette.CHROME) + heater


def _lever(height: float) -> Part:
    """In its track over a browning dial, facing the front from y = 0."""
    track = kit.panel(0.009, 0.45 * height, palette.RECESS).at(y=-0.001, z=0.4 * height)
    grip = kit.box(0.042, 0.028, 0.014, palette.BLACK_PLASTIC).at(y=-0.014, z=0.7 * height)
    return track + grip + _dial(0.014, palette.CHROME).at(z=0.26 * height)


@shape_of("toaster")
def rounded_toaster(finish: Finish) -> Parts:
    yield kit.box(0.155, 0.26, 0.03, palette.CHROME, 0.01)
    yield kit.box(0.175, 0.28, 0.175, finish.pick(palette.ENAMELS), 0.038).at(z=0.012)
    yield _slot(0.17).turned(z=90).row(2, x=0.054).at(z=0.187) + _lever(0.18).at(y=-0.14)


@shape_of("toaster")
def four_slice_toaster(finish: Finish) -> Parts:
    yield kit.box(0.29, 0.25, 0.022, palette.BLACK_PLASTIC)
    shell = finish.pick((palette.STEEL, palette.WHITE_PLASTIC, palette.RED))
    yield kit.box(0.29, 0.25, 0.17, shell, 0.02).at(z=0.012)
    yield _slot(0.16).turned(z=90).row(4, x=0.06).at(z=0.182)
    yield _lever(0.18).row(2, x=0.12).at(y=-0.125)


@shape_of("toaster")
def side_on_toaster(finish: Finish) -> Parts:
    end = [(-0.08, 0), (0.08, 0), *kit.arc(0.03, 0, 90, (0.05, 0.14), 3)]
    end += [*kit.arc(0.03, 90, 180, (-0.05, 0.14), 3)]
    body = kit.cutout(end, 0.22, finish.pick((palette.STEEL, palette.COPPER)))
    yield (body.turned(z=90).at(z=0.008))
    cheek = kit.box(0.03, 0.168, 0.182, finish.pick(palette.PLASTICS), 0.014)
    yield cheek.row(2, x=0.24) + _slot(0.17).row(2, y=0.054).at(z=0.178)
    yield _lever(0.18).turned(z=90).at(x=0.135)
    yield _dial(0.016, palette.CHROME).at(0.05, -0.08, 0.05)
    yield kit.dial(0.007, palette.IRON, 8).row(3, x=0.025).at(-0.04, -0.081, 0.05)


def _drip_tray(width: float, depth: float, swatch: Swatch) -> Part:
    grate = kit.panel(width - 0.02, depth - 0.02, prints.grille()).turned(x=-90)
    return kit.box(width, depth, 0.04, swatch) + grate.at(y=0.01 - depth / 2, z=0.041)


def _buttons(count: int) -> Part:
    return kit.dial(0.008, palette.CHROME, 8).row(count, x=0.026).at(y=-0.001)


@shape_of("coffee_machine")
def drip_brewer(finish: Finish) -> Parts:
    shell = finish.pick((BLACK, palette.WHITE_PLASTIC, palette.RED))
    yield kit.box(0.19, 0.25, 0.04, shell, 0.012)
    yield kit.box(0.18, 0.08, 0.3, shell).at(y=0.08, z=0.03)
    yield kit.cylinder(0.07, 0.1, palette.STEEL, 0.09, 14).at(y=-0.03, z=0.215)
    yield kit.cylinder(0.093, 0.025, shell, sides=14).at(y=-0.03, z=0.315)
    yield kit.box(0.184, 0.15, 0.024, shell).at(y=0.047, z=0.315)
    yield kit.panel(0.05, 0.018, prints.timer("7:00")).at(y=-0.126, z=0.011)
    carafe = kit.lathe([(0.055, 0), (0.073, 0.025), (0.073, 0.075)], palette.COFFEE, 14)
    carafe += kit.lathe([(0.073, 0.075), (0.052, 0.13)], palette.GLASS, 14)
    carafe += kit.cylinder(0.055, 0.025, BLACK, sides=14).at(z=0.13)
    carafe += ear(0.055, 0.03, 0.145, 0.07, 0.009, BLACK).turned(z=-25)
    yield carafe.at(y=-0.04, z=0.04)


@shape_of("coffee_machine")
def espresso_machine(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, *palette.ENAMELS[:2]))
    yield kit.box(0.28, 0.16, 0.22, shell).at(y=0.06)
    yield kit.box(0.29, 0.26, 0.1, shell, 0.012).at(0, 0.015, 0.21)
    yield kit.panel(0.26, 0.17, kit.shadowed(palette.STEEL, 0.35)).at(y=-0.021, z=0.04)
    yield _drip_tray(0.28, 0.13, shell).at(y=-0.085)
    basket = [(0, 0), (0.008, 0), (0.01, 0.02), (0.034, 0.03), (0.038, 0.085)]
    group = kit.lathe(basket, palette.CHROME, 10)
    group += kit.tube([(0, -0.03, 0.05), (-0.05, -0.14, 0.04)], (0.009, 0.014), BLACK)
    yield group.at(y=-0.07, z=0.128)
    wand = [(0.11, -0.08, 0.215), (0.12, -0.09, 0.17), (0.165, -0.12, 0.07)]
    yield kit.tube(kit.bent(wand, 0.02), 0.005, palette.CHROME, 6)
    gauge = kit.dial(0.03, BLACK, 14) + kit.dial(0.025, palette.PAPER, 14).at(y=-0.001)
    gauge += kit.panel(0.004, 0.022, palette.RED).turned(y=40).at(y=-0.002)
    yield (gauge + kit.dial(0.011, BLACK, 8).row(2, x=0.035).row(2, x=0.16)).at(y=-0.116, z=0.26)
    yield kit.lathe([(0.04, 0), (0.058, 0.06)], BEANS, 12).at(-0.06, 0.05, 0.31)
    yield kit.cylinder(0.06, 0.012, BLACK, sides=12).at(-0.06, 0.05, 0.37)


@shape_of("coffee_machine")
def bean_to_cup_machine(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.DARK_STEEL, palette.WHITE_PLASTIC))
    yield kit.box(0.23, 0.24, 0.33, shell, 0.012).at(y=0.04)
    yield kit.box(0.23, 0.07, 0.11, BLACK, 0.012).at(y=-0.09, z=0.22)
    yield kit.panel(0.17, 0.19, BLACK).at(y=-0.081, z=0.04)
    yield _drip_tray(0.21, 0.11, shell).at(y=-0.13)
    yield kit.panel(0.13, 0.04, prints.timer("COFFEE", 96)).at(y=-0.126, z=0.272)
    yield _buttons(5).at(y=-0.125, z=0.25)
    yield kit.box(0.07, 0.06, 0.065, palette.CHROME).at(y=-0.11, z=0.16)
    yield kit.cylinder(0.007, 0.025, palette.CHROME, sides=6).row(2, x=0.028).at(y=-0.125, z=0.137)
    yield kit.tube([(0.095, -0.11, 0.225), (0.11, -0.14, 0.09)], 0.006, palette.CHROME, 6)
    yield kit.lathe([(0.05, 0), (0.07, 0.05)], BEANS, 12).at(y=0.05, z=0.33)
    yield kit.cylinder(0.072, 0.01, BLACK, sides=12).at(y=0.05, z=0.38)


def _jug(foot: float, rim: float, height: float, drink: Swatch, sides: int) -> Part:
    """Half full, with a lid and a handle. Glass is opaque here, so the drink is painted on."""
    level = ((foot + rim) / 2, height / 2)
    jug = kit.lathe([(foot, 0), level], drink, sides)
    jug += kit.lathe([level, (rim, height)], palette.GLASS, sides)
    lid = kit.cylinder(rim + 0.004, 0.016, BLACK, sides=sides).at(z=height)
    cap = kit.cylinder(0.024, 0.018, palette.GLASS, sides=8).at(z=height + 0.016)
    handle = ear(0, 0, 0.65 * height, 0.052, 0.009, BLACK).at(x=0.75 * foot + 0.25 * rim - 0.004)
    lean = math.degrees(math.atan2(rim - foot, height))
    ticks = kit.panel(0.02, 0.003, BLACK).at(y=-0.001, z=0.3 * height).row(5, z=0.13 * height)
    return jug + lid + cap + handle.at(z=0.25 * height) + ticks.turned(x=lean).at(y=-foot)


@shape_of("blender")
def beehive_blender(finish: Finish) -> Parts:
    motor = [(0, 0), (0.088, 0), (0.088, 0.04), (0.075, 0.09), (0.05, 0.13)]
    yield kit.lathe(motor, finish.pick((palette.CHROME, *palette.ENAMELS[:3])))
    yield kit.cylinder(0.05, 0.025, BLACK).at(z=0.13)
    yield kit.cylinder(0.02, 0.02, BLACK, sides=10).turned(x=80).at(y=-0.078, z=0.05)
    yield _jug(0.044, 0.072, 0.2, finish.pick(SMOOTHIES), 16).at(z=0.155)


@shape_of("blender")
def square_blender(finish: Finish) -> Parts:
    yield kit.cylinder(
        0.095, 0.16, finish.pick((BLACK, palette.RED, palette.GREY_PLASTIC)), 0.068, 4
    )
    controls = kit.panel(0.13, 0.07, palette.STEEL)
    controls += kit.panel(0.012, 0.03, BLACK).row(2, x=0.09).at(0, -0.001, 0.02)
    controls += kit.cylinder(0.02, 0.016, BLACK, sides=10).turned(x=90).at(z=0.035)
    yield controls.at(y=-0.001, z=0.03).turned(x=-9.6).at(y=-0.095)
    yield _jug(0.042, 0.064, 0.25, finish.pick(SMOOTHIES), 4).at(z=0.16)


@shape_of("blender")
def push_button_blender(finish: Finish) -> Parts:
    yield kit.box(0.16, 0.16, 0.115, finish.pick((palette.WHITE_PLASTIC, palette.STEEL)), 0.02)
    yield (kit.panel(0.116, 0.036, BLACK).at(z=-0.018) + _buttons(4)).at(y=-0.081, z=0.055)
    yield kit.cylinder(0.06, 0.03, BLACK, 0.052).at(z=0.115)
    yield _jug(0.05, 0.066, 0.18, finish.pick(SMOOTHIES), 12).at(z=0.145)
