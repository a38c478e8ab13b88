"""A glTF 2.0 reader, for `.glb` and `.gltf`, that reads a file rightly or refuses it.

It is our own, on NumPy, because a misread vertex moves a true centre: trimesh returns zeros for
Draco, ignores sparse accessors and drops triangle fans, all without raising.

`schema` types the JSON, `asset` finds the bytes, `accessors` makes arrays of them, `geometry` makes
triangles, `look` or `authored` gives those a material, and `reader` places them by their nodes.
"""

from scout_env.scenes.formats.gltf.authored import AuthoredLook
from scout_env.scenes.formats.gltf.reader import GltfFile, read_gltf

__all__ = ["AuthoredLook", "GltfFile", "read_gltf"]
