"""Checks and helpers for the renderers that use CUDA or Vulkan."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from scout_env.errors import UnavailableError


def refuse_fork(of_vulkan: bool = False) -> None:
    """Checks that this process was not forked after a GPU driver had started.

    Args:
        of_vulkan: Whether the caller knows that the parent had started Vulkan.

    Raises:
        UnavailableError: The parent had started CUDA or Vulkan.
    """
    torch = sys.modules.get("torch")
    if of_vulkan or (torch and torch.cuda._is_in_bad_fork()):
        raise UnavailableError(
            "This process is a fork of one that had started Vulkan or CUDA, and neither survives "
            'a fork. Start workers with "spawn", as in AsyncVectorEnv(..., context="spawn").'
        )


@contextmanager
def explain_out_of_memory(device: str, slot_count: int, render_size: int) -> Iterator[None]:
    """Turns an out-of-memory error in its block into an `UnavailableError` that names the fix.

    Torch, CUDA and Vulkan share no type for this error, so it is recognised by its message.
    """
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
    """Runs its block on the default CUDA stream, in order with the caller's current stream.

    SAPIEN works on the default stream, and would not wait for torch's work on another.
    """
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
    """Checks that a GPU exists, without starting CUDA.

    Args:
        device: "cuda" or like "cuda:1".

    Raises:
        UnavailableError: Torch has no CUDA support, or does not see that GPU.
    """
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
