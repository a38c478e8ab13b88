"""The named parts of a mesh file: a glTF's nodes, an OBJ's objects, a scan's instances."""

from typing import TypeAlias

from scout_env.scenes.mesh import Mesh

PartPath: TypeAlias = tuple[str, ...]
"""The names that lead to a part, outermost first. A part with meshes has no part inside it."""
Parts: TypeAlias = dict[PartPath, tuple[Mesh, ...]]

ITSELF = "."
"""The last name in the path of a part's own meshes, if it also has parts inside it."""
UNNAMED = "unnamed"


def part_name(text: str) -> str:
    """Cleans a name from a mesh file so that a scene file can hold it, between slashes."""
    # JSON cannot hold bytes that are not UTF-8. Stored scene files have "?" in their place.
    name = " ".join(text.encode(errors="replace").decode().replace("/", "_").split())
    return UNNAMED if name in ("", ITSELF) else name


def apart(parts: Parts) -> Parts:
    """Appends `ITSELF` to the path of each part that has other parts inside it."""
    inner = {path[:depth] for path in parts for depth in range(len(path))}
    return {(*path, ITSELF) if path in inner else path: meshes for path, meshes in parts.items()}
