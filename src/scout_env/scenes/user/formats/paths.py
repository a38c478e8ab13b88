"""Finds the file that another file refers to."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath

_USUAL_FOLDERS = ("", "textures", "texture", "maps", "images", "materials", "materials/textures")


def referred_path(folder: Path, name: str) -> Path:
    """Resolves a `name` that a file in `folder` gives, and that may have been written on Windows.

    Backslashes separate folders, and letter case is ignored if there is no exact match. The result
    need not exist.
    """
    path = folder / name.replace("\\", "/")
    with suppress(OSError, ValueError):
        return _in_any_case(path) or path
    return path


def nearby_file(folder: Path, name: str) -> Path | None:
    """Looks for a texture or an MTL file that a file in `folder` calls `name`.

    Exporters write their own machine's paths, and archives move files. So after `name` itself, its
    last component is tried in the usual subfolders of `folder` and of its parent.

    Returns:
        The first file found, or None.
    """
    name = name.strip('"')
    last = PureWindowsPath(name).name
    places = (f"{above}/{usual}/{last}" for above in (".", "..") for usual in _USUAL_FOLDERS)
    with suppress(OSError, ValueError):
        for place in (name, *places):
            if (path := referred_path(folder, place)).is_file():
                return path
    return None


def _in_any_case(path: Path) -> Path | None:
    """Finds `path` ignoring letter case. Returns None if there is no match, or more than one."""
    if path.exists():
        return path
    if len(path.parts) > 64 or path.parent == path or not (folder := _in_any_case(path.parent)):
        return None
    if path.name == "..":
        return folder / path.name
    alike = [each for each in folder.iterdir() if each.name.casefold() == path.name.casefold()]
    return alike[0] if len(alike) == 1 else None
