"""From an official scene's name to the scene."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scout_env.errors import InputError, MissingDataError, UnavailableError
from scout_env.scenes.official.catalog import OFFICIAL_SCENES
from scout_env.scenes.official.locate import find_scene_datasets
from scout_env.scenes.scene import Scene


def load_official(name: str, data_dir: Path | None = None) -> Scene:
    """The scene with its targets chosen, and all other objects removed.

    `data_dir` is the official data set's root, its `assets` folder, or ManiSkill's data folder.
    With None it is `$SCOUT_DATA`, or else the first of our cache and ManiSkill's to have the scene.
    """
    from scout_env.scenes.official import replicacad

    scene_datasets, entry = find_official(name, data_dir), OFFICIAL_SCENES[name]
    with _advising_pull(name):
        return replicacad.load(entry, scene_datasets).nearest(entry.target_count)


def find_official(name: str, data_dir: Path | None = None) -> Path:
    """The `scene_datasets` folder that holds the scene."""
    if name not in OFFICIAL_SCENES:
        nearest = ", ".join(difflib.get_close_matches(name, OFFICIAL_SCENES, cutoff=0))
        raise InputError(f"No official scene is named {name!r}. The nearest are {nearest}.")
    entry = OFFICIAL_SCENES[name]
    if entry.source != "ReplicaCAD":
        raise UnavailableError(
            f"{name} comes from {entry.source}, and this version loads only ReplicaCAD's scenes."
        )
    # Imported late: listing the scenes should not wait for the file readers.
    from scout_env.scenes.official import replicacad

    with _advising_pull(name):
        return find_scene_datasets(replicacad.scene_file(entry), data_dir)


@contextmanager
def _advising_pull(name: str) -> Iterator[None]:
    try:
        yield
    except MissingDataError as error:
        raise MissingDataError(
            f"{name} lacks data: {error}. Get it with `scout scenes pull {name}`, "
            "or set data_dir or $SCOUT_DATA to a folder that has it."
        ) from error
