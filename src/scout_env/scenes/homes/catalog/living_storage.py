"""TV stands and bookshelves. They come bare: a book built into one would pass for a target."""

from scout_env.scenes.homes.catalog.fittings import drawer, front, knob, splayed_legs
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Parts,
    board,
    box,
    carcass,
    frame,
    palette,
    panel,
    support,
    tube,
)


@shape_of("tv_stand")
def lowboard(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.WOODS), finish.pick(palette.METALS)
    yield splayed_legs(0.66, 0.13, 0.17, wood)
    yield carcass(1.6, 0.4, 0.36, wood).at(z=0.17)
    yield support(1.56, 0.38).at(z=0.53)
    yield box(0.02, 0.38, 0.32, wood).at(0.29, -0.01, 0.19).mirrored()
    yield board(0.56, 0.36, 0.016, wood).at(z=0.34)
    yield panel(0.56, 0.32, palette.RECESS).at(y=0.179, z=0.19)
    door = front(0.5, 0.33, finish.pick(palette.CABINETS)) + knob(metal).at(-0.2, -0.016, 0.22)
    yield door.at(0.535, -0.2, 0.185).mirrored()


@shape_of("tv_stand")
def media_chest(finish: Finish) -> Parts:
    wood, metal = finish.pick(palette.CABINETS), finish.pick(palette.METALS)
    yield box(1.32, 0.36, 0.05, palette.RECESS)
    yield box(1.4, 0.42, 0.24, wood).at(z=0.05)
    yield drawer(0.68, 0.21, wood, metal).row(2, x=0.68).at(y=-0.21, z=0.065)
    yield box(0.02, 0.42, 0.17, wood).row(3, x=0.69).at(z=0.29)
    yield box(1.36, 0.01, 0.17, palette.EBONY).at(y=0.2, z=0.29)
    yield support(0.62, 0.36).row(2, x=0.69).at(z=0.29)
    yield board(1.44, 0.45, 0.03, finish.pick(palette.WOODS), 0.005).at(z=0.46)


@shape_of("tv_stand")
def open_console(finish: Finish) -> Parts:
    wood = finish.pick(palette.WOODS)
    yield frame(0.4, 0.025, 0.5, palette.IRON, 0.025).turned(z=90).row(2, x=1.275)
    yield board(1.25, 0.38, 0.025, wood).at(z=0.07).row(2, z=0.21)
    yield board(1.34, 0.42, 0.035, wood, 0.004).at(z=0.5)
    yield tube([(-0.63, 0.2, 0.09), (0.63, 0.2, 0.48)], 0.005, palette.IRON).mirrored()


@shape_of("bookshelf")
def tall_bookcase(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield box(0.82, 0.28, 0.06, wood).at(y=0.01)
    yield carcass(0.84, 0.3, 1.8, wood).at(z=0.06)
    yield board(0.88, 0.33, 0.025, wood).at(y=-0.015, z=1.86)
    yield support(0.79, 0.26).at(y=-0.01, z=0.08)
    yield board(0.8, 0.27, 0.02, wood).at(y=-0.01, z=0.415).row(4, z=0.355)


@shape_of("bookshelf")
def iron_shelving(finish: Finish) -> Parts:
    yield frame(0.34, 0.025, 1.69, palette.IRON, 0.025).turned(z=90).row(2, x=0.985)
    yield board(0.96, 0.32, 0.03, finish.pick(palette.WOODS)).at(z=0.1).row(5, z=0.39)
    yield tube([(-0.48, 0.166, 0.5), (0.48, 0.166, 1.28)], 0.005, palette.IRON).mirrored()


@shape_of("bookshelf")
def cube_shelving(finish: Finish) -> Parts:
    wood = finish.pick(palette.CABINETS)
    yield carcass(1.12, 0.34, 1.12, wood, 0.03) + support(1.08, 0.32).at(z=1.12)
    yield box(0.02, 0.3, 1.06, wood).row(2, x=0.36).at(y=-0.015, z=0.03)
    yield box(1.06, 0.304, 0.02, wood).at(y=-0.015, z=0.37).row(2, z=0.36)
    yield support(0.33, 0.28).at(y=-0.02, z=0.03).row(3, x=0.36).row(3, z=0.36)
