"""Microwaves, toasters, coffee machines, blenders, electric fans and hair dryers."""

import math

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints, textures
from scout_env.scenes.homes.kit.fittings import bar_handle, ear

BEANS = textures.speckled("#5a3520", "#1f120b")
BLACK = palette.BLACK_PLASTIC
SMOOTHIES = tuple(plain(color, 0.2) for color in ("#d77b8a", "#8fb060", "#e8a94e", "#8a5a94"))
DRYER_CASES = (palette.BLACK_PLASTIC, palette.BRIGHTS[0], palette.PASTELS[3], palette.PASTELS[0])


@kit.textured(repeat_m=None, roughness=0.2)
def _microwave_window() -> Floats:
    """Paints the cavity and its turntable, dim behind the door."""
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
    """Makes a case with its face on y = 0, and 0.12 m on the right bare for the controls."""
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


def keypad_microwave(finish: Finish) -> Parts:
    yield from _microwave(0.52, 0.36, 0.29, finish.pick(palette.WHITE_GOODS), 0.006)
    yield bar_handle(0.2, palette.CHROME, 0.007).turned(y=90).at(x=0.12, z=0.157)
    yield kit.panel(0.09, 0.18, _keypad()).at(0.198, -0.001, 0.042)
    yield kit.panel(0.09, 0.042, prints.timer("0:30")).at(0.198, -0.001, 0.23)


def two_dial_microwave(finish: Finish) -> Parts:
    shell = finish.pick((palette.WHITE_PLASTIC, palette.STEEL))
    yield from _microwave(0.44, 0.32, 0.25, shell, 0.008)
    yield _dial(0.024, palette.WHITE_PLASTIC).row(2, z=0.075).at(x=0.162, z=0.125)
    yield kit.box(0.075, 0.008, 0.032, palette.GREY_PLASTIC).at(x=0.162, z=0.042)


def retro_microwave(finish: Finish) -> Parts:
    yield from _microwave(0.48, 0.34, 0.27, finish.pick(palette.ENAMELS), 0.028)
    yield bar_handle(0.17, palette.CHROME, 0.007).turned(y=90).at(x=0.1, z=0.147)
    yield kit.panel(0.075, 0.036, prints.timer("0:30")).at(0.172, -0.001, 0.21)
    yield kit.dial(0.008, palette.CHROME, 8).row(3, x=0.026).row(2, z=0.028).at(0.172, -0.001, 0.15)
    yield _dial(0.027, palette.CHROME).at(x=0.172, z=0.085)


register("microwave", keypad_microwave, two_dial_microwave, retro_microwave)


def _slot(length: float) -> Part:
    """Makes a toaster's slot that runs along x, on z = 0."""
    heater = kit.panel(length, 0.028, palette.RECESS).turned(x=-90).at(y=-0.014, z=0.003)
    return kit.box(length + 0.014, 0.042, 0.002, palette.CHROME) + heater


def _lever(height: float) -> Part:
    """Makes a toaster's lever over a browning dial, on a face at y = 0."""
    track = kit.panel(0.009, 0.45 * height, palette.RECESS).at(y=-0.001, z=0.4 * height)
    grip = kit.box(0.042, 0.028, 0.014, palette.BLACK_PLASTIC).at(y=-0.014, z=0.7 * height)
    return track + grip + _dial(0.014, palette.CHROME).at(z=0.26 * height)


def rounded_toaster(finish: Finish) -> Parts:
    yield kit.box(0.155, 0.26, 0.03, palette.CHROME, 0.01)
    yield kit.box(0.175, 0.28, 0.175, finish.pick(palette.ENAMELS), 0.038).at(z=0.012)
    yield _slot(0.17).turned(z=90).row(2, x=0.054).at(z=0.187) + _lever(0.18).at(y=-0.14)


def four_slice_toaster(finish: Finish) -> Parts:
    yield kit.box(0.29, 0.25, 0.022, palette.BLACK_PLASTIC)
    shell = finish.pick((palette.STEEL, palette.WHITE_PLASTIC, palette.RED))
    yield kit.box(0.29, 0.25, 0.17, shell, 0.02).at(z=0.012)
    yield _slot(0.16).turned(z=90).row(4, x=0.06).at(z=0.182)
    yield _lever(0.18).row(2, x=0.12).at(y=-0.125)


def side_on_toaster(finish: Finish) -> Parts:
    end = [(-0.08, 0), (0.08, 0), *kit.arc(0.03, 0, 90, (0.05, 0.14), 3)]
    end += [*kit.arc(0.03, 90, 180, (-0.05, 0.14), 3)]
    body = kit.cutout(end, 0.22, finish.pick((palette.STEEL, palette.COPPER)))
    yield body.turned(z=90).at(z=0.008)
    cheek = kit.box(0.03, 0.168, 0.182, finish.pick(palette.PLASTICS), 0.014)
    yield cheek.row(2, x=0.24) + _slot(0.17).row(2, y=0.054).at(z=0.178)
    yield _lever(0.18).turned(z=90).at(x=0.135)
    yield _dial(0.016, palette.CHROME).at(0.05, -0.08, 0.05)
    yield kit.dial(0.007, palette.IRON, 8).row(3, x=0.025).at(-0.04, -0.081, 0.05)


register("toaster", rounded_toaster, four_slice_toaster, side_on_toaster)


def _drip_tray(width: float, depth: float, swatch: Swatch) -> Part:
    grate = kit.panel(width - 0.02, depth - 0.02, prints.grille()).turned(x=-90)
    return kit.box(width, depth, 0.04, swatch) + grate.at(y=0.01 - depth / 2, z=0.041)


def _buttons(count: int) -> Part:
    return kit.dial(0.008, palette.CHROME, 8).row(count, x=0.026).at(y=-0.001)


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


register("coffee_machine", drip_brewer, espresso_machine, bean_to_cup_machine)


def _jug(foot: float, rim: float, height: float, drink: Swatch, sides: int) -> Part:
    """Makes a blender's half-full jug. Glass is opaque, so the drink is painted on."""
    level = ((foot + rim) / 2, height / 2)
    jug = kit.lathe([(foot, 0), level], drink, sides)
    jug += kit.lathe([level, (rim, height)], palette.GLASS, sides)
    lid = kit.cylinder(rim + 0.004, 0.016, BLACK, sides=sides).at(z=height)
    cap = kit.cylinder(0.024, 0.018, palette.GLASS, sides=8).at(z=height + 0.016)
    handle = ear(0, 0, 0.65 * height, 0.052, 0.009, BLACK).at(x=0.75 * foot + 0.25 * rim - 0.004)
    lean = math.degrees(math.atan2(rim - foot, height))
    ticks = kit.panel(0.02, 0.003, BLACK).at(y=-0.001, z=0.3 * height).row(5, z=0.13 * height)
    return jug + lid + cap + handle.at(z=0.25 * height) + ticks.turned(x=lean).at(y=-foot)


def beehive_blender(finish: Finish) -> Parts:
    motor = [(0, 0), (0.088, 0), (0.088, 0.04), (0.075, 0.09), (0.05, 0.13)]
    yield kit.lathe(motor, finish.pick((palette.CHROME, *palette.ENAMELS[:3])))
    yield kit.cylinder(0.05, 0.025, BLACK).at(z=0.13)
    yield kit.cylinder(0.02, 0.02, BLACK, sides=10).turned(x=80).at(y=-0.078, z=0.05)
    yield _jug(0.044, 0.072, 0.2, finish.pick(SMOOTHIES), 16).at(z=0.155)


def square_blender(finish: Finish) -> Parts:
    shell = finish.pick((BLACK, palette.RED, palette.GREY_PLASTIC))
    yield kit.cylinder(0.095, 0.16, shell, 0.068, 4)
    controls = kit.panel(0.13, 0.07, palette.STEEL)
    controls += kit.panel(0.012, 0.03, BLACK).row(2, x=0.09).at(0, -0.001, 0.02)
    controls += kit.cylinder(0.02, 0.016, BLACK, sides=10).turned(x=90).at(z=0.035)
    yield controls.at(y=-0.001, z=0.03).turned(x=-9.6).at(y=-0.095)
    yield _jug(0.042, 0.064, 0.25, finish.pick(SMOOTHIES), 4).at(z=0.16)


def push_button_blender(finish: Finish) -> Parts:
    yield kit.box(0.16, 0.16, 0.115, finish.pick((palette.WHITE_PLASTIC, palette.STEEL)), 0.02)
    yield (kit.panel(0.116, 0.036, BLACK).at(z=-0.018) + _buttons(4)).at(y=-0.081, z=0.055)
    yield kit.cylinder(0.06, 0.03, BLACK, 0.052).at(z=0.115)
    yield _jug(0.05, 0.066, 0.18, finish.pick(SMOOTHIES), 12).at(z=0.145)


register("blender", beehive_blender, square_blender, push_button_blender)


def _hoop(radius: float, wire: float, swatch: Swatch) -> Part:
    section = [(radius - wire, -wire), (radius + wire, 0), (radius - wire, wire)]
    return kit.lathe([*section, section[0]], swatch, 16)


def _rotor(radius: float, count: int, blades: Swatch, hub: Swatch) -> Part:
    """Makes a fan's blades and hub, which blow up the z axis."""
    paddle = [(0.1, -0.05), (0.5, -0.27), (0.82, -0.27), (0.95, 0), (0.8, 0.3), (0.45, 0.24)]
    blade = kit.prism(np.array(paddle) * radius, 0.002, blades).turned(x=16)
    return blade.around(count) + kit.cylinder(0.2 * radius, 0.05, hub, sides=10).at(z=-0.02)


def _caged_head(radius: float, count: int, body: Swatch, blades: Swatch, wire: Swatch) -> Part:
    """Makes a fan's head that faces the front, with the rotor at the origin."""
    bow = [(0.02, 0.055), (0.75 * radius, 0.045), (radius, 0), (0.55 * radius, -0.055)]
    cage = kit.tube(kit.upright(bow), 0.0018, wire, 3).around(14)
    cage += _hoop(radius, 0.005, wire) + kit.disc(0.2 * radius, body).at(z=0.058)
    motor = kit.lathe([(0, -0.15), (0.045, -0.14), (0.058, -0.04), (0, -0.03)], body, 8)
    return (cage + motor + _rotor(0.95 * radius, count, blades, body)).turned(x=90)


def table_fan(finish: Finish) -> Parts:
    modern = palette.WHITE_PLASTIC, plain("#4f8fcf", 0.3), palette.WHITE_PLASTIC
    antique = palette.IRON, palette.BRASS, palette.IRON
    retro = plain("#7fae9f", 0.3), palette.IRON, palette.CHROME
    body, blades, wire = finish.pick((modern, antique, retro))
    profile = [(0, 0), (0.11, 0), (0.1, 0.025), (0.03, 0.045), (0.022, 0.25)]
    yield kit.lathe(profile, body, 12).at(y=0.07)
    yield kit.box(0.014, 0.02, 0.014, palette.GREY_PLASTIC).row(3, x=0.022).at(y=-0.01, z=0.025)
    yield _caged_head(0.16, 4, body, blades, wire).at(z=0.28)


def pedestal_fan(finish: Finish) -> Parts:
    body = finish.pick(palette.PLASTICS[:2])
    blades = finish.pick((palette.GREY_PLASTIC, plain("#4f8fcf", 0.3)))
    profile = [(0, 0), (0.2, 0), (0.19, 0.025), (0.026, 0.06), (0.022, 0.6), (0, 0.6)]
    stand = kit.lathe(profile, body, 12)
    stand += kit.lathe([(0.013, 0.6), (0.013, 0.85)], palette.CHROME, 6)
    yield (stand + kit.box(0.06, 0.06, 0.18, body).at(z=0.82)).at(y=0.09)
    yield _caged_head(0.21, 3, body, blades, body).at(z=1.03)


def box_fan(finish: Finish) -> Parts:
    body = finish.pick((palette.WHITE_PLASTIC, plain("#d6cfb9", 0.5), palette.GREY_PLASTIC))
    yield kit.box(0.04, 0.2, 0.015, body).row(2, x=0.34)
    yield kit.frame(0.48, 0.11, 0.48, body, 0.022).at(z=0.015)
    yield kit.box(0.44, 0.008, 0.44, palette.IRON).at(y=0.045, z=0.035)
    grille = kit.tube([(0.03, 0, 0), (0.218, 0, 0)], 0.002, body, 3).around(16)
    grille += kit.join(_hoop(radius, 0.003, body) for radius in (0.13, 0.215))
    works = _rotor(0.21, 5, plain("#b9c4cf", 0.35), body)
    works += (grille + kit.disc(0.045, body)).at(z=0.05)
    yield works.turned(x=90).at(z=0.255)
    yield bar_handle(0.14, body, 0.006).turned(x=-90).at(z=0.495)


register("electric_fan", table_fan, pedestal_fan, box_fan)


def _dryer(case: Swatch, barrel: float, radius: float, grip_deg: float) -> Part:
    """Makes an upright hair dryer with its motor at the origin, blowing to the left."""
    shell = [(0.7 * radius, -0.05), (radius, -0.03), (radius, 0.025), (0.62 * radius, barrel)]
    intake = kit.lathe([(0, -0.057), (0.7 * radius, -0.05)], palette.GREY_PLASTIC, 12)
    band = kit.lathe([(1.02 * radius, -0.028), (1.02 * radius, -0.018)], palette.CHROME, 12)
    profile = [(0.64 * radius, 0), (0.6 * radius, 0.02), (0.85 * radius, 0.045), (0, 0.045)]
    nozzle = kit.lathe(profile, palette.RUBBER, 12)
    motor = kit.lathe(shell, case, 12) + intake + band + nozzle.at(z=barrel)
    grip = kit.tube([(0, 0, 0), (0, 0, -0.09), (0, 0, -0.16)], (0.022, 0.02, 0.016), case)
    switches = kit.box(0.012, 0.012, 0.018, palette.CHROME).at(x=-0.019, z=-0.1).row(2, z=0.026)
    return motor.turned(y=-90) + (grip + switches).turned(y=-grip_deg)


def _lying_dryer(dryer: Part, radius: float, cord_x: float) -> Parts:
    """Lays a hair dryer on its side, with its cord curled towards its nozzle."""
    yield dryer.turned(x=-90).at(z=radius)
    path = [
        (cord_x, -0.15, radius),
        (cord_x - 0.01, -0.2, 0.01),
        (-0.06, -0.2, 0.004),
        (-0.07, -0.13, 0.004),
        (-0.12, -0.12, 0.004),
    ]
    yield kit.tube(kit.spline(path), 0.0035, palette.RUBBER, 4)
    yield kit.box(0.03, 0.024, 0.016, palette.RUBBER).at(-0.13, -0.12)


def salon_dryer(finish: Finish) -> Parts:
    return _lying_dryer(_dryer(finish.pick(DRYER_CASES), 0.14, 0.043, 12), 0.043, 0.032)


def travel_dryer(finish: Finish) -> Parts:
    dryer = kit.join(_lying_dryer(_dryer(finish.pick(DRYER_CASES), 0.085, 0.04, 0), 0.04, 0))
    yield dryer.scaled(-0.85, 0.85, 0.85)


def dryer_in_a_stand(finish: Finish) -> Parts:
    yield _dryer(finish.pick(DRYER_CASES), 0.115, 0.042, 6).at(z=0.18)
    stand = [(0, 0), (0.06, 0), (0.06, 0.008), (0.026, 0.014), (0.024, 0.05), (0, 0.05)]
    yield kit.lathe(stand, finish.pick(palette.TAPS), 12).at(x=0.015)
    cord = [(0.03, 0, 0.03), (0.08, -0.01, 0.03), (0.1, -0.05, 0.004), (0.03, -0.085, 0.004)]
    yield kit.tube(kit.spline(cord), 0.0035, palette.RUBBER, 4)


register("hair_dryer", salon_dryer, travel_dryer, dryer_in_a_stand)
