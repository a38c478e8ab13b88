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
    """How a texture lies on a mesh: its coordinates are the mesh's uvs times scale, plus offset."""

    scale: tuple[float, float] = (1.0, 1.0)
    offset: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Material:
    """A metallic-roughness material. Colours are linear, and other values are from 0 to 1.

    A texture replaces its factor instead of multiplying it, as in SAPIEN.

    Attributes:
        color: The base colour, as RGBA.
        metallic: 0 for a non-metal, and 1 for a metal.
        roughness: 0 for a mirror finish, and 1 for a matt one.
        emission: The light that the surface gives off, as RGB.
        double_sided: Whether the backs of triangles are drawn too.
        color_texture: The base colour in sRGB, with linear alpha.
        emission_texture: The emission in sRGB.
        normal_texture: Normals in tangent space, as in glTF.
        metallic_roughness_texture: Roughness in green and metallic in blue, as in glTF.
        tilings: A scale and an offset for the uvs of any texture, by its field's name.
        reflectance: The fraction of light that a non-metal reflects when it is seen head on.
    """

    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    metallic: float = 0.0
    roughness: float = 1.0
    emission: tuple[float, float, float] = (0.0, 0.0, 0.0)
    double_sided: bool = False
    color_texture: Texture | None = None
    emission_texture: Texture | None = None
    normal_texture: Texture | None = None
    metallic_roughness_texture: Texture | None = None
    tilings: Mapping[str, Tiling] = field(default_factory=dict)
    reflectance: float = 0.04

    @cached_property
    def textures(self) -> dict[str, Texture]:
        """The material's textures, by field name."""
        return {slot: texture for slot in TEXTURE_SLOTS if (texture := getattr(self, slot))}


@dataclass(frozen=True, eq=False)
class Mesh:
    """A triangle mesh with one material.

    It needs only `vertices` and `triangles`. Without normals it is shaded flat, and it needs `uvs`
    only for a texture. In a `Scene` for `scenes=`, any lists or arrays of numbers will do, and
    unused vertices are dropped. Everywhere else, every vertex must be in a triangle.
    """

    vertices: Floats
    """The positions in metres, (vertices, 3), float32."""
    normals: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """The unit normals, (vertices, 3), float32. Where they are zero, only ambient light shows."""
    uvs: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """The texture coordinates, (vertices, 2), float32. (0, 0) is a texture's top left corner."""
    triangles: Ints = field(default_factory=lambda: np.empty((0, 3), np.int32))
    """The vertex indices of each triangle, anticlockwise from the front, (triangles, 3), int32."""
    material: Material = field(default_factory=Material)
    tangents: Floats | None = None
    """A normal texture's x and y axes, (vertices, 2, 3), float32. With None they follow the uvs."""

    def transformed(self, matrix: Floats) -> Self:
        """Returns a copy under an affine transform, (4, 4). A mirrored copy still faces out."""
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
    """Concatenates meshes that have the same material and no tangents into one."""
    return Mesh(*joined_arrays(meshes), meshes[0].material)


def joined_arrays(pieces: Sequence[Any]) -> tuple[Floats, Floats, Floats, Ints]:
    """Concatenates the `vertices`, `normals`, `uvs` and `triangles` of several meshes or pieces."""
    firsts = accumulate((len(piece.vertices) for piece in pieces[:-1]), initial=0)
    return (
        np.concatenate([piece.vertices for piece in pieces]),
        np.concatenate([piece.normals for piece in pieces]),
        np.concatenate([piece.uvs for piece in pieces]),
        np.concatenate([p.triangles + first for p, first in zip(pieces, firsts, strict=True)]),
    )


def unit(vectors: Floats) -> Floats:
    """Normalises vectors along the last axis. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    units: Floats = vectors / np.maximum(lengths, 1e-30)[..., None]
    return units
