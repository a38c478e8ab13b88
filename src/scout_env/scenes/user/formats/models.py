"""Opens a user's mesh file of any format, with the look that its author meant."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.gltf import AuthoredMeshMaker, GltfFile
from scout_env.scenes.user.formats.obj import ObjFile
from scout_env.scenes.user.formats.parts import UNNAMED, Parts
from scout_env.scenes.user.formats.ply import PlyFile
from scout_env.scenes.user.formats.stl import read_stl
from scout_env.scenes.user.formats.urdf import read_urdf

_SUFFIXES = ".glb", ".gltf", ".obj", ".ply", ".stl", ".urdf"


class ModelFile(Protocol):
    """An open mesh file. Its triangles can be counted before its meshes are built."""

    triangle_count: int
    doubts: list[str]
    """Sentences on what may look wrong in the meshes that have been built so far."""

    def meshes(self) -> tuple[Mesh, ...]:
        """Returns at least one mesh, in the file's own axes."""

    def parts(self) -> Parts:
        """Returns the same triangles as `meshes`, divided by the names that the file gives them."""


@dataclass
class _OnePart:
    """A `ModelFile` whose format has no named parts."""

    whole: tuple[Mesh, ...]
    doubts: list[str]

    def __post_init__(self) -> None:
        self.triangle_count = sum(len(mesh.triangles) for mesh in self.whole)

    def meshes(self) -> tuple[Mesh, ...]:
        return self.whole

    def parts(self) -> Parts:
        return {(UNNAMED,): self.whole}


def check_model_path(path: Path) -> None:
    """Checks that `path` exists and has the suffix of a mesh file, without reading it.

    Raises:
        InputError: The suffix is unknown, or the path cannot be examined.
        MissingDataError: There is no such file.
    """
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} is not a mesh file that we read: {', '.join(_SUFFIXES)}")
    try:
        found = path.is_file()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    if not found:
        raise MissingDataError(f"{path} is missing")


def open_model(path: Path, labels: str | None = None, lit: bool = True) -> ModelFile:
    """Opens a mesh file with the reader for its suffix.

    Args:
        path: A path that has passed `check_model_path`.
        labels: The property of a PLY file that tells its instances apart. None guesses it.
        lit: Whether the scene has other than ambient light. If not, a PLY file gets no normals.
    """
    match path.suffix.lower():
        case ".obj":
            return ObjFile(path)
        case ".ply":
            return PlyFile(path, labels, lit)
        case ".stl":
            return _OnePart((read_stl(path),), [])
        case ".urdf":
            return _open_urdf(path)
    return GltfFile(path, maker=AuthoredMeshMaker)


def _open_urdf(path: Path) -> ModelFile:
    doubts: list[str] = []

    @cache
    def read_link(mesh_path: Path) -> tuple[Mesh, ...]:
        check_model_path(mesh_path)
        if mesh_path.suffix.lower() == ".urdf":
            raise InputError(f"a link's mesh is {mesh_path}, which is a URDF itself")
        link = open_model(mesh_path)
        meshes = link.meshes()
        doubts.extend(link.doubts)
        return meshes

    return _OnePart(read_urdf(path, read_meshes=read_link), doubts)
