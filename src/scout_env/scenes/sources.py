"""Finds the code that loads a scene, given its name. A new source goes into `find_scene`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from scout_env.errors import InputError
from scout_env.scenes.homes.layout import Layout
from scout_env.scenes.homes.library.prepared import Library
from scout_env.scenes.homes.order import is_ordered, kinds_in, read_name
from scout_env.scenes.homes.suites import (
    build_home,
    fixed_kind,
    fixed_layout,
    ordered_layout,
    train_layout,
)
from scout_env.scenes.names import fixed_home, train_seed, unknown_scene
from scout_env.scenes.official import OFFICIAL_SCENES, find_official, load_official
from scout_env.scenes.official.houses import TARGET_COUNT, find_house, read_training_name
from scout_env.scenes.scene import Scene, mark_checked
from scout_env.scenes.user.load import count_targets, load_scene_file

MOST_TARGETS_IN_TRAIN = 40


class Source(NamedTuple):
    """A scene that was found: an upper bound on its targets, and a function that loads it."""

    most_targets: int
    load: Callable[[], Scene]


class Recipe(NamedTuple):
    """Everything that a process needs to build a scene as an env plays it."""

    name: str
    data_dir: Path | None
    relative_to: Path
    scenery: bool
    target_count: int
    furniture: Library | None = None

    def build(self) -> Scene:
        """Loads the scene, with only the targets and the scenery that the env plays with."""
        return self.cut(self.find().load())

    def find(self) -> Source:
        """Checks quickly that the scene exists, without loading it."""
        return find_scene(self.name, self.data_dir, self.relative_to, self.scenery, self.furniture)

    def cut(self, whole: Scene) -> Scene:
        """Returns a loaded scene with only the targets and the scenery that the env plays with."""
        return mark_checked(whole.nearest(self.target_count, self.scenery))


def find_scene(
    name: str,
    data_dir: Path | None = None,
    relative_to: Path = Path(),
    scenery: bool = False,
    furniture: Library | None = None,
) -> Source:
    """Checks quickly that a scene exists, without loading it.

    Args:
        name: The name of a scene of any suite, or a scene file's path.
        data_dir: The folder of the official data, or None for the default.
        relative_to: The folder in which a relative path starts.
        scenery: Whether the loader should also read the objects that are not targets.
        furniture: Real furniture for a generated home. Other scenes ignore it.

    Raises:
        ScoutError: If there is no such scene, or its files are missing.
    """
    if home := fixed_home(name):
        suite, index = home
        if furniture and suite == "rooms":
            raise InputError(
                "The rooms suite never changes, so it takes no furniture. It is the default of "
                "runs: give --scenes validation, unseen or train."
            )
        count = fixed_kind(index).target_count
        return _home(name, count, partial(fixed_layout, index, suite), furniture)
    if (seed := train_seed(name)) is not None:
        return _home(name, MOST_TARGETS_IN_TRAIN, partial(train_layout, seed), furniture)
    if is_ordered(name):
        order, seed = read_name(name)
        if seed is None:
            raise unknown_scene(name)
        count = max(kind.target_count for kind in kinds_in(order))
        return _home(name, count, partial(ordered_layout, order, seed), furniture)
    if name in OFFICIAL_SCENES:
        find_official(name, data_dir)
        count = OFFICIAL_SCENES[name].target_count
        return Source(count, lambda: load_official(name, data_dir, scenery))
    if training := read_training_name(name):
        from scout_env.scenes.official.training import load_training_scene  # It loads the readers.

        house, seed = training
        copies = find_house(house, data_dir)
        return Source(TARGET_COUNT, lambda: load_training_scene(copies, seed, scenery))
    if name.lower().endswith(".json"):
        path = relative_to / Path(name).expanduser()
        return Source(
            count_targets(path), lambda: replace(load_scene_file(path, scenery), name=name)
        )
    raise unknown_scene(name)


def find_furniture(source: str | PathLike[str] | None) -> Library | None:
    """Opens the library at a path or with a digest, or returns None for None."""
    if source is None:
        return None
    from scout_env.scenes.homes.library.cache import open_library  # It loads SciPy.

    return open_library(fspath(source))


def _home(
    name: str, most_targets: int, lay_out: Callable[..., Layout], furniture: Library | None
) -> Source:
    return Source(most_targets, lambda: build_home(name, lay_out(furniture), furniture))
