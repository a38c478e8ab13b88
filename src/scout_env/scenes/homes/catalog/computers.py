"""Laptops, monitors, keyboards, mice and printers.

A mouse has its buttons to the front, so the office's recipe turns it round on the desk.
"""

from itertools import pairwise

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints
from scout_env.scenes.homes.kit.fittings import front

SILVER, GRAPHITE = plain("#c3c6cb", 0.4, 0.2), plain("#4b4e55", 0.4, 0.2)
SCREENS = tuple(map(prints.desktop, range(3)))
BEIGE = plain("#d6cfb9", 0.5)
BLACK, WHITE, GREY = palette.PLASTICS
MOUSE_DOME = np.array([(1, 0.25), (0.95, 0.55), (0.76, 0.82), (0.42, 0.96), (0, 1)])
PRINTER_CASES = (palette.WHITE_PLASTIC, palette.BLACK_PLASTIC, plain("#c4c6c8", 0.45))
PRINTER_TRIM = plain("#3d4045", 0.45)


@kit.textured(repeat_m=None, roughness=0.6)
def _qwerty(plate: str, key: str, ink: str) -> Floats:
    canvas = kit.Canvas(plate, 256, 96)
    # Each row is its letters, and how many keys wide the key that starts it is.
    rows = (("1234567890-=", 1), ("QWERTYUIOP[]", 1.5), ("ASDFGHJKL;'", 1.8), ("ZXCVBNM,./", 2.3))
    edges = [[0, *(start + i for i in range(len(keys) + 1)), 15] for keys, start in rows]
    edges.append([0, 1.3, 2.6, 3.9, 10, 11.25, 12.5, 13.75, 15])
    for row, stops in enumerate(edges):
        for left, right in pairwise(stops):
            top = (row + 0.1) / 5
            canvas.rectangle((left + 0.1) / 15, top, (right - 0.1) / 15, top + 0.16, key, 0.02)
    for row, (keys, start) in enumerate(rows):
        for i, letter in enumerate(keys):
            canvas.text((start + i + 0.5) / 15, (row + 0.5) / 5, letter, 0.09, ink)
    return canvas.image()


DARK_KEYS = _qwerty("#131416", "#45484f", "#e8e9ec")
INSET_KEYS = _qwerty("#a9acb2", "#25262a", "#d5d7db")


def _laptop(width: float, thickness: float, lean_deg: float, case: Swatch, screen: Swatch) -> Parts:
    depth = 0.69 * width
    top = thickness + 0.0008
    yield kit.slab(width, depth, thickness, case, 0.012, 3)
    keys = INSET_KEYS if case is SILVER else DARK_KEYS
    yield kit.decal(0.88 * width, 0.48 * depth, keys).at(y=0.17 * depth, z=top)
    yield kit.decal(0.34 * width, 0.3 * depth, kit.shadowed(case, 0.65)).at(y=-0.29 * depth, z=top)
    lid = kit.plaque(width, 0.008, depth, case, 0.012, 3).at(z=depth / 2)
    lid += kit.panel(width - 0.01, depth - 0.01, BLACK).at(y=-0.005, z=0.005)
    lid += kit.panel(width - 0.026, depth - 0.032, screen).at(y=-0.006, z=0.02)
    lid += kit.dial(0.018, palette.CHROME, 10).turned(z=180).at(y=0.005, z=depth / 2)
    yield lid.turned(x=-lean_deg).at(y=depth / 2 - 0.004, z=thickness)


def thin_laptop(finish: Finish) -> Parts:
    return _laptop(0.3, 0.01, 20, finish.pick((SILVER, GRAPHITE)), finish.pick(SCREENS))


def workstation_laptop(finish: Finish) -> Parts:
    screen = finish.pick((*SCREENS, prints.dark_glass()))
    yield from _laptop(0.39, 0.026, 8, finish.pick((BLACK, GRAPHITE)), screen)
    yield kit.box(0.35, 0.04, 0.022, BLACK).at(y=0.15)
    ports = kit.panel(0.016, 0.008, SILVER)
    yield ports.row(4, x=0.032).turned(z=90).at(0.196, 0.04, 0.009).mirrored()


def raised_laptop(finish: Finish) -> Parts:
    """Makes a laptop whose lid reaches under the hinge, and props the keys up."""
    case = finish.pick((SILVER, plain("#2f4a73", 0.4, 0.2), plain("#c9a69b", 0.4, 0.2)))
    yield kit.join(_laptop(0.34, 0.014, 36, case, finish.pick(SCREENS))).at(y=0.117).turned(x=8)
    yield kit.box(0.32, 0.012, 0.036, case).at(y=0.222)


register("laptop", thin_laptop, workstation_laptop, raised_laptop)


def _display(width: float, height: float, case: Swatch, screen: Swatch) -> Part:
    shell = kit.box(width + 0.018, 0.018, height + 0.03, case, 0.004)
    works = kit.box(0.55 * width, 0.03, 0.6 * height, case, 0.012).at(y=0.016, z=0.2 * height)
    return shell + works + kit.panel(width, height, screen).at(y=-0.01, z=0.021)


def office_monitor(finish: Finish) -> Parts:
    case = finish.pick((BLACK, GRAPHITE, SILVER))
    yield _display(0.53, 0.3, case, finish.pick(SCREENS)).at(z=0.13)
    yield kit.box(0.06, 0.025, 0.32, case).at(y=0.04, z=0.01)
    yield kit.slab(0.24, 0.19, 0.012, case, 0.03, 3).at(y=0.01)


def curved_monitor(finish: Finish) -> Parts:
    shell = kit.prism([*kit.arc(0.9, 66, 114), *kit.arc(0.925, 114, 66)], 0.34, BLACK)
    yield shell.at(y=-0.9, z=0.13)
    bow = kit.arc(0.898, 113.3, 66.7, (0, -0.9))
    yield kit.sheet([[(x, y, z) for x, y in bow] for z in (0.15, 0.46)], finish.pick(SCREENS))
    metal = finish.pick((SILVER, GRAPHITE))
    yield kit.tube([(0, 0.07, 0.015), (0, 0.04, 0.33)], 0.022, metal)
    yield kit.tube([(0, 0.07, 0.024), (0.2, -0.1, 0.008)], (0.014, 0.008), metal, 4).mirrored()
    yield kit.box(0.04, 0.09, 0.02, metal).at(y=0.1)


def squarish_monitor(finish: Finish) -> Parts:
    case = finish.pick((BEIGE, BLACK, palette.WHITE_PLASTIC))
    face = kit.box(0.41, 0.045, 0.35, case, 0.008)
    face += kit.panel(0.365, 0.285, finish.pick(SCREENS)).at(y=-0.0235, z=0.043)
    face += kit.dial(0.005, palette.GREY_PLASTIC, 6).row(4, x=0.022).at(0.13, -0.0235, 0.022)
    yield face.turned(x=-6).at(z=0.085)
    yield kit.tube([(0, 0.035, 0.01), (0, 0.05, 0.22)], 0.026, case)
    profile = [(0, 0), (0.115, 0), (0.11, 0.012), (0, 0.028)]
    yield kit.lathe(profile, case, 18).scaled(y=0.85).at(y=0.02)


register("monitor", office_monitor, curved_monitor, squarish_monitor)


PALE_KEYS = _qwerty("#8f9298", "#f3f4f5", "#55585e")


def _key_block(width: float, depth: float, keys: Swatch, side: Swatch) -> Part:
    return kit.box(width, depth, 0.008, side) + kit.decal(width, depth, keys).at(z=0.0088)


def full_size_keyboard(finish: Finish) -> Parts:
    case, keys, pad = finish.pick(
        ((BLACK, DARK_KEYS, ("#131416", "#45484f")), (BEIGE, PALE_KEYS, ("#8f9298", "#f3f4f5")))
    )
    deck = kit.slab(0.45, 0.155, 0.014, case, 0.01, 3)
    for x, y, width, depth, swatch in (
        (-0.072, -0.015, 0.285, 0.1, keys),
        (-0.072, 0.056, 0.285, 0.019, prints.keypad(14, 1, *pad)),
        (0.106, 0.016, 0.055, 0.038, prints.keypad(3, 2, *pad)),
        (0.106, -0.055, 0.055, 0.019, prints.keypad(3, 1, *pad)),
        (0.178, -0.015, 0.074, 0.1, prints.keypad(4, 5, *pad)),
    ):
        deck += _key_block(width, depth, swatch, case).at(x, y, 0.012)
    yield deck.at(y=0.077).turned(x=5)
    yield kit.box(0.4, 0.015, 0.014, case).at(y=0.14)


def slim_keyboard(finish: Finish) -> Parts:
    case, keys = finish.pick(((SILVER, PALE_KEYS), (GRAPHITE, DARK_KEYS), (SILVER, INSET_KEYS)))
    deck = kit.slab(0.3, 0.12, 0.008, case, 0.01, 3) + kit.decal(0.284, 0.106, keys).at(z=0.0088)
    yield deck.at(y=0.06).turned(x=7)
    yield kit.tube([(-0.145, 0.112, 0.008), (0.145, 0.112, 0.008)], 0.008, case)


def mechanical_keyboard(finish: Finish) -> Parts:
    case = finish.pick((BLACK, palette.WHITE_PLASTIC, GRAPHITE))
    caps = finish.pick((DARK_KEYS, PALE_KEYS))
    wedge = kit.cutout([(-0.065, 0), (0.065, 0), (0.065, 0.034), (-0.065, 0.018)], 0.33, case)
    yield wedge.turned(z=90)
    yield _key_block(0.31, 0.11, caps, BLACK).turned(x=7).at(z=0.026)
    yield kit.slab(0.33, 0.065, 0.016, finish.pick(palette.WOODS), 0.012, 3).at(y=-0.097)


register("keyboard", full_size_keyboard, slim_keyboard, mechanical_keyboard)


def _mouse(width: float, length: float, height: float, shell: Swatch) -> Part:
    """Makes a mouse with its buttons towards +y."""
    size = (width / 2, length / 2, height)
    trim = plain("#9a9ea4", 0.4) if shell is BLACK else BLACK
    body = kit.lathe([(0, 0), (0.92, 0), MOUSE_DOME[0]], trim) + kit.lathe(MOUSE_DOME, shell)
    lengthwise = kit.tube(kit.sideways(MOUSE_DOME) * size, 0.0008, trim, 4)
    crosswise = kit.tube(kit.upright(MOUSE_DOME) * size, 0.0008, trim, 4).mirrored()
    wheel = kit.cylinder(0.011, 0.008, trim, sides=10).turned(y=90)
    wheel = wheel.at(-0.004, 0.27 * length, 0.91 * height - 0.006)
    return body.scaled(*size) + lengthwise + crosswise + wheel


def corded_mouse(finish: Finish) -> Parts:
    mouse = _mouse(0.064, 0.115, 0.035, finish.pick((BLACK, BEIGE, WHITE)))
    cord = kit.spline([(0, 0.055), (0.002, 0.085), (0.03, 0.105), (0.055, 0.085), (0.06, 0.04)])
    mouse += kit.tube([(x, y, 0.003) for x, y in cord], 0.002, BLACK, 5)
    plug = kit.box(0.014, 0.022, 0.008, BLACK)
    plug += kit.box(0.011, 0.012, 0.005, SILVER).at(y=-0.017, z=0.001)
    yield (mouse + plug.at(0.06, 0.03)).turned(z=180)


def travel_mouse(finish: Finish) -> Parts:
    yield _mouse(0.06, 0.102, 0.027, finish.pick((WHITE, *palette.BRIGHTS[:2]))).turned(z=180)


def ergonomic_mouse(finish: Finish) -> Parts:
    mouse = _mouse(0.072, 0.128, 0.042, finish.pick((BLACK, SILVER, GREY)))
    thumb_rest = kit.ellipsoid(0.06, 0.085, 0.014, BLACK, 10).at(-0.024, -0.008)
    thumb_buttons = kit.box(0.008, 0.014, 0.006, SILVER).row(2, y=0.017).at(x=-0.031, z=0.022)
    yield (mouse + thumb_rest + thumb_buttons).turned(z=180)


register("computer_mouse", corded_mouse, travel_mouse, ergonomic_mouse)


def _paper_tray(length: float, paper: Swatch) -> Part:
    """Makes a tray with a sheet on it, which reaches to the front from the origin."""
    tray = kit.box(0.24, length, 0.008, PRINTER_TRIM)
    tray += kit.decal(0.205, length, paper).at(y=-0.012, z=0.0095)
    return tray.at(y=-length / 2)


def _printer_controls(width: float) -> Part:
    plate = kit.box(width, 0.012, 0.05, PRINTER_TRIM)
    screen = kit.panel(0.5 * width, 0.032, prints.readout("READY", "#8fd0ff"))
    screen = screen.at(-0.19 * width, 0, 0.009)
    buttons = kit.dial(0.008, palette.WHITE_PLASTIC, 8).at(0.18 * width, 0, 0.025)
    buttons += kit.dial(0.008, palette.BRIGHTS[3], 8).at(0.36 * width, 0, 0.025)
    return plate + (screen + buttons).at(y=-0.007)


def inkjet_printer(finish: Finish) -> Parts:
    case = finish.pick(PRINTER_CASES)
    yield kit.box(0.44, 0.27, 0.15, case, 0.022)
    yield kit.slab(0.38, 0.17, 0.008, PRINTER_TRIM, 0.015, 3).at(y=-0.015, z=0.146)
    yield kit.panel(0.29, 0.055, palette.RECESS).at(y=-0.136, z=0.025)
    yield _paper_tray(0.15, prints.printed_page()).turned(x=-5).at(y=-0.13, z=0.028)
    ream = kit.box(0.21, 0.008, 0.2, plain("#f7f7f5", 0.9)).at(y=-0.008)
    yield (kit.box(0.25, 0.008, 0.15, PRINTER_TRIM) + ream).turned(x=-20).at(y=0.1, z=0.13)
    yield _printer_controls(0.13).turned(x=-20).at(-0.13, -0.142, 0.093)


def laser_printer(finish: Finish) -> Parts:
    case = finish.pick(PRINTER_CASES)
    yield kit.box(0.38, 0.36, 0.2, case, 0.018)
    # Printed pages rise from a well between two shoulders.
    yield kit.box(0.07, 0.35, 0.09, case, 0.015).at(x=0.155, z=0.17).mirrored()
    yield kit.box(0.26, 0.09, 0.07, case).at(y=0.13, z=0.188)
    yield kit.panel(0.24, 0.04, palette.RECESS).at(y=0.084, z=0.205)
    yield _paper_tray(0.25, prints.printed_page()).turned(x=-12).at(y=0.085, z=0.2)
    yield kit.panel(0.3, 0.05, palette.RECESS).at(y=-0.181, z=0.02)
    yield _paper_tray(0.1, palette.WHITE_PLASTIC).at(y=-0.175, z=0.022)
    yield _printer_controls(0.14).at(0.08, -0.182, 0.125)
    vents = kit.panel(0.12, 0.005, PRINTER_TRIM)
    yield vents.row(6, z=0.014).turned(z=90).at(0.191, 0.05, 0.07).mirrored()


def all_in_one_printer(finish: Finish) -> Parts:
    case = finish.pick(PRINTER_CASES)
    yield kit.box(0.44, 0.36, 0.19, case, 0.015)
    yield kit.box(0.42, 0.34, 0.012, palette.RECESS).at(z=0.188)
    yield kit.slab(0.45, 0.37, 0.04, PRINTER_TRIM, 0.02, 3).at(z=0.198)
    yield kit.box(0.13, 0.34, 0.06, case, 0.02).at(x=-0.15, z=0.23)
    yield _paper_tray(0.24, prints.printed_page()).turned(x=-14).turned(z=90).at(x=-0.09, z=0.255)
    yield kit.panel(0.3, 0.06, palette.RECESS).at(y=-0.181, z=0.075)
    yield _paper_tray(0.13, prints.printed_page()).turned(x=-4).at(y=-0.175, z=0.078)
    yield front(0.34, 0.055, case).at(y=-0.18, z=0.01)
    yield _printer_controls(0.18).turned(x=-28).at(-0.09, -0.208, 0.147)


register("printer", inkjet_printer, laser_printer, all_in_one_printer)
