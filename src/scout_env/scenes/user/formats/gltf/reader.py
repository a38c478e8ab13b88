"""Reads the meshes that a glTF file's default scene draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np

from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Mesh, joined
from scout_env.scenes.scene import MAX_TARGETS, MAX_TRIANGLES
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.authored import AuthoredMeshMaker
from scout_env.scenes.user.formats.gltf.official import OfficialMeshMaker
from scout_env.scenes.user.formats.gltf.primitives import triangle_count
from scout_env.scenes.user.formats.parts import PartPath, Parts, apart

MeshMaker: TypeAlias = AuthoredMeshMaker | OfficialMeshMaker


def read_gltf(path: Path, maker: type[MeshMaker] = OfficialMeshMaker) -> tuple[Mesh, ...]:
    """Reads the triangles of a glTF file's default scene.

    Points, lines, cameras, lights and animations are left out.

    Args:
        path: A `.glb` or `.gltf` file.
        maker: Whether to read it as SAPIEN does, or as the specification says.

    Returns:
        At least one mesh, in the file's own axes, where y is up.

    Raises:
        MissingDataError: The file is not there, or a buffer or an image that it draws with.
        InputError: It is damaged, empty or too large, or needs a feature that the message names.
    """
    return GltfFile(path, maker).meshes()


class GltfFile:
    """An open glTF file. Opening it parses only the JSON, which gives its `triangle_count`.

    Its arguments and errors are those of `read_gltf`.
    """

    def __init__(self, path: Path, maker: type[MeshMaker] = OfficialMeshMaker) -> None:
        self._path = path
        data = read_bytes(path)
        with self._reading():
            asset = Asset(data, path, maker.document_type)
            self._maker = maker(asset)
            self.doubts = self._maker.flaws.doubts
            self.triangle_count = sum(
                triangle_count(asset.document, each.primitive) * self._maker.copies(each)
                for each in self._maker.placements
            )
            if self.triangle_count == 0:
                raise InputError("its default scene has no triangles")
            if self.triangle_count > MAX_TRIANGLES:
                limit = f"the limit is {MAX_TRIANGLES:,}"
                raise InputError(f"it has {self.triangle_count:,} triangles, and {limit}")

    def meshes(self) -> tuple[Mesh, ...]:
        """Builds all the meshes, in the order of drawing."""
        return tuple(mesh for _, meshes in self._pieces() for mesh in meshes)

    def parts(self) -> Parts:
        """Builds all the meshes, grouped by the names of the nodes that draw them."""
        parts: dict[PartPath, list[Mesh]] = {}
        for path, meshes in self._pieces():
            parts.setdefault(path, []).extend(meshes)
        return apart({path: tuple(meshes) for path, meshes in parts.items()})

    def _pieces(self) -> list[tuple[PartPath, list[Mesh]]]:
        """Each GPU instance is a part, unless there are more than a scene may have targets."""
        pieces = []
        with self._reading():
            for each in self._maker.placements:
                meshes, copies = self._maker.meshes(each), self._maker.copies(each)
                step = len(meshes) // max(copies, 1)
                if copies > MAX_TARGETS:
                    pieces.append((each.path, [joined(meshes[n::step]) for n in range(step)]))
                elif copies > 1:
                    for n in range(copies):
                        path = (*each.path, f"{each.path[-1]} #{n + 1}")
                        pieces.append((path, meshes[n * step : (n + 1) * step]))
                elif meshes:
                    pieces.append((each.path, meshes))
            if not pieces:
                raise InputError("every triangle has a vertex that is missing, NaN or infinite")
        self._maker.flaws.warn(self._path)
        return pieces

    @contextmanager
    def _reading(self) -> Iterator[None]:
        # A number that overflows ends as infinity or NaN, and is dealt with later.
        with errors_naming(self._path), np.errstate(all="ignore"):
            yield
