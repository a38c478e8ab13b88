"""The homes of the suites and of orders."""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from random import Random

import numpy as np
from pydantic import TypeAdapter

from scout_env.scenes.homes.catalog import model
from scout_env.scenes.homes.catalog.models import placed_boxes
from scout_env.scenes.homes.generator import generate_layout
from scout_env.scenes.homes.kinds import HOME_KINDS, HomeKind
from scout_env.scenes.homes.layout import Layout
from scout_env.scenes.homes.lighting import DAYLIGHT
from scout_env.scenes.homes.order import Homes, kinds_in
from scout_env.scenes.homes.shell import build_shell
from scout_env.scenes.homes.space import any_finish
from scout_env.scenes.lights import PointLight
from scout_env.scenes.scene import Scene, SceneObject, set_box
from scout_env.task.camera import CameraStart

EYE_HEIGHT_M, START_PITCH_DEG = 1.45, -12.0


def fixed_kind(index: int) -> HomeKind:
    """Home `index` has the same kinds of rooms, and as many targets, in every fixed suite."""
    layout = _fixed_layouts()[index]
    return HomeKind(tuple(room.kind for room in layout.rooms), len(layout.placements))


@cache
def fixed_layout(index: int, suite: str = "rooms") -> Layout:
    """`rooms` is stored, so that the generator may change and its ground truth may not."""
    if suite == "rooms":
        return _fixed_layouts()[index]
    kind = fixed_kind(index)._replace(shapes="unseen" if suite == "unseen" else "all")
    return generate_layout(kind, Random(f"{suite} {index}"))


def train_layout(seed: int) -> Layout:
    # The fixed homes were drawn from streams of another name, so no seed leads to one.
    rng = Random(f"train {seed}")
    return generate_layout(rng.choice(HOME_KINDS), rng)


def ordered_kind(order: Homes, seed: int) -> HomeKind:
    return Random(f"kind {order.home_name(seed)}").choice(kinds_in(order))


def ordered_layout(order: Homes, seed: int) -> Layout:
    return generate_layout(ordered_kind(order, seed), Random(order.home_name(seed)))


def build_home(name: str, layout: Layout) -> Scene:
    x, y, yaw_deg = layout.start
    start = CameraStart((x, y, EYE_HEIGHT_M), yaw_deg, START_PITCH_DEG)
    lamps = tuple(_ceiling_lamp(*room.middle[:2], min(room.size)) for room in layout.rooms)
    lights = replace(DAYLIGHT, points=lamps)
    return Scene(name, "rooms", start, _objects(layout), build_shell(layout.rooms), lights)


def _objects(layout: Layout) -> tuple[SceneObject, ...]:
    numbers: dict[str, int] = {}
    models, objects = [], []
    for category, shape, finish, (x, y, yaw_deg), z in layout.placements:
        number = numbers[category] = numbers.get(category, -1) + 1
        models.append(any_finish(category, shape))
        made = model(category, shape, finish)
        objects.append(made.placed(f"{category}-{number}", (x, y, z), yaw_deg))
    if not objects:
        return ()
    poses = np.array([obj.model_to_world for obj in objects])
    for obj, box in zip(objects, placed_boxes(models, poses), strict=True):
        set_box(obj, box)
    return tuple(objects)


def _ceiling_lamp(x: float, y: float, room_width_m: float) -> PointLight:
    strength = 0.11 * room_width_m**2
    return PointLight((x, y, 2.0), (strength, 0.92 * strength, 0.8 * strength))


@cache
def _fixed_layouts() -> list[Layout]:
    stored = files(__package__).joinpath("layouts.json").read_bytes()
    return TypeAdapter(list[Layout]).validate_json(stored)
