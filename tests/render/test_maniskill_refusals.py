"""What stops the ManiSkill renderer, and what it then says. None of this needs Vulkan."""

import os
import subprocess
import sys

import pytest
from render import props
from support.extras import require, skip_without

from scout_env.errors import InputError, UnavailableError
from scout_env.render import devices
from scout_env.render.factory import make_renderer


def make(device="cpu", size=64):
    return make_renderer("maniskill", device, 256, size, size, None)


@pytest.fixture
def torch():
    skip_without("mani_skill")
    return require("torch")


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", "cpu:0", "mps"])
def test_an_unknown_device_is_refused(device):
    with pytest.raises(InputError, match="cuda:1"):
        make(device)


def test_too_large_a_render_is_refused():
    with pytest.raises(InputError, match="4096"):
        make(size=4097)


@pytest.mark.parametrize(("device", "gpu_count"), [("cuda", 0), ("cuda:2", 2)])
def test_a_gpu_that_is_not_there_is_not_replaced(torch, monkeypatch, device, gpu_count):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpu_count)
    monkeypatch.setattr(torch.version, "cuda", "12.8")
    with pytest.raises(UnavailableError, match=f"no '{device}': torch sees {gpu_count} GPUs"):
        make(device)


def test_a_fork_after_cuda_is_told_to_spawn(torch, monkeypatch):
    monkeypatch.setattr(torch.cuda, "_is_in_bad_fork", lambda: True)
    with pytest.raises(UnavailableError, match="spawn"):
        make()


@pytest.mark.parametrize(
    ("python", "fix"), [((3, 12), r'pip install ".\[maniskill\]"'), ((3, 13), "3.11 or 3.12")]
)
def test_a_missing_extra_names_the_fix(monkeypatch, python, fix):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "mani_skill", None)
        patch.setattr(sys, "version_info", python)
        with pytest.raises(UnavailableError, match=fix):
            make()


@pytest.mark.parametrize(
    "words",
    [
        "CUDA out of memory. Tried to allocate 2.00 GiB",
        "vk::Device::allocateMemory: ErrorOutOfDeviceMemory",
        "cannot create buffer",
        "[2] Call to cuLaunchKernel results in CUDA_ERROR_OUT_OF_MEMORY",
        "DefaultCPUAllocator: can't allocate memory: you tried to allocate 1 bytes",
    ],
)
def test_a_batch_too_large_says_how_to_shrink_it(torch, monkeypatch, words):
    def fail():
        raise RuntimeError(words)

    renderer = make()
    monkeypatch.setattr(renderer, "_start", fail)
    with pytest.raises(UnavailableError, match=r"256 envs drawn at 64 px .* Lower num_envs"):
        props.draw(renderer, props.scene_of())


def test_other_failures_are_not_blamed_on_memory():
    with pytest.raises(RuntimeError, match=r"^lost$"), devices.explain_out_of_memory("cpu", 1, 1):
        raise RuntimeError("lost")


NO_VULKAN = """
import os, sys, warnings
import gymnasium as gym, torch

env = gym.make("scout_env:SpatialScout-v0", renderer="maniskill")
assert "sapien" not in sys.modules, "making an env must leave the process free to fork"
environment, filters = dict(os.environ), list(warnings.filters)
try:
    env.unwrapped._batch.renderer._start()
except Exception as error:
    print(error)
changed = {name for name, _ in os.environ.items() ^ environment.items()}
assert all(name.startswith(("SAPIEN_", "__EGL_")) for name in changed), changed
assert warnings.filters == filters
"""


@pytest.mark.usefixtures("torch")
def test_no_vulkan_names_the_fix_with_no_noise_and_no_setting_changed(tmp_path):
    no_driver = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(tmp_path / "none.json"))
    command = [sys.executable, "-c", NO_VULKAN]
    child = subprocess.run(
        command, env=os.environ | no_driver, capture_output=True, text=True, timeout=300
    )
    assert (child.returncode, child.stderr) == (0, "")
    assert child.stdout.startswith("Vulkan cannot draw on 'cpu'")
    assert "mesa-lavapipe" in child.stdout
