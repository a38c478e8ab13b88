"""A Numba compiler for the many small functions that a kernel calls, which shortens a cold start.

Numba optimises and assembles every function together with all that it calls, and again for each
caller. Here only the kernel is. This uses private names of Numba's, so `pyproject.toml` caps its
version.
"""

from typing import Any, ClassVar

from llvmlite import binding
from numba.core import codegen, compiler


class _ForLinking(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A library whose code is linked into kernels, and never made into machine code itself."""

    _final_module: Any

    def _optimize_final_module(self) -> None:
        self._finalized = True
        whole = self._get_module_for_linking()  # It keeps this copy, for the kernels.
        # All that Numba asks of the machine code is a place for the function's environment.
        places = [str(each) for each in whole.global_variables if "NumbaEnv" in each.name]
        empty = self._codegen._create_empty_module(self.name)
        self._final_module = binding.parse_assembly("\n".join([str(empty), *places]))


class ForCallees(compiler.Compiler):  # type: ignore[misc]
    """Compiles a function that only compiled code calls."""

    _results: ClassVar[dict[Any, Any]] = {}
    """Numba would compile a function again for a caller that has other options."""

    def compile_extra(self, function: Any) -> Any:
        """Compiles `function` for the current argument types, once in a process."""
        if (key := (function, *self.state.args)) not in self._results:
            self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__name__)
            self._results[key] = super().compile_extra(function)
        return self._results[key]._replace(metadata={})
