"""How one file names another."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath

_USUAL_FOLDERS = ("", "textures", "texture", "maps", "images", "materials", "materials/textures")


def referred_path(folder: Path, name: str) -> Path:
    """The file that one in `folder` calls `name`, which may have been written on Windows."""
    path = folder / name.replace("\\", "/")
    with suppress(OSError, ValueError):
        return _in_any_case(path) or path
    return path


def nearby_file(folder: Path, name: str) -> Path | None:
    """A texture or an MTL. Exporters write their own machine's paths, and archives move files."""
    last = PureWindowsPath(name := name.strip('"')).name
    places = (f"{above}/{usual}/{last}" for above in (".", "..") for usual in _USUAL_FOLDERS)
    with suppress(OSError, ValueError):
        for place in (name, *places):
            if (path := referred_path(folder, place)).is_file():
                return path
    return None


def _in_any_case(path: Path) -> Path | None:
    """None if there is no such file, or more than one."""
    if path.exists():
        return path
    if len(path.parts) > 64 or path.parent == path or not (folder := _in_any_case(path.parent)):
        return None
    if path.name == "..":
        return folder / path.name
    alike = [each for each in folder.iterdir() if each.name.casefold() == path.name.casefold()]
    return alike[0] if len(alike) == 1 else None
