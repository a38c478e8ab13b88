"""Threads that share out work, and survive a fork."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numba


def quota_of_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int | None:
    """A container's. It may see many more, and would be paused for using them."""
    for names in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        with suppress(OSError, ValueError):
            quota, period = (int(x) for name in names for x in (cgroup / name).read_text().split())
            return math.ceil(quota / period) if quota > 0 else None
    return None


class Workers:
    """The calling thread, and `count - 1` more that start when they are first needed."""

    def __init__(self, count: int | None) -> None:
        # Numba's setting is the cores that the process may use, unless the user has capped it.
        cores = numba.config.NUMBA_NUM_THREADS
        self.count: int = count or min(cores, quota_of_cores() or cores)
        self._pool: ThreadPoolExecutor | None = None
        self._pid = os.getpid()

    def run(self, work: Callable[[], None], most_threads: int) -> None:
        """`work` takes jobs until none is left, so any number of threads may join in."""
        others = [self._started().submit(work) for _ in range(min(self.count, most_threads) - 1)]
        try:
            work()
        finally:
            # On a busy machine, a thread may not have woken yet. It has nothing left to do.
            others = [other for other in others if not other.cancel()]
            wait(others)
        for other in others:
            other.result()

    def close(self) -> None:
        if self._pool and self._pid == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def _started(self) -> ThreadPoolExecutor:
        # A forked child inherits the pool, but not its threads.
        if self._pool is None or self._pid != os.getpid():
            self._pool = ThreadPoolExecutor(self.count - 1, thread_name_prefix="scout-raster")
            self._pid = os.getpid()
        return self._pool
