"""From an official scene's name to the scene."""

import difflib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.official.catalog import OFFICIAL_SCENES, OfficialScene
from scout_env.scenes.official.locate import find_scene_datasets
from scout_env.scenes.official.truth_files import GROUND_TRUTH, has_truth_file
from scout_env.scenes.scene import Scene
from scout_env.task.truth import GroundTruth


class Loader(Protocol):
    """The module `replicacad` or `thor`."""

    FOLDER: str

    def scene_file(self, entry: OfficialScene, /) -> Path: ...

    def needed_files(
        self, entry: OfficialScene, scene_datasets: Path, offered: Collection[Path], /
    ) -> Iterator[list[Path]]: ...

    def load(
        self,
        entry: OfficialScene,
        scene_datasets: Path,
        read_stage: Callable[[Path], tuple[Mesh, ...]] = ...,
        /,
    ) -> Scene: ...


def load_official(name: str, data_dir: Path | None = None, scenery: bool = False) -> Scene:
    """The scene with its targets chosen. All other objects are removed, or kept as `scenery`.

    `data_dir` is the official data set's root, its `assets` folder, or ManiSkill's data folder.
    With None it is `$SCOUT_DATA`, or else the first of our cache and ManiSkill's to have the scene.
    """
    scene_datasets, entry = find_official(name, data_dir), OFFICIAL_SCENES[name]
    with _advising_pull(name):
        scene = loader_of(entry).load(entry, scene_datasets)
    _require_all_targets(scene, entry)
    doubts = []
    if len(scene.objects) != entry.object_count:
        doubts.append(
            f"It may not be the benchmark's scene: it has {len(scene.objects):,} objects, and the "
            f"benchmark's has {entry.object_count}."
        )
    if not has_truth_file(name, data_dir):
        doubts.append(
            f"The scene is unverified: its data has no {GROUND_TRUTH} to compare it with."
        )
    return replace(scene, doubts=tuple(doubts)).nearest(entry.target_count, scenery)


def official_truth(name: str, data_dir: Path | None = None) -> GroundTruth:
    """The truth of `load_official`, sooner: it checks only that the stage's file is whole."""
    scene_datasets, entry = find_official(name, data_dir), OFFICIAL_SCENES[name]
    with _advising_pull(name):
        scene = loader_of(entry).load(entry, scene_datasets, _skip_if_whole)
    _require_all_targets(scene, entry)
    return scene.nearest(entry.target_count).truth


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


def _require_all_targets(scene: Scene, entry: OfficialScene) -> None:
    if len(scene.objects) < entry.target_count:
        raise InputError(
            f"{entry.name} has {len(scene.objects):,} objects in this data, and the benchmark's "
            f"has {entry.object_count}, of which {entry.target_count} are targets. Get the real "
            f"one with `scout scenes pull {entry.name}`, or play this one as a scene of your own "
            "with `scout scenes import`."
        )


def _skip_if_whole(stage: Path) -> tuple[Mesh, ...]:
    """A GLB's header states its length. Any other file is read, which says what is wrong."""
    from scout_env.scenes.official.models import read_model

    with suppress(OSError, ValueError), stage.open("rb") as file:
        magic, _version, length = file.read(4), file.read(4), file.read(4)
        if magic == b"glTF" and int.from_bytes(length, "little") == stage.stat().st_size:
            return ()
    return read_model(stage)


@contextmanager
def _advising_pull(name: str) -> Iterator[None]:
    try:
        yield
    except MissingDataError as error:
        raise MissingDataError(
            f"{name} lacks data: {error}. Get it with `scout scenes pull {name}`, "
            "or set data_dir or $SCOUT_DATA to a folder that has it."
        ) from error
