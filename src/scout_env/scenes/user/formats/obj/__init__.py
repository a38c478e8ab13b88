"""A Wavefront OBJ reader, with MTL materials.

It is our own because damage that would move a box, such as a cut-off end, must be an error, and a
missing MTL or texture a warning. Other readers say nothing of either.

`statements` splits the text, `faces` makes arrays of it, `twins` finds faces that are given twice,
`mtl` reads the materials, and `reader` joins them.
"""

from scout_env.scenes.user.formats.obj.reader import ObjFile

__all__ = ["ObjFile"]
