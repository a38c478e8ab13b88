"""The official data's GLB files, each read once.

Scenes of one source are furnished from the same models. Sharing them makes the next scene quick to
load, and spares the renderer decoding the same textures again.
"""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.gltf import read_gltf

KEPT_FILES = 128
"""Room for all the models of the ReplicaCAD apartments, and a bound on memory for the rest."""


def read_model(path: Path) -> tuple[Mesh, ...]:
    """Reads a GLB as SAPIEN does. An unchanged file gives the same meshes as last time."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return read_gltf(path)  # This raises an error that names the file.
    return _read_version(path.absolute(), status.st_mtime_ns, status.st_size)


def is_whole_glb(path: Path) -> bool:
    """Returns whether a file begins as a GLB, and is as long as its header says."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        magic, _version, length = file.read(4), file.read(4), file.read(4)
        return magic == b"glTF" and int.from_bytes(length, "little") == path.stat().st_size
    return False


@lru_cache(maxsize=KEPT_FILES)
def _read_version(path: Path, _modified_ns: int, _size: int) -> tuple[Mesh, ...]:
    return read_gltf(path)
