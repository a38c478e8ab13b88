"""A finished model: its meshes, its bounds, and where smaller things may rest on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.scenes.homes.kit.part import Part
from scout_env.scenes.homes.layout import direction_of
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import SceneObject

SUPPORT_TOLERANCE_M = 0.012
"""How far the mesh may lie from a support's plane: a seat is not quite flat."""


class Support(NamedTuple):
    """A level rectangle on a model where smaller things may stand, such as a table top.

    It is in the model's frame, in metres: centred on (x, y, z), `width` along x and `depth` along
    y.
    """

    x: float
    y: float
    z: float
    width: float
    depth: float
    headroom: float
    """The distance up to the model's lowest part above it, or infinity if there is none."""


@dataclass(frozen=True, eq=False)
class Model:
    """An object's meshes and supports, in metres. It rests on z = 0, centred in x and y.

    Its front faces -y. The generator reads only its `category`, `size` and `supports`.
    """

    category: str
    meshes: tuple[Mesh, ...]
    supports: tuple[Support, ...]

    @classmethod
    def from_part(cls, category: str, part: Part) -> "Model":
        """Makes a model of a part: grounds and centres it, and measures its supports' headroom.

        Raises:
            ValueError: If a support is tilted, or is not along the model's axes.
        """
        part = part.grounded()
        meshes = part.meshes()
        triangles = np.concatenate([mesh.vertices[mesh.triangles] for mesh in meshes])
        supports = tuple(measure_support(corners, triangles) for corners in part.supports)
        return cls(category, meshes, supports)

    @cached_property
    def bounds(self) -> Floats:
        """The least and the greatest corner of the bounding box, (2, 3)."""
        vertices = np.concatenate([mesh.vertices for mesh in self.meshes]).astype(float)
        return np.stack([vertices.min(axis=0), vertices.max(axis=0)])

    @cached_property
    def size(self) -> tuple[float, float, float]:
        """The bounding box's width (x), depth (y) and height (z)."""
        width, depth, height = (self.bounds[1] - self.bounds[0]).tolist()
        return width, depth, height

    @cached_property
    def outline(self) -> Floats:
        """A few points, (n, 3), that have the same bounding box as the model at every yaw."""
        from scipy.spatial import ConvexHull

        from_above = np.concatenate([mesh.vertices[:, :2] for mesh in self.meshes]).astype(float)
        corners = from_above[ConvexHull(from_above).vertices]
        return np.column_stack([corners, np.resize(self.bounds[:, 2], len(corners))])

    def placed(
        self, object_id: str, position: tuple[float, float, float], yaw_deg: float = 0
    ) -> SceneObject:
        """Returns the model as an object of a scene, which shares its meshes.

        Args:
            object_id: The object's id in the scene.
            position: Where the middle of its underside goes, in the world frame.
            yaw_deg: Its turn about z. At 90 its front faces +x.
        """
        (x, y, z), (cos, sin) = position, direction_of(yaw_deg)
        model_to_world = np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]])
        return SceneObject(object_id, self.category, self.meshes, model_to_world)


def placed_boxes(models: Sequence[Model], model_to_world: Floats) -> Floats:
    """Computes many objects' bounding boxes at once, from their models' outlines.

    Args:
        models: One or more models.
        model_to_world: Their poses, (models, 4, 4), which may turn them only about z.

    Returns:
        What `SceneObject.box` would be for each, (models, 2, 3).
    """
    counts = [len(model.outline) for model in models]
    points = np.concatenate([model.outline for model in models])
    turned = np.vecdot(np.repeat(model_to_world[:, :3, :3], counts, axis=0), points[:, None])
    firsts = np.cumsum([0, *counts[:-1]])
    least, most = np.minimum.reduceat(turned, firsts), np.maximum.reduceat(turned, firsts)
    boxes: Floats = (np.stack([least, most], axis=1) + model_to_world[:, None, :3, 3]).round(6)
    return boxes


def measure_support(corners: Floats, triangles: Floats) -> Support:
    """Makes a `Support` of a rectangle's corners (4, 3) and the model's triangles (n, 3, 3)."""
    least, greatest = corners.min(axis=0), corners.max(axis=0)
    if np.minimum(corners - least, greatest - corners).max() > 1e-6 or np.ptp(corners[:, 2]) > 1e-6:
        raise ValueError("a support must stay level, and may turn only by right angles")
    x, y, z = corners.mean(axis=0).round(6).tolist()
    width, depth, _ = (greatest - least).round(6).tolist()
    higher = triangles[triangles[..., 2].max(axis=1) > z + SUPPORT_TOLERANCE_M]
    above = higher[_overlap_from_above(higher[..., :2] - [x, y], width, depth), :, 2]
    headroom = max(0.0, round(float(above.min()) - z, 6)) if len(above) else math.inf
    return Support(x, y, z, width, depth, headroom)


def _overlap_from_above(triangles: Floats, width: float, depth: float) -> Bools:
    """Tests which `triangles` (n, 3, 2) overlap a rectangle that is centred on the origin."""
    edge_normals = (triangles - triangles[:, [1, 2, 0]])[..., ::-1] * [1, -1]
    axes = np.concatenate([edge_normals, np.tile(np.eye(2), (len(triangles), 1, 1))], axis=1)
    along = axes @ triangles.mT
    reach = np.abs(axes) @ [width / 2 - 1e-4, depth / 2 - 1e-4]
    return np.asarray(((along.min(axis=2) <= reach) & (along.max(axis=2) >= -reach)).all(axis=1))
