"""A scene: placed objects, a stage, lights and a camera start, with no simulator inside."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.lights import DEFAULT_LIGHTS, Lights, Vector
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.texture import Texture
from scout_env.task.camera import CameraStart
from scout_env.task.truth import GroundTruth, group_of

MAX_TARGETS = 1_000
MAX_TRIANGLES = 20_000_000
OFFICIAL_CAMERA_BOUNDS: tuple[Vector, Vector] = ((-15, -15, -15), (15, 15, 15))
_PIECE = 20_000
DEFAULT_START = CameraStart((0, 0, 1.45), 0, -12)


class GrowingBounds(NamedTuple):
    """Camera bounds that nobody chose. For a scene made in Python, they grow to hold it."""

    min: Vector
    max: Vector


DEFAULT_BOUNDS = GrowingBounds(*OFFICIAL_CAMERA_BOUNDS)


@dataclass(frozen=True, eq=False)
class SceneObject:
    """Something to find. The agent sees its `id`, which is unique, and its `category`."""

    id: str
    category: str
    meshes: tuple[Mesh, ...]
    model_to_world: Floats = field(default_factory=lambda: np.eye(4))
    """(4, 4) and rigid. In a `Scene` for `scenes=`, a scale in it is moved into the meshes."""
    category_known: bool = True
    group: str | None = None
    """Set by the loaders, where a user's scene spells this category in several ways."""
    always_drawn: bool = False
    """As scenery, it is drawn even without `scenery=True`."""

    @cached_property
    def box(self) -> Floats:
        """(2, 3): the tight world-aligned box of the drawn vertices.

        It is rounded to micrometres, like the official boxes, so a flat object is exactly flat.
        """
        least, most = _turned_bounds(self.meshes, self.model_to_world[:3, :3])
        box: Floats = (np.array([least, most]) + self.model_to_world[:3, 3]).round(6)
        return box


@dataclass(frozen=True, eq=False)
class Scene:
    """What `scenes=` takes. Metres, with z up. Every one of `objects` is a target."""

    name: str
    """Records and states know the scene by it."""
    source: str = "python"
    """Where it comes from: `ReplicaCAD`, `iTHOR`, `rooms`, `file` and so on."""
    start: CameraStart = DEFAULT_START
    objects: tuple[SceneObject, ...] = ()
    stage: tuple[Mesh, ...] = ()
    """The building, in world axes. It is drawn, and is no target."""
    lights: Lights = DEFAULT_LIGHTS
    camera_bounds: tuple[Vector, Vector] = DEFAULT_BOUNDS
    removed_count: int = 0
    """How many objects were loaded and are no targets."""
    config_file: str | None = None
    """The official data's own name for the scene, if it has one."""
    scenery: tuple[SceneObject, ...] = ()
    """Objects that are no targets, and no part of the building. `scenery=True` keeps them."""
    keeps_scenery: bool = False
    """As if `scenery=True` were always given. Each object of a scan would leave a hole."""
    doubts: tuple[str, ...] = ()
    """Whole sentences on what may make its scores misleading, such as a missing texture."""
    is_checked: bool = field(default=False, init=False)
    """An env has loaded or checked it. Pickling keeps this, and `replace` does not."""

    def __repr__(self) -> str:
        return f"<Scene {self.name}>"

    def nearest(self, target_count: int, scenery: bool = False) -> Self:
        """This scene with only its first targets by the benchmark's order, still in load order.

        With `scenery` the other objects join the scenery, and without it the only scenery left
        is what is always drawn.
        """
        scenery = scenery or self.keeps_scenery
        kept = tuple(obj for obj in self.scenery if scenery or obj.always_drawn)
        if target_count >= len(self.objects) and kept == self.scenery:
            return self
        ranked = sorted(
            self.objects, key=lambda obj: (not obj.category_known, self._distance_m(obj), obj.id)
        )
        removed = set(ranked[target_count:])
        others = (*kept, *(obj for obj in self.objects if obj in removed))
        return replace(
            self,
            objects=tuple(obj for obj in self.objects if obj not in removed),
            removed_count=self.removed_count + len(removed),
            scenery=others if scenery else kept,
        )

    @cached_property
    def meshes(self) -> tuple[Mesh, ...]:
        """In load order: the stage's, the targets', and then the scenery's.

        Glass hides what is behind it and loaded later, which is why scenery comes last.
        """
        objects = (*self.objects, *self.scenery)
        return (*self.stage, *[mesh for obj in objects for mesh in obj.meshes])

    @cached_property
    def textures(self) -> tuple[Texture, ...]:
        """The scene's distinct textures."""
        materials = {mesh.material for mesh in self.meshes}
        return tuple({each for material in materials for each in material.textures.values()})

    @cached_property
    def truth(self) -> GroundTruth:
        boxes = np.array([obj.box for obj in self.objects])
        centres = boxes.mean(axis=1)
        return GroundTruth(
            ids=tuple(obj.id for obj in self.objects),
            categories=tuple(obj.category for obj in self.objects),
            groups=tuple(obj.group or group_of(obj.category) for obj in self.objects),
            boxes=boxes,
            centres=centres,
            task_to_world=self.start.task_to_world,
            radius_m=max(math.sqrt(way @ way) for way in centres - self.start.position),
        )

    def _distance_m(self, obj: SceneObject) -> float:
        return float(np.linalg.norm(obj.box.mean(axis=0) - self.start.position))


def _turned_bounds(meshes: tuple[Mesh, ...], turn: Floats) -> tuple[Floats, Floats]:
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    turned = turn @ vertices[:_PIECE].T
    least, most = turned.min(axis=1), turned.max(axis=1)
    # A piece at a time, so that a scan's millions stay in the cache.
    for start in range(_PIECE, len(vertices), _PIECE):
        turned = turn @ vertices[start : start + _PIECE].T
        least, most = np.minimum(least, turned.min(axis=1)), np.maximum(most, turned.max(axis=1))
    return least, most


def set_box(obj: SceneObject, box: Floats) -> None:
    """Sets the cached `obj.box`, so that it is not computed from every vertex."""
    object.__setattr__(obj, "box", box)


def mark_checked(scene: Scene) -> Scene:
    object.__setattr__(scene, "is_checked", True)
    return scene
