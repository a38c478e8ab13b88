"""Reads the meshes of a scene file, upright and scaled. Each mesh file is read once."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.scene import MAX_TRIANGLES
from scout_env.scenes.user.formats.baking import opaque_first
from scout_env.scenes.user.formats.models import check_model_path, open_model
from scout_env.scenes.user.formats.parts import PartPath, Parts
from scout_env.scenes.user.formats.paths import referred_path
from scout_env.scenes.user.formats.ply import PlyFile
from scout_env.scenes.user.formats.poses import scaling
from scout_env.scenes.user.schema import Placement

UPRIGHT = {"y": Y_UP_TO_Z_UP, "z": np.eye(4)}


class Model:
    """A mesh file, whose meshes are built when they are first asked for."""

    def __init__(self, path: Path, labels: str | None, lit: bool) -> None:
        self.path, self._file = path, open_model(path, labels, lit)
        self.triangle_count, self.doubts = self._file.triangle_count, self._file.doubts
        self.is_ply = isinstance(self._file, PlyFile)

    @cached_property
    def guessed_labels(self) -> str | None:
        """The property that splits a PLY file into `parts`, if the user did not choose it."""
        return self._file.guessed_labels() if isinstance(self._file, PlyFile) else None

    @cached_property
    def whole(self) -> tuple[Mesh, ...]:
        """All the file's meshes, in its own axes."""
        return self._file.meshes()

    @cached_property
    def parts(self) -> Parts:
        """The file's meshes, grouped by the names that it gives them."""
        return self._file.parts()

    def inside(self, names: Iterable[str]) -> list[PartPath]:
        """Returns the keys of `parts` that lie inside any of a placement's part `names`."""
        found: list[PartPath] = []
        for name in names:
            if name not in self._inside:
                nearest = get_close_matches(name[:200], list(self._inside)[:10_000], cutoff=0.3)
                hint = f"; the nearest are {', '.join(map(repr, nearest))}" if nearest else ""
                raise InputError(f"{self.path} has no part {name!r}{hint}")
            found += self._inside[name]
        return list(dict.fromkeys(found))

    @cached_property
    def _inside(self) -> dict[str, list[PartPath]]:
        inside = defaultdict(list)
        for path in self.parts:
            for depth in range(len(path)):
                inside["/".join(path[: depth + 1])].append(path)
        return dict(inside)


class Shapes:
    """The meshes of one scene file. `shapes[placement]` gives them upright and scaled.

    Placements that differ only in position and rotation share their meshes.

    Args:
        folder: The scene file's folder, which mesh paths are relative to.
        lit: False for a scene that has only ambient light.
    """

    def __init__(self, folder: Path, lit: bool = True) -> None:
        self._folder = folder
        self._path_of = cache(lambda mesh: referred_path(folder, mesh))
        self._open = cache(lambda path, labels: Model(path, labels, lit))
        self._shapes: dict[object, tuple[Mesh, ...]] = {}

    def name_of(self, mesh: Path) -> str:
        """Checks that a mesh file can be read, and returns what the scene file calls it."""
        check_model_path(mesh)
        with suppress(ValueError):  # On Windows, it may be on another drive.
            mesh = Path(os.path.relpath(mesh.parent.resolve() / mesh.name, self._folder))
        return mesh.as_posix()

    def model(self, placement: Placement) -> Model:
        """Returns the open mesh file of a placement."""
        return self._open(self._path_of(placement.mesh), placement.labels)

    def require_few_triangles(self, placements: Sequence[Placement]) -> None:
        """Raises `TooLargeError` if the placements exceed `MAX_TRIANGLES`, before building any.

        A file that is placed in parts counts as often as its most used part.
        """
        uses: Counter[tuple[Model, str | None]] = Counter()
        copies: Counter[Model] = Counter()
        total = 0
        for each in placements:
            model = self.model(each)
            for name in each.parts or [None]:
                uses[model, name] += 1
                if uses[model, name] > copies[model]:
                    copies[model], total = uses[model, name], total + model.triangle_count
            if total > MAX_TRIANGLES:
                largest = max(copies, key=lambda model: copies[model] * model.triangle_count)
                raise TooLargeError(
                    f"it has at least {total:,} triangles, and the limit is {MAX_TRIANGLES:,}; "
                    f"{copies[largest] * largest.triangle_count:,} are from {copies[largest]:,} x "
                    f"{largest.path}"
                )

    def __getitem__(self, placement: Placement) -> tuple[Mesh, ...]:
        model = self.model(placement)
        key = model, placement.parts, placement.up, placement.scale, placement.one_sided
        if key not in self._shapes:
            paths = model.inside(placement.parts or ())
            meshes = [mesh for path in paths for mesh in model.parts[path]] or model.whole
            if placement.one_sided:
                meshes = [_one_sided(mesh) for mesh in meshes]
            matrix = scaling(np.broadcast_to(placement.scale, 3).tolist()) @ UPRIGHT[placement.up]
            self._shapes[key] = moved(opaque_first(meshes), matrix)
        return self._shapes[key]

    def left_over(
        self, stages: Iterable[Placement], objects: Iterable[Placement]
    ) -> Iterator[Placement]:
        """Yields the stages without the parts that objects use, unless a stage lists its own."""
        names = defaultdict[Model, list[str]](list)
        for each in objects:
            names[self.model(each)] += each.parts or ()
        for stage in stages:
            model = self.model(stage)
            if stage.parts or not names[model]:
                yield stage
                continue
            taken = set(model.inside(names[model]))
            if rest := tuple("/".join(path) for path in model.parts if path not in taken):
                yield stage.model_copy(update={"parts": rest})


def _one_sided(mesh: Mesh) -> Mesh:
    return replace(mesh, material=replace(mesh.material, double_sided=False))


def moved(meshes: Iterable[Mesh], matrix: Floats) -> tuple[Mesh, ...]:
    """Transforms meshes by `matrix` (4, 4). The identity copies nothing, as scans are large."""
    is_identity = np.array_equal(matrix, np.eye(4))
    return tuple(mesh if is_identity else mesh.transformed(matrix) for mesh in meshes)
