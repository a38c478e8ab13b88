"""Reads STL files, binary or text, with trimesh.

trimesh returns fewer triangles or none, without an error, for a file that is cut off or has bytes
after its end. So the triangles that the file announces are counted first.
"""

import io
import re
from pathlib import Path

import numpy as np

from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.obj.mtl import BARE
from scout_env.scenes.user.formats.polygons import loose_mesh, require_few_triangles

_HEADER_BYTES, _FACET_BYTES = 84, 50


def read_stl(path: Path) -> Mesh:
    """Reads all the solids of an STL file as one grey, flat-shaded mesh.

    Raises:
        InputError: The file is damaged, empty or over the limit on triangles.
    """
    import trimesh  # It takes most of a second, which scenes without STL files are spared.

    data = read_bytes(path)
    with errors_naming(path), np.errstate(all="ignore"):
        # Some binary files start with "solid" too.
        if re.match(rb"(?i)[\xef\xbb\xbf\s]*solid", data) and b"\0" not in data[:999]:
            # Only names can be other than ASCII, and they are not used. Latin-1 reads any of them.
            data = io.TextIOWrapper(io.BytesIO(data), "latin-1").read().lower().encode()
            # Normals are not used either, and trimesh logs a traceback if it cannot read them.
            data = data.replace(b"normal", b"")
            count = len(re.findall(rb"\n\s*+facet", data))
        else:
            count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
            size = _HEADER_BYTES + count * _FACET_BYTES
            if len(data) < size:
                raise InputError(f"it is cut off: it has {len(data):,} of {size:,} bytes")
            data = data[:size]
        require_few_triangles(count)
        try:
            loaded = trimesh.load_mesh(io.BytesIO(data), file_type="stl", process=False)
            vertices = np.array(loaded.triangles, np.float32).reshape(-1, 3)
        except (ValueError, IndexError):
            raise InputError("it is cut off, or has a word that is not a number") from None
        if not count or len(vertices) != 3 * count:
            raise InputError("it is cut off or empty, or has a facet with other than three corners")
        if not np.isfinite(vertices).all():
            raise InputError("a vertex is NaN or infinite")
        return loose_mesh(vertices, np.zeros_like(vertices), np.zeros_like(vertices[:, :2]), BARE)
