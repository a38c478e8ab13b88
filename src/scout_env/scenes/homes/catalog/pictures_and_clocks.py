"""Pictures, mirrors, whiteboards and clocks. What hangs has its back at its greatest y."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, prints, textures
from scout_env.scenes.homes.kit.textures import COARSE_U, COARSE_V

PICTURE_FRAMES = (palette.IRON, palette.OAK, palette.WALNUT, palette.WHITE_PAINT)
MIRROR_FRAMES = (palette.IRON, palette.OAK, palette.BRASS, palette.WALNUT)
DIALS = (
    prints.clock_face(),
    prints.clock_face("#f6f6f4", "#1b1c20"),
    prints.clock_face("#26282d", "#f1ebdd"),
)


def _framed(
    width: float, height: float, bar: float, mount: float, wood: Swatch, art: Swatch
) -> Parts:
    yield kit.frame(width, 0.03, height, wood, bar)
    yield kit.box(width - 2 * bar, 0.01, height - 2 * bar, palette.PAPER).at(y=0.005, z=bar)
    inset = bar + mount
    yield kit.panel(width - 2 * inset, height - 2 * inset, art).at(y=-0.001, z=inset)


def wide_picture(finish: Finish) -> Parts:
    landscape = prints.art(finish.pick(range(0, 8, 2)))
    return _framed(1.0, 0.7, 0.03, 0.06, finish.pick(PICTURE_FRAMES), landscape)


def tall_print(finish: Finish) -> Parts:
    abstract = prints.art(finish.pick(range(1, 8, 2)))
    return _framed(0.5, 0.68, 0.018, 0.05, finish.pick(PICTURE_FRAMES), abstract)


def gilded_painting(finish: Finish) -> Parts:
    moulding = [
        (0, 0),
        (0.32, 0),
        (0.32, 0.04),
        (0.3, 0.05),
        (0.28, 0.03),
        (0.25, 0.025),
        (0.245, 0.01),
        (0, 0.01),
    ]
    gilt = finish.pick((palette.BRASS, palette.WALNUT))
    yield kit.lathe(moulding, gilt, 4).scaled(x=1.2).turned(x=90)
    yield kit.panel(0.59, 0.49, prints.art(finish.pick(range(0, 8, 2)))).at(y=-0.011, z=-0.245)


register("picture", wide_picture, tall_print, gilded_painting)


@kit.textured(repeat_m=None, roughness=0.12, glow=0.3)
def _silvering() -> Floats:
    """Paints a blurred room and two glints, since the renderer draws no reflections."""
    depth = COARSE_V + 0.35 * np.tanh(14 * (COARSE_U - 0.68)) * (COARSE_V > 0.2) - 0.05
    room = textures.blend("#d5e2e8", "#8698a3", depth)
    slant = COARSE_U + 0.7 * COARSE_V
    glints = np.exp(-(((slant - 0.58) / 0.07) ** 4)) + np.exp(-(((slant - 0.74) / 0.02) ** 4))
    image: Floats = room + 0.55 * glints[..., None] * (1 - room)
    return image


def framed_mirror(finish: Finish) -> Parts:
    yield kit.frame(0.6, 0.035, 0.82, finish.pick(MIRROR_FRAMES), 0.045)
    yield kit.box(0.51, 0.015, 0.73, _silvering()).at(y=0.01, z=0.045)


def round_mirror(finish: Finish) -> Parts:
    rim = [(0, 0), (0.32, 0), (0.32, 0.03), (0.3, 0.03), (0.3, 0.015)]
    yield kit.lathe(rim, finish.pick(MIRROR_FRAMES), 32).turned(x=90)
    yield kit.dial(0.3, _silvering(), 32).at(y=-0.015)


def arched_mirror(finish: Finish) -> Parts:
    def arch(inset: float, depth: float, swatch: Swatch) -> Part:
        half = 0.26 - inset
        outline = [(-half, inset), (half, inset), *kit.arc(half, 0, 180, (0, 0.62), 14)]
        return kit.cutout(outline, depth, swatch).at(y=-depth / 2)

    yield arch(0, 0.022, finish.pick(MIRROR_FRAMES)) + arch(0.022, 0.024, _silvering())


register("mirror", framed_mirror, round_mirror, arched_mirror)


def _handwriting(canvas: kit.Canvas, left: float, right: float, y: float, color: str) -> None:
    steps = round(70 * (right - left))
    wobble = [kit.vary(i, -0.017, 0.017, round(100 * y)) for i in range(steps)]
    canvas.line([(left + i / 70, y + dy) for i, dy in enumerate(wobble)], 0.009, color)


@kit.textured(repeat_m=None, roughness=0.3, glow=0.12)
def _flow_chart(seed: int) -> Floats:
    canvas = kit.Canvas(prints.WHITE, 192, 128)
    canvas.text(0.28, 0.12, ("Project plan", "Ideas for May")[seed], 0.11, prints.BLUE)
    canvas.line([(0.07, 0.2), (0.5, 0.19)], 0.01, prints.BLUE)
    for x, y, word in ((0.72, 0.28, "Start"), (0.59, 0.66, "Build"), (0.85, 0.7, "Test")):
        corners = [(x - 0.09, y - 0.08), (x + 0.1, y - 0.07), (x + 0.09, y + 0.08)]
        stroke = [*corners, (x - 0.095, y + 0.07), corners[0]]
        canvas.line(stroke, 0.012, (prints.RED, prints.GREEN)[seed])
        canvas.text(x, y, word, 0.085, prints.BLACK)
    canvas.line([(0.6, 0.57), (0.72, 0.37), (0.84, 0.61)], 0.012, prints.BLACK)
    for i in range(5):
        ink = (prints.BLACK, prints.BLUE)[i % 2]
        _handwriting(canvas, 0.08, kit.vary(i, 0.28, 0.46, seed), 0.32 + 0.125 * i, ink)
    return canvas.image()


@kit.textured(repeat_m=None, roughness=0.3, glow=0.12)
def _sales_graph() -> Floats:
    canvas = kit.Canvas(prints.WHITE, 192, 128)
    canvas.text(0.3, 0.13, "Sales Q3", 0.12, prints.BLACK)
    canvas.line([(0.09, 0.26), (0.08, 0.86), (0.56, 0.85)], 0.013, prints.BLACK)
    trend = [(0.12 + 0.08 * i, 0.76 - 0.08 * i + 0.07 * (i % 2)) for i in range(6)]
    canvas.line(trend, 0.016, prints.RED)
    canvas.text(0.78, 0.26, "y = 2x + 5", 0.1, prints.GREEN)
    for i in range(4):
        _handwriting(canvas, 0.63, kit.vary(i, 0.8, 0.95), 0.44 + 0.12 * i, prints.BLUE)
    return canvas.image()


@kit.textured(repeat_m=None, roughness=0.3, glow=0.12)
def _to_do_list() -> Floats:
    canvas = kit.Canvas(prints.WHITE, 96, 128)
    canvas.text(0.45, 0.11, "To do:", 0.13, prints.RED)
    for i in range(5):
        y = 0.28 + 0.13 * i
        canvas.line([(0.09, y), (0.13, y + 0.03), (0.19, y - 0.04)], 0.012, prints.GREEN)
        _handwriting(canvas, 0.27, kit.vary(i, 0.6, 0.92), y, (prints.BLUE, prints.BLACK)[i % 2])
    return canvas.image()


def _whiteboard(width: float, height: float, rim: Swatch, notes: Swatch) -> Parts:
    yield kit.frame(width, 0.024, height, rim, 0.022)
    yield kit.box(width - 0.04, 0.012, height - 0.04, palette.WHITE_PLASTIC).at(y=0.006, z=0.02)
    yield kit.panel(width - 0.044, height - 0.044, notes).at(y=-0.001, z=0.022)
    yield kit.box(0.6 * width, 0.06, 0.012, rim).at(y=-0.04)
    yield kit.box(0.6 * width, 0.008, 0.022, rim).at(y=-0.072)


def meeting_whiteboard(finish: Finish) -> Parts:
    yield from _whiteboard(1.5, 1.0, palette.STEEL, _flow_chart(finish.pick(range(2))))
    corner = kit.box(0.05, 0.028, 0.05, palette.GREY_PLASTIC)
    yield corner.at(x=0.728, y=-0.002).mirrored().row(2, z=0.953)


def planning_whiteboard(finish: Finish) -> Parts:
    rim = finish.pick((palette.BIRCH, palette.OAK, palette.IRON))
    return _whiteboard(0.95, 0.65, rim, _sales_graph())


def upright_whiteboard(finish: Finish) -> Parts:
    rim = finish.pick((palette.STEEL, palette.BLACK_PLASTIC))
    return _whiteboard(0.6, 0.85, rim, _to_do_list())


register("whiteboard", meeting_whiteboard, planning_whiteboard, upright_whiteboard)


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


def digital_clock(finish: Finish) -> Parts:
    yield kit.box(0.17, 0.075, 0.075, finish.pick((*palette.PLASTICS, palette.OAK)), 0.01)
    digits = prints.readout("6:45", finish.pick(("#ff4a3a", "#6ff0a8")))
    yield kit.panel(0.148, 0.055, digits).at(y=-0.0385, z=0.01)
    yield kit.box(0.07, 0.02, 0.008, palette.CHROME).at(y=-0.012, z=0.073)
    yield kit.cylinder(0.006, 0.005, palette.CHROME, sides=6).row(4, x=0.03).at(y=0.015, z=0.075)


def square_alarm_clock(finish: Finish) -> Parts:
    case = finish.pick((*palette.BRIGHTS[1:4], palette.BLACK_PLASTIC))
    yield kit.box(0.016, 0.05, 0.008, palette.RUBBER).at(x=0.035).mirrored()
    yield kit.box(0.11, 0.055, 0.11, case, 0.016).at(z=0.007)
    yield kit.plaque(0.094, 0.008, 0.094, prints.clock_face(), 0.014).at(0, -0.025, 0.062)
    yield kit.box(0.05, 0.024, 0.014, palette.CHROME, 0.004).at(z=0.114)


register("alarm_clock", twin_bell_clock, digital_clock, square_alarm_clock)


def round_clock(finish: Finish) -> Parts:
    rim = finish.pick((*palette.METALS, palette.OAK, palette.BRIGHTS[0]))
    case = [(0, 0), (0.18, 0), (0.18, 0.035), (0.17, 0.045), (0.158, 0.04), (0.155, 0.02)]
    yield kit.lathe(case, rim, 28).turned(x=90)
    yield kit.dial(0.157, finish.pick(DIALS), 28).at(y=-0.022)


def square_clock(finish: Finish) -> Parts:
    case = finish.pick((*palette.WOODS[:3], palette.BLACK_PLASTIC))
    yield kit.plaque(0.32, 0.04, 0.32, case, 0.05)
    yield kit.plaque(0.28, 0.008, 0.28, finish.pick(DIALS), 0.035).at(y=-0.018)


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


register("wall_clock", round_clock, square_clock, schoolhouse_clock)
