"""The meshes of a scene file, upright and scaled. Each file is read once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
from scout_env.scenes.user.formats.models import open_model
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
        """The property by which a PLY file is cut into `parts`, if nobody chose it."""
        return self._file.guessed_labels() if isinstance(self._file, PlyFile) else None

    @cached_property
    def whole(self) -> tuple[Mesh, ...]:
        return self._file.meshes()

    @cached_property
    def parts(self) -> Parts:
        return self._file.parts()

    def inside(self, names: Iterable[str]) -> list[PartPath]:
        """Of `parts`, those that a scene file means by these names."""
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
    """Placements that differ only in position and rotation share their meshes.

    A scene that is not `lit` has only ambient light.
    """

    def __init__(self, folder: Path, lit: bool = True) -> None:
        self._path_of = cache(lambda mesh: referred_path(folder, mesh))
        self._open = cache(lambda path, labels: Model(path, labels, lit))
        self._shapes: dict[object, tuple[Mesh, ...]] = {}

    def model(self, placement: Placement) -> Model:
        return self._open(self._path_of(placement.mesh), placement.labels)

    def require_few_triangles(self, placements: Sequence[Placement]) -> None:
        """Before it builds any. A file in parts counts as often as its most used part."""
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
            meshes = list(map(_one_sided, meshes)) if placement.one_sided else meshes
            matrix = scaling(np.broadcast_to(placement.scale, 3).tolist()) @ UPRIGHT[placement.up]
            self._shapes[key] = moved(opaque_first(meshes), matrix)
        return self._shapes[key]

    def left_over(
        self, stages: Iterable[Placement], objects: Iterable[Placement]
    ) -> Iterator[Placement]:
        """Each less the parts of its file that `objects` have taken, unless it lists its own."""
        names = defaultdict[Model, list[str]](list)
        for each in objects:
            names[self.model(each)] += each.parts or ()
        for stage in stages:
            if stage.parts or not names[model := self.model(stage)]:
                yield stage
                continue
            taken = set(model.inside(names[model]))
            if rest := tuple("/".join(path) for path in model.parts if path not in taken):
                yield stage.model_copy(update={"parts": rest})


def _one_sided(mesh: Mesh) -> Mesh:
    return replace(mesh, material=replace(mesh.material, double_sided=False))


def moved(meshes: Iterable[Mesh], matrix: Floats) -> tuple[Mesh, ...]:
    """A scan is too large to copy for nothing."""
    is_identity = np.array_equal(matrix, np.eye(4))
    return tuple(mesh if is_identity else mesh.transformed(matrix) for mesh in meshes)
