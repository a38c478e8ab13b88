"""The meshes of a scene file, upright and scaled. Each file is read once."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scout_env.errors import InputError
from scout_env.scenes.formats.baking import opaque_first
from scout_env.scenes.formats.models import ModelFile, open_model
from scout_env.scenes.formats.paths import referred_path
from scout_env.scenes.formats.poses import scaling
from scout_env.scenes.mesh import Y_UP_TO_Z_UP, Mesh
from scout_env.scenes.scene import MAX_TRIANGLES
from scout_env.scenes.user.schema import Placement

UPRIGHT = {"y": Y_UP_TO_Z_UP, "z": np.eye(4)}


class Shapes:
    """By placement. Those that differ only in position and rotation share their meshes."""

    def __init__(self, folder: Path, placements: Sequence[Placement]) -> None:
        """Refuses a scene with too many triangles before it builds any."""
        self._paths = {each.mesh: referred_path(folder, each.mesh) for each in placements}
        uses = Counter(self._paths[each.mesh] for each in placements)
        files = _open_within_limit(uses)
        self._meshes = {path: opaque_first(file.meshes()) for path, file in files.items()}
        self._shapes: dict[object, tuple[Mesh, ...]] = {}

    def __getitem__(self, placement: Placement) -> tuple[Mesh, ...]:
        path = self._paths[placement.mesh]
        key = path, placement.up, placement.scale
        if key not in self._shapes:
            matrix = scaling(np.broadcast_to(placement.scale, 3).tolist()) @ UPRIGHT[placement.up]
            self._shapes[key] = tuple(mesh.transformed(matrix) for mesh in self._meshes[path])
        return self._shapes[key]


def _open_within_limit(uses: Counter[Path]) -> dict[Path, ModelFile]:
    files: dict[Path, ModelFile] = {}
    triangles: Counter[Path] = Counter()
    for path, count in uses.items():
        files[path] = open_model(path)
        triangles[path] = count * files[path].triangle_count
        if triangles.total() > MAX_TRIANGLES:
            ((largest, share),) = triangles.most_common(1)
            raise InputError(
                f"it has at least {triangles.total():,} triangles, and the limit is "
                f"{MAX_TRIANGLES:,}; {share:,} are from {uses[largest]:,} x {largest}"
            )
    return files
