"""Checks a user's meshes, and copies them into the dtypes and shapes that renderers rely on."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.files import errors_naming
from scout_env.scenes.mesh import TEXTURE_SLOTS, Material, Mesh, Tiling, unit
from scout_env.scenes.texture import Mipmap, Texture
from scout_env.scenes.user.formats.normals import unit_normals

Kind = TypeVar("Kind")

_GREATEST_FLOAT = float(np.finfo(np.float32).max)
_GREATEST_EMISSION = 1e6


class MeshChecker:
    """Checks and copies the meshes of one scene. Shared meshes and textures stay shared.

    Attributes:
        checked: Returns a mesh's copy, or raises `InputError` with what is wrong with it.
    """

    def __init__(self) -> None:
        self.checked: Callable[[Mesh], Mesh] = cache(self._mesh)
        self._checked_texture = cache(_texture)

    def _mesh(self, mesh: Mesh) -> Mesh:
        vertices, triangles = checked_triangles(mesh.vertices, mesh.triangles)
        material, count = self._material(mesh.material), len(vertices)
        if _absent(mesh.uvs) and material.textures:
            raise InputError("a mesh has a texture, and no uvs to place it by")
        uvs = np.zeros((count, 2)) if _absent(mesh.uvs) else numbers(mesh.uvs, "uvs", count, 2)

        # A vertex that no triangle uses would widen the true box, and be in no picture.
        if _absent(mesh.normals):
            kept = triangles.ravel()  # Flat triangles share no vertex.
            normals, corners = np.zeros((len(kept), 3)), np.arange(len(kept))
        else:
            kept, corners = np.unique(triangles, return_inverse=True)
            normals = _array(mesh.normals, "normals", (count, 3))[kept]
        vertices, triangles = vertices[kept], corners.reshape(-1, 3).astype(np.int32)
        tangents = mesh.tangents
        if tangents is not None:
            tangents = unit(numbers(tangents, "tangents", count, 2, 3)[kept]).astype(np.float32)
        return Mesh(
            vertices.astype(np.float32),
            unit_normals(normals, vertices, triangles),
            uvs[kept].astype(np.float32),
            triangles,
            material,
            tangents,
        )

    def _material(self, given: Material) -> Material:
        given = of_kind(given, Material, "a mesh's material")

        def levels(name: str, *shape: int | None, most: float = 1) -> Any:
            values = numbers(getattr(given, name), f"a material's {name}", *shape)
            if values.size and not 0 <= values.min() <= values.max() <= most:
                raise InputError(f"a material's {name} must be from 0 to {most:,.0f}")
            return tuple(values.tolist()) if shape else values.item()

        color = levels("color", None)
        if len(color) not in (3, 4):
            raise InputError("a material's color must be RGB or RGBA")
        textures: dict[str, Any] = {}
        for slot in TEXTURE_SLOTS:
            if (texture := getattr(given, slot)) is not None:
                texture = of_kind(texture, Texture, slot)
                with errors_naming(slot):
                    textures[slot] = self._checked_texture(texture)
        return Material(
            color=color if len(color) == 4 else (color[0], color[1], color[2], 1.0),
            metallic=levels("metallic"),
            roughness=levels("roughness"),
            emission=levels("emission", 3, most=_GREATEST_EMISSION),
            double_sided=bool(given.double_sided),
            tilings=_tilings(given.tilings),
            reflectance=levels("reflectance"),
            **textures,
        )


def checked_triangles(vertices: object, triangles: object) -> tuple[Floats, Ints]:
    """Checks a user's vertices and triangles, and returns them as arrays, both (n, 3).

    Raises:
        InputError: A shape or a type is wrong, a vertex is not finite, or an index is out of range.
    """
    if _absent(triangles):
        raise InputError("a mesh has no triangles; give them as Mesh(vertices, triangles=...)")
    points = numbers(vertices, "vertices", None, 3)
    corners = _array(triangles, "triangles", (None, 3))
    if corners.dtype.kind == "f":
        raise InputError(f"triangles must be integers, not {corners.dtype}")
    if corners.min() < 0 or corners.max() >= len(points):
        wrong = corners.min() if corners.min() < 0 else corners.max()
        raise InputError(f"a triangle uses vertex {wrong} of {len(points)}, which count from 0")
    return points, corners


def numbers(given: object, name: str, *shape: int | None) -> Floats:
    """Checks that `given` is an array of finite numbers, and returns a copy in float64.

    Args:
        given: Anything that a user passed.
        name: What an error calls it.
        shape: The length along each axis. None allows any length.
    """
    values: Floats = _array(given, name, shape).astype(np.float64)
    if not (np.abs(values) <= _GREATEST_FLOAT).all():
        raise InputError(f"there is a NaN or an infinity in {name}")
    return values


def of_kind(given: object, kind: type[Kind], name: str) -> Kind:
    """Returns `given` if it is a `kind`, and otherwise raises an `InputError` about `name`."""
    if not isinstance(given, kind):
        raise InputError(f"{name} must be a {kind.__name__}, not {kind_of(given)}")
    return given


def kind_of(given: object) -> str:
    """Describes a value's type for an error message, where its repr might run to pages."""
    library, name = type(given).__module__.partition(".")[0], type(given).__name__
    if library == "trimesh":
        return f"a trimesh.{name} (from_trimesh makes a SceneObject's meshes of one)"
    return "None" if given is None else f"of type {name}"


def _array(given: object, name: str, shape: tuple[int | None, ...]) -> Any:
    needed = str(shape).replace("None", "n")
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, RuntimeError):  # Ragged lists; tensors on a GPU, or in a graph.
        array = np.asarray(None)
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name} must be " + (f"numbers, {needed}" if shape else "a number"))
    if array.ndim != len(shape) or any(
        length not in (None, found) for length, found in zip(shape, array.shape, strict=True)
    ):
        raise InputError(f"{name} must have the shape {needed}, not {array.shape}")
    return array


def _absent(given: Any) -> bool:
    try:
        return given is None or not len(given)
    except TypeError:
        return False


def _texture(texture: Texture) -> Texture:
    if isinstance(texture.source, Mipmap) or callable(texture.source):
        return Texture(Mipmap.of(*(level.copy() for level in texture.mipmap.levels)))
    pixels = _array(texture.source, "pixels", (None, None, None))
    if pixels.shape[2] not in (3, 4) or pixels.dtype != np.uint8:
        raise InputError(
            f"pixels must be RGB or RGBA in uint8, not {pixels.shape} in {pixels.dtype}"
        )
    opaque = (0, 0), (0, 0), (0, 4 - pixels.shape[2])
    return Texture(Mipmap.of(np.pad(pixels, opaque, constant_values=255)))


def _tilings(given: object) -> dict[str, Tiling]:
    if not isinstance(given, Mapping) or not given.keys() <= set(TEXTURE_SLOTS):
        raise InputError(f"tilings must be a dict with keys among {', '.join(TEXTURE_SLOTS)}")
    rows = {slot: numbers(tiling, "a tiling", 2, 2).tolist() for slot, tiling in given.items()}
    return {slot: Tiling._make(map(tuple, pair)) for slot, pair in rows.items()}
