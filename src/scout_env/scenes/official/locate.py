"""Finds the official data on the disk, and keeps the paths that it names inside its folder."""

import os
import posixpath
from pathlib import Path, PureWindowsPath

from scout_env.errors import InputError, MissingDataError
from scout_env.files import cache_folder

# The official data set's root, then its assets/ folder or ManiSkill's data folder.
LAYOUTS = ("assets/scene_datasets", "scene_datasets")
BENCHMARK = "benchmark"
THOR_CONFIGS = Path("ai2thor/ai2thor-hab/configs/scenes")


def data_dirs(data_dir: Path | None) -> list[Path]:
    """Lists the folders to search for the official data, in order.

    Args:
        data_dir: The user's choice. If it or `$SCOUT_DATA` is set, no other folder is searched.
            Otherwise our cache comes first, and ManiSkill's folders follow.
    """
    if chosen := data_dir or os.environ.get("SCOUT_DATA"):
        return [Path(chosen).expanduser()]
    maniskill_homes = filter(None, [os.environ.get("MS_ASSET_DIR"), "~/.maniskill"])
    cache = cache_folder() / "data"
    return [cache, *(Path(home).expanduser() / "data" for home in maniskill_homes)]


def scene_datasets_folders(data_dir: Path | None) -> list[Path]:
    """Lists the places where a `scene_datasets` folder may be, in the order of `data_dirs`."""
    return [folder / layout for folder in data_dirs(data_dir) for layout in LAYOUTS]


def find_scene_datasets(scene_file: Path, data_dir: Path | None) -> Path:
    """Returns the first `scene_datasets` folder that holds the relative path `scene_file`."""
    folders = scene_datasets_folders(data_dir)
    for folder in folders:
        if (folder / scene_file).is_file():
            return folder
    raise MissingDataError(f"{scene_file} is not in " + " or ".join(map(str, folders)))


def data_set_root(folder: Path) -> Path:
    """Returns the folder that holds, or will hold, `benchmark/`, for one of `data_dirs`."""
    beside = folder.absolute().parent
    is_assets_folder = folder.absolute().name == "assets" and (beside / BENCHMARK).is_dir()
    return beside if is_assets_folder else folder


def inside(root: Path, *names: str) -> Path:
    """Joins `names` to `root`, and raises `InputError` if the result would lie outside it.

    Symbolic links are not checked. They are the user's own, and Hugging Face's cache is all
    links.
    """
    relative = posixpath.normpath(posixpath.join(*(name.replace("\\", "/") for name in names)))
    climbs_out = relative.split("/")[0] in (".", "..")
    if climbs_out or PureWindowsPath(relative).anchor or "\0" in relative:
        raise InputError(f"the path {names[-1]!r} does not lead to a file inside {root}")
    return root / relative
