"""Fridges, dishwashers, washing machines, stoves and range hoods.

All of a stove's hobs make one support, since a pan with its handle is wider than any of them.
"""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints, textures
from scout_env.scenes.homes.kit.fittings import bar_handle, drawer, front
from scout_env.scenes.homes.kit.joinery import HEIGHT_M, STYLES, base, hung, worktop
from scout_env.scenes.homes.kit.part import grid
from scout_env.scenes.homes.kit.textures import COARSE_U, COARSE_V

WASHER_CASES = (palette.WHITE_PLASTIC, palette.STEEL, plain("#e9e6df", 0.3), plain("#6a6e75", 0.3))


def _fridge_case(width: float, height: float, swatch: Swatch, radius: float = 0) -> Part:
    """Makes a fridge without doors, from its dark seal at y = 0 backwards."""
    seal = kit.box(width - 0.03 - radius, 0.02, height - 0.08 - radius, palette.RUBBER).at(z=0.06)
    vent = kit.panel(width - 0.08, 0.055, prints.grille()).at(y=0.009, z=0.003)
    return kit.box(width, 0.56, height, swatch, radius).at(y=0.29) + seal + vent


def _door(width: float, height: float, swatch: Swatch, radius: float = 0.015) -> Part:
    return kit.box(width, 0.07, height, swatch, radius).at(y=-0.045)


def _grip(length: float, swatch: Swatch) -> Part:
    return bar_handle(length, swatch, 0.012).scaled(y=0.6).at(y=-0.08)


def fridge_freezer(finish: Finish) -> Parts:
    shell = finish.pick((palette.WHITE_PLASTIC, palette.STEEL))
    yield _fridge_case(0.66, 1.76, shell)
    yield _door(0.66, 1.16, shell).at(z=0.07) + _door(0.66, 0.515, shell).at(z=1.245)
    for length, z in ((0.48, 0.94), (0.28, 1.43)):
        yield _grip(length, palette.IRON).turned(y=90).at(x=-0.26, z=z)
    yield kit.panel(0.1, 0.04, prints.timer("4°C")).at(0.05, -0.081, 1.56)


def french_door_fridge(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.DARK_STEEL))
    yield _fridge_case(0.9, 1.8, shell)
    yield _door(0.9, 0.58, shell).at(z=0.07) + _grip(0.7, palette.IRON).at(z=0.57)
    yield _door(0.444, 1.135, shell).at(0.228, z=0.665).mirrored()
    yield _grip(0.72, palette.IRON).turned(y=90).at(x=0.05, z=1.18).mirrored()
    dispenser = kit.panel(0.2, 0.35, palette.BLACK_GLASS)
    dispenser += kit.panel(0.16, 0.2, palette.GREY_PLASTIC).at(y=-0.001, z=0.03)
    dispenser += kit.box(0.04, 0.02, 0.11, palette.BLACK_PLASTIC).row(2, x=0.07).at(z=0.12)
    dispenser += kit.panel(0.11, 0.045, prints.timer("4°C")).at(y=-0.001, z=0.27)
    yield dispenser.at(-0.26, -0.081, 1.02)


def retro_fridge(finish: Finish) -> Parts:
    shell = finish.pick(palette.ENAMELS)
    yield _fridge_case(0.6, 1.55, shell, 0.05)
    yield _door(0.6, 1.03, shell, 0.034).at(z=0.07) + _door(0.6, 0.43, shell, 0.034).at(z=1.115)
    yield _grip(0.2, palette.CHROME).at(x=-0.14, z=1.01).row(2, z=0.19)
    yield kit.box(0.16, 0.006, 0.022, palette.CHROME).at(y=-0.081, z=1.42)


register("fridge", fridge_freezer, french_door_fridge, retro_fridge)


def _programme_panel(width: float, swatch: Swatch) -> Part:
    """Makes the strip over a dishwasher's door, with a timer, buttons and a lamp."""
    timer = kit.panel(0.09, 0.036, prints.timer("1:25")).at(width / 2 - 0.08, z=0.03)
    buttons = kit.dial(0.01, palette.CHROME, 8).row(5, x=0.036).at(x=0.13 - width / 2, z=0.047)
    lamp = kit.dial(0.006, plain("#58e06c", glow=1.0), 8).at(width / 2 - 0.145, z=0.047)
    return front(width, 0.13, swatch) + (timer + buttons + lamp).at(y=-0.017)


def _dishwasher(width: float, shell: Swatch, finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield style.counter(width)
    yield hung(front(width - 0.02, 0.63, shell))
    yield kit.panel(width - 0.06, 0.07, prints.grille()).at(y=-0.211, z=0.015)


def steel_dishwasher(finish: Finish) -> Parts:
    yield from _dishwasher(0.62, palette.STEEL, finish)
    yield hung(_programme_panel(0.6, palette.BLACK_GLASS), 0.73)
    yield hung(bar_handle(0.5, palette.CHROME, 0.011).scaled(y=0.42).at(y=-0.016), 0.67)


def slimline_dishwasher(finish: Finish) -> Parts:
    shell = finish.pick((palette.WHITE_PLASTIC, palette.STEEL))
    yield from _dishwasher(0.47, shell, finish)
    yield hung(_programme_panel(0.45, palette.GREY_PLASTIC), 0.73)
    yield hung(kit.panel(0.22, 0.045, kit.shadowed(shell, 0.15)).at(y=-0.017), 0.66)
    yield hung(kit.box(0.24, 0.03, 0.016, shell).at(y=-0.02), 0.7)


def white_dishwasher(finish: Finish) -> Parts:
    shell = palette.WHITE_PLASTIC
    yield from _dishwasher(0.64, shell, finish)
    yield hung(_programme_panel(0.62, palette.STEEL), 0.73)
    yield hung(kit.cylinder(0.028, 0.04, shell, 0.024, 12).turned(x=90).at(x=0.04), 0.78)
    yield hung(kit.panel(0.4, 0.04, kit.shadowed(shell, 0.15)).at(y=-0.017), 0.67)
    yield hung(kit.box(0.42, 0.03, 0.016, palette.CHROME).at(y=-0.02), 0.705)


register("dishwasher", steel_dishwasher, slimline_dishwasher, white_dishwasher)


@kit.textured(repeat_m=None, roughness=0.2)
def _washer_drum() -> Floats:
    """Paints the pierced steel drum, as seen through a porthole."""
    x, y = COARSE_U - 0.5, COARSE_V - 0.5
    radius, angle = np.hypot(x, y), np.arctan2(x, y)
    holes = (np.cos(20 * angle) > 0.3) & (np.cos(75 * radius) > 0.3) & (radius > 0.2)
    sheen = 0.6 * np.exp(-60 * (COARSE_U + COARSE_V - 0.7) ** 2)
    brightness = 0.25 + 0.2 * np.cos(22 * radius) - 0.4 * holes + sheen
    return textures.blend("#141a22", "#7c8a99", brightness)


def _washer_controls(width: float, enamel: Swatch) -> Part:
    """Makes a soap drawer, a programme knob and a display, on a face at y = 0."""
    soap = front(0.28 * width, 0.09, enamel).at(x=-0.32 * width)
    selector = kit.dial(0.046, palette.BLACK_PLASTIC, 16).at(y=-0.001)
    selector += kit.cylinder(0.034, 0.025, palette.CHROME).turned(x=90)
    display = kit.panel(0.24 * width, 0.05, prints.readout("1:25", "#7fd0ff"))
    display = display.at(0.3 * width, -0.001, 0.035)
    buttons = kit.dial(0.009, palette.GREY_PLASTIC, 8).row(4, x=0.034)
    buttons = buttons.at(0.3 * width, -0.001, 0.016)
    return soap + selector.at(z=0.045) + display + buttons


def _front_loader(width: float, depth: float, height: float, enamel: Swatch, door: Swatch) -> Parts:
    face, radius = -depth / 2, 0.37 * width
    foot = kit.cylinder(0.025, 0.02, palette.RUBBER, sides=6)
    yield foot.at(width / 2 - 0.06, face + 0.06).mirrored("xy")
    yield kit.box(width, depth, height - 0.02, enamel, 0.015).at(z=0.02)
    yield kit.support(width - 0.05, depth - 0.05).at(z=height)
    yield _washer_controls(width, enamel).at(y=face, z=height - 0.12)
    for z in (0.11, height - 0.14):
        yield kit.panel(width - 0.02, 0.005, palette.GREY_PLASTIC).at(y=face - 0.001, z=z)
    yield front(0.1, 0.07, enamel).at(width / 2 - 0.09, face, 0.035)
    bezel = [(radius, 0), (radius - 0.008, 0.03), (radius - 0.035, 0.042), (radius - 0.06, 0.02)]
    glass = kit.dial(radius - 0.058, _washer_drum()).at(y=-0.02)
    latch = kit.box(0.025, 0.02, 0.1, palette.GREY_PLASTIC).at(radius - 0.025, -0.04, -0.05)
    yield (kit.lathe(bezel, door, 24).turned(x=90) + glass + latch).at(y=face, z=height / 2)


def front_loader(finish: Finish) -> Parts:
    enamel, door = finish.pick(WASHER_CASES), finish.pick((palette.NICKEL, palette.BLACK_PLASTIC))
    return _front_loader(0.6, 0.58, 0.85, enamel, door)


def washer_on_plinth(finish: Finish) -> Parts:
    enamel = finish.pick(WASHER_CASES)
    yield kit.box(0.68, 0.66, 0.26, enamel)
    yield drawer(0.64, 0.21, enamel, palette.NICKEL).at(y=-0.33, z=0.03)
    yield kit.join(_front_loader(0.68, 0.66, 0.92, enamel, palette.BLACK_PLASTIC)).at(z=0.25)


def top_loader(finish: Finish) -> Parts:
    enamel = finish.pick(WASHER_CASES)
    yield kit.box(0.6, 0.6, 0.05, palette.GREY_PLASTIC)
    yield kit.box(0.64, 0.64, 0.8, enamel, 0.025).at(z=0.04)
    yield kit.panel(0.6, 0.006, palette.GREY_PLASTIC).at(y=-0.321, z=0.74)
    yield kit.panel(0.12, 0.16, prints.label("7 kg", "#3f7fb8")).at(0.2, -0.321, 0.54)
    console = kit.box(0.63, 0.08, 0.17, enamel, 0.015)
    console += _washer_controls(0.6, enamel).at(y=-0.04, z=0.055)
    yield console.turned(x=-15).at(y=0.23, z=0.83)
    lid = kit.slab(0.54, 0.46, 0.014, palette.GREY_PLASTIC, 0.05)
    window = kit.torus(0.19, 0.03, palette.CHROME, 20)
    window += kit.dial(0.19, _washer_drum()).turned(x=-90)
    yield (lid + window.at(z=0.016)).at(y=-0.06, z=0.84)


register("washing_machine", front_loader, washer_on_plinth, top_loader)


@kit.textured(repeat_m=None, roughness=0.2)
def _oven_window() -> Floats:
    """Paints smoked glass, with wire racks behind it."""
    canvas = kit.Canvas("#141517")
    canvas.rectangle(0.1, 0.14, 0.9, 0.86, "#33302d", 0.06)
    canvas.rectangle(0.2, 0.22, 0.8, 0.72, "#463e35")
    for y in (0.42, 0.66):
        canvas.line([(0.11, y + 0.06), (0.89, y + 0.06)], 0.018, "#94918b")
        for i in range(-4, 5):
            canvas.line([(0.5 + 0.07 * i, y), (0.5 + 0.09 * i, y + 0.06)], 0.008, "#77736d")
    return canvas.image()


@kit.textured(repeat_m=None, roughness=0.25)
def _ceramic_hob() -> Floats:
    canvas = kit.Canvas("#17181b")
    for x, y, radius in ((0.27, 0.27, 0.15), (0.73, 0.27, 0.19), (0.27, 0.72, 0.19)):
        for share, color in ((1, "#c9cbce"), (0.9, "#303135"), (0.6, "#8d8f93"), (0.52, "#303135")):
            canvas.circle(x, y, share * radius, color)
    for ring in range(6):
        canvas.circle(0.73, 0.72, 0.15 - 0.022 * ring, ("#c8452c", "#3a1c19")[ring % 2])
    return canvas.image()


def _oven_door(width: float, height: float, swatch: Swatch) -> Part:
    window = kit.panel(width - 0.09, height - 0.14, _oven_window()).at(y=-0.017, z=0.04)
    handle = bar_handle(width - 0.12, palette.CHROME, 0.009).scaled(y=0.52)
    return front(width, height, swatch) + window + handle.at(y=-0.016, z=height - 0.055)


def _knobs(count: int, spacing: float, swatch: Swatch) -> Part:
    return kit.cylinder(0.022, 0.03, swatch, 0.018, 8).turned(x=90).row(count, x=spacing)


def _gas_hobs(across: int) -> Part:
    """Makes two rows of burners, under pan stands that touch."""
    head = kit.lathe([(0.065, 0), (0.045, 0.014)], palette.GREY_PLASTIC, 10)
    cap = kit.lathe([(0.045, 0.014), (0.04, 0.022), (0, 0.024)], palette.IRON, 10)
    stand = kit.frame(0.24, 0.028, 0.24, palette.IRON, 0.011).turned(x=-90).at(y=-0.12, z=0.014)
    prong = kit.box(0.23, 0.011, 0.012, palette.IRON).at(z=0.016)
    burner = head + cap + stand + prong + prong.turned(z=90)
    top = kit.support(0.239 * across, 0.478).at(z=0.028)
    return burner.row(across, x=0.239).row(2, y=0.239) + top


def electric_cooker(finish: Finish) -> Parts:
    shell = finish.pick(palette.WHITE_GOODS)
    yield base(0.6, shell) + worktop(0.6, shell)
    yield kit.panel(0.56, 0.52, _ceramic_hob()).turned(x=-90).at(y=-0.29, z=HEIGHT_M + 0.001)
    yield kit.support(0.54, 0.5).at(y=-0.03, z=HEIGHT_M + 0.001)
    yield hung(front(0.6, 0.18, shell) + _oven_door(0.6, 0.56, shell).at(z=0.18))
    yield kit.box(0.6, 0.06, 0.17, shell, 0.01).at(y=0.28, z=HEIGHT_M - 0.01)
    clock = kit.panel(0.13, 0.05, prints.timer("12:30")).at(y=-0.001, z=-0.025)
    controls = clock + _knobs(2, 0.08, palette.BLACK_PLASTIC).row(2, x=0.36)
    yield controls.at(y=0.25, z=HEIGHT_M + 0.09)


def gas_range(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.CREAM, palette.RED, palette.STEEL))
    yield base(0.9, shell) + worktop(0.9, palette.STEEL)
    yield kit.box(0.9, 0.02, 0.07, palette.STEEL).at(y=0.3, z=HEIGHT_M)
    yield _gas_hobs(3).at(y=-0.01, z=HEIGHT_M)
    ovens = _oven_door(0.56, 0.5, shell).at(x=-0.17) + _oven_door(0.34, 0.5, shell).at(x=0.28)
    yield hung(front(0.9, 0.14, shell) + ovens.at(z=0.14))
    yield hung(_knobs(6, 0.14, palette.BLACK_PLASTIC), 0.79)


def built_in_oven_and_hob(finish: Finish) -> Parts:
    style = finish.match(STYLES)
    yield base(0.7, style.fronts)
    yield worktop(0.7, style.worktop)
    yield kit.box(0.6, 0.54, 0.006, palette.STEEL).at(z=HEIGHT_M)
    yield _gas_hobs(2).at(z=HEIGHT_M + 0.006)
    yield hung(style.drawer(0.7, 0.16) + _oven_door(0.6, 0.47, palette.STEEL).at(z=0.16))
    yield hung(front(0.6, 0.13, palette.STEEL), 0.73)
    clock = kit.panel(0.11, 0.04, prints.timer("12:30")).at(y=-0.001, z=-0.02)
    controls = clock + _knobs(2, 0.08, palette.BLACK_PLASTIC).row(2, x=0.34)
    yield hung(controls.at(y=-0.016), 0.785)


register("stove", electric_cooker, gas_range, built_in_oven_and_hob)


def _underside(width: float, depth: float) -> Part:
    """Makes grease filters and two lamps, facing down from z = 0."""
    filters = kit.panel(width / 2 - 0.05, depth - 0.16, prints.grille()).row(2, x=width / 2 - 0.03)
    lamps = kit.dial(0.03, palette.BULB, 10).row(2, x=0.6 * width).at(z=depth - 0.1)
    return (filters + lamps).turned(x=90).at(y=depth / 2 - 0.04, z=-0.001)


def _switches() -> Part:
    buttons = kit.dial(0.008, palette.CHROME, 8).row(4, x=0.035).at(y=-0.002)
    return kit.panel(0.17, 0.028, palette.BLACK_GLASS).at(y=-0.001, z=-0.014) + buttons


def _chimney(foot: float, top: float, swatch: Swatch) -> Part:
    """Makes a range hood's chimney, with its back on y = 0.25."""
    vent = kit.panel(0.14, 0.08, prints.grille()).at(y=-0.121, z=top - 0.12)
    flue = kit.box(0.24, 0.24, top - foot, swatch).at(z=foot)
    return (flue + vent + vent.turned(z=90).mirrored()).at(y=0.13)


def pyramid_hood(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.DARK_STEEL, palette.STEEL, palette.COPPER))
    yield kit.box(0.6, 0.5, 0.05, shell) + _underside(0.6, 0.5) + _switches().at(y=-0.25, z=0.025)
    # The canopy rises from the rim to the chimney, with an upright back.
    rim = np.array([(-0.3, -0.25), (0.3, -0.25), (0.3, 0.25), (-0.3, 0.25), (-0.3, -0.25)])
    neck = rim * (0.4, 0.48) + (0, 0.13)
    rings = [kit.level(rim, 0.05), kit.level(neck, 0.28)]
    yield kit.faceted(grid(np.stack(rings), shell)) + _chimney(0.28, 0.8, shell)


def arched_glass_hood(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, palette.DARK_STEEL))
    yield (kit.box(0.56, 0.42, 0.07, shell) + _underside(0.56, 0.42)).at(y=0.04)
    yield _switches().at(y=-0.17, z=0.035) + _chimney(0.07, 0.75, shell)
    arch = [*kit.arc(1.212, 68.5, 111.5, (0, -1.105)), *kit.arc(1.2, 111.5, 68.5, (0, -1.105))]
    yield kit.cutout(arch, 0.5, finish.pick((palette.GLASS, palette.BLACK_GLASS)))


def sloped_hood(finish: Finish) -> Parts:
    shell = finish.pick(palette.WHITE_GOODS)
    side = [(-0.25, 0), (0.25, 0), (0.25, 0.24), (-0.02, 0.24), (-0.25, 0.055)]
    yield kit.cutout(side, 0.7, shell).turned(z=90) + _underside(0.7, 0.5)
    yield _switches().at(0.2, -0.25, 0.028) + _chimney(0.24, 0.7, shell)
    yield kit.panel(0.2, 0.035, prints.grille()).row(2, x=0.21).at(-0.12, -0.251, 0.01)


register("range_hood", pyramid_hood, arched_glass_hood, sloped_hood)
