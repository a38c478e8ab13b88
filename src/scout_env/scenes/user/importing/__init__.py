"""`scout scenes import`: from a whole room, a labelled scan or a Habitat scene to a scene file.

`room` and `habitat` cut a source into `pieces`, by the `words` in their names. `start` finds a
place for the camera, and `importer` writes the file, which refers to the source and copies nothing.
"""
