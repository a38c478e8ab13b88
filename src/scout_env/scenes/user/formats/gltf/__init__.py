"""Reads glTF 2.0 files, `.glb` and `.gltf`, correctly or refuses them.

The reader is our own, because a misread vertex moves a true centre. Trimesh returns zeros for
Draco, ignores sparse accessors and drops triangle fans, all without raising.

`schema` types the JSON, `asset` reads the bytes, `primitives` makes triangles of them, and
`nodes` places those. Then `authored` and `materials` make meshes as the specification says, and
`official` makes them as SAPIEN does.
"""

from scout_env.scenes.user.formats.gltf.authored import AuthoredMeshMaker
from scout_env.scenes.user.formats.gltf.reader import GltfFile, read_gltf

__all__ = ["AuthoredMeshMaker", "GltfFile", "read_gltf"]
