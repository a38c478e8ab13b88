"""Scenes that a user builds in Python, as `docs/importing.md` describes.

`trimeshes` makes our meshes of trimesh's. `scene_checks` and `mesh_checks` copy what a user built
into the exact form that renderers rely on, or refuse it. Our own loaders and generator skip them.
"""
