"""Which glTF extensions we read, and how the others are refused."""

import re
from collections.abc import Iterable

from scout_env.errors import InputError

MESHOPT = "EXT_meshopt_compression", "KHR_meshopt_compression"
INSTANCING = "EXT_mesh_gpu_instancing"
SUPPORTED = {
    *MESHOPT,
    "EXT_texture_webp",
    "GOOGLE_texture_basis",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_lights_punctual",  # It changes nothing: a scene has its own lights.
}
_OF_THE_LOOK = re.compile("_(materials?|textures?|lights?|techniques?|animation|audio|xmp)(_|$)")


def changes_only_the_look(extension: str) -> bool:
    return bool(_OF_THE_LOOK.search(extension))


def unsupported(feature: str) -> InputError:
    return InputError(f"it needs {feature}, which we cannot read; export it again without that")


def require(extensions: Iterable[str]) -> None:
    """Refuses the first of `extensions` that we cannot read."""
    for name in extensions:
        if name not in SUPPORTED:
            raise unsupported(f"an extension ({name})")
