"""A Wavefront OBJ reader, with MTL materials, that reads a file rightly or refuses it.

It is our own because a missing MTL or texture, or a face that is cut off, must be an error.

`statements` splits the text, `faces` makes arrays of it, `polygons` makes triangles of those, `mtl`
reads the materials, and `reader` joins them.
"""

from scout_env.scenes.formats.obj.reader import ObjFile

__all__ = ["ObjFile"]
