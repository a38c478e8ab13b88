"""Reads a PLY file into one mesh, or into one for each instance, which share their arrays."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, MissingDataError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.user.formats.baking import Style
from scout_env.scenes.user.formats.baking.baker import painted, unshared
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.images import decoded_texture
from scout_env.scenes.user.formats.normals import unit_normals
from scout_env.scenes.user.formats.obj.mtl import BARE
from scout_env.scenes.user.formats.parts import UNNAMED, Parts
from scout_env.scenes.user.formats.paths import nearby_file
from scout_env.scenes.user.formats.ply.elements import Columns, Header, Lists
from scout_env.scenes.user.formats.ply.labels import (
    NO_INSTANCE,
    guessed_property,
    triangle_instances,
)
from scout_env.scenes.user.formats.polygons import require_few_triangles, triangulate

_GAMMA = 2.2
"""With the renderers' own gamma, a colour shows under ambient light of 1 as the file has it."""
_COLORS = (
    ("red", "green", "blue"),
    ("r", "g", "b"),
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
)
_UVS = [("s", "t"), ("u", "v"), ("texture_u", "texture_v")]


class PlyFile:
    """A PLY file, as a `ModelFile`.

    Args:
        path: The file.
        labels: The property that tells its instances apart. None guesses it.
        lit: Whether the scene has other than ambient light. If not, the normals are left at zero.
    """

    def __init__(self, path: Path, labels: str | None = None, lit: bool = True) -> None:
        self._path, self._labels, self._lit = path, labels, lit
        self._flaws = Flaws()
        self.doubts = self._flaws.doubts
        data = read_bytes(path)
        with errors_naming(path), np.errstate(all="ignore"):
            self._header = Header(data)
            if not (face_count := self._header.counts.get("face")):
                raise InputError("it has no faces; a point cloud must be meshed first")
            require_few_triangles(face_count)
            elements = self._header.read_elements(data)
            self._vertex, self._face = elements.get("vertex", {}), elements.get("face", {})
            polygons = self._face.get("vertex_indices", self._face.get("vertex_index"))
            positions = _stacked(self._vertex, [("x", "y", "z")])
            if positions is None or not isinstance(polygons, Lists):
                raise InputError("it needs vertices with x, y and z, and faces with vertex_indices")
        self._positions, self._polygons = positions, polygons
        self.triangle_count = int((polygons.lengths - 2).clip(0).sum())

    def meshes(self) -> tuple[Mesh, ...]:
        """Returns the whole file as one mesh, in its own axes."""
        with errors_naming(self._path), np.errstate(all="ignore"):
            return (self._mesh(*self._triangulated()),)

    def parts(self) -> Parts:
        """Returns a mesh for each instance, named by its number, and one for what has no label."""
        with errors_naming(self._path), np.errstate(all="ignore"):
            triangles, corners, faces = self._triangulated()
            name = self._labels or self.guessed_labels()
            instances = triangle_instances(
                self._path, name, self._vertex, self._face, triangles, faces
            )
            order = np.argsort(instances, kind="stable")
            triangles, corners, faces, instances = (
                each.take(order, axis=0) for each in (triangles, corners, faces, instances)
            )
            whole = self._mesh(triangles, corners, faces)
        firsts = np.flatnonzero(np.diff(instances, prepend=NO_INSTANCE - 1)).tolist()
        parts = Parts()
        for first, end in pairwise([*firsts, len(instances)]):
            name = UNNAMED if instances[first] == NO_INSTANCE else str(instances[first])
            parts[name,] = (_slice(whole, first, end),)
        return parts

    def guessed_labels(self) -> str | None:
        """Returns the property that `parts` uses, unless the user or ScanNet's files decide."""
        return None if self._labels else guessed_property(self._path, self._vertex, self._face)

    def _triangulated(self) -> tuple[Ints, Ints, Ints]:
        """Returns each triangle's vertices, its corners' places in the lists, and its face."""
        lengths, values = self._polygons
        if not self.triangle_count:
            raise InputError("none of its faces has three corners")
        if not 0 <= values.min() <= values.max() < len(self._positions):
            raise InputError(f"a face uses a vertex that is not among its {len(self._positions):,}")
        indices, finite = values.astype(np.int32), np.isfinite(self._positions)
        if not finite.all() and not finite[indices].all():
            raise InputError("a vertex is NaN or infinite")
        corners, faces = triangulate(self._positions, indices, lengths)
        return indices.take(corners), corners, faces

    def _mesh(self, triangles: Ints, corners: Ints, faces: Ints) -> Mesh:
        """Builds a mesh in which each triangle has three vertices of its own, in order."""
        vertices, plain = self._positions, Material(double_sided=True)
        normals = _stacked(self._vertex, [("nx", "ny", "nz")]) if self._lit else None
        normals = np.zeros((len(vertices), 3), np.float32) if normals is None else normals
        mesh = Mesh(vertices, normals, np.zeros((len(vertices), 2), np.float32), triangles, plain)
        if textured := self._textured(mesh, corners):
            mesh = textured
        elif (colors := _colors(self._vertex)) is not None:
            mesh = _colored(mesh, colors)
        elif (colors := _colors(self._face)) is not None:
            mesh = _colored(unshared(mesh), colors[faces].repeat(3, axis=0))
        else:
            mesh = replace(unshared(mesh), material=BARE)
        if self._lit:
            mesh = replace(mesh, normals=unit_normals(mesh.normals, mesh.vertices, mesh.triangles))
        return mesh

    def _textured(self, mesh: Mesh, corners: Ints) -> Mesh | None:
        """Applies the file's texture. Returns None if it has none, or it cannot be read."""
        listed, name = self._face.get("texcoord"), self._header.texture_file
        uvs, rows = _stacked(self._vertex, _UVS), mesh.triangles
        if isinstance(listed, Lists) and (listed.lengths == 2 * self._polygons.lengths).all():
            uvs, rows = listed.values.reshape(-1, 2), corners
        if not name or uvs is None:
            return None
        with self._flaws.tolerated():
            if not (path := nearby_file(self._path.parent, name)):
                raise MissingDataError(f"the image {name} is missing")
            texture = decoded_texture(read_bytes(path), f"the image {name}")
            # PLY counts v from an image's bottom.
            uvs = np.nan_to_num((uvs[rows.ravel()] * (1, -1) + (0, 1)).astype(np.float32))
            material = replace(mesh.material, color_texture=texture)
            return replace(unshared(mesh), uvs=uvs, material=material)
        self._flaws.warn(self._path)
        return None


def _stacked(columns: Columns, spellings: Sequence[tuple[str, ...]]) -> Floats | None:
    """Stacks the columns of the first spelling that is there. Returns None if none is."""
    for names in spellings:
        if all(isinstance(columns.get(name), np.ndarray) for name in names):
            return np.stack([columns[name] for name in names], axis=1, dtype=np.float32)
    return None


def _colors(columns: Columns) -> Floats | None:
    """Reads linear RGBA, (rows, 4). Alpha is 1, since some scanners write 0 for all of it."""
    if (levels := _stacked(columns, _COLORS)) is None:
        return None
    levels = np.nan_to_num(levels, copy=False).clip(0, out=levels)
    white = next((each for each in (1, 255) if levels.max() <= each), 65_535)
    colors = np.ones((len(levels), 4), np.float32)
    colors[:, :3] = (levels / np.float32(white)).clip(max=1) ** np.float32(_GAMMA)
    return colors


def _colored(mesh: Mesh, colors: Floats) -> Mesh:
    # Comparing the last row first spares most scans the comparison of all.
    if (colors[-1] == colors[0]).all() and (colors == colors[0]).all():
        material = replace(mesh.material, color=tuple(colors[0].tolist()))
        return replace(unshared(mesh), material=material)
    return painted(mesh, colors, Style())


def _slice(mesh: Mesh, first: int, end: int) -> Mesh:
    rows = slice(3 * first, 3 * end)
    triangles = mesh.triangles[: end - first]
    return Mesh(mesh.vertices[rows], mesh.normals[rows], mesh.uvs[rows], triangles, mesh.material)
