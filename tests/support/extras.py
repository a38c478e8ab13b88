"""Skips a test that needs more than the `test` extra, with the command that adds it."""

import shlex
import sys
from importlib.util import find_spec

import pytest

EXTRAS = {
    "cuda": ["numba_cuda"],
    "dev": ["matplotlib", "playwright", "torchrl", "trl"],
    "docs": ["mkdocs"],
    "export": ["datasets"],
    "hf": ["sentencepiece", "transformers"],
    "inspect": ["inspect_ai"],
    "maniskill": ["mani_skill"],
    "mcp": ["mcp"],
    "ray": ["ray"],
    "rl": ["stable_baselines3", "tensorboard", "torch"],
    "skyrl": ["skyrl_gym"],
    "train": ["onnx"],
    "video": ["imageio_ffmpeg"],
    "vlm": ["anthropic", "openai", "pydantic_ai"],
}


def needs(package):
    """A mark, for a test, a parameter or `pytestmark`."""
    (extra,) = (extra for extra, packages in EXTRAS.items() if package in packages)
    command = f'{shlex.quote(sys.executable)} -m pip install -e ".[{extra}]"'
    return pytest.mark.skipif(not find_spec(package), reason=f"needs {package}: {command}")


def skip_without(package):
    """Skips the test, the fixture's tests or the whole file."""
    if not find_spec(package):
        pytest.skip(needs(package).kwargs["reason"], allow_module_level=True)


def require(module):
    """The same, and imports it."""
    skip_without(module.partition(".")[0])
    return pytest.importorskip(module)  # It hides the warnings that some give as they load.


OUTPUTS = ["numpy", pytest.param("torch", marks=needs("torch"))]
"""The values of the env's `output`."""
