"""Bathroom sinks: two vanities and a pedestal."""

from scout_env.scenes.homes.catalog.bed_and_bath.lofts import hollow, loft, ring
from scout_env.scenes.homes.catalog.bed_and_bath.looks import GLAZES, TAPS
from scout_env.scenes.homes.catalog.bed_and_bath.plumbing import drain, gooseneck_tap, lever_tap
from scout_env.scenes.homes.catalog.fittings import drawer, front, knob
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Parts,
    box,
    carcass,
    palette,
    shadowed,
    support,
    vessel,
)


@shape_of("bathroom_sink")
def vanity_with_sunk_basin(finish: Finish) -> Parts:
    wood, metal, glaze = finish.pick(palette.CABINETS), finish.pick(TAPS), finish.pick(GLAZES)
    yield box(0.98, 0.42, 0.08, shadowed(wood)).at(y=0.03)
    yield carcass(1.04, 0.48, 0.62, wood).at(y=0.01, z=0.08)
    # The top of the cupboard is a ring of boards, for the basin to hang in.
    yield loft(wood, ring(1.04, 0.48, 0.7, 0.002, y=0.01), ring(1.04, 0.48, 0.82, 0.002, y=0.01))
    door = front(0.51, 0.72, wood).at(x=0.255) + knob(metal, 0.016).at(0.05, -0.016, 0.58)
    yield door.mirrored().at(y=-0.23, z=0.09)
    rim = ring(1.08, 0.52, 0.86, 0.01, y=-0.01)
    yield loft(glaze, ring(1.08, 0.52, 0.82, 0.01, y=-0.01), rim)
    inside = ring(0.5, 0.33, 0.86, 0.12), ring(0.44, 0.28, 0.78, 0.11), ring(0.28, 0.16, 0.75, 0.07)
    yield hollow(glaze, rim, *(edge - [0, 0.05, 0] for edge in inside)) + drain().at(
        y=-0.02, z=0.75
    )
    yield box(1.08, 0.02, 0.08, glaze).at(y=0.24, z=0.86) + gooseneck_tap(metal).at(y=0.17, z=0.86)
    yield support(0.25, 0.46).at(0.395, -0.02, 0.86).mirrored()


@shape_of("bathroom_sink")
def vanity_with_bowl(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(TAPS)
    yield box(0.04, 0.04, 0.3, palette.IRON).at(0.53, 0.2).mirrored("xy")
    yield box(1.14, 0.48, 0.44, wood).at(z=0.3)
    yield drawer(0.55, 0.2, wood, metal).row(2, x=0.55).row(2, z=0.2).at(y=-0.24, z=0.32)
    yield box(1.18, 0.52, 0.035, finish.pick(palette.STONES)).at(y=-0.02, z=0.74)
    bowl = vessel(
        [(0.1, 0), (0.16, 0.035), (0.195, 0.08), (0.205, 0.13)], 0.014, palette.PORCELAIN, 20
    )
    yield (bowl.scaled(x=1.15, y=0.9) + drain().at(z=0.014)).at(-0.2, -0.06, 0.775)
    yield lever_tap(metal, 0.27).at(-0.2, 0.165, 0.775)
    yield support(0.5, 0.46).at(0.32, -0.02, 0.775)


@shape_of("bathroom_sink")
def pedestal_sink(finish: Finish) -> Parts:
    glaze = finish.pick(GLAZES)
    column = (0.26, 0.22, 0), (0.18, 0.16, 0.1), (0.16, 0.15, 0.45), (0.21, 0.18, 0.68)
    yield loft(glaze, *(ring(*size, y=0.07) for size in column))
    rim = ring(0.6, 0.48, 0.86, 0.13)
    yield loft(
        glaze,
        ring(0.2, 0.17, 0.66, 0.07, y=0.07),
        ring(0.5, 0.42, 0.73, 0.15),
        ring(0.6, 0.48, 0.81, 0.13),
        rim,
    )
    inside = (0.5, 0.32, 0.86, 0.13), (0.42, 0.27, 0.79, 0.12), (0.24, 0.14, 0.76, 0.06)
    yield hollow(glaze, rim, *(ring(*size, y=-0.045) for size in inside)) + drain().at(
        y=-0.02, z=0.76
    )
    yield gooseneck_tap(finish.pick(TAPS), 0.18).at(y=0.17, z=0.86)
