"""Triangle meshes and their materials, limited to what every renderer draws alike.

All of it is immutable and compares by identity, so that renderers can share it between scenes.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.scenes.texture import Texture

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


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


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material, anticlockwise from the front. Every vertex is in a triangle."""

    vertices: Floats
    """(vertices, 3), float32, in metres."""
    normals: Floats
    """(vertices, 3), float32, of unit length. Where they are zero, only ambient light shows."""
    uvs: Floats
    """(vertices, 2), float32. (0, 0) is a texture's top left corner."""
    triangles: Ints
    """(triangles, 3), int32."""
    material: Material

    def transformed(self, matrix: Floats) -> Self:
        """A copy under any affine `matrix` (4, 4). A mirrored copy still faces outwards."""
        linear = matrix[:3, :3]
        # The cofactors turn normals as the inverse transpose does, and exist for a flat scale too.
        wrapped = np.tile(linear, (2, 2))
        cofactors = wrapped[1:4, 1:4] * wrapped[2:5, 2:5] - wrapped[1:4, 2:5] * wrapped[2:5, 1:4]
        mirrored = cofactors[0] @ linear[0] < 0
        normals = self.normals @ (-cofactors if mirrored else cofactors).T
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        return replace(
            self,
            vertices=(self.vertices @ linear.T + matrix[:3, 3]).astype(np.float32),
            normals=normals.astype(np.float32),
            triangles=np.ascontiguousarray(self.triangles[:, ::-1]) if mirrored else self.triangles,
        )
