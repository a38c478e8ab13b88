"""Reads a glTF primitive's arrays, from accessors or from Draco data."""

import re
from collections.abc import Sequence
from typing import Any

import DracoPy
import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.user.formats.gltf.asset import (
    MAX_ELEMENTS,
    Asset,
    as_floats,
    read_floats,
    read_indices,
)
from scout_env.scenes.user.formats.gltf.schema import Document, Mode, Primitive, item, require
from scout_env.scenes.user.formats.normals import unit_normals


def triangle_count(document: Document, primitive: Primitive) -> int:
    """Counts a primitive's triangles from the JSON alone. Points and lines count as none."""
    if primitive.mode < Mode.TRIANGLES or "POSITION" not in primitive.attributes:
        return 0
    corners = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    count = item(document.accessors, corners, "accessor").count
    return count // 3 if primitive.mode == Mode.TRIANGLES else max(count - 2, 0)


class Stored:
    """A primitive's arrays as the file stores them.

    Attributes:
        corners: The vertex indices, (corners,). They are not checked against `vertex_count`.
    """

    def __init__(self, asset: Asset, primitive: Primitive) -> None:
        self._asset, self._mode = asset, primitive.mode
        self._unpacked: dict[int, Any] = {}
        positions = item(asset.document.accessors, primitive.attributes["POSITION"], "accessor")
        self.vertex_count = positions.count
        if positions.buffer_view is None and primitive.draco:
            self._unpack(primitive, primitive.draco.buffer_view, primitive.draco.attributes)
            return
        if positions.buffer_view is None:
            require(primitive.extensions)  # Compressed data with no fallback would read as zeros.
        if primitive.indices is None:
            self.corners: Ints = np.arange(self.vertex_count)
        else:
            self.corners = read_indices(asset, primitive.indices).astype(np.intp)

    def values(self, accessor: int, width: int) -> Floats:
        """Reads one of the primitive's accessors as float32 values, (vertices, width)."""
        if accessor in self._unpacked:
            stated = item(self._asset.document.accessors, accessor, "accessor")
            values = as_floats(self._unpacked[accessor], stated.normalized)
            if values.shape[1:] != (width,):
                raise InputError(f"accessor {accessor} needs {width} numbers for each vertex")
        else:
            values = read_floats(self._asset, accessor, width)
        if len(values) != self.vertex_count:
            raise InputError(
                f"accessor {accessor} has {len(values)} values for {self.vertex_count} vertices"
            )
        return values

    def triangles(self) -> Ints:
        """Returns vertex indices, (triangles, 3). Spare corners at a list's end are dropped."""
        corners = self.corners
        if self._mode == Mode.TRIANGLES:
            return corners[: len(corners) // 3 * 3].reshape(-1, 3)
        triangles = np.stack([corners[:-2], corners[1:-1], corners[2:]], axis=1)
        if self._mode == Mode.TRIANGLE_FAN:
            triangles[:, 0] = corners[0]
        else:
            triangles[1::2] = triangles[1::2][:, [1, 0, 2]]  # A strip winds each way in turn.
        return triangles

    def _unpack(self, primitive: Primitive, view: int, ids: dict[str, int]) -> None:
        data = bytes(self._asset.view(view))
        if _most_in_draco(data) > MAX_ELEMENTS:
            raise TooLargeError(f"the Draco data in buffer view {view} unpacks past the limit")
        try:
            mesh = DracoPy.decode(data)
            of_id = {each["unique_id"]: each["data"] for each in mesh.attributes}
            self._unpacked = {primitive.attributes[name]: of_id[ids[name]] for name in ids}
            self.corners = mesh.faces.ravel().astype(np.intp)
        except (DracoPy.FileTypeException, ValueError, KeyError, AttributeError) as error:
            raise InputError(f"the Draco data in buffer view {view} is corrupt") from error
        # The encoder splits and joins vertices, and some exporters state the count from before.
        self.vertex_count, self._mode = len(mesh.points), Mode.TRIANGLES
        if len(mesh.faces) > triangle_count(self._asset.document, primitive):
            raise InputError(f"the Draco data in buffer view {view} has more triangles than stated")


def _most_in_draco(data: bytes) -> int:
    """Returns the larger of a Draco header's point and face counts, or 0 if it cannot be read."""
    if len(data) < 12 or data[:7] != b"DRACO\x02\x02" or data[10] & 0x80:  # 0x80 flags metadata.
        return 0
    header_size = 12 if data[8] == 1 else 11  # The Edgebreaker method adds a byte.
    counts = re.findall(rb"[\x80-\xff]*[\x00-\x7f]", data[header_size:][:10])[:2]  # Varints.
    return max((sum((b & 127) << 7 * n for n, b in enumerate(each)) for each in counts), default=0)


def drop_unused(triangles: Ints) -> tuple[Ints, Ints]:
    """Returns the indices of the vertices that are used, and the triangles renumbered to those."""
    used = np.bincount(triangles.ravel()) > 0
    new_numbers = np.cumsum(used, dtype=np.int32) - 1
    return np.flatnonzero(used), new_numbers[triangles]


class Geometry:
    """A primitive's triangles as the specification defines them, at the morph `weights`.

    It keeps only the vertices that the triangles use.
    """

    def __init__(self, asset: Asset, primitive: Primitive, weights: Sequence[float]) -> None:
        self.primitive = primitive
        self._weights = weights
        self._stored = stored = Stored(asset, primitive)
        if (last := stored.corners.max()) >= stored.vertex_count:
            raise InputError(f"a triangle uses vertex {last} of {stored.vertex_count}")
        if primitive.mode == Mode.TRIANGLES and len(stored.corners) % 3:
            raise InputError(f"a list of triangles has {len(stored.corners)} corners")

        has_normals = "NORMAL" in primitive.attributes
        # Without normals glTF asks for flat shading, so triangles cannot share vertices.
        if has_normals:
            self._kept, self.triangles = drop_unused(stored.triangles())
        else:
            self._kept = stored.triangles().ravel()
            self.triangles = np.arange(len(self._kept), dtype=np.int32).reshape(-1, 3)
        self.vertices = self.attribute("POSITION", 3)
        if not np.isfinite(self.vertices).all():
            raise InputError("a vertex is NaN or infinite")
        given = self.attribute("NORMAL", 3) if has_normals else np.zeros_like(self.vertices)
        self.normals = unit_normals(given, self.vertices, self.triangles)

    def attribute(self, name: str, width: int) -> Floats:
        """Reads an attribute with its morph targets applied, as float32 (vertices, width)."""
        values = self._read(self.primitive.attributes[name], width)
        for weight, target in zip(self._weights, self.primitive.targets, strict=False):
            if weight and name in target:
                values += weight * self._read(target[name], width)
        return values

    def _read(self, accessor: int, width: int) -> Floats:
        return self._stored.values(accessor, width).take(self._kept, axis=0)
