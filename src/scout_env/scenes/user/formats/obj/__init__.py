"""Reads Wavefront OBJ files and their MTL materials.

trimesh's reader is not used, because it gives wrong geometry without an error. It resolves negative
indices from the end of the file, skips lines that are indented or use tabs, fills the notches of
concave polygons, and accepts a file that is cut off. To correct that, one has to parse every line.

`statements` splits the text, `mtl` reads the materials, and `reader` builds the meshes.
"""

from scout_env.scenes.user.formats.obj.reader import ObjFile

__all__ = ["ObjFile"]
