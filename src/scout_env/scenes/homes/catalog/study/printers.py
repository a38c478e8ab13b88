"""Printers, each with paper on its way through."""

from scout_env.scenes.homes.catalog.fittings import front
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.catalog.study import markings
from scout_env.scenes.homes.catalog.study.pieces import decal, slab
from scout_env.scenes.homes.kit import Look, Part, Parts, box, dial, palette, panel, plain, prints

CASES = (palette.WHITE_PLASTIC, palette.BLACK_PLASTIC, plain("#c4c6c8", 0.45))
TRIM = plain("#3d4045", 0.45)


def _tray(length: float, paper: Look) -> Part:
    """It reaches to the front from the origin, with a sheet on it."""
    tray = box(0.24, length, 0.008, TRIM) + decal(0.205, length, paper).at(y=-0.012, z=0.0095)
    return tray.at(y=-length / 2)


def _controls(width: float) -> Part:
    plate = box(width, 0.012, 0.05, TRIM)
    screen = panel(0.5 * width, 0.032, prints.readout("READY", "#8fd0ff")).at(
        -0.19 * width, 0, 0.009
    )
    buttons = dial(0.008, palette.WHITE_PLASTIC, 8).at(0.18 * width, 0, 0.025)
    buttons += dial(0.008, palette.BRIGHTS[3], 8).at(0.36 * width, 0, 0.025)
    return plate + (screen + buttons).at(y=-0.007)


@shape_of("printer")
def inkjet_printer(finish: Finish) -> Parts:
    case = finish.pick(CASES)
    yield box(0.44, 0.27, 0.15, case, 0.022)
    yield slab(0.38, 0.17, 0.008, TRIM, 0.015).at(y=-0.015, z=0.146)
    yield panel(0.29, 0.055, palette.RECESS).at(y=-0.136, z=0.025)
    yield _tray(0.15, markings.printed_page()).turned(x=-5).at(y=-0.13, z=0.028)
    ream = box(0.21, 0.008, 0.2, plain("#f7f7f5", 0.9)).at(y=-0.008)
    yield (box(0.25, 0.008, 0.15, TRIM) + ream).turned(x=-20).at(y=0.1, z=0.13)
    yield _controls(0.13).turned(x=-20).at(-0.13, -0.142, 0.093)


@shape_of("printer")
def laser_printer(finish: Finish) -> Parts:
    case = finish.pick(CASES)
    yield box(0.38, 0.36, 0.2, case, 0.018)
    # Printed pages rise from a well between two shoulders.
    yield box(0.07, 0.35, 0.09, case, 0.015).at(x=0.155, z=0.17).mirrored()
    yield box(0.26, 0.09, 0.07, case).at(y=0.13, z=0.188)
    yield panel(0.24, 0.04, palette.RECESS).at(y=0.084, z=0.205)
    yield _tray(0.25, markings.printed_page()).turned(x=-12).at(y=0.085, z=0.2)
    yield panel(0.3, 0.05, palette.RECESS).at(y=-0.181, z=0.02)
    yield _tray(0.1, palette.WHITE_PLASTIC).at(y=-0.175, z=0.022)
    yield _controls(0.14).at(0.08, -0.182, 0.125)
    yield panel(0.12, 0.005, TRIM).row(6, z=0.014).turned(z=90).at(0.191, 0.05, 0.07).mirrored()


@shape_of("printer")
def all_in_one_printer(finish: Finish) -> Parts:
    case = finish.pick(CASES)
    yield box(0.44, 0.36, 0.19, case, 0.015)
    yield box(0.42, 0.34, 0.012, palette.RECESS).at(z=0.188)
    yield slab(0.45, 0.37, 0.04, TRIM, 0.02).at(z=0.198)
    yield box(0.13, 0.34, 0.06, case, 0.02).at(x=-0.15, z=0.23)
    yield _tray(0.24, markings.printed_page()).turned(x=-14).turned(z=90).at(x=-0.09, z=0.255)
    yield panel(0.3, 0.06, palette.RECESS).at(y=-0.181, z=0.075)
    yield _tray(0.13, markings.printed_page()).turned(x=-4).at(y=-0.175, z=0.078)
    yield front(0.34, 0.055, case).at(y=-0.18, z=0.01)
    yield _controls(0.18).turned(x=-28).at(-0.09, -0.208, 0.147)
