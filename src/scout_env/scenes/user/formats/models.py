"""A user's mesh file of any format, with the look that its author meant."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.gltf import AuthoredMeshMaker, GltfFile
from scout_env.scenes.user.formats.obj import ObjFile
from scout_env.scenes.user.formats.parts import UNNAMED, Parts
from scout_env.scenes.user.formats.ply import PlyFile
from scout_env.scenes.user.formats.stl import StlFile
from scout_env.scenes.user.formats.urdf import read_urdf


class ModelFile(Protocol):
    """An open file. It knows its size before the work of building its meshes."""

    triangle_count: int
    doubts: list[str]
    """What may look wrong in the meshes that have been built so far."""

    def meshes(self) -> tuple[Mesh, ...]:
        """At least one, in the file's own axes."""

    def parts(self) -> Parts:
        """The same triangles, by the names that the file gives them."""


class UrdfFile:
    """With every joint at zero."""

    def __init__(self, path: Path) -> None:
        self.doubts: list[str] = []
        self._meshes = read_urdf(path, read_meshes=cache(self._read_link))
        self.triangle_count = sum(len(mesh.triangles) for mesh in self._meshes)

    def meshes(self) -> tuple[Mesh, ...]:
        return self._meshes

    def parts(self) -> Parts:
        return {(UNNAMED,): self._meshes}

    def _read_link(self, path: Path) -> tuple[Mesh, ...]:
        check_model_path(path)
        if path.suffix.lower() == ".urdf":
            raise InputError(f"a link's mesh is {path}, which is a URDF itself")
        link = open_model(path)
        meshes = link.meshes()
        self.doubts += link.doubts
        return meshes


OPENERS: dict[str, Callable[[Path], ModelFile]] = {
    ".glb": partial(GltfFile, maker=AuthoredMeshMaker),
    ".gltf": partial(GltfFile, maker=AuthoredMeshMaker),
    ".obj": ObjFile,
    ".ply": PlyFile,
    ".stl": StlFile,
    ".urdf": UrdfFile,
}


def check_model_path(path: Path) -> None:
    if path.suffix.lower() not in OPENERS:
        raise InputError(f"{path} is not a mesh file that we read: {', '.join(OPENERS)}")
    try:
        found = path.is_file()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    if not found:
        raise MissingDataError(f"{path} is missing")


def open_model(path: Path, labels: str | None = None, lit: bool = True) -> ModelFile:
    """`path` has passed `check_model_path`. The rest is as for `PlyFile`."""
    opener = OPENERS[path.suffix.lower()]
    return PlyFile(path, labels, lit) if opener is PlyFile else opener(path)
