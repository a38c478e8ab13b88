"""The named parts of a mesh file: a glTF's nodes, an OBJ's objects, a scan's instances."""

from typing import TypeAlias

from scout_env.scenes.mesh import Mesh

PartPath: TypeAlias = tuple[str, ...]
"""Names, from the outermost in. No part that has meshes has another part inside it."""
Parts: TypeAlias = dict[PartPath, tuple[Mesh, ...]]

ITSELF = "."
"""The last name of a part's own meshes, where it has other parts inside."""
UNNAMED = "unnamed"


def part_name(text: str) -> str:
    """A scene file puts a slash between names, and must be able to hold them."""
    name = " ".join(text.encode(errors="replace").decode().replace("/", "_").split())
    return UNNAMED if name in ("", ITSELF) else name


def apart(parts: Parts) -> Parts:
    """With `ITSELF` after each path that others go on from."""
    inner = {path[:depth] for path in parts for depth in range(len(path))}
    return {(*path, ITSELF) if path in inner else path: meshes for path, meshes in parts.items()}
