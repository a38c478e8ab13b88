"""Numba's cache on disk, for installs that are read-only or that many processes start at once."""

import gc
import hashlib
import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

_FIRST_TO_ASK = iter([True])


def compiled(function: Function) -> Function:
    """It releases the GIL, and is kept on disk. Numba sees edits to its own file only."""
    if numba.config.DISABLE_JIT:  # As in compiled code, a division by zero passes in silence.
        return np.errstate(all="ignore")(function)
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    keep_on_disk(dispatcher)
    return cast("Function", dispatcher)


def digest_of(*packages: Path) -> str:
    """For a kernel's name, under which Numba files it: Numba misses an edit to another file."""
    files = sorted(path for package in packages for path in package.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def keep_on_disk(dispatcher: Any) -> None:
    """In place of a dispatcher's `enable_caching`."""
    with suppress(RuntimeError):  # Its source is in no file.
        dispatcher._cache = stored = _Cache(
            dispatcher.py_func, dispatcher.targetoptions.get("_nrt", True)
        )
        load_or_compile = dispatcher.compile

        def compile_once(signature: Any) -> Any:
            with ExitStack() as stack:
                if not stored.has(signature, dispatcher.targetctx):
                    _say_that_it_compiles(stored.cache_path)
                    stack.enter_context(_without_collecting())
                    # Whoever waits here finds it in the cache afterwards.
                    lock = Path(stored.cache_path, f"{dispatcher.py_func.__name__}.lock")
                    with suppress(OSError, NotImplementedError):
                        stack.enter_context(FileLock(lock))
                return load_or_compile(signature)

        dispatcher.compile = compile_once


def _say_that_it_compiles(folder: str) -> None:
    """Once, however many threads ask."""
    if next(_FIRST_TO_ASK, False):
        told = "scout-env is compiling kernels at their first use, for up to half a minute."
        kept = "Later starts reuse them."
        lost = "It cannot save them: set NUMBA_CACHE_DIR to a folder that it can write to."
        logging.getLogger("scout_env").warning(f"{told} {kept if _can_write(folder) else lost}")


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
    def ensure_cache_path(self) -> None:
        """Numba's own refuses a folder that it cannot write to."""


class _Places(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyPackage)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Places

    def __init__(self, function: Any, allocates: bool) -> None:
        super().__init__(function)
        beside = Path(function.__code__.co_filename).with_name("__pycache__")
        names = self._impl.filename_base, self._impl.locator.get_source_stamp()
        self._allocates, self._files = allocates, [self._cache_file]
        if not _can_write(str(beside)):
            self._files.append(caching.IndexDataCacheFile(str(beside), *names))

    def has(self, signature: Any, context: Any) -> bool:
        return self._load(signature, context) is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (stored := self._load(signature, context)) is None:
            return None
        if self._allocates:  # This imports most of Numba, which other code does not need to run.
            context.refresh()
        return self._impl.rebuild(context, stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)

    def _load(self, signature: Any, context: Any) -> Any:
        key = self._index_key(signature, context.codegen())
        for file in self._files:
            with suppress(OSError):
                if (stored := file.load(key)) is not None:
                    return stored
        return None
