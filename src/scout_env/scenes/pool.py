"""The scenes that one env may play: it draws them by seed, loads them, and shares them."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from scout_env.scenes.names import FIXED_SCENES, FIXED_SUITES, unknown_scene
from scout_env.scenes.official import OFFICIAL_SCENES, find_official, load_official
from scout_env.scenes.rooms.first_room import first_room
from scout_env.scenes.scene import Scene

_RECENT_SCENES_KEPT = 8


class ScenePool:
    def __init__(
        self, entries: Sequence[str], data_dir: Path | None = None, target_count: int | None = None
    ) -> None:
        """Each of `entries` is a suite or a scene. One that is unknown or absent is refused now."""
        expanded = (name for entry in entries for name in FIXED_SUITES.get(entry, [entry]))
        self.names = tuple(dict.fromkeys(expanded))
        self._data_dir, self._target_count = data_dir, target_count
        self.most_targets = max(map(self._targets_in, self.names))
        for name in self.names:
            if name in OFFICIAL_SCENES:
                find_official(name, data_dir)
        self._in_use: WeakValueDictionary[str, Scene] = WeakValueDictionary()
        self._recent: deque[Scene] = deque(maxlen=_RECENT_SCENES_KEPT)

    def draw(self, rng: np.random.Generator) -> str:
        return self.names[rng.integers(len(self.names))]

    def load(self, name: str) -> Scene:
        """Any scene, in this pool or not. While one is in use, all who ask get the same object."""
        scene = self._in_use.get(name)
        if scene is None:
            target_count = self._targets_in(name)
            scene = self._in_use[name] = self._load_whole(name).nearest(target_count)
            self._recent.append(scene)
        return scene

    def _load_whole(self, name: str) -> Scene:
        return load_official(name, self._data_dir) if name in OFFICIAL_SCENES else first_room()

    def _targets_in(self, name: str) -> int:
        if name not in FIXED_SCENES:
            raise unknown_scene(name)
        count = OFFICIAL_SCENES[name].target_count if name in OFFICIAL_SCENES else 40
        return min(count, self._target_count or count)

    def __reduce__(self) -> tuple[Any, ...]:
        return ScenePool, (self.names, self._data_dir, self._target_count)
