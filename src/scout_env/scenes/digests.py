"""Checksums of a scene's content, by which a run notices that the scene was edited."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from scout_env.scenes.mesh import Mesh
from scout_env.scenes.names import source_of
from scout_env.scenes.scene import Scene, SceneObject

_known: WeakKeyDictionary[Scene, dict[str, str]] = WeakKeyDictionary()


def digests_of(scene: Scene) -> dict[str, str]:
    """Returns a checksum for each part of a scene, such as its targets and its stage.

    The checksums cover what was loaded, so a file's layout and its place on disk do not matter. A
    generated home has none, because its name and the run's `looks_version` determine it.
    """
    if source_of(scene.name) == "rooms":
        return {}
    if scene not in _known:
        parts: dict[str, Iterable[Any]] = {
            "targets": _object_values(scene.objects),
            "scenery": _object_values(scene.scenery),
            "stage": _mesh_values(scene.stage),
            "lights": [astuple(scene.lights)],
            "camera": [scene.start.task_to_world, scene.camera_bounds],
        }
        _known[scene] = {name: _checksum(values) for name, values in parts.items()}
    return _known[scene]


def _object_values(objects: Iterable[SceneObject]) -> Iterator[Any]:
    for obj in objects:
        yield from (obj.id, obj.category, obj.model_to_world)
        yield from _mesh_values(obj.meshes)


def _mesh_values(meshes: Iterable[Mesh]) -> Iterator[Any]:
    for mesh in meshes:
        yield from (mesh.vertices, mesh.normals, mesh.uvs, mesh.triangles)
        look = mesh.material
        yield look.color, look.metallic, look.roughness, look.emission, look.reflectance
        yield look.double_sided, dict(look.tilings), list(look.textures)
        yield from (texture.pixels for texture in look.textures.values())


def _checksum(values: Iterable[Any]) -> str:
    checksum = 0
    for value in values:
        if not isinstance(value, np.ndarray):
            data = json.dumps(value, default=float).encode()
        elif value.dtype.kind == "f":
            # Rounded, as the last bits vary between CPUs. Adding zero turns -0.0 into 0.0.
            data = (value.round(5) + 0.0).astype(np.float32).tobytes()
        else:
            data = value.tobytes()
        checksum = zlib.crc32(data, checksum)
    return f"{checksum:08x}"
