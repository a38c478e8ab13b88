"""The arrays that a glTF primitive stores: in accessors, or compressed by Draco."""

import re
from typing import Any

import DracoPy
import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.user.formats.gltf.accessors import (
    MAX_ELEMENTS,
    as_floats,
    read_floats,
    read_indices,
)
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.features import require
from scout_env.scenes.user.formats.gltf.schema import Document, Mode, Primitive, item


def triangle_count(document: Document, primitive: Primitive) -> int:
    """From the JSON alone. Points and lines have no surface, and count for none."""
    if primitive.mode < Mode.TRIANGLES or "POSITION" not in primitive.attributes:
        return 0
    corners = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
    count = item(document.accessors, corners, "accessor").count
    return count // 3 if primitive.mode == Mode.TRIANGLES else max(count - 2, 0)


class Stored:
    """A primitive's vertices, and its `corners`, which are not checked against `vertex_count`."""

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
        """(vertices, width), float32."""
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
        """(triangles, 3). Corners that a list has to spare are left out."""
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
    """Of its header's counts of points and faces, which the decoder would allocate for."""
    if len(data) < 12 or data[:7] != b"DRACO\x02\x02" or data[10] & 0x80:  # That is metadata.
        return 0
    after_header = data[11 + (data[8] == 1) :][:10]  # Edgebreaker has a byte of its own.
    counts = re.findall(rb"[\x80-\xff]*[\x00-\x7f]", after_header)[:2]
    return max((sum((b & 127) << 7 * n for n, b in enumerate(each)) for each in counts), default=0)


def drop_unused(triangles: Ints) -> tuple[Ints, Ints]:
    """The vertices to keep, and the triangles in terms of those."""
    used = np.bincount(triangles.ravel()) > 0
    new_numbers = np.cumsum(used, dtype=np.int32) - 1
    return np.flatnonzero(used), new_numbers[triangles]
