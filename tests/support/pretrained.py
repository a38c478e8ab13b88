"""Public models. No test downloads one: `python tests/support/pretrained.py` does."""

import pytest
from huggingface_hub import snapshot_download, try_to_load_from_cache

RESNET = "timm/resnet18.a1_in1k"
OWL_VIT, DETR = "google/owlvit-base-patch32", "facebook/detr-resnet-50"
SIGLIP = "google/siglip-base-patch16-224"
SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
"""Only its tokenizer and its settings."""


def needs_model(name):
    last_file = "tokenizer.json" if name == SMOLVLM else "model.safetensors"
    cached = isinstance(try_to_load_from_cache(name, last_file), str)
    return pytest.mark.skipif(
        not cached, reason=f"needs {name}: python tests/support/pretrained.py"
    )


if __name__ == "__main__":
    for name in RESNET, OWL_VIT, DETR, SIGLIP:
        snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.model", "model.safetensors"])
    snapshot_download(SMOLVLM, allow_patterns=["*.json", "*.txt"])
