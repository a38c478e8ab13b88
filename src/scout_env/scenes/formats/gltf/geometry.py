"""The triangles that a glTF primitive draws."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.scenes.formats.gltf.accessors import read_floats, read_indices
from scout_env.scenes.formats.gltf.asset import Asset
from scout_env.scenes.formats.gltf.features import require
from scout_env.scenes.formats.gltf.schema import Document, Mode, Primitive, item
from scout_env.scenes.formats.normals import unit_normals


def triangle_count(document: Document, primitive: Primitive) -> int:
    """From the JSON alone. Points and lines have no surface, and count for none."""
    if primitive.mode < Mode.TRIANGLES or "POSITION" not in primitive.attributes:
        return 0
    corners = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    count = item(document.accessors, corners, "accessor").count
    return count // 3 if primitive.mode == Mode.TRIANGLES else max(count - 2, 0)


class Geometry:
    """A primitive's triangles at the morph `weights`, with only the vertices that they use."""

    def __init__(self, asset: Asset, primitive: Primitive, weights: Sequence[float]) -> None:
        self.primitive = primitive
        self._asset = asset
        self._weights = weights

        positions = item(asset.document.accessors, primitive.attributes["POSITION"], "accessor")
        if positions.buffer_view is None:
            require(primitive.extensions)  # Compressed data with no fallback would read as zeros.
        self._stored_count = positions.count
        stored_triangles = self._stored_triangles()

        has_normals = "NORMAL" in primitive.attributes
        # Without normals glTF asks for flat shading, so triangles cannot share vertices.
        renumber = _drop_unused if has_normals else _unshare
        self._kept, self.triangles = renumber(stored_triangles)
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
        values = read_floats(self._asset, accessor, width)
        if len(values) != self._stored_count:
            raise InputError(
                f"accessor {accessor} has {len(values)} values for {self._stored_count} vertices"
            )
        return values.take(self._kept, axis=0)

    def _stored_triangles(self) -> Ints:
        if self.primitive.indices is None:
            return _assemble(np.arange(self._stored_count), self.primitive.mode)
        corners = read_indices(self._asset, self.primitive.indices)
        if corners.max() >= self._stored_count:
            raise InputError(f"a triangle uses vertex {corners.max()} of {self._stored_count}")
        return _assemble(corners.astype(np.intp), self.primitive.mode)


def _assemble(corners: Ints, mode: Mode) -> Ints:
    if mode == Mode.TRIANGLES:
        if len(corners) % 3:
            raise InputError(f"a list of triangles has {len(corners)} corners")
        return corners.reshape(-1, 3)
    triangles = np.stack([corners[:-2], corners[1:-1], corners[2:]], axis=1)
    if mode == Mode.TRIANGLE_FAN:
        triangles[:, 0] = corners[0]
    else:
        triangles[1::2] = triangles[1::2, ::-1]  # A strip winds each way in turn.
    return triangles


def _drop_unused(triangles: Ints) -> tuple[Ints, Ints]:
    """The vertices to keep, and the triangles in terms of those."""
    used = np.bincount(triangles.ravel()) > 0
    new_numbers = np.cumsum(used, dtype=np.int32) - 1
    return np.flatnonzero(used), new_numbers[triangles]


def _unshare(triangles: Ints) -> tuple[Ints, Ints]:
    """As `_drop_unused`, with a vertex for every corner."""
    return triangles.ravel(), np.arange(triangles.size, dtype=np.int32).reshape(-1, 3)
