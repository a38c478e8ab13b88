"""Triangle meshes and their materials, limited to what every renderer draws alike.

All of it is immutable and compares by identity, so that renderers can share it between scenes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.scenes.texture import Texture

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
TEXTURE_SLOTS = "color_texture", "emission_texture", "normal_texture", "metallic_roughness_texture"


class Tiling(NamedTuple):
    """A texture's coordinates are its mesh's times the scale, plus the offset."""

    scale: tuple[float, float] = (1.0, 1.0)
    offset: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Material:
    """Metallic-roughness. Colours are linear. A texture replaces its factor, as in SAPIEN."""

    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    metallic: float = 0.0
    roughness: float = 1.0
    emission: tuple[float, float, float] = (0.0, 0.0, 0.0)
    double_sided: bool = False
    color_texture: Texture | None = None
    """sRGB, with linear alpha."""
    emission_texture: Texture | None = None
    """sRGB."""
    normal_texture: Texture | None = None
    """Tangent space, as in glTF."""
    metallic_roughness_texture: Texture | None = None
    """Roughness in green and metallic in blue, as in glTF."""
    tilings: Mapping[str, Tiling] = field(default_factory=dict)
    """By the name of its field, each texture that does not lie on the mesh's uvs as they are."""
    reflectance: float = 0.04
    """Of what is not metal, seen head on."""

    @cached_property
    def textures(self) -> dict[str, Texture]:
        """The material's textures, by field name."""
        return {slot: texture for slot in TEXTURE_SLOTS if (texture := getattr(self, slot))}


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material, anticlockwise from the front. Every vertex is in a triangle.

    In a `Scene` for `scenes=`, any lists or arrays of numbers will do, and unused vertices are
    dropped. Without normals it is shaded flat, and it needs uvs only for a texture.
    """

    vertices: Floats
    """(vertices, 3), float32, in metres."""
    normals: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(vertices, 3), float32, of unit length. Where they are zero, only ambient light shows."""
    uvs: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """(vertices, 2), float32. (0, 0) is a texture's top left corner."""
    triangles: Ints = field(default_factory=lambda: np.empty((0, 3), np.int32))
    """(triangles, 3), int32."""
    material: Material = field(default_factory=Material)
    tangents: Floats | None = None
    """(vertices, 2, 3), float32: a normal texture's x and y axes. With None they follow the uvs."""

    def transformed(self, matrix: Floats) -> Self:
        """A copy under any affine `matrix` (4, 4). A mirrored copy still faces outwards."""
        linear = matrix[:3, :3]
        # The cofactors turn normals as the inverse transpose does, and exist for a flat scale too.
        wrapped = np.tile(linear, (2, 2))
        cofactors = wrapped[1:4, 1:4] * wrapped[2:5, 2:5] - wrapped[1:4, 2:5] * wrapped[2:5, 1:4]
        mirrored = cofactors[0] @ linear[0] < 0
        turn = (-cofactors if mirrored else cofactors).T
        # SAPIEN turns tangents as it turns normals.
        tangents = None if self.tangents is None else unit(self.tangents @ turn).astype(np.float32)
        return replace(
            self,
            vertices=(self.vertices @ linear.T + matrix[:3, 3]).astype(np.float32),
            normals=unit(self.normals @ turn).astype(np.float32),
            tangents=tangents,
            triangles=np.ascontiguousarray(self.triangles[:, ::-1]) if mirrored else self.triangles,
        )


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """Of meshes that have one material, and no tangents."""
    return Mesh(*joined_arrays(meshes), meshes[0].material)


def joined_arrays(pieces: Sequence[Any]) -> tuple[Floats, Floats, Floats, Ints]:
    """The `vertices`, `normals`, `uvs` and `triangles` of several pieces, as those of one."""
    firsts = accumulate((len(piece.vertices) for piece in pieces[:-1]), initial=0)
    return (
        np.concatenate([piece.vertices for piece in pieces]),
        np.concatenate([piece.normals for piece in pieces]),
        np.concatenate([piece.uvs for piece in pieces]),
        np.concatenate([p.triangles + first for p, first in zip(pieces, firsts, strict=True)]),
    )


def unit(vectors: Floats) -> Floats:
    """Along the last axis. A vector that is zero stays so."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    units: Floats = vectors / np.maximum(lengths, 1e-30)[..., None]
    return units
