"""Keeps scenes alive after their episodes, so that the next visit need not build them again."""

import threading
from collections import Counter, OrderedDict
from typing import NamedTuple

from scout_env.scenes.mesh import Mesh
from scout_env.scenes.scene import Scene
from scout_env.scenes.texture import Texture

# These estimates include the renderer's packed copy, which lives as long as the scene does.
_BYTES_PER_VERTEX, _BYTES_PER_TRIANGLE = 32, 50
_BYTES_PER_MESH, _BYTES_PER_PLACED_MESH, _BYTES_PER_OBJECT = 3_000, 400, 1_200


class BankSize(NamedTuple):
    """The limits of a `SceneBank`."""

    most_bytes: float
    most_one_offs: int
    """The most scenes to keep that are unlikely to come again, such as an endless suite's homes."""


SINGLE_ENV_BANK, VECTOR_ENV_BANK = BankSize(0.5e9, 8), BankSize(2e9, 500)


class SceneBank:
    """A cache of the most recently used scenes. A mesh or a texture that they share counts once."""

    def __init__(self, size: BankSize) -> None:
        self.size, self.used_bytes = size, 0
        self._lock = threading.Lock()  # The threads of a run load from one pool.
        self._scenes: OrderedDict[str, Scene] = OrderedDict()
        self._one_offs: OrderedDict[str, Scene] = OrderedDict()
        self._parts: dict[str, tuple[Mesh | Texture, ...]] = {}
        self._uses: Counter[Mesh | Texture] = Counter()
        self._sizes: dict[Mesh | Texture, int] = {}
        self._undecoded: set[Texture] = set()

    def keep(self, scene: Scene, one_off: bool) -> None:
        """Marks `scene` as the most recently used, and evicts the oldest scenes if over a limit.

        Args:
            scene: It replaces any other of its name, such as one with another target count.
            one_off: Whether it is unlikely to come again.
        """
        with self._lock:
            if self._scenes.get(scene.name, scene) is not scene:
                self._drop(scene.name)
            if scene.name not in self._scenes:
                self._add(scene)
            for queue in (self._scenes, self._one_offs) if one_off else (self._scenes,):
                queue[scene.name] = scene
                queue.move_to_end(scene.name)
            if len(self._one_offs) > self.size.most_one_offs:
                self._drop(next(iter(self._one_offs)))
            self._count_decoded_textures()
            while self.used_bytes > self.size.most_bytes and self._scenes:
                self._drop(next(iter(self._scenes)))

    def _add(self, scene: Scene) -> None:
        parts: set[Mesh | Texture] = {*scene.meshes, *scene.textures}
        self._parts[scene.name] = tuple(parts)
        for part in parts.difference(self._sizes):
            self._sizes[part] = _bytes_of(part)
            self.used_bytes += self._sizes[part]
            if isinstance(part, Texture) and part.awaits_decoding:
                self._undecoded.add(part)
        self._uses.update(parts)
        self.used_bytes += _own_bytes(scene)

    def _drop(self, name: str) -> None:
        scene = self._scenes.pop(name)
        self._one_offs.pop(name, None)
        self.used_bytes -= _own_bytes(scene)
        for part in self._parts.pop(name):
            self._uses[part] -= 1
            if not self._uses[part]:
                self._uses.pop(part)
                self.used_bytes -= self._sizes.pop(part)
        self._undecoded = {texture for texture in self._undecoded if texture in self._sizes}

    def _count_decoded_textures(self) -> None:
        """Adds the sizes of textures that were decoded after their scene entered the bank."""
        for texture in [each for each in self._undecoded if not each.awaits_decoding]:
            self._undecoded.remove(texture)
            self._sizes[texture] = _bytes_of(texture)
            self.used_bytes += self._sizes[texture]


def _own_bytes(scene: Scene) -> int:
    object_count = len(scene.objects) + len(scene.scenery)
    return _BYTES_PER_PLACED_MESH * len(scene.meshes) + _BYTES_PER_OBJECT * object_count


def _bytes_of(part: Mesh | Texture) -> int:
    if isinstance(part, Texture):
        return 0 if part.awaits_decoding else part.mipmap.texels.nbytes
    geometry = _BYTES_PER_VERTEX * len(part.vertices) + _BYTES_PER_TRIANGLE * len(part.triangles)
    return _BYTES_PER_MESH + geometry
