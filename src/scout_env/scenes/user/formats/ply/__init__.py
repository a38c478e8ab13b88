"""Reads PLY meshes and labelled scans.

trimesh's reader is not used. It refuses a binary file that mixes triangles and quads, as Blender
writes them, and to correct that one has to parse the header and every row. It also accepts a text
file that is cut off, and fills the notches of concave polygons.

`elements` parses the file, `labels` finds its instances, and `reader` builds the meshes.
"""

from scout_env.scenes.user.formats.ply.reader import PlyFile

__all__ = ["PlyFile"]
