"""Finds the code that loads a scene, given its name. A new source goes into `find_scene`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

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

    def build(self) -> Scene:
        """Loads the scene, with only the targets and the scenery that the env plays with."""
        return self.cut(find_scene(self.name, self.data_dir, self.relative_to, self.scenery).load())

    def cut(self, whole: Scene) -> Scene:
        """Returns a loaded scene with only the targets and the scenery that the env plays with."""
        return mark_checked(whole.nearest(self.target_count, self.scenery))


def find_scene(
    name: str, data_dir: Path | None = None, relative_to: Path = Path(), scenery: bool = False
) -> Source:
    """Checks quickly that a scene exists, without loading it.

    Args:
        name: A generated home's or an official scene's name, or a scene file's path.
        data_dir: The folder of the official data, or None for the default.
        relative_to: The folder in which a relative path starts.
        scenery: Whether the loader should also read the objects that are not targets.

    Raises:
        ScoutError: If there is no such scene, or its files are missing.
    """
    if home := fixed_home(name):
        suite, index = home
        count = fixed_kind(index).target_count
        return Source(count, lambda: build_home(name, fixed_layout(index, suite)))
    if (seed := train_seed(name)) is not None:
        return Source(MOST_TARGETS_IN_TRAIN, lambda: build_home(name, train_layout(seed)))
    if is_ordered(name):
        return _ordered_home(name)
    if name in OFFICIAL_SCENES:
        find_official(name, data_dir)
        count = OFFICIAL_SCENES[name].target_count
        return Source(count, lambda: load_official(name, data_dir, scenery))
    if name.lower().endswith(".json"):
        path = relative_to / Path(name).expanduser()
        return Source(
            count_targets(path), lambda: replace(load_scene_file(path, scenery), name=name)
        )
    raise unknown_scene(name)


def _ordered_home(name: str) -> Source:
    order, seed = read_name(name)
    if seed is None:
        raise unknown_scene(name)
    most_targets = max(kind.target_count for kind in kinds_in(order))
    return Source(most_targets, lambda: build_home(name, ordered_layout(order, seed)))
