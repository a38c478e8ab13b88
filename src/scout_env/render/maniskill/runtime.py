"""Imports SAPIEN and starts Vulkan, which a process does only once.

Whatever stops them from starting becomes an error that names the fix.
"""

import os
import re
import sys
import warnings
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from scout_env.errors import InputError, UnavailableError
from scout_env.extras import require_extra
from scout_env.render import devices

LAVAPIPE_FIX = (
    "Install lavapipe, Mesa's driver for the CPU (Debian 12's own is too old):\n"
    "  apt-get install libvulkan1\n"
    "  micromamba create -y -p ~/lavapipe -c conda-forge mesa-lavapipe\n"
    "  export VK_ICD_FILENAMES=~/lavapipe/share/vulkan/icd.d/lvp_icd.$(uname -m).json\n"
    'Or use renderer="raster", which needs no driver.'
)
NVIDIA_FIX = (
    "Install libvulkan1 and the graphics libraries of NVIDIA's driver (libnvidia-gl-VERSION-server "
    "on Ubuntu), and unset VK_ICD_FILENAMES or point it at nvidia_icd.json. Start a container "
    "with NVIDIA_DRIVER_CAPABILITIES=all. A MIG slice of a GPU has no Vulkan at all: ask for a "
    'whole GPU, or use renderer="raster", which needs only CUDA.'
)


class _Started(NamedTuple):
    process_id: int
    device: str
    render_system: Any
    """SAPIEN stops Vulkan with its last render system, and takes seconds to start it again."""


_started: _Started | None = None


def check(device: str) -> None:
    """Checks all that can be checked without starting a driver, so the process may still fork.

    Raises:
        InputError: `device` is not "cpu", "cuda" or like "cuda:1".
        UnavailableError: ManiSkill or the GPU is missing, or the process is a fork.
    """
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise InputError(f'device must be "cpu", "cuda" or like "cuda:1", not {device!r}.')
    # Drawing needs only SAPIEN. It comes with ManiSkill, which the checks against stock frames use.
    if sys.version_info >= (3, 13) and find_spec("mani_skill") is None:
        raise UnavailableError(
            "ManiSkill needs Python 3.11 or 3.12: its dependency mplib has no wheel for later "
            'ones. With one of those, in a clone of scout-env, run: pip install ".[maniskill]"'
        )
    require_extra("maniskill", "mani_skill", "sapien", "torch")
    refuse_fork()
    if device != "cpu":
        devices.require_gpu(device)


def start(device: str) -> str:
    """Starts Vulkan on `device`, and returns the device's full name: "cpu" or like "cuda:0".

    Raises:
        UnavailableError: Vulkan does not start, or this process already draws on another device.
    """
    global _started
    refuse_fork()
    if device == "cuda":
        # Without an index, SAPIEN would choose a device itself.
        device = f"cuda:{import_module('torch').cuda.current_device()}"
    if _started is None:
        import_quietly("sapien")
        _started = _Started(os.getpid(), device, _start_vulkan(device))
    if device != _started.device:
        raise UnavailableError(
            f"SAPIEN draws on one device in a process, and this one has {_started.device!r}. "
            f"Use another process for {device!r}."
        )
    return device


def is_forked() -> bool:
    """Returns whether this process is a fork of one that had started Vulkan."""
    return _started is not None and _started.process_id != os.getpid()


def refuse_fork() -> None:
    """Raises `UnavailableError` in a fork of a process that had started Vulkan or CUDA."""
    devices.refuse_fork(of_vulkan=is_forked())


def import_quietly(module: str) -> None:
    """Imports "sapien" or "mani_skill" without its warnings, filters and environment variables."""
    try:
        with warnings.catch_warnings(action="ignore"):
            import_module("sapien")
            # SAPIEN reads its own variables later. OpenCV's would break Qt and child processes.
            environment = dict(os.environ)
            try:
                import_module(module)
            finally:
                for name in os.environ.keys() - environment.keys():
                    del os.environ[name]
                os.environ.update(environment)
    except ImportError as error:
        system = ".so" in str(error)
        fix = "apt-get install libgl1 libglib2.0-0" if system else 'pip install ".[maniskill]"'
        raise UnavailableError(f"ManiSkill cannot be imported ({error}). Run: {fix}") from error


def _start_vulkan(device: str) -> Any:
    import sapien

    # Its failures are raised as well. ManiSkill's own variable turns the log back on.
    sapien.render.set_log_level(os.environ.get("MS_RENDERER_LOG_LEVEL", "off"))
    try:
        return sapien.render.RenderSystem(sapien.Device(device))
    except RuntimeError as error:
        fix = LAVAPIPE_FIX if device == "cpu" else NVIDIA_FIX
        raise UnavailableError(f"Vulkan cannot draw on {device!r} ({error}). {fix}") from error
