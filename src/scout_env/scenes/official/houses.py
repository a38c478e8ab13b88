"""Finds and names the houses of `official-train`: the THOR scenes that the benchmark does not use.

A house is known by the split and the numbers in its config's file name, whatever its subfolder,
case, separators or padding. A benchmark scene is still recognised if its copy differs in these.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.official.catalog import OFFICIAL_SCENES, SceneFile
from scout_env.scenes.official.locate import THOR_CONFIGS, scene_datasets_folders

OFFICIAL_TRAIN = "official-train"
TARGET_COUNT = 40
HOW_TO_GET = (
    "`scout scenes pull` fetches only the benchmark's 80 scenes. Get the others with ManiSkill's "
    "`python -m mani_skill.utils.download_asset AI2THOR`, or set data_dir or $SCOUT_DATA to a "
    "folder that has the whole of scene_datasets/ai2thor."
)

_CONFIG_SUFFIX = ".scene_instance.json"
# These search a file name that is in lower case, with "_" for every run of separators.
_FILE_NAMES = {
    "ProcTHOR": (re.compile(r"procthor_?(train|val|test)_?0*(\d+)"), "procthor_{}_{}"),
    "iTHOR": (re.compile(r"floor_?plan_?0*(\d+)"), "ithor_{}"),
    "RoboTHOR": (re.compile(r"floor_?plan_?(train|val|test)_?0*(\d+)_0*(\d+)"), "robothor_{}{}_{}"),
}
_SOURCES = {source.lower(): source for source in _FILE_NAMES}
_SCENE_NAME = re.compile(
    rf"{OFFICIAL_TRAIN}_(0|[1-9][0-9]{{0,19}})-((?:{'|'.join(_SOURCES)})_[a-z0-9_]+)"
)


@dataclass(frozen=True)
class House(SceneFile):
    """A house's config in one `scene_datasets` folder. Its `name` is like `procthor_val_7`."""

    scene_datasets: Path

    @property
    def path(self) -> Path:
        """The config's file."""
        return self.scene_datasets / THOR_CONFIGS / self.source / self.config_file


def house_name(source: str, file_name: str) -> str | None:
    """Returns the house that a config's file name stands for, or None if it is not the source's."""
    pattern, form = _FILE_NAMES[source]
    match = pattern.search(re.sub(r"[^a-z0-9]+", "_", file_name.lower()))
    return form.format(*match.groups()) if match else None


_BENCHMARK_SCENE_OF = {
    house_name(entry.source, entry.config_file): name
    for name, entry in OFFICIAL_SCENES.items()
    if entry.source in _FILE_NAMES
}

_last_listed: dict[tuple[Path, ...], dict[str, list[House]]] = {}
"""The last listing of each set of folders, so that not every load searches them."""


def training_name(house: str, seed: int) -> str:
    """Returns the name of the scene that plays a house from the start that `seed` draws."""
    return f"{OFFICIAL_TRAIN}_{seed}-{house}"


def read_training_name(name: str) -> tuple[str, int] | None:
    """Returns the house and the seed of a scene of the suite, or None for any other name."""
    match = _SCENE_NAME.fullmatch(name)
    return (match[2], int(match[1])) if match else None


def source_of_house(house: str) -> str:
    """Returns `ProcTHOR`, `iTHOR` or `RoboTHOR` for a house's name."""
    return _SOURCES[house.partition("_")[0]]


def list_houses(data_dir: Path | None) -> dict[str, list[House]]:
    """Lists the houses on the disk that are not the benchmark's. It opens no file.

    Args:
        data_dir: The folder of the official data, or None for the default folders.

    Returns:
        The copies of each house, by its name, in the order in which to try them.

    Raises:
        MissingDataError: There is no such house.
    """
    folders, houses = _folders(data_dir), defaultdict(list)
    for folder in folders:
        for source in _FILE_NAMES:
            # The shortest comes first, so that an original precedes "NAME (1)" and "old/NAME".
            files = sorted(_configs_in(folder / THOR_CONFIGS / source), key=lambda f: (len(f), f))
            for file in files:
                name = house_name(source, file.rpartition("/")[2])
                if name and name not in _BENCHMARK_SCENE_OF:
                    houses[name].append(House(name, source, file, folder))
    if not houses:
        raise MissingDataError(
            f"{OFFICIAL_TRAIN} needs AI2-THOR scenes that are not the benchmark's, and there are "
            f"none in {' or '.join(map(str, folders))}. {HOW_TO_GET}"
        )
    _last_listed[folders] = dict(houses)
    return _last_listed[folders]


def find_house(house: str, data_dir: Path | None) -> list[House]:
    """Returns the copies of one house, as `list_houses` does.

    Raises:
        InputError: The house is one of the benchmark's.
        MissingDataError: It is not on the disk.
    """
    if house in _BENCHMARK_SCENE_OF or house in OFFICIAL_SCENES:
        raise InputError(
            f"{house} is not in {OFFICIAL_TRAIN}: it is the benchmark's scene "
            f"{_BENCHMARK_SCENE_OF.get(house, house)}."
        )
    known = _last_listed.get(_folders(data_dir), {}).get(house)
    if known and (known[0].path).is_file():
        return known
    if copies := list_houses(data_dir).get(house):
        return copies
    raise MissingDataError(
        f"The data has no house {house}. `scout scenes list {OFFICIAL_TRAIN}` lists those that "
        "it has."
    )


def _folders(data_dir: Path | None) -> tuple[Path, ...]:
    return tuple(folder.absolute() for folder in scene_datasets_folders(data_dir))


def _configs_in(top: Path) -> Iterator[str]:
    """Yields the scene configs at any depth, relative to `top`, except for hidden ones."""
    for folder, subfolders, files in os.walk(top, followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        parts = Path(folder).relative_to(top).parts
        for name in files:
            if name.lower().endswith(_CONFIG_SUFFIX) and not name.startswith("."):
                yield "/".join((*parts, name))
