"""A PLY reader, for meshes and labelled scans.

It is our own because trimesh's cannot read a binary file that mixes triangles and quads, as
Blender writes them. `elements` parses the file, `labels` finds its instances, and `reader` makes
meshes.
"""

from scout_env.scenes.user.formats.ply.reader import PlyFile

__all__ = ["PlyFile"]
