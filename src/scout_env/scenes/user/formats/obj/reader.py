"""From an OBJ file to a mesh for each of its materials, in each of its parts."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError, MissingDataError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.user.formats.baking import Baker, srgb_to_linear
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.images import require_few_texels
from scout_env.scenes.user.formats.normals import unit_normals
from scout_env.scenes.user.formats.obj.faces import FLAT, Faces, count_triangles
from scout_env.scenes.user.formats.obj.maps import Maps
from scout_env.scenes.user.formats.obj.mtl import BARE, MAPS, Paint, definitions, paint_of
from scout_env.scenes.user.formats.obj.twins import have_twins
from scout_env.scenes.user.formats.parts import UNNAMED, PartPath, Parts, apart
from scout_env.scenes.user.formats.paths import nearby_file
from scout_env.scenes.user.formats.polygons import triangulate

NO_MATERIAL = {None, "", "None", "(null)", "default", "Default"}
"""What exporters name without defining it."""


class Group(NamedTuple):
    """The faces of one mesh."""

    part: PartPath
    material: str | None
    one_sided: bool


class ObjFile:
    def __init__(self, path: Path) -> None:
        self._path, self._data, self._flaws = path, read_bytes(path), Flaws()
        self.doubts = self._flaws.doubts
        self.triangle_count = count_triangles(self._data)

    def meshes(self) -> tuple[Mesh, ...]:
        """In the file's own axes. Points and lines are left out."""
        return self._read(in_parts=False)[(UNNAMED,)]

    def parts(self) -> Parts:
        """Its objects, and the groups inside them."""
        return apart(self._read(in_parts=True))

    def _read(self, in_parts: bool) -> Parts:
        with errors_naming(self._path), np.errstate(over="ignore", invalid="ignore"):
            faces = Faces(self._data, self._flaws, in_parts)
            if not faces.corners:
                raise InputError("it has no faces; is it cut off, or only points?")
            positions = np.reshape(faces.positions, (-1, 3))
            groups = _groups(faces, positions)
            paints = self._paints(faces.libraries, {group.material for group in groups})
            # `ABSENT` picks the row that is added here.
            uvs = np.append(faces.uvs, (0, 0)).reshape(-1, 2)
            normals = np.append(faces.normals, (0, 0, 0)).reshape(-1, 3)
            colors = _colors(faces)
            # Grey shows a bare shape best, but would darken its own colours.
            unpainted = Paint(BARE if colors is None else Material(double_sided=True))
            baker, parts = Baker(), defaultdict[PartPath, tuple[Mesh, ...]](tuple)
            for group, corners in groups.items():
                paint = paints.get(group.material, unpainted)
                mesh = _mesh(corners, positions, uvs, normals, paint)
                if group.one_sided:
                    mesh = replace(mesh, material=replace(mesh.material, double_sided=False))
                tints = None if colors is None else colors[corners[:, 0]]
                parts[group.part] += tuple(baker.bake(mesh, paint.style, tints))
        self._flaws.warn(self._path)
        return dict(parts)

    def _paints(self, libraries: list[str], used: set[str | None]) -> dict[str | None, Paint]:
        paints: dict[str | None, Paint] = {}
        all_read = bool(libraries)
        for library in dict.fromkeys(libraries):
            folder, own_name = self._path.parent, self._path.with_suffix(".mtl").name
            defined = None
            with self._flaws.tolerated():
                if not (path := nearby_file(folder, library) or nearby_file(folder, own_name)):
                    raise MissingDataError(f"{library} is missing")
                with errors_naming(library):
                    defined = definitions(read_bytes(path))
            if not (path and defined is not None):
                all_read = False
                continue
            defined = {name.casefold(): each for name, each in defined.items()} | defined
            names = (name for name in used - paints.keys() if name is not None)
            wanted = {name: defined.get(name, defined.get(name.casefold())) for name in names}
            found = {name: each for name, each in sorted(wanted.items()) if each is not None}
            maps = Maps(path.parent, self._flaws)
            require_few_texels(
                maps.images(d[key] for d in found.values() for key in MAPS if key in d)
            )
            paints |= {name: paint_of(each, maps, self._flaws) for name, each in found.items()}
        if all_read and (undefined := used - paints.keys() - NO_MATERIAL):
            some = map(repr, sorted(map(str, undefined))[:3])
            self._flaws.add(f"{' or '.join(libraries)} has no material {', '.join(some)}")
        return paints


def _groups(faces: Faces, positions: Floats) -> dict[Group, Ints]:
    """Each is (corners, 4), with three corners to a triangle and the columns of `Faces.corners`."""
    batches = {key: np.reshape(each, (-1, key.sides, 4)) for key, each in faces.corners.items()}
    outlines = [polygons[..., 0] for polygons in batches.values()]
    if faces.unusable:
        for position in np.intersect1d(np.concatenate(outlines, axis=None), list(faces.unusable)):
            raise faces.unusable[position]
    groups = defaultdict(list)
    for (batch, polygons), twins in zip(
        batches.items(), have_twins(positions, outlines), strict=True
    ):
        chosen = triangulate(positions[polygons[..., 0]])
        triangles = polygons[np.arange(len(polygons))[:, None, None], chosen]
        # A face shows from both sides, unless its twin is there to show from the other.
        for one_sided in np.unique(twins).tolist():
            group = Group(batch.part, batch.material, one_sided)
            groups[group].append(triangles[twins == one_sided].reshape(-1, 4))
    return {group: np.concatenate(corners) for group, corners in groups.items()}


def _mesh(corners: Ints, positions: Floats, uvs: Floats, normals: Floats, paint: Paint) -> Mesh:
    position, uv, normal, smoothing = corners.T
    vertices = positions[position].astype(np.float32)
    if not np.isfinite(vertices).all():
        raise InputError("a vertex is too large")
    triangles = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    uvs = uvs[uv.clip(max=len(uvs) - 1)]
    uvs = (uvs * paint.placing.scale + paint.placing.offset).astype(np.float32)
    uvs[~np.isfinite(uvs)] = 0
    normals = normals[normal.clip(max=len(normals) - 1)]
    if (smooth := ~normals.any(axis=1) & (smoothing != FLAT)).any():
        points = smoothing.astype(np.int64) * len(positions) + position
        normals[smooth] = _summed_normals(vertices, points)[smooth]
    return Mesh(
        vertices, unit_normals(normals, vertices, triangles), uvs, triangles, paint.material
    )


def _summed_normals(corners: Floats, points: Ints) -> Floats:
    """For each corner, the sum of the area vectors of all the triangles on the same point."""
    a, b, c = corners[0::3], corners[1::3], corners[2::3]
    _, numbers = np.unique(points, return_inverse=True)
    areas = np.cross(b - a, c - a).repeat(3, axis=0)
    sums = np.array([np.bincount(numbers, part) for part in areas.T], np.float64)
    return sums.T[numbers]


def _colors(faces: Faces) -> Floats | None:
    """(positions, 4), linear. Scanners write them in sRGB, from 0 to either 1 or 255."""
    srgb = np.reshape(faces.colors, (-1, 3))
    if (srgb == 1).all():
        return None
    linear = srgb_to_linear((srgb / 255 if srgb.max() > 2 else srgb).clip(0, 1))
    return np.pad(linear, ((0, 0), (0, 1)), constant_values=1)
