"""Which glTF extensions we read, and how the others are refused."""

from collections.abc import Iterable

from scout_env.errors import InputError

SUPPORTED = {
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

COMMON_NAMES = {
    "EXT_mesh_gpu_instancing": "GPU instancing",
    "EXT_meshopt_compression": "meshopt compression",
    "KHR_meshopt_compression": "meshopt compression",
}


def unsupported(feature: str) -> InputError:
    return InputError(f"it needs {feature}, which we cannot read; export it again without that")


def require(extensions: Iterable[str]) -> None:
    """Refuses the first of `extensions` that we cannot read."""
    for name in extensions:
        if name not in SUPPORTED:
            raise unsupported(f"{COMMON_NAMES.get(name, 'an extension')} ({name})")
