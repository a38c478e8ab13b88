"""Launches kernels in order with torch's work: on its current stream of one device."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from numba import cuda

from scout_env.render.cuda.scalars import SIMULATED

_BLOCK = 256
_FEWEST_BLOCKS = 128  # Numba warns of a smaller grid.


class Launcher(NamedTuple):
    stream: Any

    def __call__(
        self, kernel: Any, views: int, threads: int, *arguments: int, rows: int = 1
    ) -> None:
        """About so many `threads` for each view, in blocks of so many `rows`."""
        blocks = max(-(-threads // _BLOCK), -(-_FEWEST_BLOCKS // views))
        shape = _BLOCK // rows, rows
        if SIMULATED:  # Each thread is one of Python's. The kernels loop, so any number will do.
            blocks, shape = 2, (2, min(rows, 2))
        kernel[(blocks, views), shape, self.stream](*arguments)


@contextmanager
def launching(device: str) -> Iterator[Launcher]:
    if SIMULATED:
        yield Launcher(0)
        return
    with torch.cuda.device(device), cuda.gpus[torch.device(device).index]:
        handle = torch.cuda.current_stream().cuda_stream
        yield Launcher(cuda.external_stream(handle) if handle else 0)


def wait_for(device: str) -> None:
    if not SIMULATED:
        torch.cuda.synchronize(device)
