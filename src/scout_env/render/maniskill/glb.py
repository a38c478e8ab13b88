"""A mesh's geometry as a GLB file: the only way to hand SAPIEN tangents.

Its shaders normalise the tangent even with no normal texture, so a mesh without one takes no light.
"""

import json
import struct
from typing import Any

import numpy as np

from scout_env.arrays import Floats
from scout_env.render.tangents import vertex_tangents
from scout_env.scenes.mesh import Mesh

_FLOAT, _UNSIGNED_INT = 5126, 5125


def geometry_glb(mesh: Mesh) -> bytes:
    triangles = mesh.triangles
    if mesh.material.double_sided:
        # Our materials can't turn SAPIEN's culling off, so each triangle gets a back.
        triangles = np.hstack([triangles, triangles[:, ::-1]])
    attributes = {
        "POSITION": mesh.vertices,
        "NORMAL": mesh.normals,
        "TANGENT": _tangents(mesh),
        "TEXCOORD_0": mesh.uvs,
    }
    arrays = [values.astype("<f4") for values in attributes.values()]
    arrays.append(triangles.astype("<u4").ravel())
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    primitive = {"attributes": {name: n for n, name in enumerate(attributes)}, "indices": 4}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": [_accessor(view, array) for view, array in enumerate(arrays)],
        "bufferViews": [
            {"buffer": 0, "byteOffset": end - array.nbytes, "byteLength": array.nbytes}
            for end, array in zip(ends, arrays, strict=True)
        ],
        "buffers": [{"byteLength": ends[-1]}],
    }
    binary = b"".join(array.tobytes() for array in arrays)
    chunks = _chunk(b"JSON", json.dumps(document).encode()) + _chunk(b"BIN\0", binary)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _tangents(mesh: Mesh) -> Floats:
    """Where no normal texture says otherwise, any direction along the surface will do."""
    across = np.cross(mesh.normals, np.eye(3)[np.abs(mesh.normals).argmin(axis=1)])
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-30)
    arbitrary = np.column_stack([across, np.ones(len(across))])
    if mesh.material.normal_texture is None:
        return arbitrary
    tangents = vertex_tangents(mesh.vertices, mesh.normals, mesh.uvs, mesh.triangles)
    return np.where(tangents[:, :3].any(axis=1, keepdims=True), tangents, arbitrary)


def _accessor(view: int, array: Any) -> dict[str, Any]:
    indices = array.ndim == 1
    return {
        "bufferView": view,
        "count": len(array),
        "componentType": _UNSIGNED_INT if indices else _FLOAT,
        "type": "SCALAR" if indices else f"VEC{array.shape[1]}",
    }


def _chunk(kind: bytes, content: bytes) -> bytes:
    padded = content + b" " * (-len(content) % 4)
    return struct.pack("<I4s", len(padded), kind) + padded
