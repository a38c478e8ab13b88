"""Compiles the CUDA kernels with no GPU and no driver: to PTX, and to code that this CPU runs.

The simulator interprets a kernel with Python's numbers. Here it has the types and the memory layout
that a GPU would get, and is quick enough for whole frames. Its threads run one after another.
"""

import ctypes
import inspect
import re
from contextlib import contextmanager
from functools import cache
from itertools import product
from types import SimpleNamespace

import llvmlite.binding as llvm
import pytest
from numba import cuda, int64

from scout_env.render.cuda import launching, renderer

H100 = (9, 0)
KERNELS = {
    name: value
    for name, value in vars(renderer).items()
    if isinstance(value, cuda.dispatcher.CUDADispatcher)
}
REGISTERS = [f"{kind}.{axis}" for kind in ("nctaid", "ntid", "ctaid", "tid") for axis in "xyz"]
LIBDEVICE = {
    "double @__nv_fabs(double %a)": "call double @llvm.fabs.f64(double %a)",
    "double @__nv_fmax(double %a, double %b)": "call double @llvm.maxnum.f64(double %a, double %b)",
    "double @__nv_fmin(double %a, double %b)": "call double @llvm.minnum.f64(double %a, double %b)",
    "float @__nv_fabsf(float %a)": "call float @llvm.fabs.f32(float %a)",
    "float @__nv_fmaxf(float %a, float %b)": "call float @llvm.maxnum.f32(float %a, float %b)",
    "float @__nv_fminf(float %a, float %b)": "call float @llvm.minnum.f32(float %a, float %b)",
    "float @__nv_fast_fdividef(float %a, float %b)": "fdiv float %a, %b",
    "float @__nv_floorf(float %a)": "call float @llvm.floor.f32(float %a)",
    "float @__nv_sqrtf(float %a)": "call float @llvm.sqrt.f32(float %a)",
} | {f"i32 @sreg.{name}()": f"load i32, ptr @{name}" for name in REGISTERS}


def ptx_of(kernel):
    with _as_if_on_an_h100():
        fastmath = kernel.targetoptions["fastmath"]
        return cuda.compile_ptx(kernel.py_func, _signature(kernel), cc=H100, fastmath=fastmath)[0]


def run_kernels_on_the_host(monkeypatch):
    for module in (launching, renderer):
        monkeypatch.setattr(module, "SIMULATED", True)
    for name, kernel in KERNELS.items():
        monkeypatch.setattr(renderer, name, _on_host(kernel))


class HostKernel:
    def __init__(self, kernel):
        with _as_if_on_an_h100():
            compiled = kernel.compile_device(_signature(kernel))
        self._engine = _engine_of(compiled.library.llvm_strs)
        address = self._engine.get_function_address(compiled.fndesc.llvm_func_name)
        types = [ctypes.c_int64] * len(_signature(kernel))
        self._run = ctypes.PYFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, *types)(address)
        addresses = map(self._engine.get_global_value_address, REGISTERS)
        self._registers = list(map(ctypes.c_int32.from_address, addresses))

    def __getitem__(self, configuration):
        grid, block, _stream = configuration
        shape = (*grid, 1, *block, 1)

        def launch(*arguments):
            # Backwards, since the result must not depend on the order.
            for thread in product(*(reversed(range(count)) for count in shape)):
                for register, value in zip(self._registers, shape + thread, strict=True):
                    register.value = value
                assert self._run(ctypes.byref(ctypes.c_void_p()), *arguments) in (0, -2)

        return launch


_on_host = cache(HostKernel)


def _engine_of(sources):
    shims = [f"@{name} = global i32 0" for name in REGISTERS]
    for head, body in LIBDEVICE.items():
        shims.append(f"define {head} {{\n%result = {body}\nret {head.split()[0]} %result\n}}")
    module = llvm.parse_assembly("\n".join(shims))
    for source in sources:
        portable = re.sub(r"(?m)^target .*|llvm\.nvvm\.read\.ptx\.", "", source)
        module.link_in(llvm.parse_assembly(portable))
    machine = llvm.Target.from_default_triple().create_target_machine(opt=1, jit=True)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


def _signature(kernel):
    return (int64,) * len(inspect.signature(kernel.py_func).parameters)


@contextmanager
def _as_if_on_an_h100():
    """Numba asks the driver which GPU a device function is for."""
    with pytest.MonkeyPatch.context() as patch:
        device = SimpleNamespace(compute_capability=H100)
        patch.setattr(cuda.dispatcher, "get_current_device", lambda: device)
        yield
