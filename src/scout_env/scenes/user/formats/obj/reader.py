"""Reads an OBJ file into one mesh for each material of each part."""

import math
import re
from array import array
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.user.formats.baking import Baker, srgb_to_linear
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.obj.mtl import BARE, Paint, read_paints
from scout_env.scenes.user.formats.obj.statements import Statement, statements
from scout_env.scenes.user.formats.parts import UNNAMED, PartPath, Parts, apart, part_name
from scout_env.scenes.user.formats.polygons import loose_mesh, triangulate

_FACE_LINES = re.compile(rb"(?:(?<![^\r\n])[ \t]*[fF][ \t](?:[^#\r\n\\]+|\\\s+)*+\r?\n?){1,10000}")
# Binary data, or numbers that have lost their keyword. Either may have been a vertex.
_DAMAGED = re.compile(r"[\x00-\x08\x0e-\x1f]|^[vf]?[-+.\d]")
_NO_SUCH_VERTEX = "refers to a vertex that the file does not have; is it cut off?"
_FLAT = 0  # The smoothing group of faces that are not smoothed.
_HASH_FACTORS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


class ObjFile:
    """An OBJ file, as a `ModelFile`. It is parsed when its meshes are asked for."""

    def __init__(self, path: Path) -> None:
        self._path, self._data, self._flaws = path, read_bytes(path), Flaws()
        self.doubts = self._flaws.doubts
        # Counting many lines at a time refuses a huge file long before it could be parsed.
        runs = (run[0].lower().replace(b"\\", b" ") for run in _FACE_LINES.finditer(self._data))
        # A face has three more words than triangles: two corners and the "f".
        self.triangle_count = sum(max(len(run.split()) - 3 * run.count(b"f"), 0) for run in runs)

    def meshes(self) -> tuple[Mesh, ...]:
        """Returns the meshes of the whole file, in its own axes, without points and lines."""
        return self._read(in_parts=False)[(UNNAMED,)]

    def parts(self) -> Parts:
        """Returns the meshes of each `o` object, and of each `g` group inside it."""
        return apart(self._read(in_parts=True))

    def _read(self, in_parts: bool) -> Parts:
        with errors_naming(self._path), np.errstate(over="ignore", invalid="ignore"):
            content = _Content(self._data, self._flaws, in_parts)
            batches, colors = content.batches(), content.linear_colors()
            used = {material for _, material in content.groups}
            paints = read_paints(self._path, content.libraries, used, self._flaws)
            # Grey shows a bare shape best, but would darken vertex colours.
            unpainted = Paint(BARE if colors is None else Material(double_sided=True))
            baker, parts = Baker(), Parts()
            for part, material, has_twins, corners in batches:
                paint = paints.get(material, unpainted)
                mesh = content.mesh(corners, paint)
                if has_twins:  # The twin shows from the other side.
                    mesh = replace(mesh, material=replace(mesh.material, double_sided=False))
                tints = None if colors is None else colors[corners[:, 0]]
                parts[part] = (*parts.get(part, ()), *baker.bake(mesh, paint.style, tints))
        self._flaws.warn(self._path)
        return parts


class _Content:
    """What an OBJ file lists. It is in flat arrays, since lists would take far more memory."""

    def __init__(self, data: bytes, flaws: Flaws, in_parts: bool) -> None:
        self.libraries: list[str] = []
        self.groups: dict[tuple[PartPath, str], int] = {}
        """A number for each pair of a part and a material that has faces."""
        self._flaws = flaws
        self._positions, self._colors = array("d"), array("f")
        # Row 0 stands for a uv or a normal that a corner does not have.
        self._uvs, self._normals = array("f", [0, 0]), array("f", [0, 0, 0])
        self._corners = array("i")
        """Each corner's position, uv and normal, numbered from 1."""
        self._faces = array("i")
        """Each face's number of corners, line, group and smoothing group."""
        self._bad_positions: dict[int, InputError] = {}
        """What to raise if a face uses a position, by the position's index."""
        self._last_position: Statement | None = None
        self._parse(data, in_parts)

    def batches(self) -> list[tuple[PartPath, str, bool, Ints]]:
        """Checks the faces, triangulates them, and divides the triangles among meshes.

        Returns:
            Each mesh's part, its material's name, whether its faces have twins, and its corners,
            (3 * triangles, 4): the indices of a position, uv, normal and smoothing group.
        """
        if not self._faces:
            raise InputError("it has no faces; is it cut off, or only points?")
        positions = np.reshape(self._positions, (-1, 3))
        lengths, lines, groups, smoothing = np.reshape(self._faces, (-1, 4)).T
        corners = np.column_stack([np.reshape(self._corners, (-1, 3)), smoothing.repeat(lengths)])
        corners[:, 0] -= 1
        indices = corners[:, 0]
        missing = (indices < 0) | (indices >= len(positions))
        if missing.any():
            raise InputError(f"line {lines.repeat(lengths)[missing][0]} {_NO_SUCH_VERTEX}")
        not_finite = np.flatnonzero(~np.isfinite(positions.astype(np.float32))) // 3
        bad = indices[np.isin(indices, not_finite)]
        if len(bad):
            raise self._bad_positions.get(bad[0], InputError("a vertex is too large"))
        last = self._last_position
        if last and not last.is_whole and indices.max() < len(positions) - 1:
            self._flaws.add(str(last.error("is a vertex of no face; is the file cut off?")))

        triangles, faces = triangulate(positions, indices, lengths)
        keys = (2 * groups + _have_twins(positions, indices, lengths))[faces]
        distinct, counts = np.unique(keys, return_counts=True)
        runs = np.split(triangles[np.argsort(keys, kind="stable")], counts.cumsum()[:-1])
        parts, materials = zip(*self.groups, strict=True)
        return [
            (parts[key // 2], materials[key // 2], key % 2 == 1, corners[run.ravel()])
            for key, run in zip(distinct.tolist(), runs, strict=True)
        ]

    def mesh(self, corners: Ints, paint: Paint) -> Mesh:
        """Builds the mesh of one of the `batches`."""
        position, uv, normal, smoothing = corners.T
        vertices = np.reshape(self._positions, (-1, 3))[position].astype(np.float32)
        uvs = _rows(self._uvs, 2, uv) * paint.tiling.scale + paint.tiling.offset
        uvs = np.nan_to_num(uvs.astype(np.float32), posinf=0, neginf=0)
        normals = _rows(self._normals, 3, normal)
        smooth = ~normals.any(axis=1) & (smoothing != _FLAT)
        if smooth.any():
            points = smoothing.astype(np.int64) * len(self._positions) + position
            normals[smooth] = _summed_normals(vertices, points)[smooth]
        return loose_mesh(vertices, normals, uvs, paint.material)

    def linear_colors(self) -> Floats | None:
        """Returns the vertex colours as linear RGBA, (positions, 4), or None if there are none."""
        srgb = np.reshape(self._colors, (-1, 3))
        if (srgb == 1).all():
            return None
        # Scanners write sRGB, from 0 to either 1 or 255.
        linear = srgb_to_linear((srgb / 255 if srgb.max() > 2 else srgb).clip(0, 1))
        return np.pad(linear, ((0, 0), (0, 1)), constant_values=1)

    def _parse(self, data: bytes, in_parts: bool) -> None:
        owner: PartPath = ()
        part: PartPath = (UNNAMED,)
        material, smoothing = "", _FLAT
        namesakes, smoothing_groups = Counter[str](), {"off": _FLAT, "0": _FLAT}
        for statement in statements(data):
            match statement.keyword:
                case "v":
                    self._add_position(statement)
                case "vt":
                    u, v, *_ = *self._shading_numbers(statement, 1, 2, 3, 4), 0
                    self._uvs.extend((u, 1 - v))  # OBJ counts from an image's bottom.
                case "vn":
                    self._normals.extend(self._shading_numbers(statement, 3))
                case "f":
                    self._add_face(statement, (part, material), smoothing)
                case "o" if in_parts:
                    name = part_name(statement.text)
                    namesakes[name] += 1
                    part = owner = (f"{name} #{namesakes[name]}" if namesakes[name] > 1 else name,)
                case "g" if in_parts:
                    part = (*owner, part_name(statement.text))
                case "s":
                    name = "".join(statement.words())
                    smoothing = smoothing_groups.setdefault(name, len(smoothing_groups))
                case "usemtl":
                    material = statement.text
                case "mtllib":
                    # Spaces separate the names, and also occur within them.
                    self.libraries += re.split(r'(?i)(?<=\.mtl)"?\s+', statement.text)
                case "surf":
                    raise statement.error("is a free-form (NURBS) surface; export it as polygons")
                # Lines, curves and other programs' keywords are left out.
                case keyword if _DAMAGED.search(keyword):
                    raise statement.error("is not OBJ in UTF-8; is the file damaged, or in UTF-16?")

    def _add_position(self, statement: Statement) -> None:
        words = statement.words()
        position, color = [math.nan] * 3, [1.0] * 3
        try:
            position = statement.numbers(words[:3], 3)
            if len(words) >= 6:
                color = statement.numbers(words[3:6], 3)
        except InputError as error:
            if len(words) < 3:
                raise
            self._bad_positions[len(self._positions) // 3] = error
        self._positions.extend(position)
        self._colors.extend(color)
        self._last_position = statement

    def _shading_numbers(self, statement: Statement, *counts: int) -> list[float]:
        """Reads a uv or a normal. A broken one is only a flaw, unless the file ends within it."""
        try:
            return statement.numbers(statement.words(), *counts, finite=False)
        except InputError as error:
            if not statement.is_whole:
                raise
            self._flaws.add(str(error), kind=statement.keyword)
            return [0, 0, 0]

    def _add_face(self, statement: Statement, group: tuple[PartPath, str], smoothing: int) -> None:
        words = statement.words()
        is_edge = len(words) < 3
        if not statement.is_whole and (is_edge or words[-1].count("/") != words[0].count("/")):
            raise statement.error("is not a whole face; is the file cut off?")
        if is_edge:
            return
        try:
            numbers = [int(text or 0) for word in words for text in f"{word}//".split("/")[:3]]
            if "-" in statement.text:  # A negative number counts back from the latest.
                ends = len(self._positions) // 3 + 1, len(self._uvs) // 2, len(self._normals) // 3
                numbers = [n + ends[at % 3] if n < 0 else n for at, n in enumerate(numbers)]
            self._corners.extend(numbers)
        except (ValueError, OverflowError):
            raise statement.error(_NO_SUCH_VERTEX) from None
        number = self.groups.setdefault(group, len(self.groups))
        self._faces.extend((len(words), statement.line, number, smoothing))


def _rows(values: "array[float]", width: int, indices: Ints) -> Floats:
    """Looks up uvs or normals. An index that is out of range gets row 0, which is all zeros."""
    table = np.reshape(values, (-1, width))
    rows: Floats = table[np.where((indices > 0) & (indices < len(table)), indices, 0)]
    return rows


def _summed_normals(corners: Floats, points: Ints) -> Floats:
    """For each corner, sums the area vectors of all the triangles that share its point."""
    a, b, c = corners[0::3], corners[1::3], corners[2::3]
    _, numbers = np.unique(points, return_inverse=True)
    areas = np.cross(b - a, c - a).repeat(3, axis=0)
    return np.array([np.bincount(numbers, part) for part in areas.T], np.float64).T[numbers]


def _have_twins(positions: Floats, indices: Ints, lengths: Ints) -> Bools:
    """Finds the polygons that are also given in reverse, as in ShapeNet's and SketchUp's files."""
    # Corners are compared by place, since a twin may have its own vertices. Adding 0 removes -0.
    bits = (positions + 0.0).view(np.uint64)
    points = _hashed(_hashed(bits * _HASH_FACTORS + _HASH_FACTORS).sum(axis=1))[indices]
    starts = lengths.cumsum() - lengths
    following = np.roll(points, -1)
    following[starts + lengths - 1] = points[starts]
    # A sum over a polygon's directed edges is the same whichever corner comes first.
    forwards = np.add.reduceat(_hashed(3 * points + following), starts)
    backwards = np.add.reduceat(_hashed(3 * following + points), starts)
    return np.isin(backwards, forwards)


def _hashed(words: Ints) -> Ints:
    words = (words ^ (words >> 31)) * _HASH_FACTORS[0]
    hashed: Ints = words ^ (words >> 29)
    return hashed
