"""Mirrors and towel racks. They hang on a wall, which is at their greatest y."""

from scout_env.scenes.homes.catalog.bed_and_bath.looks import TAPS, TOWELS, silvering
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Part,
    Parts,
    arc,
    bent,
    box,
    cutout,
    cylinder,
    dial,
    frame,
    lathe,
    palette,
    sheet,
    tube,
    vary,
)

FRAMES = (palette.IRON, palette.OAK, palette.BRASS, palette.WALNUT)


@shape_of("mirror")
def framed_mirror(finish: Finish) -> Parts:
    yield frame(0.6, 0.035, 0.82, finish.pick(FRAMES), 0.045)
    yield box(0.51, 0.015, 0.73, silvering()).at(y=0.01, z=0.045)


@shape_of("mirror")
def round_mirror(finish: Finish) -> Parts:
    rim = [(0, 0), (0.32, 0), (0.32, 0.03), (0.3, 0.03), (0.3, 0.015)]
    yield lathe(rim, finish.pick(FRAMES), 32).turned(x=90) + dial(0.3, silvering(), 32).at(y=-0.015)


@shape_of("mirror")
def arched_mirror(finish: Finish) -> Parts:
    def arch(inset: float, depth: float, look: Look) -> Part:
        half = 0.26 - inset
        outline = [(-half, inset), (half, inset), *arc(half, 0, 180, (0, 0.62), 14)]
        return cutout(outline, depth, look).at(y=-depth / 2)

    yield arch(0, 0.022, finish.pick(FRAMES)) + arch(0.022, 0.024, silvering())


def _hung_towel(width: float, drop: float, cloth: Look, gather: float = 1) -> Part:
    """Over a bar along the x axis, and narrowed there to the share `gather` of its width."""
    fall = [
        (-0.022, -drop),
        (-0.024, -drop / 2),
        (-0.02, 0),
        (0, 0.02),
        (0.02, 0),
        (0.02, -0.8 * drop),
    ]
    rows = []
    for y, z in fall:
        hang = max(0, -z / drop)
        spread = width * (gather + (1 - gather) * hang**0.5)
        rows.append(
            [
                (spread * (i / 8 - 0.5), y - 0.018 * hang * vary(i, 0.4, 1) * (i % 2), z)
                for i in range(9)
            ]
        )
    return sheet(rows, cloth)


def _wall_plate(metal: Look) -> Part:
    return cylinder(0.026, 0.012, metal, sides=10).turned(x=90)


@shape_of("towel_rack")
def towel_bar(finish: Finish) -> Parts:
    metal = finish.pick(TAPS)
    bar = bent([(-0.33, -0.005, 0), (-0.33, -0.07, 0), (0.33, -0.07, 0), (0.33, -0.005, 0)], 0.025)
    yield tube(bar, 0.011, metal) + _wall_plate(metal).at(x=0.33).mirrored()
    yield _hung_towel(0.42, 0.52, finish.pick(TOWELS)).at(y=-0.07)


@shape_of("towel_rack")
def heated_ladder(finish: Finish) -> Parts:
    metal = finish.pick(TAPS)
    yield cylinder(0.016, 0.9, metal, sides=8).at(0.25, -0.07).mirrored()
    yield tube([(-0.25, -0.07, 0.06), (0.25, -0.07, 0.06)], 0.011, metal, 6).row(8, z=0.11)
    bracket = _wall_plate(metal) + cylinder(0.01, 0.07, metal, sides=6).turned(x=90)
    yield bracket.at(0.25, 0, 0.12).row(2, z=0.66).mirrored()
    yield _hung_towel(0.34, 0.42, finish.pick(TOWELS)).at(y=-0.07, z=0.72)


@shape_of("towel_rack")
def double_rail(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(TAPS)
    yield box(0.025, 0.16, 0.11, wood).at(0.38, -0.08, -0.08).mirrored()
    for x, y, z, drop in ((-0.17, -0.05, 0, 0.56), (0.17, -0.125, -0.05, 0.36)):
        yield tube([(-0.38, y, z), (0.38, y, z)], 0.011, metal)
        yield _hung_towel(0.3, drop, finish.pick(TOWELS), 0.88).at(x, y, z)
