"""The suite `official-train`: which of its houses can be played, and how one becomes a scene."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from zlib import crc32

import numpy as np

from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.files import read_json
from scout_env.scenes.lights import Vector
from scout_env.scenes.official import thor
from scout_env.scenes.official.houses import (
    HOW_TO_GET,
    OFFICIAL_TRAIN,
    TARGET_COUNT,
    House,
    list_houses,
    training_name,
)
from scout_env.scenes.official.models import is_whole_glb
from scout_env.scenes.scene import OFFICIAL_CAMERA_BOUNDS, Scene
from scout_env.scenes.user.formats.habitat import SceneConfig

_BOUNDS_STEP_M = 5


class TrainingSuite:
    """The houses on the disk. A house's files are checked only when it is first asked for.

    Args:
        data_dir: The folder of the official data, or None for the default folders.

    Attributes:
        houses: Their names, in a fixed order that mixes the sources.

    Raises:
        MissingDataError: There is no house on the disk.
    """

    def __init__(self, data_dir: Path | None) -> None:
        self._copies, self._checker = list_houses(data_dir), _FileChecker()
        self.houses = sorted(self._copies, key=lambda name: (crc32(name.encode()), name))
        self._faults: dict[str, str | None] = {}
        self._has_warned = False

    def fault(self, house: str) -> str | None:
        """Returns why a house cannot be played, or None if it has objects and all its files."""
        if house not in self._faults:
            faults = [self._checker.fault(copy) for copy in self._copies[house]]
            self._faults[house] = faults[0] if all(faults) else None
        return self._faults[house]

    def each_once(self, seed: int = 0) -> Iterator[str]:
        """Yields a scene of each playable house, in the order of `houses`, with one start seed."""
        return (training_name(house, seed) for house in self._playable(self.houses))

    def endlessly(self) -> Iterator[str]:
        """Yields every playable house with the seed 0, then with the seed 1, and so on."""
        return (name for seed in count() for name in self.each_once(seed))

    def shuffled(self, seed: int) -> Iterator[str]:
        """Yields a scene of each playable house, in an order and with starts drawn from `seed`."""
        rng = np.random.default_rng(seed)
        start_seed = int(rng.integers(2**32))  # A longer one would be cut from a folder's name.
        houses = (self.houses[index] for index in rng.permutation(len(self.houses)))
        return (training_name(house, start_seed) for house in self._playable(houses))

    def _playable(self, houses: Iterable[str]) -> Iterator[str]:
        """Skips the houses that have a fault, with one warning. Raises if they all have one."""
        skipped, any_playable = None, False
        for house in houses:
            if self.fault(house):
                skipped = skipped or house
            else:
                self._warn_once(skipped)
                any_playable = True
                yield house
        if skipped and not any_playable:
            raise MissingDataError(
                f"No house of {OFFICIAL_TRAIN} can be played. For {skipped}, "
                f"{self.fault(skipped)}. {HOW_TO_GET}"
            )
        self._warn_once(skipped)

    def _warn_once(self, skipped: str | None) -> None:
        if skipped and not self._has_warned:
            self._has_warned = True
            message = (
                f"{OFFICIAL_TRAIN} skips the houses that cannot be played, such as {skipped}: "
                f"{self.fault(skipped)}. `scout scenes list {OFFICIAL_TRAIN}` shows them all."
            )
            warnings.warn(message, ScoutWarning, stacklevel=1)


class _FileChecker:
    """Checks that houses have their files. Houses share most models, so each is checked once."""

    def __init__(self) -> None:
        self._complete: defaultdict[Path, set[str]] = defaultdict(set)
        """The templates that were found whole in each `scene_datasets` folder."""

    def fault(self, house: House) -> str | None:
        """Returns why this copy of a house cannot be played, or None if it can."""
        try:
            self._check(house)
        except (InputError, MissingDataError) as error:
            return str(error).rstrip(".")
        return None

    def _check(self, house: House) -> None:
        folder = house.scene_datasets
        config = read_json(house.path, SceneConfig)
        if not config.object_instances:
            raise InputError("it has no objects")
        _require_whole(folder / thor.CATEGORIES_FILE, thor.stage_file(folder, config))
        templates = {instance.template_name for instance in config.object_instances}
        for template in sorted(templates - self._complete[folder]):
            _require_whole(*thor.template_files(folder, template))
            self._complete[folder].add(template)


def _require_whole(*paths: Path) -> None:
    for path in paths:
        if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises for a name that is too long)
            raise MissingDataError(f"{path} is missing")
        if path.suffix == ".glb" and not is_whole_glb(path):
            raise InputError(f"{path} is cut off, or is not a GLB file")


def load_training_scene(copies: list[House], seed: int, scenery: bool = False) -> Scene:
    """Loads a house, draws its start from `seed`, and chooses its targets by the benchmark's rule.

    Args:
        copies: The result of `find_house`. The first that has all its files is used.
        seed: The seed of the start.
        scenery: Whether the objects that are not targets stay as scenery.

    Raises:
        MissingDataError: The house lacks a file, or has no objects.
        InputError: A file is damaged, or the house has no room for a start.
    """
    from scout_env.scenes.official.training_start import draw_start  # It loads SciPy.

    name, checker = training_name(copies[0].name, seed), _FileChecker()
    house = next((copy for copy in copies if not checker.fault(copy)), None)
    if not house:
        raise MissingDataError(f"{name} cannot be played: {checker.fault(copies[0])}.")
    scene = replace(thor.read_scene(house, house.scene_datasets), name=name)
    start = draw_start(scene, np.random.default_rng([seed, crc32(house.name.encode())]))
    scene = replace(scene, start=start).nearest(TARGET_COUNT, scenery)
    return replace(scene, camera_bounds=_bounds_around(scene))


def _bounds_around(scene: Scene) -> tuple[Vector, Vector]:
    """Returns the benchmark's camera bounds, grown if the start or a target is near their edge."""
    points = np.vstack([*scene.truth.boxes, scene.start.position])
    reach_m = _BOUNDS_STEP_M * np.ceil((abs(points).max() + 1) / _BOUNDS_STEP_M)
    most = max(OFFICIAL_CAMERA_BOUNDS[1][0], int(reach_m))
    return (-most, -most, -most), (most, most, most)
