"""A glTF 2.0 reader, for `.glb` and `.gltf`, that reads a file rightly or refuses it.

It is our own, on NumPy, because a misread vertex moves a true centre: trimesh returns zeros for
Draco, ignores sparse accessors and drops triangle fans, all without raising.

`schema` types the JSON, `asset` finds the bytes, `accessors` and `primitives` make arrays of them,
and `nodes` places those. A `MeshMaker` makes the meshes: `authored` as the specification says, and
`official` as SAPIEN does.
"""

from scout_env.scenes.user.formats.gltf.authored import AuthoredMeshMaker
from scout_env.scenes.user.formats.gltf.reader import GltfFile, read_gltf

__all__ = ["AuthoredMeshMaker", "GltfFile", "read_gltf"]
