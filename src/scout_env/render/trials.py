"""The trials of `scout doctor`, which find out whether a renderer works on a device.

Each runs in a process of its own, because a bad driver can crash or hang it.
"""

import os
import subprocess
import sys
from contextlib import closing

import numpy as np

from scout_env.errors import ScoutError, UnavailableError
from scout_env.render.factory import RendererName, make_renderer
from scout_env.render.maniskill.runtime import NVIDIA_FIX
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.scene import Scene
from scout_env.task.camera import CameraStart

_REFUSED = 3
"""A trial's exit status when it has printed an error of ours, which names its own fix."""


def list_devices(time_limit_s: float) -> list[str]:
    """Returns "cpu" and each GPU. With no GPU it lists "cuda", whose trial says what is missing."""
    child = _run_python("import torch; print(torch.cuda.device_count())", time_limit_s)
    count = int(child.stdout.split()[-1]) if child and child.returncode == 0 else 0
    gpus = [f"cuda:{index}" for index in range(count)] or ["cuda"]
    return ["cpu", *gpus]


def run_trial(
    renderer: RendererName, device: str, time_limit_s: float, timed: bool = False
) -> tuple[bool, str]:
    """Tries a renderer on a device in a new process.

    Args:
        renderer: The renderer to try.
        device: "cpu", "cuda" or like "cuda:1".
        time_limit_s: The process is stopped after this many seconds.
        timed: Whether to run `timing.compare_and_time` in place of `check_picture`.

    Returns:
        Whether it works, and a text with the problem and its fix, or with the timings.
    """
    code = f"from {__name__} import _main; _main({renderer!r}, {device!r}, {timed})"
    child, advice = _run_python(code, time_limit_s), _advice(renderer, device)
    if child is None:
        problem = f"No frame in {time_limit_s:g} s. On a slow machine, raise --time-limit."
        return False, f"{problem} {advice}"
    if child.returncode in (0, _REFUSED):
        return child.returncode == 0, child.stdout.strip()
    last_line = child.stderr.strip().rpartition("\n")[2] or "no message"
    return False, f"It crashed with status {child.returncode} ({last_line}). {advice}"


def check_picture(renderer: RendererName, device: str) -> None:
    """Draws a lit red triangle in this process.

    Raises:
        UnavailableError: The renderer does not start, or its colours or depths are wrong.
    """
    triangle = Mesh(
        vertices=np.array([(1, 3, 3), (1, 3, -3), (1, -3, 0)], np.float32),
        normals=np.full((3, 3), (-1, 0, 0), np.float32),
        uvs=np.zeros((3, 2), np.float32),
        triangles=np.array([(0, 1, 2)], np.int32),
        material=Material(color=(1, 0, 0, 1)),
    )
    scene = Scene("trial", "trial", CameraStart((0, 0, 0), 0, 0), (), (triangle,))
    # It uses two slots, so that CUDA draws a batch.
    with closing(make_renderer(renderer, device, 2, 12, 16, None)) as tried:
        for slot in range(2):
            tried.load(slot, scene)
        images, labels = tried.draw_with_labels(np.arange(2), np.tile(np.eye(4), (2, 1, 1)))
    depth_error_m = abs(labels.depth_m - 1).max()
    if images[..., 0].min() < 160 or images[..., 1:].max() > 80 or depth_error_m > 0.01:
        raise UnavailableError(f"It draws a wrong picture. {_advice(renderer, device)}")


def _main(renderer: RendererName, device: str, timed: bool) -> None:
    try:
        if timed:
            # This imports Numba, which the parent process must not depend on.
            from scout_env.render.timing import compare_and_time

            print(compare_and_time(renderer, device))
        else:
            check_picture(renderer, device)
    except ScoutError as error:
        print(error)
        sys.exit(_REFUSED)


def _advice(renderer: RendererName, device: str) -> str:
    if renderer == "maniskill" and device != "cpu":
        return (
            "On an H100 or a similar GPU, some drivers hang or crash at SAPIEN's first frame: "
            f"update the driver, or set SAPIEN_DISABLE_RAY_TRACING=1. {NVIDIA_FIX}"
        )
    if renderer == "maniskill":
        return "Check the Vulkan driver with vulkaninfo --summary, and see docs/renderers.md."
    if device == "cpu":
        return "Reinstall numba and llvmlite: pip install --force-reinstall numba"
    return 'Install the CUDA compiler of torch\'s version: pip install "numba-cuda[cu13]", or cu12.'


def _run_python(code: str, time_limit_s: float) -> subprocess.CompletedProcess[str] | None:
    """Runs `code` in a new interpreter. Returns None if it runs out of time."""
    try:
        return subprocess.run(
            [sys.executable, "-P", "-c", code],
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",  # A crashing driver may write any bytes.
            timeout=time_limit_s,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        )
    except subprocess.TimeoutExpired:
        return None
