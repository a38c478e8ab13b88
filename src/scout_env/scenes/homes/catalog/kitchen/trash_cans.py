"""Bins that stand on the floor."""

from scout_env.scenes.homes.catalog.fittings import bar_handle
from scout_env.scenes.homes.catalog.kitchen import looks
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Parts,
    box,
    cutout,
    cylinder,
    lathe,
    palette,
    panel,
    plain,
    shadowed,
)


@shape_of("trash_can")
def pedal_bin(finish: Finish) -> Parts:
    shell, trim = finish.pick((palette.STEEL, *looks.ENAMELS[:2])), palette.BLACK_PLASTIC
    yield cylinder(0.154, 0.04, trim, sides=20) + cylinder(0.15, 0.52, shell, sides=20).at(z=0.04)
    yield cylinder(0.155, 0.025, trim, sides=20).at(z=0.55)
    dome = lathe([(0, 0), (0.156, 0), (0.152, 0.02), (0.11, 0.045), (0, 0.06)], shell, 20)
    yield dome.at(z=0.575)
    yield box(0.1, 0.08, 0.016, trim, 0.006).turned(x=-10).at(y=-0.18, z=0.025)


@shape_of("trash_can")
def swing_top_bin(finish: Finish) -> Parts:
    shell = finish.pick((palette.GREY_PLASTIC, palette.WHITE_PLASTIC, plain("#3f6b4c", 0.4)))
    yield cylinder(0.125, 0.5, shell, 0.16, 4)
    yield cylinder(0.166, 0.04, palette.BLACK_PLASTIC, 0.163, 4).at(z=0.46)
    yield box(0.345, 0.345, 0.035, shell).at(z=0.5)
    gable = cutout([(-0.172, 0), (0.172, 0), (0.035, 0.14), (-0.035, 0.14)], 0.344, shell)
    yield gable.turned(z=90).at(z=0.535)
    flap = panel(0.28, 0.165, palette.RECESS)
    flap += panel(0.26, 0.125, shadowed(shell, 0.7)).at(y=-0.001, z=0.035)
    yield flap.at(y=-0.001, z=0.015).turned(x=-44.4).at(y=-0.172, z=0.535).mirrored("y")


@shape_of("trash_can")
def ribbed_dustbin(finish: Finish) -> Parts:
    shell = finish.pick((palette.STEEL, looks.DARK_STEEL))
    yield lathe([(0, 0), (0.14, 0), (0.14, 0.025), (0.135, 0.025), (0.165, 0.44)], shell, 18)
    rib = panel(0.014, 0.3, shadowed(shell, 0.55)).turned(x=4.1)
    yield rib.at(y=-0.14, z=0.06).around(18)
    lid = [(0, 0), (0.175, 0), (0.175, 0.025), (0.12, 0.045), (0.11, 0.055), (0, 0.065)]
    yield lathe(lid, shell, 18).at(z=0.44)
    handle = bar_handle(0.09, palette.IRON, 0.006)
    yield handle.turned(x=-90).at(z=0.498)
    yield handle.turned(x=30, z=90).at(x=0.159, z=0.39).mirrored()
