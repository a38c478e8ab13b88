"""A part: some triangles, and the ways to place, turn and repeat them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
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
    """Immutable: every method gives a new part. Turns, scales and mirrors are about the origin."""

    patches: tuple[Patch, ...] = ()
    supports: tuple[Floats, ...] = ()
    """The corners (4, 3) of each rectangle that `support` made."""

    def __add__(self, other: "Part") -> "Part":
        return Part(self.patches + other.patches, self.supports + other.supports)

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        """Moved by this much."""
        offset = np.array([x, y, z])
        return Part(
            tuple(Patch(patch.vertices + offset, *patch[1:]) for patch in self.patches),
            tuple(corners + offset for corners in self.supports),
        )

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        """Turned by degrees about x, then y, then z.

        Positive x tips the top to the front (-y), positive y tips it to the right (+x), and
        positive z turns the front to the right.
        """
        return self._mapped(rotation(2, z) @ rotation(1, y) @ rotation(0, x))

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> "Part":
        """Stretched along each axis. A negative factor flips it."""
        return self._mapped(np.diag([x, y, z]))

    def mirrored(self, axes: str = "x") -> "Part":
        """Itself and its mirror images: "x" makes a pair of arms, and "xy" four legs."""
        part = self
        for axis in axes:
            part += part.scaled(**{axis: -1})
        return part

    def row(self, count: int, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        """`count` copies this far apart. A row is centred in x and y, and climbs in z."""
        middle = (count - 1) / 2
        return join(self.at((i - middle) * x, (i - middle) * y, i * z) for i in range(count))

    def around(self, count: int) -> "Part":
        """`count` copies, evenly turned about z."""
        return join(self.turned(z=360 * i / count) for i in range(count))

    @property
    def bounds(self) -> Floats:
        """(2, 3): the least and the greatest corner."""
        vertices = np.concatenate([patch.vertices for patch in self.patches])
        return np.stack([vertices.min(axis=0), vertices.max(axis=0)])

    def grounded(self) -> "Part":
        """Moved to rest on z = 0, centred in x and y."""
        low, high = self.bounds
        return self.at(-(low[0] + high[0]) / 2, -(low[1] + high[1]) / 2, -low[2])

    def welded(self) -> "Part":
        """With one patch for each swatch, unit normals, and nothing that draws no pixel."""
        return Part(tuple(map(_cleaned, _by_swatch(self.patches))), self.supports)

    def meshes(self) -> tuple[Mesh, ...]:
        """One mesh for each swatch."""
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
    """All of `parts` as one."""
    return sum(parts, Part())


def support(width: float, depth: float) -> Part:
    """An unseen level rectangle where smaller things may rest. Place it like any other part."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    return Part(supports=(corners * [width / 2, depth / 2, 0],))


def rotation(axis: int, degrees: float) -> Floats:
    """(3, 3), right-handed about the axis numbered 0, 1 or 2."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[i, i], matrix[i, j], matrix[j, i], matrix[j, j] = cos, -sin, sin, cos
    return matrix


def unit(vectors: Floats) -> Floats:
    """`vectors` (..., n) at length 1. Zero stays zero."""
    lengths: Floats = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return vectors / np.maximum(lengths, 1e-30)


def meshes_of(patches: Iterable[Patch]) -> tuple[Mesh, ...]:
    """One mesh for each swatch, of patches that are as clean as `Part.welded` leaves them."""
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
