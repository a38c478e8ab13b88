"""Where the official data lies."""

import os
from pathlib import Path

from scout_env.errors import MissingDataError

# The official data set's root, then its assets/ folder or ManiSkill's data folder.
LAYOUTS = ("assets/scene_datasets", "scene_datasets")
BENCHMARK = "benchmark"


def cache_dir() -> Path:
    """Our own folder for the data."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "scout-env" / "data"


def data_dirs(data_dir: Path | None) -> list[Path]:
    """The folders to search, in order. One that the user chose is the only one."""
    if chosen := data_dir or os.environ.get("SCOUT_DATA"):
        return [Path(chosen).expanduser()]
    maniskill_homes = filter(None, [os.environ.get("MS_ASSET_DIR"), "~/.maniskill"])
    return [cache_dir(), *(Path(home).expanduser() / "data" for home in maniskill_homes)]


def find_scene_datasets(scene_file: Path, data_dir: Path | None) -> Path:
    """The first `scene_datasets` folder that has `scene_file`: a cache may hold only some."""
    folders = [folder / layout for folder in data_dirs(data_dir) for layout in LAYOUTS]
    for folder in folders:
        if (folder / scene_file).is_file():
            return folder
    raise MissingDataError(f"{scene_file} is not in " + " or ".join(map(str, folders)))


def data_set_root(folder: Path) -> Path:
    """Where `benchmark/` lies or will lie, for one of `data_dirs`."""
    beside = folder.absolute().parent
    return (
        beside if folder.absolute().name == "assets" and (beside / BENCHMARK).is_dir() else folder
    )
