"""From an official scene's name to the scene."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.official.catalog import OFFICIAL_SCENES, OfficialScene
from scout_env.scenes.official.locate import find_scene_datasets
from scout_env.scenes.scene import Scene


class Loader(Protocol):
    """The module `replicacad` or `thor`."""

    FOLDER: str

    def scene_file(self, entry: OfficialScene, /) -> Path: ...

    def needed_files(
        self, entry: OfficialScene, scene_datasets: Path, offered: Collection[Path], /
    ) -> Iterator[list[Path]]: ...

    def load(self, entry: OfficialScene, scene_datasets: Path, /) -> Scene: ...


def load_official(name: str, data_dir: Path | None = None) -> Scene:
    """The scene with its targets chosen, and all other objects removed.

    `data_dir` is the official data set's root, its `assets` folder, or ManiSkill's data folder.
    With None it is `$SCOUT_DATA`, or else the first of our cache and ManiSkill's to have the scene.
    """
    scene_datasets, entry = find_official(name, data_dir), OFFICIAL_SCENES[name]
    with _advising_pull(name):
        return loader_of(entry).load(entry, scene_datasets).nearest(entry.target_count)


def find_official(name: str, data_dir: Path | None = None) -> Path:
    """The `scene_datasets` folder that holds the scene."""
    if name not in OFFICIAL_SCENES:
        nearest = ", ".join(difflib.get_close_matches(name, OFFICIAL_SCENES, cutoff=0))
        raise InputError(f"No official scene is named {name!r}. The nearest are {nearest}.")
    entry = OFFICIAL_SCENES[name]
    with _advising_pull(name):
        return find_scene_datasets(loader_of(entry).scene_file(entry), data_dir)


def loader_of(entry: OfficialScene) -> Loader:
    # Imported late: listing the scenes should not wait for the file readers.
    from scout_env.scenes.official import replicacad, thor

    if entry.source == "ReplicaCAD":
        return replicacad
    return thor


@contextmanager
def _advising_pull(name: str) -> Iterator[None]:
    try:
        yield
    except MissingDataError as error:
        raise MissingDataError(
            f"{name} lacks data: {error}. Get it with `scout scenes pull {name}`, "
            "or set data_dir or $SCOUT_DATA to a folder that has it."
        ) from error
