"""Makes a scene file of a whole room, a labelled scan or a Habitat scene.

`room` and `habitat` cut a source into `pieces`, using the `words` in their names. `start` finds
a place for the camera. `importer` writes the file, which refers to the source and copies
nothing.
"""
