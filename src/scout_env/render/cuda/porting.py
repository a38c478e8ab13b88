"""Compiles functions for CUDA that were written for sixteen lanes of a CPU.

A function's copy sees `scalars` in place of the lanes' primitives. Its float constants are float32,
since Numba would otherwise compute in float64, which most GPUs are very slow at.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from numba import cuda

from scout_env.kernel_cache import digest_of
from scout_env.render.cuda import scalars
from scout_env.render.raster import lane_access, lanes

_PRIMITIVES = {
    id(getattr(module, name)): getattr(scalars, name)
    for module, names in (
        (lanes, ("where", "minimum", "maximum", "sqrt", "floor", "to_int", "to_float")),
        (lane_access, ("spread", "bits", "gather", "gather_pairs", "pointer", "records")),
    )
    for name in names
}
_ROUGH_MATH = {"afn", "arcp", "contract", "nsz"}  # As on the CPU: NaN keeps its meaning.
_SOURCE_DIGEST = digest_of(Path(__file__).parent, Path(lanes.__file__).parent)


def kernel(function: Callable[..., None]) -> Any:
    """Ports a function and all that it calls, and returns it as a CUDA kernel.

    It is launched as `kernel[blocks, threads, stream](...)`. The first launch compiles it or loads
    it from the disk cache.
    """
    ported = _copy(function)
    if scalars.SIMULATED:
        return cuda.jit(_silently(cuda.jit(ported, device=True)))
    ported.__qualname__ += f"_{_SOURCE_DIGEST}"
    compiled = cuda.jit(ported, fastmath=_ROUGH_MATH)
    with suppress(RuntimeError):  # With no writable folder, each process compiles.
        compiled.enable_caching()
    return compiled


@cache
def _device_function(function: FunctionType) -> Any:
    ported = _copy(function)
    if scalars.SIMULATED and "cuda" not in ported.__globals__:
        return ported  # The simulator's wrapper would only slow it.
    return cuda.jit(ported, device=True, fastmath=_ROUGH_MATH)


def _copy(function: Any) -> FunctionType:
    if function.__defaults__ or function.__closure__:
        raise TypeError(f"{function.__name__} has defaults or a closure, which are not ported.")
    code, theirs = function.__code__, function.__globals__
    names = {name: _ported(theirs[name]) for name in code.co_names if name in theirs}
    code = code.replace(co_consts=tuple(map(_ported, code.co_consts)))
    return FunctionType(code, names | {"__name__": function.__module__})


def _ported(value: Any) -> Any:
    value = _PRIMITIVES.get(id(value), value)
    if isinstance(value, FunctionType) and value.__module__.startswith("scout_env."):
        return value if value in (scalars.records, scalars.pointer) else _device_function(value)
    if type(value) is tuple:
        return tuple(map(_ported, value))
    return np.float32(value) if isinstance(value, float) else value


def _silently(function: Callable[..., None]) -> Callable[..., None]:
    """Suppresses NumPy's warnings in the simulator, since a GPU does not warn of NaN."""

    def run(*arguments: Any) -> None:
        with np.errstate(all="ignore"):
            function(*arguments)

    return run
