"""The scenes that one env may play, which it draws by seed, loads, and shares among its slots."""

import os
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.scenes.bank import SINGLE_ENV_BANK, BankSize, SceneBank
from scout_env.scenes.homes.library.prepared import Library
from scout_env.scenes.homes.order import Homes
from scout_env.scenes.names import (
    first_scenes,
    is_endless,
    is_made_in_python,
    members,
    seeded_name,
    source_of,
    training_suite,
)
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.scenes.official.houses import OFFICIAL_TRAIN, TARGET_COUNT
from scout_env.scenes.scene import MAX_TARGETS, Scene
from scout_env.scenes.sources import Recipe
from scout_env.scenes.user.python.mesh_checks import kind_of
from scout_env.scenes.user.python.scene_checks import checked_scene
from scout_env.task.differences import differences

if TYPE_CHECKING:
    from scout_env.scenes.workers import SceneWorkers

_ADOPTED_SCENES_KEPT = 8
_MOST_FAILED_HOUSES = 30
"""After this many failures in a row, `draw` raises the last error."""


def as_entry(given: object) -> str | Scene:
    """Converts what a user gave as a scene to a name, or returns it if it is a `Scene`.

    Raises:
        InputError: If it is not a name, a path, a `Homes` or a `Scene`.
    """
    if isinstance(given, str | os.PathLike):
        return str(os.fsdecode(given))  # `str` converts NumPy's string type.
    if isinstance(given, Homes):
        return given.name
    if not isinstance(given, Scene):
        raise InputError(
            "A scene is a name, a scene file's path or a scout_env.scenes.Scene or Homes, and "
            f"this one is {kind_of(given)}."
        )
    return given


class ScenePool:
    """The scenes that an env may play. It draws them at random, loads them and caches them.

    Args:
        entries: Suites' names, scenes' names, or scenes.
        data_dir: The folder of the official data, or None for the default.
        target_count: The most targets to keep in each scene, or None for all.
        scenery: Whether objects that are not targets stay in the scenes.
        bank_size: How many of the scenes that were played stay in memory.
        limit: If given, only the official scenes among the first `limit` need to be on disk.
        furniture: Real furniture for the generated homes.

    Raises:
        InputError: If an entry is unknown, or two scenes have one name.
    """

    def __init__(
        self,
        entries: Sequence[str | Scene],
        data_dir: Path | None = None,
        target_count: int | None = None,
        scenery: bool = False,
        bank_size: BankSize = SINGLE_ENV_BANK,
        limit: int | None = None,
        furniture: Library | None = None,
    ) -> None:
        self.workers: SceneWorkers | None = None
        """The processes that build scenes, or None to build them in `load`."""
        self._bank_size, self._furniture = bank_size, furniture
        self._given: dict[str, Scene] = {}
        for scene in (checked_scene(e) for e in dict.fromkeys(entries) if isinstance(e, Scene)):
            if self._given.setdefault(scene.name, scene) is not scene:
                raise InputError(f'Two scenes are named "{scene.name}". Give each its own name.')
        groups = ([entry.name] if isinstance(entry, Scene) else members(entry) for entry in entries)
        expanded = (name for group in groups for name in group)
        self.names = tuple(dict.fromkeys(expanded))
        """The scenes' names. An endless suite or `official-train` counts as one scene in a draw."""
        self._listed = frozenset(self.names)
        self._target_count, self._scenery = target_count or MAX_TARGETS, scenery
        # Scenes load late, and some trainers change the working directory first.
        self._places = data_dir and data_dir.expanduser().absolute(), Path.cwd()
        self._houses = training_suite(self._places[0]) if OFFICIAL_TRAIN in self.names else None
        others = [name for name in self.names if name != OFFICIAL_TRAIN]
        unplayed = OFFICIAL_SCENES.keys() - first_scenes(others, limit) if limit else set()
        examples = [seeded_name(name, 0) if is_endless(name) else name for name in self.names]
        if furniture and "rooms" not in map(source_of, examples):
            raise InputError("furniture is for generated homes, and none of these scenes is one.")
        self._most_uncut = max(
            OFFICIAL_SCENES[name].target_count if name in unplayed else self._count_targets(name)
            for name in examples
        )
        self._forget_scenes()

    @property
    def most_targets(self) -> int:
        """The most targets that any of the pool's scenes is played with."""
        return min(self._most_uncut, self._target_count)

    def with_target_count(self, target_count: int) -> Self:
        """Returns a pool of the same scenes that keeps another number of targets."""
        other = copy(self)
        other._target_count = target_count
        other._forget_scenes()
        # The pools share these, so that one limit on memory covers them all.
        other._bank, other._adopted, other._held = self._bank, self._adopted, self._held
        return other

    def draw(self, rng: np.random.Generator) -> str:
        """Returns the name of a random scene. An endless suite gives a home with a random seed.

        A house of `official-train` is loaded here. If that fails, another is drawn with a warning,
        so that one bad file among thousands does not end a training.
        """
        entry, names = self._candidates(rng)
        if entry != OFFICIAL_TRAIN:
            return next(names)
        for name in islice(names, _MOST_FAILED_HOUSES):
            try:
                # It is held, because the bank may have no room to keep it.
                self._last_drawn: Scene | None = self.load(name)
            except (InputError, MissingDataError) as error:
                failure = error
                warnings.warn(
                    f"{OFFICIAL_TRAIN} skips a house: {error}", ScoutWarning, stacklevel=1
                )
            else:
                return name
        raise failure

    def _candidates(self, rng: np.random.Generator) -> tuple[str, Iterator[str]]:
        """Draws one of `names`, and returns it with the scenes to try for it, in order."""
        entry = self.names[rng.integers(len(self.names))]
        if self._houses and entry == OFFICIAL_TRAIN:
            return entry, self._houses.shuffled(int(rng.integers(2**63)))
        name = seeded_name(entry, int(rng.integers(2**63))) if is_endless(entry) else entry
        return entry, iter([name])

    def peek(self, rng: np.random.Generator) -> str:
        """Returns the scene that `draw` would try first, without advancing `rng`."""
        state = rng.bit_generator.state
        name = next(self._candidates(rng)[1])
        rng.bit_generator.state = state
        return name

    def load(self, entry: str | Scene) -> Scene:
        """Returns a scene as an env plays it, whether or not it is among the pool's names.

        While a scene is in use, every caller gets the same object.
        """
        if isinstance(entry, Scene):
            return self._adopt(entry)
        scene = self._in_use.get(entry) or self._in_use.setdefault(entry, self._build(entry))
        self._bank.keep(scene, one_off=entry not in self._listed)
        return scene

    def expect(self, slot: int, entry: str | Scene | None) -> None:
        """Has the workers build what `slot` will load next, unless it is ready. None cancels."""
        if not self.workers:
            return
        name = entry if isinstance(entry, str) and entry not in self._given else None
        # A scene that is ready now is held, or the bank might drop it before it is needed.
        ready = self._held[slot] = self._in_use.get(name) if name else None
        self.workers.expect(slot, self._recipe(name) if name and not ready else None)

    def _build(self, name: str) -> Scene:
        recipe = self._recipe(name)
        if given := self._given.get(name):
            return recipe.cut(given)
        return self.workers.build(recipe) if self.workers else recipe.build()

    def _recipe(self, name: str) -> Recipe:
        return Recipe(name, *self._places, self._scenery, self._target_count, self._furniture)

    def _adopt(self, given: Scene) -> Scene:
        """Checks and copies a `Scene` that a reset was given.

        The pool then knows its name while it is in use or recent, or while the user holds `given`.
        """
        if scene := self._copies.get(given):
            return scene
        whole = checked_scene(given)
        scene = self._recipe(whole.name).cut(whole)
        name = scene.name
        known = self.load(name) if name in self._given else self._in_use.get(name, scene)
        if change := next(differences(scene.truth, known.truth), None):
            raise InputError(
                f'Two scenes are named "{name}", and in the new one {change}. States and records '
                "know a scene by its name, so give each its own."
            )
        if name not in self._given:
            self._keep_adopted(scene)
        if scene is not given:  # A weak key that is its own value would never be freed.
            self._copies[given] = scene
        return scene

    def _keep_adopted(self, scene: Scene) -> None:
        self._in_use[scene.name] = scene
        self._adopted.append(scene)

    def knows(self, name: str) -> bool:
        """Returns false only for the name of a scene made in Python that this pool lacks."""
        return name in self._given or name in self._in_use or not is_made_in_python(name)

    def _count_targets(self, name: str) -> int:
        if given := self._given.get(name):
            return len(given.objects)
        if name == OFFICIAL_TRAIN:
            return TARGET_COUNT
        return self._recipe(name).find().most_targets

    def _forget_scenes(self) -> None:
        self._in_use: WeakValueDictionary[str, Scene] = WeakValueDictionary()
        self._bank = SceneBank(self._bank_size)
        self._adopted: deque[Scene] = deque(maxlen=_ADOPTED_SCENES_KEPT)
        self._held: dict[int, Scene | None] = {}
        self._last_drawn = None
        self._copies: WeakKeyDictionary[Scene, Scene] = WeakKeyDictionary()

    def __getstate__(self) -> tuple[dict[str, Any], list[Scene]]:
        """Leaves out the loaded scenes, except for adopted ones, which cannot be loaded again."""
        loaded = ("_in_use", "_bank", "_adopted", "_held", "_last_drawn", "_copies")
        others = (each for each in self._in_use.values() if each.name not in self._given)
        adopted = [each for each in others if is_made_in_python(each.name)]
        return {key: value for key, value in vars(self).items() if key not in loaded}, adopted

    def __setstate__(self, state: tuple[dict[str, Any], list[Scene]]) -> None:
        vars(self).update(state[0])
        self._forget_scenes()
        for scene in state[1]:
            self._keep_adopted(scene)
