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


class _TruthFile(BaseModel):
    scene: str = ""
    """The scene's config file."""


def find_truth_files(names: list[str], data_dir: Path | None) -> dict[str | None, list[Path]]:
    """Finds the data set's `ground_truth.json` files for some official scenes.

    Returns:
        The files of each of `names` that has any. Under None are those of no official scene.

    Raises:
        InputError: A file is damaged, and its folder does not say which scene it belongs to.
    """
    found = defaultdict(list)
    for benchmark in _benchmarks(data_dir):
        for path in sorted(benchmark.rglob(GROUND_TRUTH)):
            name = _scene_of(path, benchmark)
            if name is None or name in names:
                found[name].append(path)
    return dict(found)


def has_truth_file(name: str, data_dir: Path | None) -> bool:
    """Returns whether a scene has a truth file. Damaged files of unknown scenes are skipped."""
    keys = [(benchmark.absolute(), name) for benchmark in _benchmarks(data_dir)]
    if any(key in _last_seen and _last_seen[key].is_file() for key in keys):
        return True
    for benchmark, _ in keys:
        for path in benchmark.rglob(GROUND_TRUTH):
            with suppress(ScoutError):
                _last_seen[benchmark, _scene_of(path, benchmark)] = path
    return any(key in _last_seen and _last_seen[key].is_file() for key in keys)


def _benchmarks(data_dir: Path | None) -> list[Path]:
    return [data_set_root(folder) / BENCHMARK for folder in data_dirs(data_dir)]


def _scene_of(path: Path, benchmark: Path) -> str | None:
    by_folder = scene_by_folder(path.relative_to(benchmark))
    return by_folder or _scene_called(PureWindowsPath(read_json(path, _TruthFile).scene).name)


def scene_by_folder(path: Path) -> str | None:
    """Returns the scene whose name, or config file's name, the nearest folder of `path` has."""
    return next(filter(None, (_scene_called(folder.name) for folder in path.parents)), None)


def _scene_called(label: str) -> str | None:
    return label if label in OFFICIAL_SCENES else _SCENE_OF_CONFIG.get(_stem(label))


def _stem(config_file: str) -> str:
    return Path(config_file).name.removesuffix(".json").removesuffix(".scene_instance")


_SCENE_OF_CONFIG = {_stem(entry.config_file): name for name, entry in OFFICIAL_SCENES.items()}
