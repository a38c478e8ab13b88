"""Launches kernels in order with torch's work: on its current stream of one device."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import torch
from cuda import pathfinder
from numba import cuda

from scout_env.errors import UnavailableError
from scout_env.render.cuda.scalars import SIMULATED

_BLOCK = 256
_FEWEST_BLOCKS = 128  # Numba warns of a smaller grid.


class Launcher(NamedTuple):
    """Launches kernels on one stream."""

    stream: Any

    def __call__(
        self, kernel: Any, views: int, threads: int, *arguments: int | torch.Tensor, rows: int = 1
    ) -> None:
        """Launches about so many `threads` for each view, in blocks of so many `rows`.

        A tensor among the arguments is passed as its address.
        """
        numbers = [x.data_ptr() if isinstance(x, torch.Tensor) else x for x in arguments]
        blocks = max(-(-threads // _BLOCK), -(-_FEWEST_BLOCKS // views))
        shape = _BLOCK // rows, rows
        if SIMULATED:  # Each thread is one of Python's. The kernels loop, so any number will do.
            blocks, shape = 2, (2, min(rows, 2))
        kernel[(blocks, views), shape, self.stream](*numbers)


@contextmanager
def launching(device: str) -> Iterator[Launcher]:
    """Makes `device` current for torch and Numba, and yields a launcher for torch's stream."""
    if SIMULATED:
        yield Launcher(0)
        return
    with torch.cuda.device(device), cuda.gpus[torch.device(device).index]:
        handle = torch.cuda.current_stream().cuda_stream
        yield Launcher(cuda.external_stream(handle) if handle else 0)


def require_compiler() -> None:
    """Checks that numba-cuda can compile here.

    Raises:
        UnavailableError: NumPy is too new for it, or NVVM or NVRTC is missing.
    """
    if not hasattr(np, "row_stack") and version("numba-cuda").startswith("0.30."):
        raise UnavailableError(
            'numba-cuda 0.30 cannot compile with NumPy 2.5 or later. Run: pip install "numpy<2.5"'
        )
    # numba-cuda leaves these out, since they must be of the same major version as torch's CUDA.
    for library in ("nvvm", "nvrtc"):
        try:
            pathfinder.load_nvidia_dynamic_lib(library)
        except pathfinder.DynamicLibNotFoundError as error:
            extra = f"numba-cuda[cu{str(torch.version.cuda).partition('.')[0]}]"
            raise UnavailableError(
                f'The CUDA compiler {library.upper()} is missing. Run: pip install "{extra}"'
            ) from error
