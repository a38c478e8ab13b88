"""Packs scenes into the records that the kernels read.

A mesh or a scene is packed once for all slots and renderers, and its packed form lives as long as
it does. Arrays that are already in the right form are pointed to, not copied.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.render.protocol import NO_TARGET
from scout_env.render.raster.grouping import fill_groups
from scout_env.render.raster.lanes import LANES
from scout_env.render.raster.layout import LIGHT, PLACEMENT, SCENE, Records
from scout_env.render.tangents import tangents_of
from scout_env.scenes.lights import Lights
from scout_env.scenes.mesh import Material, Mesh, Tiling
from scout_env.scenes.scene import Scene

Source = TypeVar("Source")
Packed = TypeVar("Packed")


class PackedMesh(NamedTuple):
    """A mesh's record, with the arrays that the record points to."""

    placement: bytes
    """A `PLACEMENT`, less its pose and id."""
    arrays: dict[str, Any]
    """The geometry that it points to, by field. Its material holds the texels."""


class PackedScene(NamedTuple):
    """A scene's record, with the arrays that the record points to."""

    record: bytes
    """A `SCENE`, which points to the rest."""
    placements: Records
    lights: Records


def _once(pack: Callable[[Source], Packed]) -> Callable[[Source], Packed]:
    """Caches the result of `pack` for as long as its argument lives."""
    packed: WeakKeyDictionary[Source, Packed] = WeakKeyDictionary()

    @wraps(pack)
    def pack_once(source: Source) -> Packed:
        return packed.get(source) or packed.setdefault(source, pack(source))

    return pack_once


@_once
def pack_scene(scene: Scene) -> PackedScene:
    """Returns the packed form of a scene. Any thread may call it, to pack a scene early.

    Raises:
        InputError: A mesh's arrays have wrong shapes, or a triangle names a missing vertex.
    """
    objects = *scene.objects, *scene.scenery
    poses = np.array([np.eye(4), *(obj.model_to_world for obj in objects)])
    counts = [len(scene.stage), *(len(obj.meshes) for obj in objects)]
    ids = [NO_TARGET, *range(len(scene.objects)), *[NO_TARGET] * len(scene.scenery)]
    records = [pack_mesh(mesh).placement for mesh in scene.meshes]
    placements = np.frombuffer(bytearray().join(records), PLACEMENT)
    placements["model_to_world"] = np.repeat(poses[:, :3], counts, axis=0)
    placements["instance_id"] = np.repeat(ids, counts)
    lights = _pack_lights(scene.lights)
    addresses = placements.ctypes.data, lights.ctypes.data
    record = np.array((*addresses, len(placements), len(lights), scene.lights.ambient), SCENE)
    return PackedScene(record.tobytes(), placements, lights)


@_once
def pack_mesh(mesh: Mesh) -> PackedMesh:
    """Returns the packed form of a mesh. It raises as `pack_scene` does."""
    vertices = np.ascontiguousarray(mesh.vertices, np.float32)
    normals = np.ascontiguousarray(mesh.normals, np.float32)
    uvs = np.ascontiguousarray(mesh.uvs, np.float32)
    triangles = np.ascontiguousarray(mesh.triangles, np.int32)
    _check_shapes(vertices, normals, uvs, triangles)
    group_count = -(-len(triangles) // LANES)
    corners = np.full((group_count, 3, 3, LANES), np.nan, np.float32)
    group_spheres = np.full((-(-group_count // LANES), 4, LANES), np.nan, np.float32)
    record: Any = np.frombuffer(bytearray(_pack_material(mesh.material)), PLACEMENT)[0]
    fill_groups(_frozen(vertices), _frozen(triangles), corners, group_spheres, record["sphere"])
    record["group_count"] = group_count

    arrays: dict[str, Any] = {"triangles": triangles, "normals": normals, "uvs": uvs}
    arrays |= {"corners": corners, "group_spheres": group_spheres}
    if mesh.material.normal_texture:
        arrays["tangents"] = tangents_of(mesh)
        if arrays["tangents"].shape != (len(vertices), 2, 3):
            raise InputError("A mesh's tangents must have the shape (n, 2, 3).")
    for name, array in arrays.items():
        record[name] = array.ctypes.data
    return PackedMesh(record.tobytes(), arrays)


@_once
def _pack_material(material: Material) -> bytes:
    """Returns a `PLACEMENT` with only the material's fields filled in."""
    record: Any = np.zeros((), PLACEMENT)
    for name in ("color", "emission", "metallic", "roughness", "reflectance", "double_sided"):
        record[name] = getattr(material, name)
    for name, texture in material.textures.items():
        texels, height, width, level_count = texture.mipmap
        tiling = material.tilings.get(name, Tiling())
        record[name] = texels.ctypes.data, width, height, level_count, *tiling
        if level_count > 1 and not record["mip_aspect"]:
            record["mip_aspect"] = width / height
    if material.color_texture:
        record["see_through"] = material.color_texture.has_alpha
    else:
        record["see_through"] = material.color[3] < 1
    record["textured"] = bool(material.textures)
    record["plain"] = not (record["see_through"] or record["mip_aspect"] or material.normal_texture)
    return bytes(record.tobytes())


def _pack_lights(lights: Lights) -> Records:
    rows: list[Any] = [(light.position, light.color, False) for light in lights.points]
    for light in lights.directionals:
        towards = -np.array(light.direction) / max(np.linalg.norm(light.direction), 1e-30)
        rows.append((towards, light.color, True))
    return np.array(rows, LIGHT)


def _check_shapes(vertices: Floats, normals: Floats, uvs: Floats, triangles: Ints) -> None:
    """Refuses arrays that the kernels, which check no bounds, would read beyond."""
    count = len(vertices)
    shapes = vertices.shape, normals.shape, uvs.shape, triangles.shape
    if shapes != ((count, 3), (count, 3), (count, 2), (len(triangles), 3)):
        raise InputError(
            "A mesh needs vertices (n, 3), normals (n, 3), uvs (n, 2) and triangles (m, 3), "
            f"not {', '.join(map(str, shapes))}."
        )
    if triangles.size and triangles.view(np.uint32).max() >= count:
        raise InputError(f"A mesh's triangles name a vertex that is not among its {count}.")


def _frozen(array: Any) -> Any:
    """Returns a read-only view, so that Numba does not compile for both kinds of array."""
    view = array.view()
    view.flags.writeable = False
    return view
