"""From a glTF file to the meshes that its default scene draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np

from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Mesh, joined
from scout_env.scenes.scene import MAX_TARGETS, MAX_TRIANGLES
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.nodes import Placement
from scout_env.scenes.user.formats.gltf.official import OfficialMeshMaker
from scout_env.scenes.user.formats.gltf.primitives import triangle_count
from scout_env.scenes.user.formats.gltf.schema import Document
from scout_env.scenes.user.formats.parts import PartPath, Parts, apart


class MeshMaker(Protocol):
    """One way to read an asset. Primitives of the same glTF material share their textures."""

    document_type: ClassVar[type[Document]]
    placements: list[Placement]
    """In the order of drawing, from the JSON alone."""
    flaws: Flaws

    def __init__(self, asset: Asset) -> None: ...

    def copies(self, placement: Placement) -> int: ...

    def meshes(self, placement: Placement) -> list[Mesh]: ...


def read_gltf(path: Path, maker: type[MeshMaker] = OfficialMeshMaker) -> tuple[Mesh, ...]:
    """The triangles of the default scene, in the file's own axes, where y is up.

    There is at least one. Points, lines, cameras, lights and animations are left out.

    Raises:
        MissingDataError: The file is not there, or a buffer or an image that it draws with.
        InputError: It is damaged, empty or too large, or needs a feature that the message names.
    """
    return GltfFile(path, maker).meshes()


class GltfFile:
    """`read_gltf` in two steps, of which the first parses only the JSON."""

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
            _check_size(self.triangle_count)

    def meshes(self) -> tuple[Mesh, ...]:
        return tuple(chain.from_iterable(meshes for _, meshes in self._pieces()))

    def parts(self) -> Parts:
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
                    names = ((*each.path, f"{each.path[-1]} #{n + 1}") for n in range(copies))
                    pieces += [
                        (name, meshes[n * step : (n + 1) * step]) for n, name in enumerate(names)
                    ]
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


def _check_size(triangles: int) -> None:
    if triangles == 0:
        raise InputError("its default scene has no triangles")
    if triangles > MAX_TRIANGLES:
        raise InputError(f"it has {triangles:,} triangles, and the limit is {MAX_TRIANGLES:,}")
