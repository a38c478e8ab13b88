"""From an OBJ file to a mesh for each of its materials."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.files import errors_naming, read_bytes
from scout_env.scenes.formats.baking import Baker, srgb_to_linear
from scout_env.scenes.formats.normals import unit_normals
from scout_env.scenes.formats.obj.faces import ABSENT, FLAT, Faces, count_triangles
from scout_env.scenes.formats.obj.maps import Maps, named_file
from scout_env.scenes.formats.obj.mtl import GREY, Paint, definitions, paint_of
from scout_env.scenes.formats.obj.polygons import triangulate
from scout_env.scenes.mesh import Material, Mesh

NO_MATERIAL = {None, "", "None", "(null)", "default", "Default"}
"""What exporters name without defining it."""


class ObjFile:
    def __init__(self, path: Path) -> None:
        self._path, self._data = path, read_bytes(path)
        self.triangle_count = count_triangles(self._data)

    def meshes(self) -> tuple[Mesh, ...]:
        """In the file's own axes. Points and lines are left out."""
        with errors_naming(self._path), np.errstate(over="ignore", invalid="ignore"):
            faces = Faces(self._data)
            if not faces.corners:
                raise InputError("it has no faces; is it cut off, or only points?")
            positions = np.reshape(faces.positions, (-1, 3))
            triangles = _triangles_by_material(faces, positions)
            paints = self._paints(faces.libraries, set(triangles))
            colors = _colors(faces)
            # Grey shows a bare shape best, but would darken its own colours.
            bare = GREY if colors is None else 1
            unpainted = Paint(Material(color=(bare, bare, bare, 1), double_sided=True))
            baker, meshes = Baker(), []
            for name, corners in triangles.items():
                paint = paints.get(name, unpainted)
                mesh, kept = _mesh(faces, positions, corners, paint)
                meshes += baker.bake(mesh, paint.style, None if colors is None else colors[kept])
            return tuple(meshes)

    def _paints(self, libraries: list[str], used: set[str | None]) -> dict[str | None, Paint]:
        paints: dict[str | None, Paint] = {}
        for library in dict.fromkeys(libraries):
            path = named_file(self._path.parent, library)
            data, maps = read_bytes(path), Maps(path.parent)
            with errors_naming(path):
                for name, definition in definitions(data).items():
                    if name in used and name not in paints:
                        paints[name] = paint_of(definition, maps)
        if libraries and (undefined := used - paints.keys() - NO_MATERIAL):
            raise InputError(
                f"it uses the material {min(map(repr, undefined))}, which is not in "
                f"{' or '.join(libraries)}; is that cut off?"
            )
        return paints


def _triangles_by_material(faces: Faces, positions: Floats) -> dict[str | None, Ints]:
    """Each is (corners, 4), with three corners to a triangle and the columns of `Faces.corners`."""
    parts = defaultdict(list)
    for (material, sides), listed in faces.corners.items():
        polygons = np.reshape(listed, (-1, sides, 4))
        chosen = triangulate(positions[polygons[..., 0]])
        rows = np.arange(len(polygons))[:, None, None]
        parts[material].append(polygons[rows, chosen].reshape(-1, 4))
    return {material: np.concatenate(corners) for material, corners in parts.items()}


def _mesh(faces: Faces, positions: Floats, corners: Ints, paint: Paint) -> tuple[Mesh, Ints]:
    """The mesh, and which of the file's positions each of its vertices is."""
    position, uv, normal, smoothing = corners.T
    vertices = positions[position].astype(np.float32)
    if not np.isfinite(vertices).all():
        raise InputError("a vertex is too large")
    triangles = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    # `ABSENT` picks the row that is added here.
    uvs = np.append(faces.uvs, (0, 0)).reshape(-1, 2)[uv]
    uvs = (uvs * paint.placing.scale + paint.placing.offset).astype(np.float32)
    uvs[~np.isfinite(uvs)] = 0
    normals = np.append(faces.normals, (0, 0, 0)).reshape(-1, 3)[normal]
    if (smooth := (normal == ABSENT) & (smoothing != FLAT)).any():
        points = smoothing.astype(np.int64) * len(positions) + position
        normals[smooth] = _summed_normals(vertices, points)[smooth]
    normals = unit_normals(normals, vertices, triangles)
    return Mesh(vertices, normals, uvs, triangles, paint.material), position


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
