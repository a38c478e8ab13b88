"""The layouts of the built-in suites and of orders, and `build_home`, which makes one a scene."""

from functools import cache
from importlib.resources import files
from random import Random

import numpy as np
from pydantic import TypeAdapter

from scout_env.scenes.homes.catalog.models import placed_boxes
from scout_env.scenes.homes.generator import generate_layout
from scout_env.scenes.homes.kinds import HOME_KINDS, HomeKind
from scout_env.scenes.homes.layout import Layout
from scout_env.scenes.homes.library.prepared import Library
from scout_env.scenes.homes.order import Homes, kinds_in
from scout_env.scenes.homes.shell import build_lights, build_shell
from scout_env.scenes.homes.stock import Stock, stock_of
from scout_env.scenes.scene import Scene, SceneObject, set_box
from scout_env.task.camera import CameraStart

EYE_HEIGHT_M, START_PITCH_DEG = 1.45, -12.0


def fixed_kind(index: int) -> HomeKind:
    """Returns the rooms and the target count of home `index`, which all fixed suites share."""
    layout = _fixed_layouts()[index]
    return HomeKind(tuple(room.kind for room in layout.rooms), len(layout.placements))


@cache
def fixed_layout(index: int, suite: str = "rooms", library: Library | None = None) -> Layout:
    """Returns the layout of a home of a fixed suite.

    The layouts of `rooms` are stored, so that its ground truth stays the same if the generator
    changes. The others are generated from the suite's name and the index.

    Args:
        index: The home's number, from 0 to 79.
        suite: `rooms`, `validation` or `unseen`.
        library: Real furniture, which `rooms` cannot have.
    """
    if suite == "rooms":
        return _fixed_layouts()[index]
    kind = fixed_kind(index)._replace(shapes="unseen" if suite == "unseen" else "all")
    return generate_layout(kind, Random(f"{suite} {index}"), library)


def train_layout(seed: int, library: Library | None = None) -> Layout:
    """Generates the layout of the `train` home with this seed."""
    # The fixed suites' random streams have other names, so no seed gives one of their homes.
    rng = Random(f"train {seed}")
    return generate_layout(rng.choice(HOME_KINDS), rng, library)


def ordered_kind(order: Homes, seed: int) -> HomeKind:
    """Returns the rooms and the target count of an order's home, without generating it."""
    return Random(f"kind {order.home_name(seed)}").choice(kinds_in(order))


def ordered_layout(order: Homes, seed: int, library: Library | None = None) -> Layout:
    """Generates the layout of an order's home with this seed."""
    return generate_layout(ordered_kind(order, seed), Random(order.home_name(seed)), library)


def build_home(name: str, layout: Layout, library: Library | None = None) -> Scene:
    """Builds the scene that a layout describes.

    Args:
        name: The scene's name.
        layout: The rooms, the objects and the start.
        library: The real furniture that the layout was drawn with.

    Returns:
        A scene whose objects are in the layout's order, with ids such as `mug-0`. They share their
        meshes with every other home that has the same models.
    """
    x, y, yaw_deg = layout.start
    start = CameraStart((x, y, EYE_HEIGHT_M), yaw_deg, START_PITCH_DEG)
    stage, lights = build_shell(layout.rooms), build_lights(layout.rooms)
    stock = stock_of(layout.shapes, library)
    doubts = (
        doubt for each in layout.placements for doubt in stock.doubts(each.category, each.shape)
    )
    objects = _objects(layout, stock)
    return Scene(name, "rooms", start, objects, stage, lights, doubts=tuple(dict.fromkeys(doubts)))


def _objects(layout: Layout, stock: Stock) -> tuple[SceneObject, ...]:
    numbers: dict[str, int] = {}
    models, objects = [], []
    for category, shape, finish, (x, y, yaw_deg), z in layout.placements:
        numbers[category] = numbers.get(category, -1) + 1
        # The boxes come from the first finish, so that a shape's outline is computed only once.
        models.append(stock.model(category, shape, 0))
        made = stock.model(category, shape, finish)
        objects.append(made.placed(f"{category}-{numbers[category]}", (x, y, z), yaw_deg))
    if not objects:
        return ()
    poses = np.array([obj.model_to_world for obj in objects])
    for obj, box in zip(objects, placed_boxes(models, poses), strict=True):
        set_box(obj, box)
    return tuple(objects)


@cache
def _fixed_layouts() -> list[Layout]:
    stored = files(__package__).joinpath("layouts.json").read_bytes()
    return TypeAdapter(list[Layout]).validate_json(stored)
