"""Guitars, leaning back on their stands."""

from functools import cache

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, textures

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


@cache
def _neck(bridge: float, heel: float, nut: float, wood: Swatch) -> Part:
    """The neck, head and strings, for a body whose face is at y = 0. Arguments are heights."""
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
    """`rest` is how high on the body its underside is, where the cradle holds it."""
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


@shape_of("guitar")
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


@shape_of("guitar")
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


@shape_of("guitar")
def arrow_guitar(finish: Finish) -> Parts:
    body = kit.cutout(ARROW, 0.04, finish.pick(LACQUERS)).at(y=0.02)
    return _on_stand(body + _electrics(0.25) + _neck(0.25, 0.43, 0.9, palette.WALNUT), 0.04, 0.07)
