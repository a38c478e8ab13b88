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
    """The default camera bounds. For a scene made in Python, they grow to hold it."""

    min: Vector
    max: Vector


DEFAULT_BOUNDS = GrowingBounds(*OFFICIAL_CAMERA_BOUNDS)


@dataclass(frozen=True, eq=False)
class SceneObject:
    """An object in a scene: a target to locate, or a piece of scenery.

    Attributes:
        id: A name that is unique in the scene. The agent sees it, so it must not tell where the
            object is.
        category: The kind of object, which the agent also sees.
        meshes: The geometry in the object's own frame. Objects that share meshes share their
            memory.
        model_to_world: The object's pose, (4, 4). In a `Scene` for `scenes=` it may also scale or
            mirror, which the env moves into the meshes. Everywhere else it is rigid.
        category_known: If false, the object comes last when `target_count` chooses targets.
        group: The group that it is scored in, or None for its category's. The loaders set it where
            a scene spells one category in several ways.
        always_drawn: If true, it is drawn as scenery even without `scenery=True`.
    """

    id: str
    category: str
    meshes: tuple[Mesh, ...]
    model_to_world: Floats = field(default_factory=lambda: np.eye(4))
    category_known: bool = True
    group: str | None = None
    always_drawn: bool = False

    @cached_property
    def box(self) -> Floats:
        """The minimum and maximum corners of the vertices' tight world-aligned box, (2, 3).

        It is in metres, rounded to micrometres as the official boxes are, so that a flat object is
        exactly flat.
        """
        least, most = _turned_bounds(self.meshes, self.model_to_world[:3, :3])
        box: Floats = (np.array([least, most]) + self.model_to_world[:3, 3]).round(6)
        return box


@dataclass(frozen=True, eq=False)
class Scene:
    """A scene as plain data, in metres with z up.

    `scenes=` and `reset(options={"scene": ...})` take one wherever they take a name. An env checks
    and copies it when it first gets it, so a later change to its arrays has no effect. A wrong
    scene raises `ScoutError`, which names the object and the cause.

    A scene file's limits hold here too, such as 1,000 targets and 20 million triangles. A flat or
    invisible object becomes scenery that is always drawn. An env's spaces are sized when it is
    made, so set `max_targets` to give a reset more than 40 targets.

    Attributes:
        name: The name by which records and states know the scene, so each scene needs its own. It
            may not be a suite's or a built-in scene's, or end in `.json`.
        source: Where the scene comes from, such as `ReplicaCAD`, `iTHOR`, `rooms` or `file`.
        start: The first camera pose, which defines the task frame. By default it is 1.45 m above
            the origin, facing +x and 12 degrees down.
        objects: The targets. The agent sees their ids in this order, so the order must not tell
            where they are.
        stage: The building, as meshes in world axes. It is drawn, and is not a target.
        lights: By default, ambient light and two directional lights.
        camera_bounds: The camera's (min, max) world position. They must hold the start and each
            target's centre. By default they are ±15 m, grown in steps of 5 m to hold the scene.
        removed_count: The number of objects that were loaded and are not targets.
        config_file: The official data's own name for the scene, if it has one.
        scenery: Objects that are not targets. They are drawn only with `scenery=True`.
        keeps_scenery: If true, the scenery is always kept. A scan needs that, since each object
            that is removed would leave a hole.
        doubts: Sentences to print beside the scene's scores, on what may make them misleading. The
            env adds those that it finds, such as a missing texture.
        is_checked: Whether an env has loaded or checked the scene. Pickling keeps this, and
            `dataclasses.replace` does not.
    """

    name: str
    source: str = "python"
    start: CameraStart = DEFAULT_START
    objects: tuple[SceneObject, ...] = ()
    stage: tuple[Mesh, ...] = ()
    lights: Lights = DEFAULT_LIGHTS
    camera_bounds: tuple[Vector, Vector] = DEFAULT_BOUNDS
    removed_count: int = 0
    config_file: str | None = None
    scenery: tuple[SceneObject, ...] = ()
    keeps_scenery: bool = False
    doubts: tuple[str, ...] = ()
    is_checked: bool = field(default=False, init=False)

    def __repr__(self) -> str:
        return f"<Scene {self.name}>"

    def nearest(self, target_count: int, scenery: bool = False) -> Self:
        """Returns the scene with only the targets nearest to its start, in their original order.

        Args:
            target_count: The most targets to keep. Those of a known category come first.
            scenery: If true, the other objects join the scenery. Otherwise they are removed, as is
                all scenery that is not always drawn.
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
        """All meshes in drawing order: the stage's, the targets', and then the scenery's.

        Glass hides whatever is behind it and later in this order, which is why scenery comes last.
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
        """The targets' ids, groups and world boxes, with the task frame and the search radius."""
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
    # In pieces that fit the CPU's cache, since a scan has millions of vertices.
    for start in range(_PIECE, len(vertices), _PIECE):
        turned = turn @ vertices[start : start + _PIECE].T
        least, most = np.minimum(least, turned.min(axis=1)), np.maximum(most, turned.max(axis=1))
    return least, most


def set_box(obj: SceneObject, box: Floats) -> None:
    """Sets the cached `obj.box`, so that it is not computed from every vertex."""
    object.__setattr__(obj, "box", box)


def mark_checked(scene: Scene) -> Scene:
    """Sets `scene.is_checked`, so that no env checks it again, and returns the scene."""
    object.__setattr__(scene, "is_checked", True)
    return scene
