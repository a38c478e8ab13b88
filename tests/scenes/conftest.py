import pytest

from scout_env.scenes.formats.gltf import read_gltf


@pytest.fixture
def read(tmp_path):
    """Saves a `Gltf` as model.glb, and reads it back."""
    return lambda gltf: read_gltf(gltf.save_glb(tmp_path / "model.glb"))
