"""Finds the `ground_truth.json` files that the data set brings, and the scene of each.

Their paths under `benchmark/` are unconfirmed, so none is assumed.
"""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel

from scout_env.errors import ScoutError
from scout_env.files import read_json
from scout_env.scenes.official.catalog import OFFICIAL_SCENES
from scout_env.scenes.official.locate import BENCHMARK, data_dirs, data_set_root

GROUND_TRUTH = "ground_truth.json"

_last_seen: dict[tuple[Path, str | None], Path] = {}
"""A truth file for each `benchmark/` folder and scene, so that not every load searches the tree."""


class Labelled(BaseModel):
    scene: str = ""
    """The scene's config file."""


def find_truth_files(names: list[str], data_dir: Path | None) -> dict[str | None, list[Path]]:
    """The files of each of these scenes that has any, and under None those of no official scene."""
    found = defaultdict(list)
    for benchmark in _benchmarks(data_dir):
        for path in sorted(benchmark.rglob(GROUND_TRUTH)):
            name = _scene_of(path, benchmark)
            if name is None or name in names:
                found[name].append(path)
    return dict(found)


def has_truth_file(name: str, data_dir: Path | None) -> bool:
    """Whether the scene has one. A damaged file whose scene cannot be told is passed over."""
    keys = [(benchmark.absolute(), name) for benchmark in _benchmarks(data_dir)]
    if any(key in _last_seen and _last_seen[key].is_file() for key in keys):
        return True
    names = set()
    for benchmark, _ in keys:
        for path in benchmark.rglob(GROUND_TRUTH):
            with suppress(ScoutError):
                owner = _scene_of(path, benchmark)
                _last_seen[benchmark, owner] = path
                names.add(owner)
    return name in names


def _benchmarks(data_dir: Path | None) -> list[Path]:
    return [data_set_root(folder) / BENCHMARK for folder in data_dirs(data_dir)]


def _scene_of(path: Path, benchmark: Path) -> str | None:
    return scene_by_folder(path.relative_to(benchmark)) or _scene_by_content(path)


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
