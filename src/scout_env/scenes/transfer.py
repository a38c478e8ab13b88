"""Passes scenes from worker processes to the env's process, through files in one folder.

Scenes share most of their meshes, materials and textures, and must still share them when they
arrive. So each such part has a file of its own, which is named for a hash of its content:

- With no file, the part is new, and the sender writes it.
- The receiver reads the file, and then empties it to tell the senders that it has the part.
- When the receiver's last scene with the part is freed, it deletes the file.

A pipe would not do: if a worker is killed halfway through a large message, its reader hangs.
"""

import hashlib
import io
import os
import pickle
import threading
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any, TypeAlias
from uuid import uuid4
from weakref import WeakKeyDictionary, WeakValueDictionary, finalize

from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.scene import Scene
from scout_env.scenes.texture import Texture

Part: TypeAlias = Mesh | Material | Texture

_PROTOCOL = 4
"""Protocol 5 gives each array a memoryview, and so many of those slow the garbage collector."""


class PartGoneError(Exception):
    """The receiver freed a part after the sender had left it out. Send the scene again."""


def _reference(digest: str) -> Part:
    """Stands for a part in a pickle. `_Unpickler` calls the receiver's lookup in its place."""
    raise pickle.UnpicklingError(f"Only a Receiver can find the part {digest}.")


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, find_part: Callable[[str], Part]) -> None:
        super().__init__(io.BytesIO(content))
        self._find_part = find_part

    def find_class(self, module: str, name: str) -> Any:
        """Finds a global as usual, but gives the receiver's lookup in place of `_reference`."""
        found = super().find_class(module, name)
        return self._find_part if found is _reference else found


class Sender:
    """A worker's end of the transfer, which writes scenes into `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digests: WeakKeyDictionary[Part, str] = WeakKeyDictionary()

    def send(self, scene: Scene) -> str:
        """Writes the scene, with its textures decoded. Returns the name of its file."""
        name = f"scene-{uuid4().hex}"
        # Few scenes share a stage, so its meshes go in the scene's own file.
        self._write(name, self._pickled(scene, inline=set(scene.stage)))
        return name

    def _pickled(self, value: object, inline: Container[Part]) -> bytes:
        def reduce(part: Part) -> Any:
            if part in inline:
                return part.__reduce_ex__(_PROTOCOL)
            return _reference, (self._send_part(part),)

        stream = io.BytesIO()
        pickler = pickle.Pickler(stream, _PROTOCOL)
        pickler.dispatch_table = dict.fromkeys((Mesh, Material, Texture), reduce)
        pickler.dump(value)
        return stream.getvalue()

    def _send_part(self, part: Part) -> str:
        """Writes the part, unless it has a file already. Returns its digest."""
        if (digest := self._digests.get(part)) and self._has_file(digest):
            return digest
        whole = Texture(part.mipmap) if isinstance(part, Texture) else part
        content = self._pickled(whole, inline={whole})
        digest = self._digests[part] = hashlib.sha256(content).hexdigest()
        if not self._has_file(digest):
            self._write(digest, content)
        return digest

    def _has_file(self, digest: str) -> bool:
        return os.access(f"{self._folder}/{digest}", os.F_OK)  # pathlib takes five times as long.

    def _write(self, name: str, content: bytes) -> None:
        """Writes the file atomically."""
        partial = self._folder / f"partial-{os.getpid()}"
        partial.write_bytes(content)
        partial.replace(self._folder / name)


class Receiver:
    """The env's end of the transfer, which reads scenes from `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._parts: WeakValueDictionary[str, Part] = WeakValueDictionary()

    def receive(self, name: str) -> Scene:
        """Reads and deletes the file that `Sender.send` named. Any thread may call it."""
        path = self._folder / name
        content = path.read_bytes()
        path.unlink()
        with self._lock:
            scene: Scene = _Unpickler(content, self._part).load()
        return scene

    def _part(self, digest: str) -> Part:
        if known := self._parts.get(digest):
            return known
        path = self._folder / digest
        try:
            part: Part = _Unpickler(path.read_bytes(), self._part).load()
        except (FileNotFoundError, EOFError, PartGoneError):
            path.unlink(missing_ok=True)
            raise PartGoneError from None
        self._parts[digest] = part
        path.write_bytes(b"")
        finalize(part, path.unlink, missing_ok=True).atexit = False
        return part
