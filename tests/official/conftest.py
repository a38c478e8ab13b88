import os

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test here sees the user's data, token or proxy, or may use the network unless it asks."""
    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGING")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("SCOUT_DATA", "MS_ASSET_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("OFFLINE", "DISABLE_TELEMETRY", "DISABLE_UPDATE_CHECK"):
        monkeypatch.setenv(f"HF_HUB_{name}", "1")
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path
