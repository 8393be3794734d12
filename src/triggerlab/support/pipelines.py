"""Two values for Numba's `pipeline_class`, which leave out work that makes no kernel faster."""

from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_OPTIMISATION_LEVEL = 2


class KernelCompiler(Compiler):
    """At level 3, LLVM would copy a rule's nested loops once for each combination of its settings."""

    def compile_extra(self, function: Any) -> Any:
        usual = numba.config.OPT  # Numba holds a lock while it compiles, so no other code meets the change
        numba.config.OPT = min(usual, _OPTIMISATION_LEVEL)
        try:
            return super().compile_extra(function)
        finally:
            numba.config.OPT = usual


class HelperCompiler(Compiler):
    """Stops at LLVM's intermediate code, which is then linked into the kernel.

    Numba would optimise each helper and make machine code for it, and then do both again for each of its callers.
    """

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
