"""Microwaves and toasters."""

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.fittings import bar_handle
from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Canvas,
    Look,
    Part,
    Parts,
    arc,
    box,
    cutout,
    cylinder,
    dial,
    oval,
    palette,
    panel,
    support,
    textured,
)


@textured(repeat_m=None, roughness=0.2)
def _window() -> Floats:
    """The cavity and its turntable, dim behind the door."""
    canvas = Canvas("#141517")
    canvas.rectangle(0.09, 0.14, 0.91, 0.86, "#3b3b3a", 0.05)
    canvas.polygon([(0.11, 0.85), (0.24, 0.62), (0.76, 0.62), (0.89, 0.85)], "#5a5955")
    canvas.rectangle(0.24, 0.22, 0.76, 0.62, "#4a4946")
    canvas.polygon([(0.5 + x, 0.73 + y) for x, y in oval(0.52, 0.15)], "#858985")
    return canvas.image()


@textured(repeat_m=None, roughness=0.35)
def _keypad() -> Floats:
    canvas = Canvas("#1b1c1f", 48, 96)
    for key in range(12):
        x, y = 0.1 + 0.29 * (key % 3), 0.06 + 0.17 * (key // 3)
        canvas.rectangle(x, y, x + 0.22, y + 0.11, "#c3c6ca")
    canvas.rectangle(0.1, 0.8, 0.46, 0.94, "#c23b32")
    canvas.rectangle(0.54, 0.8, 0.9, 0.94, "#4b9460")
    return canvas.image()


def _microwave(width: float, depth: float, height: float, look: Look, radius: float) -> Parts:
    """With its face on y = 0, and 0.12 m on the right left bare for the controls."""
    yield box(width, depth, height, look, radius).at(y=depth / 2, z=0.012)
    feet = box(0.03, 0.03, 0.014, palette.RUBBER).row(2, x=width - 0.1).row(2, y=depth - 0.1)
    yield feet.at(y=depth / 2)
    yield support(width - 0.08, depth - 0.08).at(y=depth / 2, z=height + 0.012)
    yield panel(width - 0.15, height - 0.06, _window()).at(-0.045, -0.001, 0.042)
    vent = panel(0.1, 0.08, looks.grille()).turned(z=90)
    yield vent.at(width / 2 + 0.001, 0.65 * depth, 0.5 * height).mirrored()


def _dial(radius: float, look: Look) -> Part:
    pointer = box(0.2 * radius, 0.003, radius, palette.IRON).at(y=-0.016)
    rim = dial(1.25 * radius, palette.IRON, 12).at(y=-0.001)
    return rim + cylinder(radius, 0.016, look, sides=10).turned(x=90) + pointer


@shape_of("microwave")
def keypad_microwave(finish: Finish) -> Parts:
    yield from _microwave(0.52, 0.36, 0.29, finish.pick(looks.WHITE_GOODS), 0.006)
    yield bar_handle(0.2, palette.CHROME, 0.007).turned(y=90).at(x=0.12, z=0.157)
    yield panel(0.09, 0.18, _keypad()).at(0.198, -0.001, 0.042)
    yield panel(0.09, 0.042, looks.readout("0:30")).at(0.198, -0.001, 0.23)


@shape_of("microwave")
def two_dial_microwave(finish: Finish) -> Parts:
    shell = finish.pick((palette.WHITE_PLASTIC, palette.STEEL))
    yield from _microwave(0.44, 0.32, 0.25, shell, 0.008)
    yield _dial(0.024, palette.WHITE_PLASTIC).row(2, z=0.075).at(x=0.162, z=0.125)
    yield box(0.075, 0.008, 0.032, palette.GREY_PLASTIC).at(x=0.162, z=0.042)


@shape_of("microwave")
def retro_microwave(finish: Finish) -> Parts:
    yield from _microwave(0.48, 0.34, 0.27, finish.pick(looks.ENAMELS), 0.028)
    yield bar_handle(0.17, palette.CHROME, 0.007).turned(y=90).at(x=0.1, z=0.147)
    yield panel(0.075, 0.036, looks.readout("0:30")).at(0.172, -0.001, 0.21)
    yield dial(0.008, palette.CHROME, 8).row(3, x=0.026).row(2, z=0.028).at(0.172, -0.001, 0.15)
    yield _dial(0.027, palette.CHROME).at(x=0.172, z=0.085)


def _slot(length: float) -> Part:
    """Along x, on z = 0."""
    heater = panel(length, 0.028, palette.RECESS).turned(x=-90).at(y=-0.014, z=0.003)
    return box(length + 0.014, 0.042, 0.002, palette.CHROME) + heater


def _lever(height: float) -> Part:
    """In its track over a browning dial, facing the front from y = 0."""
    track = panel(0.009, 0.45 * height, palette.RECESS).at(y=-0.001, z=0.4 * height)
    grip = box(0.042, 0.028, 0.014, palette.BLACK_PLASTIC).at(y=-0.014, z=0.7 * height)
    return track + grip + _dial(0.014, palette.CHROME).at(z=0.26 * height)


@shape_of("toaster")
def rounded_toaster(finish: Finish) -> Parts:
    yield box(0.155, 0.26, 0.03, palette.CHROME, 0.01)
    yield box(0.175, 0.28, 0.175, finish.pick(looks.ENAMELS), 0.038).at(z=0.012)
    yield _slot(0.17).turned(z=90).row(2, x=0.054).at(z=0.187) + _lever(0.18).at(y=-0.14)


@shape_of("toaster")
def four_slice_toaster(finish: Finish) -> Parts:
    yield box(0.29, 0.25, 0.022, palette.BLACK_PLASTIC)
    shell = finish.pick((palette.STEEL, palette.WHITE_PLASTIC, looks.RED))
    yield box(0.29, 0.25, 0.17, shell, 0.02).at(z=0.012)
    yield _slot(0.16).turned(z=90).row(4, x=0.06).at(z=0.182)
    yield _lever(0.18).row(2, x=0.12).at(y=-0.125)


@shape_of("toaster")
def side_on_toaster(finish: Finish) -> Parts:
    end = [(-0.08, 0), (0.08, 0), *arc(0.03, 0, 90, (0.05, 0.14), 3)]
    end += [*arc(0.03, 90, 180, (-0.05, 0.14), 3)]
    yield cutout(end, 0.22, finish.pick((palette.STEEL, palette.COPPER))).turned(z=90).at(z=0.008)
    cheek = box(0.03, 0.168, 0.182, finish.pick(palette.PLASTICS), 0.014)
    yield cheek.row(2, x=0.24) + _slot(0.17).row(2, y=0.054).at(z=0.178)
    yield _lever(0.18).turned(z=90).at(x=0.135)
    yield _dial(0.016, palette.CHROME).at(0.05, -0.08, 0.05)
    yield dial(0.007, palette.IRON, 8).row(3, x=0.025).at(-0.04, -0.081, 0.05)
