"""A glTF 2.0 reader, for `.glb` and `.gltf`, that reads a file rightly or refuses it.

It is our own, on NumPy, because a misread vertex moves a true centre: trimesh returns zeros for
Draco, ignores sparse accessors and drops triangle fans, all without raising.

`schema` types the JSON, `asset` finds the bytes, `accessors` makes arrays of them, `geometry` makes
triangles, `look` gives those a material, and `reader` places them by the tree of nodes.
"""

from scout_env.scenes.formats.gltf.reader import GltfFile, read_gltf

__all__ = ["GltfFile", "read_gltf"]
