"""A user's mesh file of any format, with the look that its author meant."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.formats.gltf import AuthoredMeshMaker, GltfFile
from scout_env.scenes.formats.obj import ObjFile
from scout_env.scenes.mesh import Mesh


class ModelFile(Protocol):
    """An open file. It knows its size before the work of building its meshes."""

    triangle_count: int

    def meshes(self) -> tuple[Mesh, ...]:
        """At least one, in the file's own axes."""


OPENERS: dict[str, Callable[[Path], ModelFile]] = {
    ".glb": partial(GltfFile, maker=AuthoredMeshMaker),
    ".gltf": partial(GltfFile, maker=AuthoredMeshMaker),
    ".obj": ObjFile,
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


def open_model(path: Path) -> ModelFile:
    """`path` has passed `check_model_path`."""
    return OPENERS[path.suffix.lower()](path)
