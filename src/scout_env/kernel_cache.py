"""Caches compiled kernels on disk, also for read-only installs and processes that start together.

Numba's own cache ignores a folder that it cannot write to, and lets every process compile for
itself. Changing that takes private names of Numba's, so `pyproject.toml` caps its version.
"""

import gc
import hashlib
import logging
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

_ANNOUNCED = threading.Lock()
"""The first thread to compile takes this lock and keeps it, so that only one line is logged."""


def compiled(function: Function) -> Function:
    """Compiles `function` with Numba at its first call, and caches the code on disk.

    The compiled function releases the GIL. It is compiled again only when its own file changes, so
    it must call no compiled function from another file.
    """
    if numba.config.DISABLE_JIT:  # As in compiled code, a division by zero passes in silence.
        return np.errstate(all="ignore")(function)
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    keep_on_disk(dispatcher)
    return cast("Function", dispatcher)


def digest_of(*packages: Path) -> str:
    """Returns a hash of the Python files in these folders, without their subfolders.

    Numba misses an edit to a callee in another file. It caches a kernel under its name, so a kernel
    with this hash in its name is compiled again after any edit.
    """
    files = sorted(path for package in packages for path in package.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def keep_on_disk(dispatcher: Any) -> None:
    """Turns on the disk cache of a Numba dispatcher, in place of its `enable_caching`.

    Of several processes that need the same kernel, one compiles it and the others wait and load it.
    """
    with suppress(RuntimeError):  # Numba cannot cache a function whose source is in no file.
        dispatcher._cache = stored = _Cache(
            dispatcher.py_func, dispatcher.targetoptions.get("_nrt", True)
        )
        load_or_compile = dispatcher.compile

        def compile_once(signature: Any) -> Any:
            with ExitStack() as stack:
                if not stored.has(signature, dispatcher.targetctx):
                    _say_that_it_compiles(stored.cache_path)
                    stack.enter_context(_without_collecting())
                    # A process that waits for this lock then finds the code in the cache.
                    lock = Path(stored.cache_path, f"{dispatcher.py_func.__name__}.lock")
                    with suppress(OSError, NotImplementedError):
                        stack.enter_context(FileLock(lock))
                return load_or_compile(signature)

        dispatcher.compile = compile_once


def _say_that_it_compiles(folder: str) -> None:
    """Logs one line in a process, however many kernels and threads compile."""
    if _ANNOUNCED.acquire(blocking=False):
        news = "scout-env is compiling kernels at their first use, for up to half a minute."
        kept = "Later starts reuse them."
        lost = "It cannot save them: set NUMBA_CACHE_DIR to a folder that it can write to."
        logging.getLogger("scout_env").warning(f"{news} {kept if _can_write(folder) else lost}")


def _can_write(folder: str) -> bool:
    with suppress(OSError), tempfile.TemporaryFile(dir=folder):
        return True
    return False


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and searching them for cycles slows it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _ReadOnlyPackage(caching.InTreeCacheLocator):  # type: ignore[misc]
    """Locates the cache beside the source, as the last resort when no folder is writable."""

    def ensure_cache_path(self) -> None:
        """Accepts any folder, where Numba refuses one that it cannot write to."""


class _Places(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyPackage)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache of one function, which also reads the files beside a read-only install."""

    _impl_class = _Places

    def __init__(self, function: Any, allocates: bool) -> None:
        super().__init__(function)
        beside = Path(function.__code__.co_filename).with_name("__pycache__")
        names = self._impl.filename_base, self._impl.locator.get_source_stamp()
        self._allocates, self._files = allocates, [self._cache_file]
        if not _can_write(str(beside)):
            self._files.append(caching.IndexDataCacheFile(str(beside), *names))

    def has(self, signature: Any, context: Any) -> bool:
        """Returns whether code for this signature and this CPU is on disk."""
        return self._load(signature, context) is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Returns the cached code for `signature`, or None if there is none."""
        if (stored := self._load(signature, context)) is None:
            return None
        # Refreshing imports most of Numba, which code that allocates no memory can run without.
        if self._allocates:
            context.refresh()
        return self._impl.rebuild(context, stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        """Saves compiled code, unless the folder cannot be written to."""
        with suppress(OSError):
            super().save_overload(signature, result)

    def _load(self, signature: Any, context: Any) -> Any:
        key = self._index_key(signature, context.codegen())
        for file in self._files:
            with suppress(OSError):
                if (stored := file.load(key)) is not None:
                    return stored
        return None
