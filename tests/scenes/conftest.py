import json

import pytest
from support.gltf_builder import Gltf
from support.toys import SLOPE

from scout_env.scenes.user.formats.gltf import AuthoredMeshMaker, read_gltf


@pytest.fixture
def read(tmp_path):
    """Saves a `Gltf` as model.glb, and reads it back as a user's file."""
    return lambda gltf: read_gltf(gltf.save_glb(tmp_path / "model.glb"), AuthoredMeshMaker)


@pytest.fixture
def official(tmp_path):
    """The same, as an official file."""
    return lambda gltf: read_gltf(gltf.save_glb(tmp_path / "model.glb"))


@pytest.fixture
def save_scene(tmp_path):
    """Saves a scene file beside model.glb. Each of `objects` is the keys that it changes."""
    Gltf(SLOPE).save_glb(tmp_path / "model.glb")

    def save(*objects, **keys):
        plain = {"category": "thing", "mesh": "model.glb", "position": [0, 0, 0]}
        scene = {
            "version": 1,
            "camera": {"position": [0, -3, 0], "yaw_deg": 90, "pitch_deg": 0},
            "objects": [plain | {"id": f"o{n}"} | each for n, each in enumerate(objects or [{}])],
        }
        path = tmp_path / "scene.json"
        path.write_text(json.dumps(scene | keys, indent=1, ensure_ascii=False), "utf-8")
        return path

    return save
