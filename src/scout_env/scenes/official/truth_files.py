"""Finds the `ground_truth.json` files that the data set brings, and the scene of each.

Their paths under `benchmark/` are unconfirmed, so none is assumed.
"""

from collections import defaultdict
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel

from scout_env.files import read_json
from scout_env.scenes.official.catalog import OFFICIAL_SCENES
from scout_env.scenes.official.locate import BENCHMARK, data_dirs, data_set_root

GROUND_TRUTH = "ground_truth.json"


class Labelled(BaseModel):
    scene: str = ""
    """The scene's config file."""


def find_truth_files(names: list[str], data_dir: Path | None) -> dict[str | None, list[Path]]:
    """The files of each of these scenes that has any, and under None those of no official scene."""
    found = defaultdict(list)
    for folder in data_dirs(data_dir):
        benchmark = data_set_root(folder) / BENCHMARK
        for path in sorted(benchmark.rglob(GROUND_TRUTH)):
            name = scene_by_folder(path.relative_to(benchmark)) or _scene_by_content(path)
            if name is None or name in names:
                found[name].append(path)
    return dict(found)


def scene_by_folder(path: Path) -> str | None:
    """The scene for which the nearest folder above `path` is named, or for its config file."""
    return next(filter(None, (_scene_called(folder.name) for folder in path.parents)), None)


def _scene_by_content(path: Path) -> str | None:
    return _scene_called(PureWindowsPath(read_json(path, Labelled).scene).name)


def _scene_called(label: str) -> str | None:
    return label if label in OFFICIAL_SCENES else _SCENE_OF_CONFIG.get(_stem(label))


def _stem(config_file: str) -> str:
    return Path(config_file).name.removesuffix(".json").removesuffix(".scene_instance")


_SCENE_OF_CONFIG = {_stem(entry.config_file): name for name, entry in OFFICIAL_SCENES.items()}
