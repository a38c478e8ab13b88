"""Table lamps and alarm clocks."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Part,
    Parts,
    arc,
    box,
    cutout,
    cylinder,
    dial,
    ellipsoid,
    lathe,
    palette,
    panel,
    prints,
    rounded_rectangle,
    spline,
    tube,
)


def _shade(bottom: float, top: float, height: float, finish: Finish) -> Part:
    wall = [(bottom, 0), (top, height), (top - 0.003, height), (bottom - 0.003, 0), (bottom, 0)]
    bulb = ellipsoid(0.05, 0.05, 0.07, palette.BULB, 6).at(z=0.25 * height)
    return lathe(wall, finish.pick(palette.LAMPSHADES), 20) + bulb


@shape_of("table_lamp")
def ceramic_lamp(finish: Finish) -> Parts:
    jar = spline([(0.05, 0), (0.088, 0.08), (0.07, 0.17), (0.025, 0.23)], 2)
    yield lathe([(0, 0), *jar, (0, 0.23)], finish.pick(palette.CERAMICS[1:]))
    yield cylinder(0.012, 0.1, palette.BRASS, sides=8).at(z=0.23)
    yield _shade(0.15, 0.095, 0.19, finish).at(z=0.28)


@shape_of("table_lamp")
def candlestick_lamp(finish: Finish) -> Parts:
    foot = [(0, 0), (0.065, 0), (0.065, 0.012), (0.02, 0.03), (0.01, 0.06)]
    stem = [(0.024, 0.11), (0.01, 0.17), (0.018, 0.19), (0.008, 0.21), (0.008, 0.32)]
    yield lathe([*foot, *stem], finish.pick((palette.BRASS, palette.WALNUT, palette.IRON)), 12)
    yield _shade(0.125, 0.055, 0.15, finish).at(z=0.27)
    yield tube([(0.03, -0.02, 0.3), (0.03, -0.02, 0.2)], (0.001, 0.003), palette.BRASS, 3)


@shape_of("table_lamp")
def tripod_table_lamp(finish: Finish) -> Parts:
    yield tube([(0.09, 0, 0), (0.012, 0, 0.23)], (0.007, 0.01), finish.pick(palette.WOODS)).around(
        3
    )
    yield cylinder(0.024, 0.07, palette.IRON, sides=10).at(z=0.21)
    yield _shade(0.125, 0.12, 0.16, finish).at(z=0.25)


@shape_of("alarm_clock")
def twin_bell_clock(finish: Finish) -> Parts:
    case = finish.pick((palette.BRIGHTS[0], palette.BRASS, palette.BRIGHTS[1], palette.IRON))
    drum = [(0, -0.025), (0.06, -0.025), (0.06, 0.025), (0.052, 0.028), (0.052, 0.024)]
    body = lathe(drum, case).turned(x=90) + dial(0.052, prints.clock_face(), 16).at(y=-0.024)
    bell = lathe([(0, 0), (0.03, 0), (0.024, 0.014), (0.012, 0.021), (0, 0.023)], case, 10)
    stud = cylinder(0.004, 0.04, palette.CHROME, sides=5).at(z=-0.01)
    yield body + (bell + stud).at(z=0.066).turned(y=33).mirrored()
    yield tube([(x, 0, z) for x, z in arc(0.048, 10, 170, (0, 0.07), 6)], 0.0025, palette.CHROME, 5)
    yield tube(
        [(0.03, -0.008, -0.048), (0.047, -0.016, -0.074)], 0.004, palette.CHROME, 5
    ).mirrored("xy")


@shape_of("alarm_clock")
def digital_clock(finish: Finish) -> Parts:
    yield box(0.17, 0.075, 0.075, finish.pick((*palette.PLASTICS, palette.OAK)), 0.01)
    digits = prints.readout("6:45", finish.pick(("#ff4a3a", "#6ff0a8")))
    yield panel(0.148, 0.055, digits).at(y=-0.0385, z=0.01)
    yield box(0.07, 0.02, 0.008, palette.CHROME).at(y=-0.012, z=0.073)
    yield cylinder(0.006, 0.005, palette.CHROME, sides=6).row(4, x=0.03).at(y=0.015, z=0.075)


@shape_of("alarm_clock")
def square_alarm_clock(finish: Finish) -> Parts:
    case = finish.pick((*palette.BRIGHTS[1:4], palette.BLACK_PLASTIC))
    yield box(0.016, 0.05, 0.008, palette.RUBBER).at(x=0.035).mirrored()
    yield box(0.11, 0.055, 0.11, case, 0.016).at(z=0.007)
    yield cutout(rounded_rectangle(0.094, 0.094, 0.014), 0.008, prints.clock_face()).at(
        0, -0.025, 0.062
    )
    yield box(0.05, 0.024, 0.014, palette.CHROME, 0.004).at(z=0.114)
