"""Washing machines and laundry baskets."""

from scout_env.scenes.homes.catalog.bed_and_bath.lofts import hollow, loft, ring
from scout_env.scenes.homes.catalog.bed_and_bath.looks import NICKEL, pierced, washer_drum
from scout_env.scenes.homes.catalog.fittings import drawer, front
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    box,
    cylinder,
    dial,
    join,
    lathe,
    palette,
    panel,
    plain,
    prints,
    prism,
    rounded_rectangle,
    sheet,
    spline,
    support,
    textures,
    torus,
    tube,
    vary,
    vessel,
)

ENAMELS = (palette.WHITE_PLASTIC, palette.STEEL, plain("#e9e6df", 0.3), plain("#6a6e75", 0.3))
BASKET_COLORS = ("#e8eaea", "#5f93c0", "#7fae8e", "#a9adb3")


def _controls(width: float, enamel: Look) -> Part:
    """A soap drawer, a programme knob and a display, on a face at y = 0."""
    soap = front(0.28 * width, 0.09, enamel).at(x=-0.32 * width)
    selector = dial(0.046, palette.BLACK_PLASTIC, 16).at(y=-0.001) + cylinder(
        0.034, 0.025, palette.CHROME
    ).turned(x=90)
    display = panel(0.24 * width, 0.05, prints.readout("1:25", "#7fd0ff")).at(
        0.3 * width, -0.001, 0.035
    )
    buttons = dial(0.009, palette.GREY_PLASTIC, 8).row(4, x=0.034).at(0.3 * width, -0.001, 0.016)
    return soap + selector.at(z=0.045) + display + buttons


def _front_loader(width: float, depth: float, height: float, enamel: Look, door: Look) -> Parts:
    face, radius = -depth / 2, 0.37 * width
    yield (
        cylinder(0.025, 0.02, palette.RUBBER, sides=6)
        .at(width / 2 - 0.06, face + 0.06)
        .mirrored("xy")
    )
    yield box(width, depth, height - 0.02, enamel, 0.015).at(z=0.02)
    yield support(width - 0.05, depth - 0.05).at(z=height)
    yield _controls(width, enamel).at(y=face, z=height - 0.12)
    for z in (0.11, height - 0.14):
        yield panel(width - 0.02, 0.005, palette.GREY_PLASTIC).at(y=face - 0.001, z=z)
    yield front(0.1, 0.07, enamel).at(width / 2 - 0.09, face, 0.035)
    bezel = [(radius, 0), (radius - 0.008, 0.03), (radius - 0.035, 0.042), (radius - 0.06, 0.02)]
    glass = dial(radius - 0.058, washer_drum()).at(y=-0.02)
    latch = box(0.025, 0.02, 0.1, palette.GREY_PLASTIC).at(radius - 0.025, -0.04, -0.05)
    yield (lathe(bezel, door, 24).turned(x=90) + glass + latch).at(y=face, z=height / 2)


@shape_of("washing_machine")
def front_loader(finish: Finish) -> Parts:
    return _front_loader(
        0.6, 0.58, 0.85, finish.pick(ENAMELS), finish.pick((NICKEL, palette.BLACK_PLASTIC))
    )


@shape_of("washing_machine")
def washer_on_plinth(finish: Finish) -> Parts:
    enamel = finish.pick(ENAMELS)
    yield box(0.68, 0.66, 0.26, enamel) + drawer(0.64, 0.21, enamel, NICKEL).at(y=-0.33, z=0.03)
    yield join(_front_loader(0.68, 0.66, 0.92, enamel, palette.BLACK_PLASTIC)).at(z=0.25)


@shape_of("washing_machine")
def top_loader(finish: Finish) -> Parts:
    enamel = finish.pick(ENAMELS)
    yield box(0.6, 0.6, 0.05, palette.GREY_PLASTIC) + box(0.64, 0.64, 0.8, enamel, 0.025).at(z=0.04)
    yield panel(0.6, 0.006, palette.GREY_PLASTIC).at(y=-0.321, z=0.74)
    yield panel(0.12, 0.16, prints.label("7 kg", "#3f7fb8")).at(0.2, -0.321, 0.54)
    console = box(0.63, 0.08, 0.17, enamel, 0.015) + _controls(0.6, enamel).at(y=-0.04, z=0.055)
    yield console.turned(x=-15).at(y=0.23, z=0.83)
    lid = prism(rounded_rectangle(0.54, 0.46, 0.05), 0.014, palette.GREY_PLASTIC)
    window = torus(0.19, 0.03, palette.CHROME, 20) + dial(0.19, washer_drum()).turned(x=-90)
    yield (lid + window.at(z=0.016)).at(y=-0.06, z=0.84)


def _washing(width: float, depth: float, finish: Finish) -> Parts:
    """A crumpled heap about z = 0, with a sleeve that hangs over the front of its basket."""
    cloths = [finish.pick(palette.PATTERNS), finish.pick(palette.FABRICS[2:]), palette.LINEN]
    for i, cloth in enumerate(cloths):
        lump = tube(
            spline(
                [
                    (-0.33 * width, 0, -0.06),
                    (-0.1 * width, 0.03, 0.01),
                    (0.12 * width, -0.03, 0.02),
                    (0.33 * width, 0, -0.06),
                ],
                2,
            ),
            (0.04, 0.2 * depth, 0.15 * depth, 0.04),
            cloth,
            6,
        )
        yield lump.turned(z=vary(i, -18, 18)).at(y=0.22 * depth * (i - 1))
    edge = -depth / 2 - 0.022
    fall = [(edge, -0.2), (edge - 0.004, -0.02), (edge + 0.015, 0.025), (edge + 0.12, 0.05)]
    yield sheet(
        [
            [(x, y - 0.008 * (x == 0), z + 0.2 * x * (z < -0.1)) for x in (-0.06, 0, 0.06)]
            for y, z in fall
        ],
        cloths[1],
    )


@shape_of("laundry_basket")
def wicker_hamper(finish: Finish) -> Parts:
    wicker = finish.pick((palette.WICKER, textures.wicker("#8a6844")))
    yield vessel([(0.17, 0), (0.205, 0.3), (0.215, 0.55)], 0.012, wicker)
    yield cylinder(0.219, 0.07, palette.LINEN).at(z=0.475)
    grip = [(0.215, y, z) for y, z in arc(0.06, 0, 180, (0, 0.54), 5)]
    yield tube(grip, 0.01, wicker, 6).mirrored()
    yield join(_washing(0.42, 0.42, finish)).at(z=0.56)


def _plastic_basket(width: float, depth: float, height: float, rows: int, finish: Finish) -> Parts:
    color = finish.pick(BASKET_COLORS)
    foot = ring(0.8 * width, 0.8 * depth, 0, 0.07)
    yield loft(
        pierced(color, 28, rows), foot, ring(width - 0.03, depth - 0.03, height - 0.02, 0.09)
    )
    rim = ring(width, depth, height, 0.1)
    yield loft(plain(color, 0.4), ring(width, depth, height - 0.03, 0.1), rim)
    inside = (
        ring(width - 0.05, depth - 0.05, height, 0.08),
        ring(0.8 * width, 0.8 * depth, height - 0.12, 0.06),
    )
    yield hollow(plain(color, 0.4), rim, *inside)
    yield join(_washing(width, depth, finish)).at(z=height)


@shape_of("laundry_basket")
def low_basket(finish: Finish) -> Parts:
    return _plastic_basket(0.62, 0.43, 0.28, 4, finish)


@shape_of("laundry_basket")
def tall_hamper(finish: Finish) -> Parts:
    return _plastic_basket(0.44, 0.36, 0.6, 8, finish)
