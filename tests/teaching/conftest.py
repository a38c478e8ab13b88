import pytest

import scout_env

TASK = {"scenes": "train", "target_count": 6, "max_images": 12, "scenery": True}


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    for name in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(name, "1")
        monkeypatch.setattr(f"huggingface_hub.constants.{name}", True)
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def task():
    return TASK


@pytest.fixture(scope="session")
def lessons(tmp_path_factory):
    """A run of the teacher's. Copy it before you change it."""
    folder = tmp_path_factory.mktemp("lessons") / "run"
    scout_env.evaluate("teacher", out=folder, limit=3, **TASK)
    return folder
