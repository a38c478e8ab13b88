"""From a PLY file to a mesh, or to one for each of its instances. They share their memory."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, MissingDataError, TooLargeError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.scene import MAX_TRIANGLES
from scout_env.scenes.user.formats.baking import Style
from scout_env.scenes.user.formats.baking.corners import unshared
from scout_env.scenes.user.formats.baking.vertex_colors import painted
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.images import decoded_texture
from scout_env.scenes.user.formats.normals import unit_normals
from scout_env.scenes.user.formats.obj.mtl import BARE
from scout_env.scenes.user.formats.parts import UNNAMED, Parts
from scout_env.scenes.user.formats.paths import nearby_file
from scout_env.scenes.user.formats.ply.elements import Columns, Header, Lists, read_elements
from scout_env.scenes.user.formats.ply.labels import (
    NO_INSTANCE,
    guessed_property,
    triangle_instances,
)
from scout_env.scenes.user.formats.polygons import triangulate

_GAMMA = 2.2
"""The renderers' own, so that under ambient light of 1 a colour shows as the file has it."""
_COLORS = [
    ("red", "green", "blue"),
    ("r", "g", "b"),
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
]
_UVS = [("s", "t"), ("u", "v"), ("texture_u", "texture_v")]


class PlyFile:
    """`labels` is the property that tells instances apart. Only a `lit` mesh needs normals."""

    def __init__(self, path: Path, labels: str | None = None, lit: bool = True) -> None:
        self._path, self._labels, self._lit = path, labels, lit
        self._flaws = Flaws()
        self.doubts = self._flaws.doubts
        data = read_bytes(path)
        with errors_naming(path), np.errstate(all="ignore"):
            self._header = header = Header(data)
            if not (face_count := header.elements.get("face", [0])[0]):
                raise InputError("it has no faces; a point cloud must be meshed first")
            if face_count > MAX_TRIANGLES:
                raise TooLargeError(
                    f"it has {face_count:,} faces, and the limit is {MAX_TRIANGLES:,}"
                )
            elements = read_elements(data, header)
            self._vertex, self._face = elements.get("vertex", {}), elements["face"]
            polygons = self._face.get("vertex_indices", self._face.get("vertex_index"))
            positions = _stacked(self._vertex, [("x", "y", "z")])
            if positions is None or not isinstance(polygons, Lists):
                raise InputError("it needs vertices with x, y and z, and faces with vertex_indices")
        self._positions, self._polygons = positions, polygons
        self.triangle_count = int((polygons.lengths - 2).clip(0).sum())

    def meshes(self) -> tuple[Mesh, ...]:
        return self._read(in_parts=False)[(UNNAMED,)]

    def parts(self) -> Parts:
        """Each instance is named by its number."""
        return self._read(in_parts=True)

    def guessed_labels(self) -> str | None:
        """The property that `parts` cuts it by, if neither the user nor ScanNet's files say how."""
        return None if self._labels else guessed_property(self._path, self._vertex, self._face)

    def _read(self, in_parts: bool) -> Parts:
        with errors_naming(self._path), np.errstate(all="ignore"):
            corners, faces, indices = self._triangulated()
            instances = np.array([NO_INSTANCE])
            if in_parts:
                columns = self._labels, self._vertex, self._face
                instances = triangle_instances(self._path, *columns, indices.take(corners), faces)
                order = np.argsort(instances, kind="stable")
                corners, faces, instances = (
                    corners.take(order, axis=0),
                    faces[order],
                    instances[order],
                )
            whole = self._mesh(indices.take(corners), corners, faces)
        firsts = np.flatnonzero(np.diff(instances, prepend=NO_INSTANCE - 1)).tolist()
        return {
            (UNNAMED if instances[first] == NO_INSTANCE else str(instances[first]),): (
                _slice(whole, first, end),
            )
            for first, end in zip(firsts, [*firsts[1:], len(corners)], strict=True)
        }

    def _triangulated(self) -> tuple[Ints, Ints, Ints]:
        """Each triangle's corners, as places in the last array, and its face; and the vertices."""
        lengths, values = self._polygons
        if not self.triangle_count:
            raise InputError("none of its faces has three corners")
        if not 0 <= values.min() <= values.max() < len(self._positions):
            raise InputError(f"a face uses a vertex that is not among its {len(self._positions):,}")
        indices = values.astype(np.int32)
        if (
            not np.isfinite(self._positions).all()
            and not np.isfinite(self._positions[indices]).all()
        ):
            raise InputError("a vertex is NaN or infinite")
        if (lengths == 3).all():
            corners = np.arange(len(indices), dtype=np.int32).reshape(-1, 3)
            return corners, np.arange(len(corners), dtype=np.int32), indices
        starts, all_corners, faces = np.cumsum(lengths) - lengths, [], []
        for sides in np.flatnonzero(np.bincount(lengths[lengths > 2])).tolist():
            rows = np.flatnonzero(lengths == sides)
            chosen = triangulate(self._positions[indices[starts[rows, None] + np.arange(sides)]])
            all_corners.append((starts[rows, None, None] + chosen).reshape(-1, 3))
            faces.append(rows.repeat(sides - 2))
        return np.concatenate(all_corners), np.concatenate(faces), indices

    def _mesh(self, triangles: Ints, corners: Ints, faces: Ints) -> Mesh:
        """With vertices of its own for each triangle, in order."""
        vertices, plain = self._positions, Material(double_sided=True)
        normals = _stacked(self._vertex, [("nx", "ny", "nz")]) if self._lit else None
        normals = np.zeros((len(vertices), 3), np.float32) if normals is None else normals
        uvs = _stacked(self._vertex, _UVS)
        mesh = Mesh(vertices, normals, normals[:, :2] * 0 if uvs is None else uvs, triangles, plain)
        if textured := self._textured(mesh, corners, has_uvs=uvs is not None):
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

    def _textured(self, mesh: Mesh, corners: Ints, has_uvs: bool) -> Mesh | None:
        listed, name, flaws = self._face.get("texcoord"), self._header.texture_file, self._flaws
        at_corners = (
            isinstance(listed, Lists) and (listed.lengths == 2 * self._polygons.lengths).all()
        )
        if not name or not (has_uvs or at_corners):
            return None
        with flaws.tolerated():
            if not (path := nearby_file(self._path.parent, name)):
                raise MissingDataError(f"the image {name} is missing")
            texture, mesh = decoded_texture(read_bytes(path), f"the image {name}"), unshared(mesh)
            uvs = (
                listed.values.reshape(-1, 2)[corners.ravel()] if listed and at_corners else mesh.uvs
            )
            uvs = np.nan_to_num(uvs * (1, -1) + (0, 1)).astype(np.float32)
            return replace(mesh, uvs=uvs, material=replace(mesh.material, color_texture=texture))
        flaws.warn(self._path)
        return None


def _stacked(columns: Columns, spellings: Sequence[tuple[str, ...]]) -> Floats | None:
    for names in spellings:
        if all(isinstance(columns.get(name), np.ndarray) for name in names):
            return np.stack([columns[name] for name in names], axis=1, dtype=np.float32)
    return None


def _colors(columns: Columns) -> Floats | None:
    """(rows, 4), linear and opaque: some scanners write 0 for every alpha."""
    if (levels := _stacked(columns, _COLORS)) is None:
        return None
    levels = np.nan_to_num(levels, copy=False).clip(0, out=levels)
    white = next((each for each in (1, 255) if levels.max() <= each), 65_535)
    colors = np.ones((len(levels), 4), np.float32)
    colors[:, :3] = (levels / np.float32(white)).clip(max=1) ** np.float32(_GAMMA)
    return colors


def _colored(mesh: Mesh, colors: Floats) -> Mesh:
    if (colors[-1] == colors[0]).all() and (colors == colors[0]).all():
        return replace(
            unshared(mesh), material=replace(mesh.material, color=tuple(colors[0].tolist()))
        )
    return painted(mesh, colors, Style())


def _slice(mesh: Mesh, first: int, end: int) -> Mesh:
    rows = slice(3 * first, 3 * end)
    triangles = mesh.triangles[: end - first]
    return Mesh(mesh.vertices[rows], mesh.normals[rows], mesh.uvs[rows], triangles, mesh.material)
