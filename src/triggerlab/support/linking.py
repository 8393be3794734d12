"""Helpers are compiled only as far as LLVM's intermediate code, to be linked into their kernel.

Numba would optimise each one and make machine code for it, and then do both again for every function that calls it.
No helper is called from Python, so only the kernel needs either. Leaving them out halves the time of compiling.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class HelperCompiler(Compiler):
    """A `pipeline_class` for Numba."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _LinkedOnly(JITCodeLibrary):
    """If Numba were to rename the two private steps, it would take them again, and compiling would only be slower."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> "_WithoutMachineCode":
        return _WithoutMachineCode(super().codegen)


class _WithoutMachineCode:
    """Numba's code generator, but for the step that writes a function's Python environment into its machine code."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def set_env(self, name: str, environment: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)
