"""Scene files: the user's own meshes, placed by a JSON file that `docs/scene-files.md` describes.

`schema` is the format, `document` reads and checks the JSON, `shapes` reads the meshes, and
`load` makes a `Scene` of them. Scenes made in Python are held to `limits` too.
"""

from scout_env.scenes.user.load import count_targets, load_scene_file

__all__ = ["count_targets", "load_scene_file"]
