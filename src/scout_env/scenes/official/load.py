"""Loads an official scene by its name."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.official.catalog import OFFICIAL_SCENES, OfficialScene
from scout_env.scenes.official.locate import find_scene_datasets
from scout_env.scenes.official.truth_files import GROUND_TRUTH, has_truth_file
from scout_env.scenes.scene import Scene
from scout_env.task.truth import GroundTruth


def load_official(name: str, data_dir: Path | None = None, scenery: bool = False) -> Scene:
    """Loads one of the benchmark's scenes, and chooses its targets.

    Args:
        name: A key of `OFFICIAL_SCENES`.
        data_dir: The official data set's root, its `assets` folder, or ManiSkill's data folder.
            With None it is `$SCOUT_DATA`, or else the first of our cache and ManiSkill's to have
            the scene.
        scenery: Whether the objects that are not targets stay as scenery. Otherwise they are
            removed.

    Raises:
        MissingDataError: A file of the scene is not on the disk.
        InputError: The name is unknown, a file is damaged, or the scene has too few objects.
    """
    scene, entry = _load_all(name, data_dir), OFFICIAL_SCENES[name]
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
    """Returns the ground truth of `load_official` quickly, without decoding the stage.

    The stage's file is only checked for its length. Arguments and errors are `load_official`'s.
    """
    scene = _load_all(name, data_dir, read_stage=_skip_if_whole)
    return scene.nearest(OFFICIAL_SCENES[name].target_count).truth


def find_official(name: str, data_dir: Path | None = None) -> Path:
    """Returns the `scene_datasets` folder that holds an official scene's config.

    Its arguments are `load_official`'s.

    Raises:
        MissingDataError: No folder holds it.
        InputError: The name is unknown.
    """
    if name not in OFFICIAL_SCENES:
        nearest = ", ".join(difflib.get_close_matches(name, OFFICIAL_SCENES, cutoff=0))
        raise InputError(f"No official scene is named {name!r}. The nearest are {nearest}.")
    entry = OFFICIAL_SCENES[name]
    with _advising_pull(name):
        return find_scene_datasets(loader_of(entry).scene_file(entry), data_dir)


def loader_of(entry: OfficialScene) -> ModuleType:
    """Returns the module that loads a scene: `replicacad` or `thor`.

    Both have `FOLDER`, `scene_file`, `needed_files` and `load`.
    """
    # Imported late: listing the scenes should not wait for the file readers.
    from scout_env.scenes.official import replicacad, thor

    return replicacad if entry.source == "ReplicaCAD" else thor


def _load_all(name: str, data_dir: Path | None, **options: Any) -> Scene:
    """Loads a scene with all its objects, and refuses one that has too few for its targets."""
    scene_datasets, entry = find_official(name, data_dir), OFFICIAL_SCENES[name]
    with _advising_pull(name):
        scene: Scene = loader_of(entry).load(entry, scene_datasets, **options)
    if len(scene.objects) < entry.target_count:
        raise InputError(
            f"{name} has {len(scene.objects):,} objects in this data, and the benchmark's "
            f"has {entry.object_count}, of which {entry.target_count} are targets. Get the real "
            f"one with `scout scenes pull {name}`, or play this one as a scene of your own "
            "with `scout scenes import`."
        )
    return scene


def _skip_if_whole(stage: Path) -> tuple[Mesh, ...]:
    """Returns no meshes for a GLB of its stated length. Reading any other file names its fault."""
    from scout_env.scenes.official.models import is_whole_glb, read_model

    return () if is_whole_glb(stage) else read_model(stage)


@contextmanager
def _advising_pull(name: str) -> Iterator[None]:
    try:
        yield
    except MissingDataError as error:
        raise MissingDataError(
            f"{name} lacks data: {error}. Get it with `scout scenes pull {name}`, "
            "or set data_dir or $SCOUT_DATA to a folder that has it."
        ) from error
