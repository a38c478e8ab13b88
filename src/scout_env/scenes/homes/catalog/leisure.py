"""Teddy bears, rubber ducks, balls, dumbbells, and guitars on their stands."""

from functools import cache
from itertools import product

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, textures
from scout_env.scenes.homes.kit.textures import U, V, blend, shaded

FURS = tuple(map(textures.carpet, ("#a8743f", "#7a5234", "#cfa96e", "#8f6a4e")))
PAW = plain("#e6d2ae", 1.0)
YELLOWS = (plain("#f7cf1e", 0.3), plain("#f9dc4a", 0.3), plain("#f4bd1c", 0.3))
BILL = plain("#ea5f1c", 0.3)
STRING = plain("#d9d4c4", 0.4, 0.2)
LACQUERS = tuple(plain(c, 0.2) for c in ("#a8261f", "#1f4f8f", "#1e1f22", "#d9a53a"))
# Outlines go up the right side of a body, from its tail.
DREADNOUGHT = (
    *((0, 0), (0.13, 0.02), (0.195, 0.12), (0.175, 0.23), (0.128, 0.31)),
    *((0.145, 0.4), (0.11, 0.48), (0, 0.5)),
)
DOUBLE_CUTAWAY = (
    *((0, 0), (0.12, 0.02), (0.162, 0.11), (0.112, 0.25), (0.135, 0.35), (0.11, 0.42)),
    *((0.075, 0.37), (0, 0.37), (-0.07, 0.39), (-0.105, 0.48), (-0.14, 0.38), (-0.112, 0.26)),
    *((-0.162, 0.11), (-0.12, 0.02), (0, 0)),
)
ARROW = ((0, 0.17), (0.17, 0), (0.21, 0.03), (0.05, 0.5), (-0.05, 0.5), (-0.21, 0.03), (-0.17, 0))


def _blob(width: float, depth: float, height: float, swatch: Swatch, sides: int = 6) -> Part:
    """Makes an `ellipsoid` about the origin."""
    return kit.ellipsoid(width, depth, height, swatch, sides).at(z=-height / 2)


def _bead(radius: float) -> Part:
    """Makes an eye or a nose, bulging to the front."""
    return kit.lathe([(radius, 0), (0, 0.7 * radius)], palette.BLACK_PLASTIC, 8).turned(x=90)


def _bear(fur: Swatch, ribbon: Swatch, arm_deg: float, leg_deg: float) -> Part:
    """Makes a bear about its hips. Its limbs hang at 0 degrees, and reach forward at 90."""
    ear = _blob(0.056, 0.026, 0.056, fur) + kit.dial(0.015, PAW, 6).at(y=-0.0125)
    head = _blob(0.15, 0.13, 0.13, fur, 12) + ear.at(0.057, 0, 0.055).mirrored()
    head += _blob(0.064, 0.06, 0.05, PAW).at(y=-0.055, z=-0.018) + _bead(0.011).at(0, -0.083, -0.01)
    head += _bead(0.008).turned(z=22).at(0.028, -0.057, 0.018).mirrored()
    arm = _blob(0.055, 0.055, 0.135, fur).at(z=-0.05).turned(x=-arm_deg, y=-42, z=-15)
    leg = kit.tube([(0, 0, 0), (0, 0, -0.08), (0, -0.006, -0.115)], (0.036, 0.032, 0.035), fur, 7)
    leg += kit.dial(0.023, PAW, 8).turned(x=80).at(y=-0.006, z=-0.1165)
    limbs = arm.at(0.052, -0.005, 0.125) + leg.turned(x=-leg_deg, z=0.3 * leg_deg).at(x=0.04)
    bow = kit.cutout([(0, 0), (0.036, -0.017), (0.036, 0.017)], 0.012, ribbon).mirrored()
    body = _blob(0.15, 0.13, 0.2, fur, 10).at(z=0.065)
    return body + head.at(z=0.205) + limbs.mirrored() + bow.at(y=-0.052, z=0.135)


def sitting_bear(finish: Finish) -> Parts:
    yield _bear(finish.pick(FURS), finish.pick(palette.BRIGHTS[:2]), 35, 90)


def standing_bear(finish: Finish) -> Parts:
    yield _bear(finish.pick(FURS), finish.pick(palette.PASTELS), 0, 0).scaled(0.85, 0.85, 0.85)


def plump_bear_in_a_jumper(finish: Finish) -> Parts:
    wool = finish.pick(palette.FABRICS[2:6])
    jumper = kit.lathe([(0.076, 0.035), (0.079, 0.07), (0.067, 0.12), (0.04, 0.155)], wool, 10)
    yield (_bear(finish.pick(FURS), wool, 70, 90) + jumper.scaled(y=0.88)).scaled(1.45, 1.35, 1.25)


register("teddy_bear", sitting_bear, standing_bear, plump_bear_in_a_jumper)


def _duck(rubber: Swatch, length: float, head_size: float) -> Part:
    """Makes a duck that swims to the left, since a duck is easiest to recognise in profile."""
    spine = [
        (-0.5, 0.026),
        (-0.42, 0.026),
        (-0.15, 0.028),
        (0.2, 0.03),
        (0.42, 0.044),
        (0.52, 0.066),
    ]
    path = [(x * length, 0, z) for x, z in spine]
    body = kit.tube(path, (0.006, 0.021, 0.031, 0.029, 0.016, 0.003), rubber, 10)
    wings = _blob(0.5 * length, 0.018, 0.028, rubber).turned(y=-15).at(0.004, 0.028, 0.034)
    bill = _blob(0.8, 0.6, 0.24, BILL, 8).at(x=-0.48, z=-0.12)
    eyes = _bead(0.08).turned(x=-15, z=-35).at(-0.26, -0.385, 0.13).mirrored("y")
    head = (_blob(1, 1, 1, rubber, 12) + bill + eyes).scaled(head_size, head_size, head_size)
    head = head.at(x=-0.22 * length, z=0.05 + 0.38 * head_size)
    return body.scaled(y=1.15) + wings.mirrored("y") + head


def classic_duck(finish: Finish) -> Parts:
    yield _duck(finish.pick(YELLOWS), 0.1, 0.05)


def duckling(finish: Finish) -> Parts:
    yield _duck(finish.pick(YELLOWS), 0.075, 0.06).scaled(-0.9, 0.9, 0.9)


def duck_in_a_swim_ring(finish: Finish) -> Parts:
    ring = kit.torus(0.044, 0.02, finish.pick(palette.BRIGHTS[:2]), 12).scaled(x=1.2).at(z=0.007)
    yield (_duck(finish.pick(YELLOWS), 0.105, 0.048) + ring).scaled(1.2, 1.2, 1.2)


register("rubber_duck", classic_duck, duckling, duck_in_a_swim_ring)


def _directions() -> Floats:
    """Returns where each pixel of a ball's texture lies on a unit sphere, (128, 256, 3)."""
    east, south = 2 * np.pi * U[::2], np.pi * V[::2]
    return np.stack([np.sin(south) * np.cos(east), np.sin(south) * np.sin(east), np.cos(south)], -1)


@kit.textured(repeat_m=None, roughness=0.45)
def _football_panels(pentagons: str) -> Floats:
    """Paints each pixel as the nearest face of a truncated icosahedron."""

    def rolled(a: float, b: float) -> list[Floats]:
        return [np.roll([0, i * a, j * b], k) for i in (-1, 1) for j in (-1, 1) for k in range(3)]

    golden = (1 + 5**0.5) / 2
    hexagons = np.array([*rolled(golden, 1 / golden), *product((-1, 1), repeat=3)]) / 3**0.5
    # The pentagons lie a little farther from the centre, which makes them smaller.
    faces = np.concatenate([0.974 * np.array(rolled(1, golden)) / np.hypot(1, golden), hexagons])
    nearness = _directions() @ faces.T
    second, first = np.moveaxis(np.sort(nearness)[..., -2:], -1, 0)
    seams = (1 - (first - second) / 0.014).clip(0)
    return shaded(blend("#f1f1ee", pentagons, 1.0 * (nearness.argmax(-1) < 12)), -0.55 * seams)


@kit.textured(repeat_m=None, roughness=0.75)
def _basketball_seams(leather: str) -> Floats:
    _, y, z = np.abs(np.moveaxis(_directions(), -1, 0))
    off_seam = np.minimum.reduce([y, z, np.abs(z - 0.76 + 0.3 * y**2)])
    return blend(leather, "#1f1a18", 2.5 - off_seam / 0.012)


@kit.textured(repeat_m=None, roughness=0.3)
def _beach_ball_gores(first: int) -> Floats:
    canvas = kit.Canvas("#f4f4f0")
    colors = ("#d43a31", "#2c6cc0", "#f0c22f", "#35a05a")
    for i in range(3):
        canvas.rectangle(i / 3, 0.07, i / 3 + 1 / 6, 0.93, colors[(first + i) % 4])
    return canvas.image()


def _ball(diameter: float, swatch: Swatch) -> Part:
    return kit.lathe(kit.arc(diameter / 2, -90, 90, steps=14), swatch, 22).turned(x=-10, y=35)


def football(finish: Finish) -> Parts:
    yield _ball(0.22, _football_panels(finish.pick(("#1f2024", "#27478c"))))


def basketball(finish: Finish) -> Parts:
    yield _ball(0.24, _basketball_seams(finish.pick(("#d2692a", "#ad5428"))))


def beach_ball(finish: Finish) -> Parts:
    yield _ball(0.36, _beach_ball_gores(finish.pick(range(2))))


register("ball", football, basketball, beach_ball)


def _dumbbell(half: Part) -> Part:
    """Makes a whole dumbbell along x, from the half of it that stands on z = 0."""
    return half.turned(y=90).mirrored()


def hexagonal_dumbbell(finish: Finish) -> Parts:
    rubber = finish.pick((palette.IRON, palette.GREY_PLASTIC))
    head = [(0, 0.07), (0.048, 0.07), (0.062, 0.082), (0.062, 0.14), (0.048, 0.152), (0, 0.152)]
    grip = kit.lathe([(0.017, 0), (0.014, 0.07)], palette.CHROME, 10)
    yield _dumbbell(kit.faceted(kit.lathe(head, rubber, 6)) + grip)


def plate_dumbbell(finish: Finish) -> Parts:
    iron = finish.pick((palette.IRON, *palette.BRIGHTS[:2]))
    half = kit.cylinder(0.013, 0.2, palette.CHROME, sides=8)
    for radius, z in ((0.09, 0.07), (0.075, 0.1), (0.058, 0.13)):
        half += kit.cylinder(radius, 0.025, iron, sides=16).at(z=z)
    yield _dumbbell(half + kit.cylinder(0.025, 0.018, palette.CHROME, sides=6).at(z=0.155))


def neoprene_dumbbell(finish: Finish) -> Parts:
    coat = plain(finish.pick(("#7a4fa3", "#2f9aa3", "#d65a8a", "#3566b3")), 0.85)
    bell = kit.bent([(0.015, 0.048), (0.04, 0.055), (0.04, 0.105), (0, 0.108)], 0.012, 2)
    yield _dumbbell(kit.lathe([(0.017, 0), *bell], coat, 12))


register("dumbbell", hexagonal_dumbbell, plate_dumbbell, neoprene_dumbbell)


@cache
def _neck(bridge: float, heel: float, nut: float, wood: Swatch) -> Part:
    """Makes a guitar's neck and strings, for a body whose face is y = 0. Numbers are heights."""
    length = nut - heel
    neck = kit.box(0.052, 0.026, length, wood).at(y=0.008, z=heel)
    neck += kit.panel(0.052, length, palette.EBONY).at(y=-0.006, z=heel)
    wire = kit.panel(0.052, 0.003, STRING)
    for fret in range(1, 13):
        z = bridge + (nut - bridge) * 2 ** (-fret / 12)
        neck += wire.at(y=-0.007, z=z)
    outline = [(-0.026, 0), (0.026, 0), (0.04, 0.17), (0, 0.18), (-0.04, 0.17)]
    head = kit.cutout(outline, 0.016, wood)
    head += kit.box(0.112, 0.008, 0.016, palette.CHROME).row(3, z=0.042).at(z=0.045)
    strings = kit.panel(0.0016, nut - bridge, STRING).row(6, x=0.008).at(y=-0.009, z=bridge)
    return neck + head.at(y=0.005, z=nut) + strings


def _electrics(bridge: float) -> Part:
    pickups = kit.box(0.075, 0.008, 0.026, palette.IRON).row(2, z=0.085)
    pickups = pickups.at(y=-0.003, z=bridge + 0.04)
    saddle = kit.box(0.08, 0.014, 0.028, palette.CHROME).at(y=-0.003, z=bridge - 0.02)
    knobs = kit.dial(0.012, palette.CHROME, 8).at(x=0.078, y=-0.005, z=bridge - 0.07).row(2, z=0.04)
    return pickups + saddle + knobs


def _on_stand(guitar: Part, thickness: float, rest: float = 0) -> Parts:
    """Leans a guitar on a stand. `rest` is the height on its body at which the cradle holds it."""
    yield guitar.turned(x=-12).at(z=0.12)
    back = thickness + 0.1
    cradle = [
        (0.09, -0.03, 0.16 + rest),
        (0.09, -0.02, 0.11 + rest),
        (0.13, back - 0.04, 0.1 + rest),
    ]
    path = [(0.18, -0.06, 0.008), (0.13, back - 0.04, 0.1 + rest), (0, back, 0.42)]
    legs = kit.tube(path, 0.008, palette.IRON, 4)
    yield (legs + kit.tube(kit.bent(cradle, 0.02, 2), 0.008, palette.RUBBER, 4)).mirrored()
    yield kit.tube([(0, back, 0.42), (0, back + 0.17, 0.005)], 0.008, palette.IRON, 4)


def acoustic_guitar(finish: Finish) -> Parts:
    side = kit.spline(DREADNOUGHT, 2)
    outline = [*side, *side[-2:0:-1] * (-1, 1)]
    body = kit.cutout(outline, 0.1, finish.pick((palette.WALNUT, palette.TEAK))).at(y=0.052)
    top = textures.wood(finish.pick(("#dcb56f", "#c98a45")))
    body += kit.cutout(outline, 0.004, top).at(y=0.002)
    sound_hole = kit.dial(0.057, palette.WALNUT, 14)
    sound_hole += kit.dial(0.047, palette.RECESS, 14).at(y=-0.001)
    body += sound_hole.at(0, -0.001, 0.335)
    body += kit.box(0.15, 0.012, 0.028, palette.EBONY).at(y=-0.002, z=0.15)
    return _on_stand(body + _neck(0.165, 0.39, 0.83, palette.TEAK), 0.1)


def electric_guitar(finish: Finish) -> Parts:
    body = kit.cutout(kit.spline(DOUBLE_CUTAWAY, 2), 0.045, finish.pick(LACQUERS)).at(y=0.0225)
    guard = [
        (-0.055, 0.15),
        (0.05, 0.14),
        (0.12, 0.07),
        (0.13, 0.12),
        (0.085, 0.25),
        (0.1, 0.35),
        (-0.05, 0.35),
    ]
    body += kit.cutout(guard, 0.004, palette.WHITE_PLASTIC)
    return _on_stand(body + _electrics(0.14) + _neck(0.14, 0.33, 0.8, palette.BIRCH), 0.045)


def arrow_guitar(finish: Finish) -> Parts:
    body = kit.cutout(ARROW, 0.04, finish.pick(LACQUERS)).at(y=0.02)
    return _on_stand(body + _electrics(0.25) + _neck(0.25, 0.43, 0.9, palette.WALNUT), 0.04, 0.07)


register("guitar", acoustic_guitar, electric_guitar, arrow_guitar)
