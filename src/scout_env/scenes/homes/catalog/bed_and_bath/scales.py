"""Bathroom scales."""

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.bed_and_bath.looks import PASTELS
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Canvas,
    Look,
    Part,
    Parts,
    arc,
    box,
    cylinder,
    dial,
    join,
    palette,
    panel,
    prints,
    prism,
    rounded_rectangle,
    spline,
    textured,
)


@textured(repeat_m=None, roughness=0.3)
def _weight_dial() -> Floats:
    canvas = Canvas("#f6f4ee")
    for x, y in arc(1, 0, 350, steps=35):
        canvas.line(
            [(0.5 + 0.41 * x, 0.5 + 0.41 * y), (0.5 + 0.48 * x, 0.5 + 0.48 * y)], 0.012, prints.INK
        )
    for i, (x, y) in enumerate(arc(0.3, -90, 210, (0.5, 0.5), 5)):
        canvas.text(x, y, str(20 * i), 0.13, prints.INK)
    canvas.text(0.5, 0.62, "kg", 0.13, prints.INK)
    canvas.line([(0.5, 0.52), (0.5, 0.06)], 0.025, "#c23b32")
    return canvas.image()


def _footprints(look: Look) -> Part:
    """A pair, lying on z = 0."""
    sole = spline(
        [
            (0, -0.085),
            (0.022, -0.065),
            (0.03, 0.02),
            (0.01, 0.052),
            (-0.026, 0.045),
            (-0.014, -0.015),
            (-0.02, -0.065),
            (0, -0.085),
        ],
        2,
    )
    toes = join(
        dial(0.011 - 0.0015 * i, look, 6)
        .turned(x=-90)
        .at(0.017 * i - 0.02, 0.071 - 0.002 * i * i, 0.001)
        for i in range(4)
    )
    return (prism(sole, 0.001, look) + toes).at(x=0.07).mirrored()


def _display() -> Part:
    return panel(0.11, 0.045, prints.readout("0.0 kg", "#7fd0ff")).turned(x=-90).at(z=0.001)


@shape_of("bathroom_scale")
def digital_scale(finish: Finish) -> Parts:
    top = finish.pick((palette.WHITE_PLASTIC, palette.GLASS, palette.BIRCH, palette.BLACK_PLASTIC))
    yield cylinder(0.022, 0.012, palette.RUBBER, sides=8).at(0.115, 0.115).mirrored("xy")
    yield prism(rounded_rectangle(0.31, 0.31, 0.035), 0.016, top).at(z=0.012)
    yield _footprints(palette.GREY_PLASTIC).at(y=-0.035, z=0.028) + _display().at(y=0.085, z=0.028)


@shape_of("bathroom_scale")
def dial_scale(finish: Finish) -> Parts:
    enamel = finish.pick((palette.WHITE_PLASTIC, *PASTELS[:3]))
    yield box(0.29, 0.3, 0.05, enamel, 0.02)
    yield prism(rounded_rectangle(0.24, 0.22, 0.025), 0.004, palette.RUBBER).at(y=-0.018, z=0.05)
    yield _footprints(palette.GREY_PLASTIC).at(y=-0.018, z=0.054)
    face = cylinder(0.09, 0.03, palette.CHROME) + dial(0.08, _weight_dial(), 16).turned(x=-90).at(
        z=0.031
    )
    yield cylinder(0.088, 0.06, enamel).at(y=0.18) + face.turned(x=14).at(y=0.185, z=0.052)


@shape_of("bathroom_scale")
def round_scale(finish: Finish) -> Parts:
    top = finish.pick((palette.GLASS, palette.WHITE_PLASTIC, palette.OAK))
    yield cylinder(0.14, 0.014, palette.RUBBER) + cylinder(0.17, 0.018, top, sides=28).at(z=0.014)
    yield _footprints(palette.GREY_PLASTIC).at(y=-0.025, z=0.032) + _display().at(y=0.09, z=0.032)
