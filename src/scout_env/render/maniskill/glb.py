"""Writes a mesh's geometry as a GLB file, the only way to hand SAPIEN tangents and tilings.

SAPIEN's shaders normalise the tangent even with no normal texture, so every mesh needs tangents to
be lit.
"""

import io
import json
import struct
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from scout_env.arrays import Floats
from scout_env.render.tangents import tangents_of
from scout_env.scenes.mesh import Mesh, Tiling

_FLOAT, _UNSIGNED_INT = 5126, 5125
_TRANSFORM = "KHR_texture_transform"
_GLTF_SLOTS = {
    "color_texture": "baseColorTexture",
    "emission_texture": "emissiveTexture",
    "normal_texture": "normalTexture",
    "metallic_roughness_texture": "metallicRoughnessTexture",
}


def geometry_glb(mesh: Mesh) -> bytes:
    """Returns a GLB file with the mesh's geometry and tilings, but not its colours or textures."""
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
    if mesh.material.tilings:
        primitive["material"] = 0
        document |= _tiled_material(mesh.material.tilings)
    binary = b"".join(array.tobytes() for array in arrays)
    chunks = _chunk(b"JSON", json.dumps(document).encode()) + _chunk(b"BIN\0", binary)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _tangents(mesh: Mesh) -> Floats:
    """Returns glTF tangents. With no normal texture, any direction along the surface will do."""
    across = np.cross(mesh.normals, np.eye(3)[np.abs(mesh.normals).argmin(axis=1)])
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-30)
    arbitrary = np.column_stack([across, np.ones(len(across))])
    if mesh.material.normal_texture is None:
        return arbitrary
    # A file holds only the side that the bitangent is on, so one that is askew becomes square.
    tangents, bitangents = tangents_of(mesh).swapaxes(0, 1)
    signs = np.where(np.vecdot(np.cross(mesh.normals, tangents), bitangents) < 0, -1, 1)
    given = np.column_stack([tangents, signs])
    return np.where(tangents.any(axis=1, keepdims=True), given, arbitrary)


def _tiled_material(tilings: Mapping[str, Tiling]) -> dict[str, Any]:
    """Returns the glTF entries for a material with these tilings, on a texture of one texel."""
    png = io.BytesIO()
    Image.new("RGBA", (1, 1)).save(png, "PNG")
    uses = {
        _GLTF_SLOTS[slot]: {"index": 0, "extensions": {_TRANSFORM: tiling._asdict()}}
        for slot, tiling in tilings.items()
    }
    return {
        "extensionsUsed": [_TRANSFORM],
        "images": [{"uri": "data:image/png;base64," + b64encode(png.getvalue()).decode()}],
        "textures": [{"source": 0}],
        # Each of the two places takes its own slots, and ignores the other's.
        "materials": [uses | {"pbrMetallicRoughness": uses}],
    }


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
