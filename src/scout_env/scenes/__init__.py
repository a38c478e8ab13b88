"""Scenes as plain data, and the loaders and the generator that make them.

`scenes=` takes a `Homes(...)`, which specifies generated homes, or a `Scene`, which is built from
the other names here.
"""

from typing import TYPE_CHECKING, Any

from scout_env.scenes.homes.order import Homes
from scout_env.scenes.lights import DirectionalLight, Lights, PointLight
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.scene import Scene, SceneObject
from scout_env.scenes.texture import Texture
from scout_env.task.camera import CameraStart

if TYPE_CHECKING:
    from scout_env.scenes.user.python.trimeshes import from_trimesh

__all__ = [
    "CameraStart",
    "DirectionalLight",
    "Homes",
    "Lights",
    "Material",
    "Mesh",
    "PointLight",
    "Scene",
    "SceneObject",
    "Texture",
    "from_trimesh",
]


def __getattr__(name: str) -> Any:
    """Imports `from_trimesh` on first use, because trimesh and SciPy are slow to load."""
    if name != "from_trimesh":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from scout_env.scenes.user.python.trimeshes import from_trimesh

    return from_trimesh
