"""Reads STL files, binary or text.

trimesh's reader returns fewer triangles or none, without an error, for a file that is cut off or
has bytes after its end. Guarding against that takes as much code as reading the file.
"""

import re
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.obj.mtl import BARE
from scout_env.scenes.user.formats.polygons import loose_mesh, require_few_triangles

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])
_VERTEX = re.compile(rb"\svertex\s++([-+.\dni]\S*+)\s++(\S++)\s++(\S++)")


def read_stl(path: Path) -> Mesh:
    """Reads all the solids of an STL file as one grey, flat-shaded mesh.

    Raises:
        InputError: The file is damaged, empty or over the limit on triangles.
    """
    data = read_bytes(path)
    with errors_naming(path), np.errstate(all="ignore"):
        # Some binary files start with "solid" too.
        is_text = re.match(rb"(?i)[\xef\xbb\xbf\s]*solid", data) and b"\0" not in data[:999]
        vertices = _text_corners(data.lower()) if is_text else _binary_corners(data)
        require_few_triangles(len(vertices) // 3)
        if not len(vertices) or not np.isfinite(vertices).all():
            raise InputError("it has no triangles, or a vertex that is NaN or infinite")
        return loose_mesh(vertices, np.zeros_like(vertices), np.zeros_like(vertices[:, :2]), BARE)


def _binary_corners(data: bytes) -> Floats:
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    size = _HEADER_BYTES + count * _FACET.itemsize
    if len(data) < size:
        raise InputError(f"it is cut off: it has {len(data):,} of {size:,} bytes")
    return np.frombuffer(data, _FACET, count, _HEADER_BYTES)["corners"].reshape(-1, 3).copy()


def _text_corners(text: bytes) -> Floats:
    corners = _VERTEX.findall(text)
    if text.rfind(b"endsolid") < text.rfind(b"facet") or len(corners) != 3 * text.count(b"endloop"):
        raise InputError("it is cut off, or has a facet with other than three corners")
    try:
        return np.array(corners, float).astype(np.float32).reshape(-1, 3)
    except ValueError:
        raise InputError("a vertex has a word that is not a number") from None
