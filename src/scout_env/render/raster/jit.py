"""How this package's functions are compiled, and cached on disk."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from scout_env.errors import UnavailableError

if numba.config.DISABLE_JIT:  # The rasteriser's SIMD lanes exist only as compiled code.
    raise UnavailableError("The rasteriser must be compiled. Unset NUMBA_DISABLE_JIT to draw.")

Function = TypeVar("Function", bound=Callable[..., Any])

# Python owns all memory, so compiled code counts no references. Sums keep their order and NaN its
# meaning: meshes stay watertight, and a broken one is dropped.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_SOURCE_DIGEST = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:16]


def inline(function: Function) -> Function:
    """A small function that compiled code calls, at no cost."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def stage(function: Function) -> Function:
    """A large function that compiled code calls."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """A function that Python calls. It releases the GIL, and is cached on disk.

    Numba's cache misses an edit to a callee in another file, so the name that it files the code
    under carries a digest of this whole package. Constants from elsewhere come as arguments.
    """
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    # Numba tries the package's folder, then the user's cache. With neither, each process compiles.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)
