"""Bathtubs, showers, and toilets with their cisterns at the back."""

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, textures
from scout_env.scenes.homes.kit.fittings import drain, gooseneck_tap
from scout_env.scenes.homes.kit.lofts import cap, hollow, loft, ring, solid

STALL_TILES = (
    *palette.WALL_TILES,
    textures.tile("#5f7f94", "#d5dadc", 8, 8),
    palette.FLOOR_TILES[0],
)
STALL_HEIGHT = 2.05
SEATS = (palette.WHITE_PLASTIC, palette.OAK, palette.WHITE_PLASTIC, palette.BLACK_PLASTIC)
WATER = plain("#86aab8", 0.1)


@shape_of("bathtub")
def built_in_bath(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    yield loft(glaze, ring(1.7, 0.76, 0.51, 0.02), ring(1.7, 0.76, 0.56, 0.02))
    apron = finish.pick((*STALL_TILES[:3], palette.OAK))
    yield kit.box(1.66, 0.02, 0.52, apron).at(y=0.355).mirrored("y")
    yield kit.box(0.02, 0.69, 0.52, apron).at(x=0.82).mirrored()
    inside = ring(1.36, 0.6, 0.56, 0.2), ring(1.3, 0.56, 0.5, 0.2), ring(1.16, 0.48, 0.2, 0.18)
    yield hollow(glaze, ring(1.7, 0.76, 0.56, 0.02), *inside, ring(1.0, 0.36, 0.14, 0.14))
    yield gooseneck_tap(finish.pick(palette.TAPS), 0.22).turned(z=90).at(x=-0.73, z=0.56)
    yield drain().at(x=-0.4, z=0.14) + kit.support(0.14, 0.64).at(x=0.765, z=0.56)


@shape_of("bathtub")
def clawfoot_bath(finish: Finish) -> Parts:
    glaze, metal = finish.pick(palette.BATH_GLAZES), finish.pick(palette.TAPS)
    belly = ring(0.9, 0.3, 0.12, 0.14), ring(1.26, 0.54, 0.19, 0.26), ring(1.42, 0.65, 0.36, 0.31)
    yield loft(finish.pick((glaze, *palette.PAINTS[1:3])), *belly, ring(1.52, 0.69, 0.58, 0.33))
    rim = ring(1.58, 0.74, 0.63, 0.355)
    yield loft(glaze, ring(1.52, 0.69, 0.57, 0.33), ring(1.62, 0.78, 0.595, 0.375), rim)
    inside = ring(1.48, 0.64, 0.63, 0.31), ring(1.32, 0.56, 0.36, 0.27), ring(1.05, 0.4, 0.22, 0.19)
    yield hollow(glaze, rim, *inside) + drain().at(x=-0.38, z=0.22)
    knots = [(0.53, 0.28, 0.012), (0.5, 0.25, 0.07), (0.5, 0.25, 0.16), (0.46, 0.2, 0.24)]
    claw = kit.spline(knots, 2)
    yield kit.tube(claw, (0.034, 0.02, 0.045, 0.055), metal, 6).mirrored("xy")
    yield gooseneck_tap(metal, 0.22).turned(z=90).at(x=-0.76, z=0.625)


@shape_of("bathtub")
def freestanding_bath(finish: Finish) -> Parts:
    glaze, metal = finish.pick(palette.BATH_GLAZES), finish.pick(palette.TAPS)
    rim = ring(1.7, 0.8, 0.58, 0.39)
    yield loft(glaze, ring(1.25, 0.52, 0, 0.25), ring(1.52, 0.7, 0.22, 0.34), rim)
    inside = ring(1.62, 0.72, 0.58, 0.35), ring(1.42, 0.6, 0.24, 0.29), ring(1.1, 0.4, 0.12, 0.19)
    yield hollow(glaze, rim, *inside) + drain().at(z=0.12)
    yield (kit.cylinder(0.05, 0.015, metal) + kit.cylinder(0.022, 0.7, metal, sides=8)).at(y=0.44)
    yield gooseneck_tap(metal, 0.26).at(y=0.44, z=0.68)
    yield kit.box(0.22, 0.04, 0.03, metal).at(y=0.44, z=0.66)


def _tray(width: float, depth: float, glaze: Swatch) -> Part:
    rim = ring(width, depth, 0.1, 0.02)
    inside = ring(width - 0.12, depth - 0.12, 0.1, 0.06), ring(width - 0.2, depth - 0.2, 0.05, 0.05)
    outside = loft(glaze, ring(width, depth, 0, 0.02), rim)
    return outside + hollow(glaze, rim, *inside) + drain(0.05).at(z=0.05)


def _stall(width: float, depth: float, finish: Finish) -> Part:
    """A tray with tiled walls at its back and on its left."""
    tiles = finish.pick(STALL_TILES)
    back = kit.box(width, 0.03, STALL_HEIGHT - 0.1, tiles).at(y=depth / 2 - 0.015, z=0.1)
    left = kit.box(0.03, depth - 0.03, STALL_HEIGHT - 0.1, tiles).at(0.015 - width / 2, -0.015, 0.1)
    return _tray(width, depth, finish.pick(palette.BATH_GLAZES)) + back + left


def _shower_column(metal: Swatch) -> Part:
    """A mixer, a rain head and a handset on its hose, on a wall at y = 0."""
    riser = kit.bent([(0, -0.04, 1.05), (0, -0.04, 2.02), (0, -0.36, 2.02), (0, -0.36, 1.95)], 0.07)
    rose = kit.lathe([(0, 0), (0.125, 0), (0.125, 0.016), (0.03, 0.045), (0, 0.06)], metal)
    mixer = kit.tube([(-0.15, -0.035, 1.05), (0.15, -0.035, 1.05)], 0.027, metal)
    valves = kit.cylinder(0.04, 0.08, metal, 0.028, 8).turned(x=90).at(0.09, 0, 1.05).mirrored()
    knots = [(0.03, -0.05, 1.03), (0.08, -0.06, 0.72), (0.2, -0.06, 0.8), (0.2, -0.04, 1.4)]
    hose = kit.spline(knots)
    grip = kit.tube([(0.2, -0.015, 1.38), (0.2, -0.08, 1.56)], 0.015, metal, 6)
    handset = grip + kit.cylinder(0.03, 0.03, metal, 0.056, 10).turned(x=125).at(0.2, -0.075, 1.58)
    pipes = kit.tube(riser, 0.013, metal, 6) + kit.tube(hose, 0.009, metal, 5)
    return pipes + rose.turned(x=-15).at(y=-0.36, z=1.9) + mixer + valves + handset


@shape_of("shower")
def corner_shower(finish: Finish) -> Parts:
    yield _stall(0.9, 0.9, finish) + _shower_column(finish.pick(palette.TAPS[1:])).at(y=0.42)


@shape_of("shower")
def walk_in_shower(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS[1:])
    yield _stall(1.3, 0.85, finish) + _shower_column(metal).at(-0.1, 0.395)
    screen = kit.frame(0.5, 0.025, 1.9, metal, 0.025)
    screen += kit.box(0.45, 0.01, 1.85, palette.GLASS).at(z=0.025)
    yield screen.turned(z=90).at(0.63, 0.145, 0.1)


@shape_of("shower")
def curtained_shower(finish: Finish) -> Parts:
    metal = finish.pick(palette.TAPS[1:])
    yield _stall(1.0, 0.8, finish) + _shower_column(metal).at(0.05, 0.37)
    rail = kit.bent([(-0.48, -0.35, 2.0), (0.46, -0.35, 2.0), (0.46, 0.38, 2.0)], 0.15)
    yield kit.tube(rail, 0.012, metal, 6)
    # The curtain is drawn back, so that the shower shows.
    pleats = [
        [(-0.46 + spread * i / 12, -0.35 + 0.035 * (-1) ** i, z) for i in range(13)]
        for z, spread in ((0.16, 0.3), (1.0, 0.24), (1.99, 0.32))
    ]
    yield kit.sheet(pleats, finish.pick((*palette.PATTERNS[::2], palette.FABRICS[7])))


def _pedestal(glaze: Swatch) -> Part:
    """The outside of a bowl, and the shelf that joins it to its cistern."""
    foot = (
        ring(0.25, 0.48, 0, y=0.07),
        ring(0.2, 0.42, 0.08, y=0.07),
        ring(0.22, 0.42, 0.18, y=0.06),
    )
    bowl = ring(0.33, 0.46, 0.29, y=0.015), ring(0.37, 0.48, 0.36), ring(0.37, 0.48, 0.4)
    return loft(glaze, *foot, *bowl) + kit.box(0.26, 0.26, 0.13, glaze, 0.03).at(y=0.29, z=0.27)


def _open_seat(glaze: Swatch, seat: Swatch) -> Part:
    """The inside of a bowl, its seat, and the raised lid."""
    inside = ring(0.27, 0.36, 0.4), ring(0.22, 0.3, 0.32), ring(0.15, 0.2, 0.28)
    bowl = hollow(glaze, ring(0.37, 0.48, 0.4), *inside) + cap(WATER, ring(0.18, 0.24, 0.305))
    hoop = ring(0.385, 0.49, 0.403), ring(0.37, 0.475, 0.428), ring(0.26, 0.35, 0.428)
    lid = kit.prism(kit.oval(0.37, 0.45, 20), 0.018, seat).at(y=-0.225).turned(x=-91)
    return bowl + loft(seat, *hoop, ring(0.24, 0.33, 0.403)) + lid.at(y=0.21, z=0.415)


@shape_of("toilet")
def close_coupled_toilet(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    yield _pedestal(glaze) + _open_seat(glaze, finish.pick(SEATS))
    yield kit.box(0.45, 0.19, 0.38, kit.shadowed(glaze, 0.88), 0.03).at(y=0.34, z=0.39)
    yield kit.box(0.48, 0.21, 0.035, glaze, 0.012).at(y=0.335, z=0.76)
    yield kit.support(0.42, 0.15).at(y=0.345, z=0.795)
    yield kit.box(0.07, 0.02, 0.016, palette.NICKEL).at(-0.185, 0.236, 0.72)


@shape_of("toilet")
def closed_toilet(finish: Finish) -> Parts:
    glaze, seat = finish.pick(palette.BATH_GLAZES), finish.pick(SEATS)
    yield _pedestal(glaze)
    yield solid(palette.GREY_PLASTIC, ring(0.36, 0.47, 0.4), ring(0.36, 0.47, 0.43))
    yield kit.prism(kit.oval(0.385, 0.49, 20), 0.016, seat).at(z=0.405)
    yield solid(seat, ring(0.385, 0.49, 0.427), ring(0.38, 0.485, 0.442), ring(0.32, 0.42, 0.452))
    yield kit.box(0.04, 0.04, 0.04, palette.NICKEL).at(0.08, 0.225, 0.4).mirrored()
    tank = solid(glaze, ring(0.32, 0.15, 0.39, 0.05), ring(0.38, 0.17, 0.76, 0.05))
    lid = kit.slab(0.405, 0.195, 0.03, glaze, 0.055).at(z=0.76)
    yield (tank + lid + kit.cylinder(0.028, 0.008, palette.NICKEL).at(z=0.79)).at(y=0.335)


@shape_of("toilet")
def back_to_wall_toilet(finish: Finish) -> Parts:
    glaze = finish.pick(palette.BATH_GLAZES)
    skirt = ring(0.26, 0.42, 0, y=0.09), ring(0.34, 0.5, 0.24, y=0.04), ring(0.37, 0.48, 0.4)
    yield loft(glaze, *skirt) + kit.box(0.26, 0.12, 0.4, glaze).at(y=0.21)
    yield _open_seat(glaze, palette.WHITE_PLASTIC)
    cistern = kit.box(0.54, 0.2, 1.04, finish.pick((*palette.WOODS[:2], *palette.PAINTS[1:3])))
    yield cistern.at(y=0.35)
    yield kit.board(0.56, 0.22, 0.025, glaze).at(y=0.34, z=1.04)
    yield kit.box(0.2, 0.01, 0.11, palette.CHROME).at(y=0.245, z=0.9)
    yield kit.dial(0.032, palette.GREY_PLASTIC).row(2, x=0.085).at(y=0.239, z=0.955)
