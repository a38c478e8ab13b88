"""The decorators that compile this package's functions and cache them on disk."""

from pathlib import Path
from typing import cast

import numba
from numba.extending import register_jitable

from scout_env.errors import UnavailableError
from scout_env.kernel_cache import Function, digest_of, keep_on_disk
from scout_env.render.raster.pipelines import ForCallees

if numba.config.DISABLE_JIT:  # The rasteriser's SIMD lanes exist only as compiled code.
    raise UnavailableError("The rasteriser must be compiled. Unset NUMBA_DISABLE_JIT to draw.")

# Python owns all memory, so compiled code counts no references. Sums keep their order and NaN its
# meaning: meshes stay watertight, and a broken one is dropped.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_SOURCE_DIGEST = digest_of(Path(__file__).parent)


_OF_A_CALLEE = {"pipeline_class": ForCallees, "no_cpython_wrapper": True, **_OPTIONS}


def inline(function: Function) -> Function:
    """Marks a small function that is compiled into each of its callers."""
    return cast(Function, register_jitable(forceinline=True, **_OF_A_CALLEE)(function))


def stage(function: Function) -> Function:
    """Marks a large function that compiled code calls, and that is not forced inline."""
    # Unless it is denied, Numba takes `forceinline` over from the caller.
    return cast(Function, register_jitable(forceinline=False, **_OF_A_CALLEE)(function))


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls. It releases the GIL, and is cached on disk.

    Any edit in this package compiles it again. An edit elsewhere does not, so constants from other
    packages must be passed as arguments.
    """
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    keep_on_disk(compiled)
    return cast(Function, compiled)
