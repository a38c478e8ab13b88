"""The scenes that one env may play: it draws them by seed, loads them, and shares them."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from scout_env.scenes.names import FIXED_SUITES, TRAIN, train_name
from scout_env.scenes.scene import MAX_TARGETS, Scene
from scout_env.scenes.sources import find_scene

_RECENT_SCENES_KEPT = 8


class ScenePool:
    def __init__(
        self, entries: Sequence[str], data_dir: Path | None = None, target_count: int | None = None
    ) -> None:
        """Each of `entries` is a suite or a scene. One that is unknown or absent is refused now."""
        expanded = (name for entry in entries for name in FIXED_SUITES.get(entry, [entry]))
        self.names = tuple(dict.fromkeys(expanded))
        """The scenes. `train` stays one entry, and is drawn as often as any one scene."""
        self._data_dir, self._target_count = data_dir, target_count or MAX_TARGETS
        examples = (train_name(0) if name == TRAIN else name for name in self.names)
        most_targets = max(find_scene(name, data_dir).most_targets for name in examples)
        self.most_targets = min(most_targets, self._target_count)
        self._in_use: WeakValueDictionary[str, Scene] = WeakValueDictionary()
        self._recent: deque[Scene] = deque(maxlen=_RECENT_SCENES_KEPT)

    def draw(self, rng: np.random.Generator) -> str:
        name = self.names[rng.integers(len(self.names))]
        return train_name(int(rng.integers(2**63))) if name == TRAIN else name

    def load(self, name: str) -> Scene:
        """Any scene, in this pool or not. While one is in use, all who ask get the same object."""
        scene = self._in_use.get(name)
        if scene is None:
            whole = find_scene(name, self._data_dir).load()
            scene = self._in_use[name] = whole.nearest(self._target_count)
            self._recent.append(scene)
        return scene

    def __reduce__(self) -> tuple[Any, ...]:
        return ScenePool, (self.names, self._data_dir, self._target_count)
