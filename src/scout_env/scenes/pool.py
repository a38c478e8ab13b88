"""The scenes that one env may play: it draws them by seed, loads them, and shares them."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from scout_env.scenes.formats.baking.wrapping import textures_of
from scout_env.scenes.names import FIXED_SUITES, TRAIN, train_name
from scout_env.scenes.scene import MAX_TARGETS, Scene
from scout_env.scenes.sources import Source, find_scene

_RECENT_SCENES_KEPT = 8
_RECENT_TEXTURE_BYTES = 500e6
"""A THOR stage's textures may decode to over half of this."""


class ScenePool:
    def __init__(
        self,
        entries: Sequence[str | Scene],
        data_dir: Path | None = None,
        target_count: int | None = None,
    ) -> None:
        """Each of `entries` is a suite or a scene. One that is unknown or absent is refused now."""
        self._given = {entry.name: entry for entry in entries if isinstance(entry, Scene)}
        names = (entry.name if isinstance(entry, Scene) else entry for entry in entries)
        expanded = (each for name in names for each in FIXED_SUITES.get(name, [name]))
        self.names = tuple(dict.fromkeys(expanded))
        """The scenes. `train` stays one entry, and is drawn as often as any one scene."""
        self._target_count = target_count or MAX_TARGETS
        # Scenes load late, and some trainers change the working directory first.
        self._places = data_dir and data_dir.expanduser().absolute(), Path.cwd()
        examples = (train_name(0) if name == TRAIN else name for name in self.names)
        most_targets = max(self._find(name).most_targets for name in examples)
        self.most_targets = min(most_targets, self._target_count)
        self._forget_scenes()

    def draw(self, rng: np.random.Generator) -> str:
        name = self.names[rng.integers(len(self.names))]
        return train_name(int(rng.integers(2**63))) if name == TRAIN else name

    def load(self, name: str) -> Scene:
        """Any scene, in this pool or not. While one is in use, all who ask get the same object."""
        scene = self._in_use.get(name)
        if scene is None:
            whole = self._find(name).load()
            scene = self._in_use[name] = whole.nearest(self._target_count)
            while sum(map(_stage_texture_bytes, self._recent)) > _RECENT_TEXTURE_BYTES:
                self._recent.popleft()
            self._recent.append(scene)
        return scene

    def _find(self, name: str) -> Source:
        if given := self._given.get(name):
            return Source(len(given.objects), lambda: given)
        return find_scene(name, *self._places)

    def _forget_scenes(self) -> None:
        self._in_use: WeakValueDictionary[str, Scene] = WeakValueDictionary()
        self._recent: deque[Scene] = deque(maxlen=_RECENT_SCENES_KEPT)

    def __getstate__(self) -> dict[str, Any]:
        return {
            key: value for key, value in vars(self).items() if key not in ("_in_use", "_recent")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget_scenes()


def _stage_texture_bytes(scene: Scene) -> int:
    """Objects' textures are shared between scenes, and stay in any case."""
    textures = {each for mesh in scene.stage for each in textures_of(mesh.material).values()}
    return sum(texture.decoded_bytes for texture in textures)
