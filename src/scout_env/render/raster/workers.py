"""A pool of threads that share the parts of a job, and that restarts after a fork.

Waking a thread can take as long as a small frame. So a thread that is done stays awake for a
moment, outside the GIL, and yields to anything else that wants its core.
"""

import ctypes
import os
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple, TypeAlias

import loky
import numba
import numpy as np
from llvmlite import binding

from scout_env.arrays import Ints
from scout_env.render.raster.jit import kernel
from scout_env.render.raster.lane_access import atomic_add

if sys.platform == "win32":
    _system_yield = ctypes.windll.kernel32.SwitchToThread
else:
    _system_yield = ctypes.CDLL(None).sched_yield
binding.add_symbol("scout_give_way", ctypes.cast(_system_yield, ctypes.c_void_p).value)
_give_way = numba.types.ExternalFunction("scout_give_way", numba.int32())

_TURNS_AWAKE = 1_000
"""How often an idle helper yields before it sleeps, which takes about a millisecond."""
_ALL_PARTS = 2**62


def usable_cores() -> int:
    """Returns how many cores this process may use, within `NUMBA_NUM_THREADS` and a CPU quota."""
    # Users cap Numba's threads, and loky knows a container's CPU quota.
    return int(min(numba.config.NUMBA_NUM_THREADS, loky.cpu_count()))


Work: TypeAlias = Callable[[Ints], None]
"""A function that takes parts of a job until none is left, and counts them in its argument. So any
number of threads may join in, and one that comes late does nothing."""


class _Job(NamedTuple):
    work: Work
    taken: Ints
    at_work: Ints
    """A flag that is set while the helper works on this job."""
    next_taken: Ints
    """The next job's counter. It first changes inside a kernel, and so when the GIL is free."""


class Workers:
    """The calling thread, and up to `count - 1` more that start when they are first needed."""

    def __init__(self, count: int | None) -> None:
        self.count = count or usable_cores()
        self._crew: _Crew | None = None

    def run(self, work: Work, most_threads: int) -> None:
        """Runs `work` on up to `most_threads` threads at once, and returns when it is done."""
        helpers = min(self.count, most_threads) - 1
        if helpers < 1:
            return work(_counters())
        crew = self._crew
        # A forked child inherits the crew, but not its threads.
        if crew is None or crew.pid != os.getpid():
            # Compile on this thread: a helper would ignore Ctrl-C, and a fork would copy its lock.
            work(_counters() + _ALL_PARTS)
            _linger(_counters(), _counters() + 1)
            crew = self._crew = _Crew()
        return crew.run(work, helpers)

    def close(self) -> None:
        """Ends the helper threads. The next `run` that needs them starts new ones."""
        if crew := self._crew:
            self._crew = None
            crew.dismiss()
            for thread in crew.threads:
                thread.join()


class _Crew:
    """The helper threads of one process."""

    def __init__(self) -> None:
        self.pid, self._next_taken, self._posting = os.getpid(), _counters(), threading.Lock()
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self.threads: list[threading.Thread] = []
        # It waits for nothing: the garbage collector may call it while holding any lock.
        self.dismiss = weakref.finalize(self, self._jobs.put, None)

    def run(self, work: Work, helpers: int) -> None:
        """Runs `work` on this thread and on so many `helpers`, which it starts if need be."""
        at_work, next_taken = _counters(helpers), _counters()
        with self._posting:
            taken, self._next_taken = self._next_taken, next_taken
            while len(self.threads) < helpers:
                thread = threading.Thread(None, _help, "scout-raster", [self._jobs], daemon=True)
                thread.start()
                self.threads.append(thread)
        try:
            for n in range(helpers):
                self._jobs.put(_Job(work, taken, at_work[n:], next_taken))
            work(taken)
        finally:
            taken[0] = _ALL_PARTS  # After Ctrl-C too, no helper reads what the caller may free.
            _wait_for(at_work)


def _help(jobs: SimpleQueue[_Job | None]) -> None:
    while job := jobs.get():
        at_work, next_taken = job.at_work, job.next_taken
        at_work[0] = 1
        with suppress(Exception):  # It has taken no part, and the caller meets the same error.
            job.work(job.taken)
        del job  # It holds frames and scenes.
        _linger(at_work, next_taken)
    jobs.put(None)  # For the next helper.


@kernel
def _linger(at_work: Ints, next_taken: Ints) -> None:
    """Clears a helper's flag, and spins until the next job begins or a millisecond has passed."""
    atomic_add(at_work, -1)
    for _ in range(_TURNS_AWAKE):
        if atomic_add(next_taken, 0):
            return
        _give_way()


@kernel
def _wait_for(at_work: Ints) -> None:
    for n in range(len(at_work)):
        while atomic_add(at_work[n:], 0):
            _give_way()


def _counters(count: int = 1) -> Ints:
    return np.zeros(count, np.intp)
