"""Numba's compiler, less the work that it repeats for each of a kernel's many small functions.

Left alone, it optimises and assembles every function with all that it calls, at each depth anew.
Here only a kernel is. This uses private names of Numba's, so `pyproject.toml` caps its version.
"""

from typing import Any, ClassVar

from llvmlite import binding
from numba.core import codegen, compiler


class _ForLinking(codegen.JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_final_module(self) -> None:
        self._finalized = True
        whole = self._get_module_for_linking()  # It keeps this copy, for the kernels.
        # All that Numba asks of the machine code is a place for the function's environment.
        places = [str(each) for each in whole.global_variables if "NumbaEnv" in each.name]
        empty = self._codegen._create_empty_module(self.name)
        self._final_module = binding.parse_assembly("\n".join([str(empty), *places]))


class _Whole(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Numba's first round of passes is for reference counts, of which there are none."""
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False)
        passes.run(self._final_module, builder)


class ForCallees(compiler.Compiler):  # type: ignore[misc]
    _results: ClassVar[dict[Any, Any]] = {}
    """Numba would compile a function again for a caller that has other options."""

    def compile_extra(self, function: Any) -> Any:
        if (key := (function, *self.state.args)) not in self._results:
            self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__name__)
            self._results[key] = super().compile_extra(function)
        return self._results[key]._replace(metadata={})


class ForKernels(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
