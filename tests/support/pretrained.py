"""Public models. No test downloads one: `python tests/support/pretrained.py` does."""

import pytest
from huggingface_hub import snapshot_download, try_to_load_from_cache

RESNET = "timm/resnet18.a1_in1k"
OWL_VIT, DETR = "google/owlvit-base-patch32", "facebook/detr-resnet-50"


def needs_model(name):
    cached = isinstance(try_to_load_from_cache(name, "model.safetensors"), str)
    return pytest.mark.skipif(
        not cached, reason=f"needs {name}: python tests/support/pretrained.py"
    )


if __name__ == "__main__":
    for name in RESNET, OWL_VIT, DETR:
        snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"])
