"""`Part`, the kit's unit of geometry, and the functions that make one from arrays of points."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.scenes.homes.kit.swatch import Swatch
from scout_env.scenes.mesh import Mesh, joined_arrays

# Vertices snap to about a micrometre, which hides the last bits in which machines' sines differ.
# A power of two is exact in float32, and no decimal size falls halfway between two steps.
GRID_M = 2.0**-20


class Patch(NamedTuple):
    """Triangles of one swatch, in float64, with uvs in repeats of its texture."""

    vertices: Floats
    normals: Floats
    uvs: Floats
    triangles: Ints
    swatch: Swatch


@dataclass(frozen=True, eq=False)
class Part:
    """Some patches and supports. Add parts with `+`.

    Every method returns a new part. Turns, scales and mirrors are about the origin.
    """

    patches: tuple[Patch, ...] = ()
    supports: tuple[Floats, ...] = ()
    """The corners (4, 3) of each rectangle that `support` made."""

    def __add__(self, other: "Part") -> "Part":
        return Part(self.patches + other.patches, self.supports + other.supports)

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        """Returns the part moved by this offset."""
        offset = np.array([x, y, z])
        return Part(
            tuple(Patch(patch.vertices + offset, *patch[1:]) for patch in self.patches),
            tuple(corners + offset for corners in self.supports),
        )

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        """Returns the part turned by these degrees about x, then y, then z.

        Positive x tips the top to the front (-y), positive y tips it to the right (+x), and
        positive z turns the front to the right.
        """
        return self._mapped(rotation(2, z) @ rotation(1, y) @ rotation(0, x))

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> "Part":
        """Returns the part stretched along each axis. A negative factor flips it."""
        return self._mapped(np.diag([x, y, z]))

    def mirrored(self, axes: str = "x") -> "Part":
        """Returns the part with its mirror images: "x" makes two arms, and "xy" four legs."""
        part = self
        for axis in axes:
            part += part.scaled(**{axis: -1})
        return part

    def row(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        """Returns `count` copies this far apart, centred in x and y, and climbing in z."""
        middle = (count - 1) / 2
        return join(self.at((i - middle) * x, (i - middle) * y, i * z) for i in range(count))

    def around(self, count: int) -> "Part":
        """Returns `count` copies, evenly turned about z."""
        return join(self.turned(z=360 * i / count) for i in range(count))

    @property
    def bounds(self) -> Floats:
        """The least and the greatest corner of the bounding box, (2, 3)."""
        vertices = np.concatenate([patch.vertices for patch in self.patches])
        return np.stack([vertices.min(axis=0), vertices.max(axis=0)])

    def grounded(self) -> "Part":
        """Returns the part moved to rest on z = 0, centred in x and y."""
        low, high = self.bounds
        return self.at(-(low[0] + high[0]) / 2, -(low[1] + high[1]) / 2, -low[2])

    def welded(self) -> "Part":
        """Returns the part with one patch a swatch, unit normals and no collapsed triangles."""
        return Part(tuple(map(_cleaned, _by_swatch(self.patches))), self.supports)

    def meshes(self) -> tuple[Mesh, ...]:
        """Returns the part as one mesh for each swatch."""
        return meshes_of(self.welded().patches)

    def _mapped(self, linear: Floats) -> "Part":
        for_normals = np.linalg.inv(linear)
        winding = -1 if np.linalg.det(linear) < 0 else 1
        return Part(
            tuple(
                Patch(vertices @ linear.T, normals @ for_normals, uvs, faces[:, ::winding], swatch)
                for vertices, normals, uvs, faces, swatch in self.patches
            ),
            tuple(corners @ linear.T for corners in self.supports),
        )


Parts: TypeAlias = Iterator[Part]


def join(parts: Iterable[Part]) -> Part:
    """Adds `parts` into one."""
    return sum(parts, Part())


def support(width: float, depth: float) -> Part:
    """Makes an invisible level rectangle where smaller things may stand. Place it like any part."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    return Part(supports=(corners * [width / 2, depth / 2, 0],))


def rotation(axis: int, degrees: float) -> Floats:
    """Returns the (3, 3) right-handed rotation about the axis numbered 0, 1 or 2."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[i, i], matrix[i, j], matrix[j, i], matrix[j, j] = cos, -sin, sin, cos
    return matrix


def unit(vectors: Floats) -> Floats:
    """Scales `vectors` (..., n) to length 1. A zero vector stays zero."""
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return vectors / np.maximum(lengths, 1e-30)


def meshes_of(patches: Iterable[Patch]) -> tuple[Mesh, ...]:
    """Joins patches into one mesh for each swatch. They must be as clean as welded ones."""
    return tuple(
        Mesh(
            vertices=_snapped(vertices).astype(np.float32),
            normals=normals.astype(np.float32),
            uvs=uvs.astype(np.float32),
            triangles=triangles.astype(np.int32),
            material=swatch.material,
        )
        for vertices, normals, uvs, triangles, swatch in _by_swatch(patches)
    )


def _by_swatch(patches: Iterable[Patch]) -> list[Patch]:
    groups: dict[Swatch, list[Patch]] = {}
    for patch in patches:
        groups.setdefault(patch.swatch, []).append(patch)
    return [
        Patch(*joined_arrays(group), swatch) if len(group) > 1 else group[0]
        for swatch, group in groups.items()
    ]


def _cleaned(patch: Patch) -> Patch:
    vertices, normals, uvs, triangles, swatch = patch
    # Grids collapse at poles and tips, which leaves triangles with two corners in one place.
    corners = _snapped(vertices)[triangles]
    triangles = triangles[(corners != corners[:, [1, 2, 0]]).any(axis=2).all(axis=1)]
    used, renumbered = np.unique(triangles, return_inverse=True)
    return Patch(vertices[used], unit(normals[used]), uvs[used], renumbered.reshape(-1, 3), swatch)


def _snapped(vertices: Floats) -> Floats:
    snapped: Floats = np.rint(vertices / GRID_M) * GRID_M
    return snapped


def patch(
    vertices: Floats, normals: Floats, uvs_m: Floats, triangles: Ints, swatch: Swatch
) -> Part:
    """Makes a part of any triangles.

    Args:
        vertices: Positions, (vertices, 3), or (faces, vertices, 3) for several faces.
        normals: One for each vertex.
        uvs_m: Texture coordinates in metres, running right and up, (..., vertices, 2). A print is
            fitted to their range on each face.
        triangles: Indices into the flattened vertices, (triangles, 3).
        swatch: The material.
    """
    uvs = uvs_m * [1, -1]
    if swatch.repeat_m is None:
        uvs = uvs - uvs.min(axis=-2, keepdims=True)
        # Textures repeat, so the very edge of a print would blend with its far side.
        uvs = 0.004 + 0.992 * uvs / np.maximum(uvs.max(axis=-2, keepdims=True), 1e-9)
    else:
        uvs = uvs / swatch.repeat_m
    flat = vertices.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2)
    return Part((Patch(*flat, triangles, swatch),))


def grid(
    points: Floats, swatch: Swatch, normals: Floats | None = None, uvs_m: Floats | None = None
) -> Part:
    """Makes quads over `points` (rows, columns, 3). From the front, columns go right, rows up."""
    if normals is None:
        normals = _grid_normals(points)
    if uvs_m is None:
        u, v = distances_along(points[len(points) // 2]), distances_along(points.mean(axis=1))
        uvs_m = pairs(u, v)
    return patch(points, normals, uvs_m.reshape(-1, 2), grid_triangles(*points.shape[:2]), swatch)


def faceted(part: Part) -> Part:
    """Returns `part` with every triangle shaded flat."""
    patches = []
    for vertices, _, uvs, triangles, swatch in part.patches:
        order = triangles.ravel()
        normals = _face_normals(vertices, triangles).repeat(3, axis=0)
        apart = np.arange(len(order)).reshape(-1, 3)
        patches.append(Patch(vertices[order], normals, uvs[order], apart, swatch))
    return Part(tuple(patches), part.supports)


def pairs(u: Floats, v: Floats) -> Floats:
    """Returns every pair (u, v), as (len(v), len(u), 2)."""
    both = np.empty((len(v), len(u), 2))
    both[..., 0], both[..., 1] = u, v[:, None]
    return both


def distances_along(path: Floats) -> Floats:
    """Returns the distance along `path` from its first point to each of its points."""
    return np.concatenate([[0], np.linalg.norm(path[1:] - path[:-1], axis=1).cumsum()])


@cache
def grid_triangles(rows: int, columns: int, faces: int = 1) -> Ints:
    """Returns the triangles of `faces` grids whose vertices follow one another."""
    numbers = np.arange(faces * rows * columns).reshape(faces, rows, columns)
    first = numbers[:, :-1, :-1].reshape(-1, 1)
    triangles: Ints = first + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return triangles.reshape(-1, 3)


def _face_normals(vertices: Floats, triangles: Ints) -> Floats:
    a, b, c = vertices[triangles.T]
    return np.cross(b - a, c - a)


def _grid_normals(points: Floats) -> Floats:
    triangles = grid_triangles(*points.shape[:2])
    vertices = points.reshape(-1, 3)
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, _face_normals(vertices, triangles)[:, None])
    return normals
