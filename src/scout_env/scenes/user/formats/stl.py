"""STL, binary or text. It is our own reader because trimesh's drops a solid that is cut off."""

import re
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.normals import unit_normals
from scout_env.scenes.user.formats.obj.mtl import BARE
from scout_env.scenes.user.formats.parts import UNNAMED, Parts

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])
_VERTEX = re.compile(rb"\svertex\s++([-+.\dni]\S*+)\s++(\S++)\s++(\S++)")


class StlFile:
    def __init__(self, path: Path) -> None:
        self.doubts: list[str] = []
        data = read_bytes(path)
        with errors_naming(path), np.errstate(all="ignore"):
            is_text = (
                data.lstrip(b"\xef\xbb\xbf \r\n")[:5].lower() == b"solid"
                and b"\0" not in data[:999]
            )
            self._vertices = _from_text(data) if is_text else _from_binary(data)
            if not len(self._vertices) or not np.isfinite(self._vertices).all():
                raise InputError("it has no triangles, or a vertex that is NaN or infinite")
        self.triangle_count = len(self._vertices) // 3

    def meshes(self) -> tuple[Mesh, ...]:
        vertices = self._vertices
        triangles = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
        normals = unit_normals(np.zeros_like(vertices), vertices, triangles)
        return (Mesh(vertices, normals, np.zeros((len(vertices), 2), np.float32), triangles, BARE),)

    def parts(self) -> Parts:
        return {(UNNAMED,): self.meshes()}


def _from_binary(data: bytes) -> Floats:
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    if len(data) < (size := _HEADER_BYTES + count * _FACET.itemsize):
        raise InputError(f"it is cut off: it has {len(data):,} of {size:,} bytes")
    return np.frombuffer(data, _FACET, count, _HEADER_BYTES)["corners"].reshape(-1, 3).copy()


def _from_text(data: bytes) -> Floats:
    text = data.lower()
    corners = _VERTEX.findall(text)
    if text.rfind(b"endsolid") < text.rfind(b"facet") or len(corners) != 3 * text.count(b"endloop"):
        raise InputError("it is cut off, or has a facet with other than three corners")
    try:
        return np.array(corners, float).astype(np.float32).reshape(-1, 3)
    except ValueError:
        raise InputError("a vertex has a word that is not a number") from None
