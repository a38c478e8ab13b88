"""Laptops, monitors and keyboards."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import markings
from scout_env.scenes.homes.catalog.study.pieces import decal, slab
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    box,
    cutout,
    dial,
    join,
    lathe,
    palette,
    panel,
    plain,
    prints,
    prism,
    rounded_rectangle,
    shadowed,
    sheet,
    tube,
)

BLACK = palette.BLACK_PLASTIC
SILVER, GRAPHITE = plain("#c3c6cb", 0.4, 0.2), plain("#4b4e55", 0.4, 0.2)
BEIGE = plain("#d6cfb9", 0.5)
SCREENS = tuple(map(prints.desktop, range(3)))
DARK_KEYS = markings.qwerty("#131416", "#45484f", "#e8e9ec")
INSET_KEYS = markings.qwerty("#a9acb2", "#25262a", "#d5d7db")
PALE_KEYS = markings.qwerty("#8f9298", "#f3f4f5", "#55585e")


def _laptop(width: float, thickness: float, lean_deg: float, case: Look, screen: Look) -> Parts:
    depth = 0.69 * width
    top = thickness + 0.0008
    yield slab(width, depth, thickness, case, 0.012)
    keys = INSET_KEYS if case is SILVER else DARK_KEYS
    yield decal(0.88 * width, 0.48 * depth, keys).at(y=0.17 * depth, z=top)
    yield decal(0.34 * width, 0.3 * depth, shadowed(case, 0.65)).at(y=-0.29 * depth, z=top)
    lid = cutout(rounded_rectangle(width, depth, 0.012, 3), 0.008, case).at(z=depth / 2)
    lid += panel(width - 0.01, depth - 0.01, BLACK).at(y=-0.005, z=0.005)
    lid += panel(width - 0.026, depth - 0.032, screen).at(y=-0.006, z=0.02)
    lid += dial(0.018, palette.CHROME, 10).turned(z=180).at(y=0.005, z=depth / 2)
    yield lid.turned(x=-lean_deg).at(y=depth / 2 - 0.004, z=thickness)


@shape_of("laptop")
def thin_laptop(finish: Finish) -> Parts:
    return _laptop(0.3, 0.01, 20, finish.pick((SILVER, GRAPHITE)), finish.pick(SCREENS))


@shape_of("laptop")
def workstation_laptop(finish: Finish) -> Parts:
    screen = finish.pick((*SCREENS, prints.dark_glass()))
    yield from _laptop(0.39, 0.026, 8, finish.pick((BLACK, GRAPHITE)), screen)
    yield box(0.35, 0.04, 0.022, BLACK).at(y=0.15)
    yield panel(0.016, 0.008, SILVER).row(4, x=0.032).turned(z=90).at(0.196, 0.04, 0.009).mirrored()


@shape_of("laptop")
def raised_laptop(finish: Finish) -> Parts:
    """Its lid reaches under the hinge, and props the keys up."""
    case = finish.pick((SILVER, plain("#2f4a73", 0.4, 0.2), plain("#c9a69b", 0.4, 0.2)))
    yield join(_laptop(0.34, 0.014, 36, case, finish.pick(SCREENS))).at(y=0.117).turned(x=8)
    yield box(0.32, 0.012, 0.036, case).at(y=0.222)


def _display(width: float, height: float, case: Look, screen: Look) -> Part:
    shell = box(width + 0.018, 0.018, height + 0.03, case, 0.004)
    works = box(0.55 * width, 0.03, 0.6 * height, case, 0.012).at(y=0.016, z=0.2 * height)
    return shell + works + panel(width, height, screen).at(y=-0.01, z=0.021)


@shape_of("monitor")
def office_monitor(finish: Finish) -> Parts:
    case = finish.pick((BLACK, GRAPHITE, SILVER))
    yield _display(0.53, 0.3, case, finish.pick(SCREENS)).at(z=0.13)
    yield box(0.06, 0.025, 0.32, case).at(y=0.04, z=0.01)
    yield slab(0.24, 0.19, 0.012, case, 0.03).at(y=0.01)


@shape_of("monitor")
def curved_monitor(finish: Finish) -> Parts:
    yield prism([*arc(0.9, 66, 114), *arc(0.925, 114, 66)], 0.34, BLACK).at(y=-0.9, z=0.13)
    bow = arc(0.898, 113.3, 66.7, (0, -0.9))
    yield sheet([[(x, y, z) for x, y in bow] for z in (0.15, 0.46)], finish.pick(SCREENS))
    metal = finish.pick((SILVER, GRAPHITE))
    yield tube([(0, 0.07, 0.015), (0, 0.04, 0.33)], 0.022, metal)
    yield tube([(0, 0.07, 0.024), (0.2, -0.1, 0.008)], (0.014, 0.008), metal, 4).mirrored()
    yield box(0.04, 0.09, 0.02, metal).at(y=0.1)


@shape_of("monitor")
def squarish_monitor(finish: Finish) -> Parts:
    case = finish.pick((BEIGE, BLACK, palette.WHITE_PLASTIC))
    face = box(0.41, 0.045, 0.35, case, 0.008)
    face += panel(0.365, 0.285, finish.pick(SCREENS)).at(y=-0.0235, z=0.043)
    face += dial(0.005, palette.GREY_PLASTIC, 6).row(4, x=0.022).at(0.13, -0.0235, 0.022)
    yield face.turned(x=-6).at(z=0.085)
    yield tube([(0, 0.035, 0.01), (0, 0.05, 0.22)], 0.026, case)
    yield lathe([(0, 0), (0.115, 0), (0.11, 0.012), (0, 0.028)], case, 18).scaled(y=0.85).at(y=0.02)


def _key_block(width: float, depth: float, keys: Look, side: Look) -> Part:
    return box(width, depth, 0.008, side) + decal(width, depth, keys).at(z=0.0088)


@shape_of("keyboard")
def full_size_keyboard(finish: Finish) -> Parts:
    case, keys, pad = finish.pick(
        ((BLACK, DARK_KEYS, ("#131416", "#45484f")), (BEIGE, PALE_KEYS, ("#8f9298", "#f3f4f5")))
    )
    deck = slab(0.45, 0.155, 0.014, case, 0.01)
    for x, y, width, depth, look in (
        (-0.072, -0.015, 0.285, 0.1, keys),
        (-0.072, 0.056, 0.285, 0.019, prints.keypad(14, 1, *pad)),
        (0.106, 0.016, 0.055, 0.038, prints.keypad(3, 2, *pad)),
        (0.106, -0.055, 0.055, 0.019, prints.keypad(3, 1, *pad)),
        (0.178, -0.015, 0.074, 0.1, prints.keypad(4, 5, *pad)),
    ):
        deck += _key_block(width, depth, look, case).at(x, y, 0.012)
    yield deck.at(y=0.077).turned(x=5)
    yield box(0.4, 0.015, 0.014, case).at(y=0.14)


@shape_of("keyboard")
def slim_keyboard(finish: Finish) -> Parts:
    case, keys = finish.pick(((SILVER, PALE_KEYS), (GRAPHITE, DARK_KEYS), (SILVER, INSET_KEYS)))
    deck = slab(0.3, 0.12, 0.008, case, 0.01) + decal(0.284, 0.106, keys).at(z=0.0088)
    yield deck.at(y=0.06).turned(x=7)
    yield tube([(-0.145, 0.112, 0.008), (0.145, 0.112, 0.008)], 0.008, case)


@shape_of("keyboard")
def mechanical_keyboard(finish: Finish) -> Parts:
    case = finish.pick((BLACK, palette.WHITE_PLASTIC, GRAPHITE))
    caps = finish.pick((DARK_KEYS, PALE_KEYS))
    wedge = cutout([(-0.065, 0), (0.065, 0), (0.065, 0.034), (-0.065, 0.018)], 0.33, case)
    yield wedge.turned(z=90)
    yield _key_block(0.31, 0.11, caps, BLACK).turned(x=7).at(z=0.026)
    yield slab(0.33, 0.065, 0.016, finish.pick(palette.WOODS), 0.012).at(y=-0.097)
