"""The `%%theory` cell of a notebook."""

from keyword import iskeyword

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from triggerlab.commands.shared.loading import theory
from triggerlab.commands.shared.result import Result
from triggerlab.commands.show.command import show
from triggerlab.support.errors import TriggerlabError


@magics_class
class TheoryMagics(Magics):
    @no_var_expand
    @cell_magic("theory")
    def read_cell(self, line: str, cell: str) -> Result:
        """`%%theory NAME` reads the rest of the cell as a theory, and puts its space in the variable NAME.

        It shows whether the theory's judgements hold or, if it has none, its grammars.
        """
        name = line.partition("#")[0].strip()
        if not name.isidentifier() or iskeyword(name):
            raise UsageError("Give the theory a name that a Python variable could have, as in `%%theory mine`.")
        self.shell.user_ns.pop(name, None)  # after a mistake, later cells must not go on with an earlier draft
        try:
            space = theory("\n" + cell, name)  # line 1 of the cell is `%%theory`
            self.shell.user_ns[name] = space
            return show(space, judgements=bool(space.theory.written.judgements))
        except TriggerlabError as error:
            raise UsageError(str(error)) from None  # which IPython prints without a traceback
