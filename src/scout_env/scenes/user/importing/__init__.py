"""Makes a scene file of a whole room, a labelled scan or a Habitat scene.

`room` and `habitat` cut a source into `pieces`, using the `words` in their names and the `layout`
of their shapes. `sweet_home` joins parts that were exported apart. `start` finds a place for the
camera. `importer` writes the file, which refers to the source and copies nothing.
"""
