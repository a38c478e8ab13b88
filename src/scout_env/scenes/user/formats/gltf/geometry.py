"""The triangles that a glTF primitive draws, by the specification."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.primitives import Stored, drop_unused
from scout_env.scenes.user.formats.gltf.schema import Mode, Primitive
from scout_env.scenes.user.formats.normals import unit_normals


class Geometry:
    """A primitive's triangles at the morph `weights`, with only the vertices that they use."""

    def __init__(self, asset: Asset, primitive: Primitive, weights: Sequence[float]) -> None:
        self.primitive = primitive
        self._weights = weights
        self._stored = stored = Stored(asset, primitive)
        if stored.corners.max() >= stored.vertex_count:
            raise InputError(
                f"a triangle uses vertex {stored.corners.max()} of {stored.vertex_count}"
            )
        if primitive.mode == Mode.TRIANGLES and len(stored.corners) % 3:
            raise InputError(f"a list of triangles has {len(stored.corners)} corners")

        has_normals = "NORMAL" in primitive.attributes
        # Without normals glTF asks for flat shading, so triangles cannot share vertices.
        renumber = drop_unused if has_normals else _unshare
        self._kept, self.triangles = renumber(stored.triangles())
        self.vertices = self.attribute("POSITION", 3)
        if not np.isfinite(self.vertices).all():
            raise InputError("a vertex is NaN or infinite")
        given = self.attribute("NORMAL", 3) if has_normals else np.zeros_like(self.vertices)
        self.normals = unit_normals(given, self.vertices, self.triangles)

    def attribute(self, name: str, width: int) -> Floats:
        """(vertices, width), float32."""
        values = self._read(self.primitive.attributes[name], width)
        for weight, target in zip(self._weights, self.primitive.targets, strict=False):
            if weight and name in target:
                values += weight * self._read(target[name], width)
        return values

    def _read(self, accessor: int, width: int) -> Floats:
        return self._stored.values(accessor, width).take(self._kept, axis=0)


def _unshare(triangles: Ints) -> tuple[Ints, Ints]:
    """As `drop_unused`, with a vertex for every corner."""
    return triangles.ravel(), np.arange(triangles.size, dtype=np.int32).reshape(-1, 3)
