"""A living room, furnished from the catalog."""

from collections import Counter
from dataclasses import replace

from scout_env.scenes.lights import PointLight
from scout_env.scenes.rooms.catalog import model
from scout_env.scenes.rooms.catalog.fittings import bar_handle
from scout_env.scenes.rooms.kit import Parts, box, frame, join, palette, panel, prints
from scout_env.scenes.rooms.lighting import DAYLIGHT
from scout_env.scenes.scene import Scene
from scout_env.task.camera import CameraStart

WIDTH, DEPTH, HEIGHT = 5.6, 5.0, 2.7
RUG_TOP = 0.012

# Category, shape, finish, position and yaw. Alphabetical, and shuffled within a category, so that
# neither the order nor an id tells where a thing is.
FURNITURE = (
    ("armchair", 1, 2, (1.85, 0.55, 0), -62),
    ("armchair", 2, 1, (-1.9, 0.45, 0), 68),
    ("book", 0, 1, (-0.2, 0.72, RUG_TOP + 0.416), 25),
    ("book", 0, 1, (-1.86, -0.42, 0.542), -50),
    ("book", 2, 0, (0.24, 0.66, RUG_TOP + 0.416), -12),
    ("bookshelf", 0, 2, (2.15, 2.33, 0), 0),
    ("coffee_table", 1, 0, (0, 0.7, RUG_TOP), 0),
    ("cushion", 1, 0, (0.62, 2.0, 0.43), -8),
    ("cushion", 0, 0, (-0.62, 1.98, 0.43), 10),
    ("floor_lamp", 1, 0, (-2.2, 1.95, 0), 20),
    ("house_plant", 1, 1, (-1.25, -2.2, 0), 0),
    ("house_plant", 0, 0, (2.38, 1.5, 0), 40),
    ("ottoman", 1, 3, (1.75, -0.6, 0), 0),
    ("picture", 1, 0, (2.785, -0.3, 1.2), -90),
    ("picture", 0, 2, (0, 2.485, 1.2), 0),
    ("row_of_books", 2, 0, (2.2, 2.3, 1.145), 0),
    ("row_of_books", 0, 3, (2.08, 2.3, 0.79), 0),
    ("row_of_books", 1, 1, (1.92, 2.3, 1.5), 0),
    ("rug", 0, 0, (0, 0.55, 0), 0),
    ("side_table", 1, 0, (-1.45, 2.15, 0), 0),
    ("side_table", 0, 0, (-1.86, -0.42, 0), 0),
    ("sofa", 0, 0, (0, 2.04, 0), 0),
    ("television", 0, 1, (0, -2.27, 0.53), 180),
    ("tv_stand", 0, 0, (0, -2.27, 0), 180),
)

LIGHTS = replace(DAYLIGHT, points=(PointLight((0, -0.2, 1.9), (2.6, 2.4, 2.1)),))


def first_room() -> Scene:
    """The room `rooms_000`."""
    counts: Counter[str] = Counter()
    objects = []
    for category, shape, finish, position, yaw_deg in FURNITURE:
        object_id = f"{category}-{counts[category]}"
        objects.append(model(category, shape, finish).placed(object_id, position, yaw_deg))
        counts[category] += 1
    start = CameraStart(position=(-0.8, -1.45, 1.45), yaw_deg=68, pitch_deg=-12)
    return Scene("rooms_000", "rooms", start, tuple(objects), join(_shell()).meshes(), LIGHTS)


def _shell() -> Parts:
    white = palette.WHITE_PAINT
    yield panel(WIDTH, DEPTH, palette.FLOORBOARDS[0]).turned(x=-90).at(y=-DEPTH / 2)
    yield panel(WIDTH, DEPTH, palette.CEILING).turned(x=90).at(y=DEPTH / 2, z=HEIGHT)
    for length, away, yaw_deg in ((WIDTH, DEPTH / 2, 0), (DEPTH, WIDTH / 2, 90)):
        skirting = box(length, 0.03, 0.1, white)
        wall = panel(length, HEIGHT, palette.WALLS[1]) + skirting
        yield wall.at(y=away).turned(z=yaw_deg).around(2)

    view = panel(1.8, 1.3, prints.outdoors(0)).at(y=-0.002)
    window = view + frame(0.92, 0.06, 1.34, white, 0.05).row(2, x=0.92).at(z=-0.02)
    yield (window + box(1.96, 0.16, 0.03, white).at(z=-0.05)).at(0.4, WIDTH / 2, 0.9).turned(z=90)

    panels = frame(0.6, 0.045, 0.8, palette.TEAK, 0.03).at(z=0.2).row(2, z=0.9)
    door = frame(1.0, 0.05, 2.12, white, 0.08) + box(0.84, 0.032, 2.04, palette.OAK) + panels
    handle = bar_handle(0.11, palette.BRASS, 0.008).at(0.33, -0.016, 1.05)
    yield (door + handle).at(1.6, WIDTH / 2).turned(z=-90)
