"""Scenes that a user builds in Python, as `docs/importing.md` describes.

`trimeshes` converts trimesh's meshes. `scene_checks` and `mesh_checks` copy what a user built into
the exact form that renderers rely on, or refuse it. The built-in loaders and generator skip them.
"""
