"""Alarm clocks, wall clocks and bathroom scales."""

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, prints

DIALS = (
    prints.clock_face(),
    prints.clock_face("#f6f6f4", "#1b1c20"),
    prints.clock_face("#26282d", "#f1ebdd"),
)


@shape_of("alarm_clock")
def twin_bell_clock(finish: Finish) -> Parts:
    case = finish.pick((palette.BRIGHTS[0], palette.BRASS, palette.BRIGHTS[1], palette.IRON))
    drum = [(0, -0.025), (0.06, -0.025), (0.06, 0.025), (0.052, 0.028), (0.052, 0.024)]
    body = kit.lathe(drum, case).turned(x=90)
    body += kit.dial(0.052, prints.clock_face(), 16).at(y=-0.024)
    bell = kit.lathe([(0, 0), (0.03, 0), (0.024, 0.014), (0.012, 0.021), (0, 0.023)], case, 10)
    stud = kit.cylinder(0.004, 0.04, palette.CHROME, sides=5).at(z=-0.01)
    yield body + (bell + stud).at(z=0.066).turned(y=33).mirrored()
    path = kit.upright(kit.arc(0.048, 10, 170, (0, 0.07), 6))
    yield kit.tube(path, 0.0025, palette.CHROME, 5)
    route = [(0.03, -0.008, -0.048), (0.047, -0.016, -0.074)]
    yield kit.tube(route, 0.004, palette.CHROME, 5).mirrored("xy")


@shape_of("alarm_clock")
def digital_clock(finish: Finish) -> Parts:
    yield kit.box(0.17, 0.075, 0.075, finish.pick((*palette.PLASTICS, palette.OAK)), 0.01)
    digits = prints.readout("6:45", finish.pick(("#ff4a3a", "#6ff0a8")))
    yield kit.panel(0.148, 0.055, digits).at(y=-0.0385, z=0.01)
    yield kit.box(0.07, 0.02, 0.008, palette.CHROME).at(y=-0.012, z=0.073)
    yield kit.cylinder(0.006, 0.005, palette.CHROME, sides=6).row(4, x=0.03).at(y=0.015, z=0.075)


@shape_of("alarm_clock")
def square_alarm_clock(finish: Finish) -> Parts:
    case = finish.pick((*palette.BRIGHTS[1:4], palette.BLACK_PLASTIC))
    yield kit.box(0.016, 0.05, 0.008, palette.RUBBER).at(x=0.035).mirrored()
    yield kit.box(0.11, 0.055, 0.11, case, 0.016).at(z=0.007)
    yield kit.plaque(0.094, 0.008, 0.094, prints.clock_face(), 0.014).at(0, -0.025, 0.062)
    yield kit.box(0.05, 0.024, 0.014, palette.CHROME, 0.004).at(z=0.114)


@shape_of("wall_clock")
def round_clock(finish: Finish) -> Parts:
    rim = finish.pick((*palette.METALS, palette.OAK, palette.BRIGHTS[0]))
    case = [(0, 0), (0.18, 0), (0.18, 0.035), (0.17, 0.045), (0.158, 0.04), (0.155, 0.02)]
    yield kit.lathe(case, rim, 28).turned(x=90)
    yield kit.dial(0.157, finish.pick(DIALS), 28).at(y=-0.022)


@shape_of("wall_clock")
def square_clock(finish: Finish) -> Parts:
    case = finish.pick((*palette.WOODS[:3], palette.BLACK_PLASTIC))
    yield kit.plaque(0.32, 0.04, 0.32, case, 0.05)
    yield kit.plaque(0.28, 0.008, 0.28, finish.pick(DIALS), 0.035).at(y=-0.018)


@shape_of("wall_clock")
def schoolhouse_clock(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    octagon = kit.lathe([(0, 0), (0.2, 0), (0.2, 0.075), (0.16, 0.095), (0, 0.095)], wood, 8)
    yield kit.faceted(octagon).turned(z=22.5).turned(x=90)
    yield kit.dial(0.145, palette.BRASS).at(y=-0.096) + kit.dial(0.133, DIALS[0]).at(y=-0.097)
    drop = [(-0.1, 0), (-0.1, -0.37), (0, -0.44), (0.1, -0.37), (0.1, 0)]
    yield kit.cutout(drop, 0.07, wood).at(y=-0.035)
    yield kit.panel(0.14, 0.17, palette.RECESS).at(y=-0.071, z=-0.36)
    yield kit.panel(0.01, 0.12, palette.BRASS).at(y=-0.072, z=-0.31)
    yield kit.dial(0.035, palette.BRASS, 12).at(y=-0.073, z=-0.31)


@kit.textured(repeat_m=None, roughness=0.3)
def _weight_dial() -> Floats:
    canvas = kit.Canvas("#f6f4ee")
    for x, y in kit.arc(1, 0, 350, steps=35):
        stroke = [(0.5 + 0.41 * x, 0.5 + 0.41 * y), (0.5 + 0.48 * x, 0.5 + 0.48 * y)]
        canvas.line(stroke, 0.012, prints.INK)
    for i, (x, y) in enumerate(kit.arc(0.3, -90, 210, (0.5, 0.5), 5)):
        canvas.text(x, y, str(20 * i), 0.13, prints.INK)
    canvas.text(0.5, 0.62, "kg", 0.13, prints.INK)
    canvas.line([(0.5, 0.52), (0.5, 0.06)], 0.025, "#c23b32")
    return canvas.image()


def _footprints(swatch: Swatch) -> Part:
    """A pair, lying on z = 0."""
    knots = [
        (0, -0.085),
        (0.022, -0.065),
        (0.03, 0.02),
        (0.01, 0.052),
        (-0.026, 0.045),
        (-0.014, -0.015),
        (-0.02, -0.065),
        (0, -0.085),
    ]
    sole = kit.spline(knots, 2)
    toes = kit.join(
        kit.dial(0.011 - 0.0015 * i, swatch, 6)
        .turned(x=-90)
        .at(0.017 * i - 0.02, 0.071 - 0.002 * i * i, 0.001)
        for i in range(4)
    )
    return (kit.prism(sole, 0.001, swatch) + toes).at(x=0.07).mirrored()


def _weight_display() -> Part:
    return kit.panel(0.11, 0.045, prints.readout("0.0 kg", "#7fd0ff")).turned(x=-90).at(z=0.001)


@shape_of("bathroom_scale")
def digital_scale(finish: Finish) -> Parts:
    top = finish.pick((palette.WHITE_PLASTIC, palette.GLASS, palette.BIRCH, palette.BLACK_PLASTIC))
    yield kit.cylinder(0.022, 0.012, palette.RUBBER, sides=8).at(0.115, 0.115).mirrored("xy")
    yield kit.slab(0.31, 0.31, 0.016, top, 0.035).at(z=0.012)
    yield _footprints(palette.GREY_PLASTIC).at(y=-0.035, z=0.028)
    yield _weight_display().at(y=0.085, z=0.028)


@shape_of("bathroom_scale")
def dial_scale(finish: Finish) -> Parts:
    enamel = finish.pick((palette.WHITE_PLASTIC, *palette.PASTELS[:3]))
    yield kit.box(0.29, 0.3, 0.05, enamel, 0.02)
    yield kit.slab(0.24, 0.22, 0.004, palette.RUBBER, 0.025).at(y=-0.018, z=0.05)
    yield _footprints(palette.GREY_PLASTIC).at(y=-0.018, z=0.054)
    face = kit.cylinder(0.09, 0.03, palette.CHROME)
    face += kit.dial(0.08, _weight_dial(), 16).turned(x=-90).at(z=0.031)
    yield kit.cylinder(0.088, 0.06, enamel).at(y=0.18) + face.turned(x=14).at(y=0.185, z=0.052)


@shape_of("bathroom_scale")
def round_scale(finish: Finish) -> Parts:
    top = finish.pick((palette.GLASS, palette.WHITE_PLASTIC, palette.OAK))
    yield kit.cylinder(0.14, 0.014, palette.RUBBER)
    yield kit.cylinder(0.17, 0.018, top, sides=28).at(z=0.014)
    yield _footprints(palette.GREY_PLASTIC).at(y=-0.025, z=0.032)
    yield _weight_display().at(y=0.09, z=0.032)
