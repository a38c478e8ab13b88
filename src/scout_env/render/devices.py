"""What both renderers must know of a GPU, learnt without starting it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from scout_env.errors import UnavailableError


def refuse_fork(of_vulkan: bool = False) -> None:
    torch = sys.modules.get("torch")
    if of_vulkan or (torch and torch.cuda._is_in_bad_fork()):
        raise UnavailableError(
            "This process is a fork of one that had started Vulkan or CUDA, and neither survives "
            'a fork. Start workers with "spawn", as in AsyncVectorEnv(..., context="spawn").'
        )


@contextmanager
def explain_out_of_memory(device: str, slot_count: int, render_size: int) -> Iterator[None]:
    """Torch, CUDA and Vulkan each have their own words for it."""
    try:
        yield
    except Exception as error:
        signs = r"out.?of.?(device|host|pool)? ?memory|(create|allocate) (a )?(buffer|memory)"
        if not isinstance(error, MemoryError) and not re.search(signs, str(error), re.IGNORECASE):
            raise
        raise UnavailableError(
            f"{slot_count} envs drawn at {render_size} px do not fit in the memory of {device!r}. "
            "Lower num_envs, or image_size and render_size, or play fewer different scenes at once."
        ) from error


@contextmanager
def on_default_stream(device: str) -> Iterator[None]:
    """SAPIEN works on that one, and would not wait for torch's work on another."""
    import torch

    if device == "cpu":
        yield
        return
    callers, default = torch.cuda.current_stream(device), torch.cuda.default_stream(device)
    default.wait_stream(callers)
    try:
        with torch.cuda.stream(default):
            yield
    finally:
        callers.wait_stream(default)


def require_gpu(device: str) -> None:
    import torch

    # This asks NVML. `is_available` would start CUDA.
    count = torch.cuda.device_count()
    if int(device.partition(":")[2] or 0) < count:
        return
    if torch.version.cuda is None:
        cause = "this torch has no CUDA support. With an NVIDIA GPU, install a CUDA build of torch"
    else:
        cause = f"torch sees {count} GPUs. Check nvidia-smi and CUDA_VISIBLE_DEVICES"
    raise UnavailableError(f'There is no {device!r}: {cause}. Or use device="cpu".')
